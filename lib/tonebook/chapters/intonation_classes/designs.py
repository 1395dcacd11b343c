"""The prediction again, with phrases as short as the paper's, then as few, and then with labels drawn at random."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from tonebook.chapters.intonation_classes.control import is_final, positive_control
from tonebook.chapters.intonation_classes.experiments import NETWORK, TAGS_AND_LENGTH, leaked_scores
from tonebook.intonation.classes import find_global_classes
from tonebook.intonation.melody import Melody
from tonebook.intonation.phrases import find_phrases
from tonebook.intonation.prediction.evaluation import MAJORITY, predict_classes
from tonebook.intonation.prediction.ngrams import NgramBayes
from tonebook.intonation.prediction.significance import compare_predictions

CLASS_SIZES, WORDS = (42, 94, 60, 269, 112, 131), 1869  # The paper's Figure 2 and Table 1.
PHRASES = sum(CLASS_SIZES)
SHORT, FEW, REAL, RANDOM = "the paper's length", "the paper's length and number", "real", "random"


def _with_gains(scores: pd.DataFrame) -> pd.DataFrame:
    means, tests = compare_predictions(scores)
    gains = tests[tests["rival"] == MAJORITY].set_index(["classifier", "feature_pool"])
    gains = gains[["difference", "ci_low", "ci_high"]].set_axis(["gain", "gain_low", "gain_high"], axis=1)
    return means.join(gains, on=gains.index.names)


def at_the_papers_design(
    melody: Melody, words: pd.DataFrame, ngrams: NgramBayes, second: Mapping[str, Any], *, cv: Any, seed: int
) -> dict[str, pd.DataFrame]:
    """The tables `designs` and `design_controls`. Each design is clustered anew, into the paper's number of classes."""
    short, random = find_phrases(melody, words=WORDS / PHRASES), np.random.default_rng(seed)
    short["tags"] = words.groupby(np.repeat(short.index, short["words"]))["tag"].agg(tuple)
    short["final"] = is_final(short)
    # Whole recordings are drawn, as a smaller corpus would have them.
    few = short.set_index("recording").loc[random.permutation(short["recording"].unique())].reset_index()[:PHRASES]
    stacked = {name: make_pipeline(ngrams, each) for name, each in second.items()}
    tables, controls = [], []
    for design, phrases in {SHORT: short, FEW: few}.items():
        phrases = find_global_classes(phrases, classes=len(CLASS_SIZES), seed=seed).members
        controls.append(positive_control(phrases, stacked[NETWORK], seed=seed).assign(design=design))
        both, labellings = phrases[["tags", "words"]], {REAL: phrases["label"]}
        if design == FEW:
            labellings[RANDOM] = random.permutation(np.repeat(range(len(CLASS_SIZES)), CLASS_SIZES))[: len(phrases)]
        for kind, labels in labellings.items():
            classifiers = stacked if (design, kind) == (FEW, REAL) else {NETWORK: stacked[NETWORK]}
            scores = [predict_classes({TAGS_AND_LENGTH: both}, labels, {"Bayes": ngrams, **classifiers}, cv=cv)]
            scores += [leaked_scores(both, labels, ngrams, second, cv=cv)] if design == FEW else []
            facts = {"design": design, "phrases": len(phrases), "words": phrases["words"].mean(), "labels": kind}
            tables.append(pd.DataFrame([facts]).merge(_with_gains(pd.concat(scores)), how="cross"))
    return {"designs": pd.concat(tables, ignore_index=True), "design_controls": pd.concat(controls, ignore_index=True)}
