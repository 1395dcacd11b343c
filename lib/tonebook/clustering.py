"""Cluster rows of numbers: how many clusters, and how far to trust them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from tonebook.errors import InputError

NOISE = -1
_AS_GOOD = 0.03  # On a smooth cloud all silhouettes are alike, and the best is an accident.
_MOST_FITTED, _SILHOUETTE_ROWS = 5000, 1500


class TooFewRowsError(InputError):
    """No number of clusters leaves enough rows in each."""


def _size_setting(estimator: Any) -> str | None:
    """The parameter that sets the number of clusters, unless the estimator finds that itself."""
    prefix = f"{estimator.steps[-1][0]}__" if isinstance(estimator, Pipeline) else ""
    settings = estimator.get_params()
    return next((prefix + name for name in ("n_clusters", "n_components") if settings.get(prefix + name)), None)


def _assign(estimator: Any, fitted: np.ndarray, values: np.ndarray, seed: int) -> np.ndarray:
    """Labels for `values`, from the clusters of `fitted`."""
    sample = np.random.default_rng(seed).permutation(fitted)[:_MOST_FITTED]
    model = clone(estimator).set_params(**{name: seed for name in estimator.get_params() if "random_state" in name})
    own = model.fit_predict(sample)
    labels = (model if hasattr(model, "predict") else KNeighborsClassifier(1).fit(sample, own)).predict(values)
    order = pd.Series(sample[:, 0]).groupby(own).mean().drop(NOISE, errors="ignore").sort_values().index
    return order.get_indexer(labels)


@dataclass(frozen=True)
class Clusters:
    """What `tonebook.cluster` found."""

    labels: np.ndarray
    """Each row's cluster, numbered from 0 by the mean of the first column. What the estimator calls noise is -1."""
    choice: pd.DataFrame
    """For each number tried: `clusters`, the rows in the `smallest`, the `silhouette`, and whether it was `chosen`."""
    _values: np.ndarray = field(repr=False)
    _estimator: Any = field(repr=False)

    def stability(self, groups: ArrayLike | None = None, *, resamples: int = 20, seed: int = 0) -> pd.DataFrame:
        """Cluster bootstrap resamples again, at the same number of clusters.

        :param groups: a label for each row, such as its speaker. Whole groups are resampled; by default, rows.
        :param resamples: how many.
        :param seed: for the resamples.
        :returns: each resample's `adjusted_rand_index` with `labels`. 1 means the same clusters, and 0 is chance.
        """
        rows = np.arange(len(self.labels)) if groups is None else np.asarray(groups)
        group_of, names = pd.factorize(rows, use_na_sentinel=False)
        random, agreements = np.random.default_rng(seed), []
        for _ in range(resamples):
            copies = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))[group_of]
            resampled = self._values.repeat(copies, axis=0)
            again = _assign(self._estimator, resampled, self._values, int(random.integers(2**31)))
            agreements.append(adjusted_rand_score(self.labels, again))
        return pd.DataFrame({"adjusted_rand_index": agreements})


def cluster(
    values: ArrayLike,
    *,
    clusters: int | Iterable[int] = range(3, 11),
    estimator: Any = None,
    fewest: int = 5,
    clip: float = 0.01,
    seed: int = 0,
) -> Clusters:
    """Cluster rows, such as F0 contours or their coefficients, and show how the number of clusters was chosen.

    It is the smallest number whose silhouette is within 0.03 of the best. At most 5,000 rows, drawn at random, are
    fitted. The rest go by the estimator's `predict`, or else join their nearest fitted row.

    :param values: an array or a table of numbers, [row, feature].
    :param clusters: how many, or the numbers to choose from. An estimator that finds its own number ignores this.
    :param estimator: any scikit-learn clusterer or mixture, or a pipeline that ends in one. By default, k-means.
    :param fewest: rows that every cluster must have.
    :param clip: the share at each end of every feature that is clipped, lest a few tracking errors form a cluster.
    :param seed: replaces the estimator's `random_state`.
    :returns: `Clusters`, with the `labels`, the table of the `choice`, and a method `stability`.

    >>> slopes = np.repeat([-4, 0, 5], 20) + np.random.default_rng(0).normal(0, 0.3, 60)
    >>> found = tonebook.cluster(slopes, clusters=[2, 3])
    >>> found.choice.round(1)
       clusters  smallest  silhouette  chosen
    0         2        20         0.8   False
    1         3        20         0.9    True
    >>> print(found.labels[::20], found.stability(resamples=3)["adjusted_rand_index"].min())
    [0 1 2] 1.0
    """
    rows = np.column_stack([np.asarray(values, dtype=float)])
    if incomplete := np.count_nonzero(~np.isfinite(rows).all(axis=1)):
        raise InputError(f"Of the rows to cluster, {incomplete:,} lack a value. Fill those in, or drop the rows.")
    counts = [int(clusters)] if isinstance(clusters, int | np.integer) else sorted(clusters)
    if min(counts, default=0) < 1:
        raise InputError(f"`clusters` must be a number above 0, or several, and not {clusters!r}.")
    rows = rows.clip(*np.quantile(rows, [clip, 1 - clip], axis=0)) if len(rows) else rows
    most = min(len(rows) // fewest, len(np.unique(rows, axis=0)))
    estimator = KMeans(n_init=5) if estimator is None else estimator
    models = [estimator] if most else []
    if setting := _size_setting(estimator):
        models = [clone(estimator).set_params(**{setting: count}) for count in counts if count <= most]
    labellings = [_assign(model, rows, rows, seed) for model in models]
    choice = pd.DataFrame([_quality(rows, each) for each in labellings], columns=["clusters", "smallest", "silhouette"])
    scores = choice.loc[choice["smallest"] >= fewest, "silhouette"].fillna(-1)
    if scores.empty:
        raise TooFewRowsError(
            f"These {len(rows):,} rows do not give {f'{counts[0]} ' * bool(setting)}clusters of at least {fewest}. "
            "Add rows, or ask for fewer clusters."
        )
    best = (scores >= scores.max() - _AS_GOOD).idxmax()
    return Clusters(labellings[best], choice.assign(chosen=choice.index == best), rows, models[best])


def _quality(rows: np.ndarray, labels: np.ndarray) -> tuple[int, int, float]:
    """The number of clusters, the size of the smallest, and the silhouette, all without the noise."""
    members = np.flatnonzero(labels != NOISE)
    sizes = np.bincount(labels[members], minlength=1)
    sample = np.random.RandomState(0).permutation(members)[:_SILHOUETTE_ROWS]
    is_defined = 1 < len(set(labels[sample])) < len(sample)
    return len(sizes), int(sizes.min()), silhouette_score(rows[sample], labels[sample]) if is_defined else np.nan
