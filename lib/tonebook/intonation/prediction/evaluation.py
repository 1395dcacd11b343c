"""Score classifiers on the same splits, beside two baselines."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import ShuffleSplit, check_cv
from sklearn.utils import _safe_indexing, indexable

from tonebook.progress import progress

CHANCE, MAJORITY, NO_FEATURES = "chance", "majority", "none"
Row = tuple[str, str, float]


def _one_split(pools: Mapping[str, Any], labels: np.ndarray, classifiers: Mapping[str, Any], split: Any) -> list[Row]:
    (train, test), rows = split, []
    for name, classifier in classifiers.items():
        for pool, values in pools.items():
            fitted = clone(classifier).fit(_safe_indexing(values, train), labels[train])
            rows.append((name, pool, np.mean(fitted.predict(_safe_indexing(values, test)) == labels[test])))
    shares = pd.Series(labels[train]).value_counts(normalize=True)
    return [*rows, (CHANCE, NO_FEATURES, shares.reindex(labels[test], fill_value=0).mean())]


def predict_classes(
    pools: Mapping[str, Any],
    labels: ArrayLike,
    classifiers: Mapping[str, Any],
    *,
    cv: Any = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """Score every classifier on every pool of features, split by split.

    Two baselines come too. `chance` guesses in proportion to the classes. `majority` always answers the largest
    class of all the tested rows, so no constant answer does better.

    :param pools: by name, tables or arrays of features, each with a row for each label.
    :param labels: the classes.
    :param classifiers: by name, scikit-learn classifiers or pipelines. They are fitted afresh in each split.
    :param cv: a scikit-learn splitter. By default, 30 random splits of 80 to 20.
    :param groups: a group for each row, for a splitter that holds out whole groups.
    :returns: `split`, `classifier`, `feature_pool`, `accuracy` and `test_share`, for `compare_predictions`.

    >>> pools, labels = {"length": np.arange(60)[:, None]}, np.arange(60) > 20
    >>> scores = tonebook.predict_classes(pools, labels, {"C4.5": tonebook.C45()}, cv=3)
    >>> scores["classifier"].unique().tolist()
    ['C4.5', 'chance', 'majority']
    """
    labels = np.asarray(labels)
    pools = dict(zip(pools, indexable(*pools.values(), labels), strict=False))
    splitter = ShuffleSplit(30, test_size=0.2, random_state=0) if cv is None else check_cv(cv, labels, classifier=True)
    splits = list(splitter.split(labels, labels, groups))
    # Among classes of like size, the largest in one training split is the one that its test split has least of.
    largest = pd.Series(np.concatenate([labels[test] for _, test in splits])).mode()[0]
    jobs = (delayed(_one_split)(pools, labels, classifiers, split) for split in splits)
    results = progress(Parallel(-1, return_as="generator")(jobs), "Predicting", total=len(splits), unit=" splits")
    rows = [
        (number, *row)
        for number, (its_rows, (_, test)) in enumerate(zip(results, splits, strict=True))
        for row in [*its_rows, (MAJORITY, NO_FEATURES, np.mean(labels[test] == largest))]
    ]
    share = getattr(splitter, "test_size", None)
    if not isinstance(share, float) or splitter.train_size:
        share = np.mean([len(test) / (len(train) + len(test)) for train, test in splits])
    return pd.DataFrame(rows, columns=["split", "classifier", "feature_pool", "accuracy"]).assign(test_share=share)
