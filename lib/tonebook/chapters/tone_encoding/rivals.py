"""The models against a phonetician's baseline."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from tonebook.chapters.shen import BASELINE
from tonebook.probing.probes import Probes
from tonebook.probing.refitting import ADDED
from tonebook.probing.scores import interval

LINEAR, BOOSTING, NETWORK = "linear", "gradient boosting", "neural network"
DIFFERENCE = ["difference", "ci_low", "ci_high"]


def scores(fitted: Mapping[str, Probes]) -> pd.DataFrame:
    """`classifier, features, accuracy, ci_low, ci_high`, from each classifier's probes."""
    tables = {classifier: probes.best_layers().drop(columns="layer") for classifier, probes in fitted.items()}
    return pd.concat(tables, names=["classifier"]).reset_index("classifier")


def _gains(fitted: Mapping[str, Probes], model: str) -> Iterator[tuple[str, str, np.ndarray]]:
    for classifier, probes in fitted.items():
        ways = {"same classifier": (probes, model), "added": (probes, ADDED.format(model))}
        if classifier != LINEAR:
            ways = {"linear probe": (fitted[LINEAR], model)} | ways
        for way, (source, name) in ways.items():
            if name in source.predictions:
                yield classifier, way, source.is_right(name) - probes.is_right(BASELINE)


def leads(fitted: Mapping[str, Probes], models: Iterable[str]) -> pd.DataFrame:
    """`features, classifier, model_as, difference, ci_low, ci_high`: each lead over the baseline under `classifier`.

    The model is read by the `linear probe`, or by the `same classifier`, or is `added` to the baseline.
    """
    rows = [(model, *each) for model in models for each in _gains(fitted, model)]
    table = pd.DataFrame([row[:-1] for row in rows], columns=["features", "classifier", "model_as"])
    table[DIFFERENCE] = interval(np.array([row[-1] for row in rows]), fitted[LINEAR].splits)
    return table
