"""Means and tests over overlapping splits."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy import stats

from tonebook.intonation.prediction.evaluation import NO_FEATURES

_KEY = ["classifier", "feature_pool"]


def compare_predictions(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean accuracies, and the paired difference between every two classifiers, with 95% intervals.

    Splits share their rows, so the usual t test is too eager. Nadeau and Bengio's correction adds the ratio of test
    to training size to the variance's factor of 1 / n. Nothing is corrected for the number of pairs.

    :param scores: from `predict_classes`, or several such tables joined, if they are of the same splits.
    :returns: two tables. The first has `classifier`, `feature_pool`, `accuracy`, `ci_low` and `ci_high`. The second
        sets each against a `rival` and `rival_pool`: the `difference`, one-tailed p values that it is above 0 by the
        usual test (`p`) and the corrected one (`p_corrected`), and the corrected `ci_low` and `ci_high`.

    >>> pools, labels = {"length": np.arange(60)[:, None]}, np.arange(60) % 20 > 9
    >>> scores = tonebook.predict_classes(pools, labels, {"C4.5": tonebook.C45()}, cv=3)
    >>> means, differences = tonebook.compare_predictions(scores)
    >>> len(means), len(differences)
    (3, 6)
    """
    count, share = scores["split"].nunique(), scores["test_share"].mean()
    order = np.lexsort([pd.factorize(scores["classifier"])[0], scores["feature_pool"] == NO_FEATURES])
    models = scores.iloc[order].drop_duplicates(["split", *_KEY]).sort_values("split", kind="stable")
    by_model = {key: values.to_numpy() for key, values in models.groupby(_KEY, sort=False)["accuracy"]}
    factors, t = np.sqrt([1 / count, 1 / count + share / (1 - share)]), stats.t(count - 1)
    reach = np.array([-1, 1]) * t.ppf(0.975) * factors[1]
    means = [(*key, x.mean(), *(x.mean() + reach * x.std(ddof=1)).clip(0, 1)) for key, x in by_model.items()]
    tests = []
    for first, second in permutations(by_model, 2):
        gap, spread = (gaps := by_model[first] - by_model[second]).mean(), max(gaps.std(ddof=1), 1e-12)
        tests.append((*first, *second, gap, *t.sf(gap / (spread * factors)), *(gap + reach * spread)))
    return (
        pd.DataFrame(means, columns=[*_KEY, "accuracy", "ci_low", "ci_high"]),
        pd.DataFrame(
            tests, columns=[*_KEY, "rival", "rival_pool", "difference", "p", "p_corrected", "ci_low", "ci_high"]
        ),
    )
