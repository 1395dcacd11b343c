"""The positive control: the end of a sentence is known to show both in its melody and in its parts of speech."""

from typing import Any

import pandas as pd
from sklearn.model_selection import StratifiedKFold, permutation_test_score
from sklearn.naive_bayes import CategoricalNB

PERMUTATIONS, FEWEST = 99, 10
_SENTENCE_PAUSE = 0.7  # Seconds.
_COLUMNS = ["evidence", "phrases", "final", "balanced_accuracy", "permuted_mean", "permuted_best", "p", "passed"]


def is_final(phrases: pd.DataFrame) -> pd.Series:
    """Whether a phrase is its speaker's last in the recording, or comes before a long silence."""
    silence = phrases.groupby(["recording", "speaker"])["start"].shift(-1) - phrases["end"]
    return ~(silence < _SENTENCE_PAUSE)


def positive_control(phrases: pd.DataFrame, from_tags: Any, *, seed: int) -> pd.DataFrame:
    """Tell `final` phrases from the rest by their `label`, and by their `tags`. Each must beat every permutation.

    There are no rows where either kind of phrase is too rare.
    """
    final, classes, rows = phrases["final"], phrases["label"].cat, []
    by_class = CategoricalNB(fit_prior=False, min_categories=len(classes.categories))
    checks = {"global class": (by_class, classes.codes.to_frame()), "POS": (from_tags, phrases[["tags"]])}
    settings = {"scoring": "balanced_accuracy", "n_permutations": PERMUTATIONS, "random_state": seed, "n_jobs": -1}
    halves = StratifiedKFold(2, shuffle=True, random_state=seed)
    if FEWEST <= final.sum() <= len(final) - FEWEST:
        for evidence, (classifier, values) in checks.items():
            score, null, p = permutation_test_score(classifier, values, final, cv=halves, **settings)
            rows.append((evidence, len(final), final.sum(), score, null.mean(), null.max(), p, score > null.max()))
    return pd.DataFrame(rows, columns=_COLUMNS)


def has_passed(control: pd.DataFrame) -> bool:
    return len(control) > 0 and bool(control["passed"].all())
