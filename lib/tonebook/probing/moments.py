"""Ridge regression on many overlapping training sets, from sums of squares and products that they share."""

from collections.abc import Sequence
from functools import reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from tonebook.errors import InputError
from tonebook.probing.cells import Plan, chunks
from tonebook.probing.cholesky import solve_ridge

_CHUNK_ROWS = 2048
_MOST_CELL_BYTES = 1e9


def most_cells(width: int) -> int:
    return int(_MOST_CELL_BYTES / (8 * width**2))


class LinearModels(NamedTuple):
    """One model for each penalty."""

    weights: np.ndarray  # [feature, penalty, class]
    intercepts: np.ndarray  # [penalty, class]

    def predict(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Class numbers [row, penalty]."""
        weights = self.weights.reshape(len(self.weights), -1)
        scores = (features[chunk].astype(float) @ weights for chunk in chunks(rows, _CHUNK_ROWS // 8))
        return np.concatenate([(s.reshape(-1, *self.intercepts.shape) + self.intercepts).argmax(2) for s in scores])


class Moments:
    """For features [row, feature] and class numbers [row], on the training sets of a plan's partitions."""

    def __init__(self, features: np.ndarray, classes: np.ndarray, plan: Plan) -> None:
        self._features, self._partitions = features, plan.partitions
        # Targets are +1 for a row's class and -1 for the rest, as in scikit-learn's RidgeClassifier.
        self._targets = 2 * np.eye(classes.max() + 1) - 1
        self._classes = classes
        # Products of values near their mean lose nothing when the exact mean is taken off later.
        self._shift = features[:: max(len(features) // 1000, 1)].mean(axis=0, dtype=float)
        self._width = features.shape[1] + len(self._targets) + 1
        fits = sum(each.cells for each in plan.partitions) <= most_cells(features.shape[1])
        self._cells = plan.sums(self._products) if fits else None

    def _products(self, rows: np.ndarray) -> np.ndarray:
        """Sums of products of the columns [features, targets, 1]."""
        features, block = len(self._shift), np.ones((min(len(rows), _CHUNK_ROWS), self._width))

        def of_chunk(chunk: np.ndarray) -> np.ndarray:
            part = block[: len(chunk)]
            np.subtract(self._features[chunk], self._shift, out=part[:, :features])
            part[:, features:-1] = self._targets[self._classes[chunk]]
            return part.T @ part

        return reduce(iadd, map(of_chunk, chunks(rows, _CHUNK_ROWS)))

    def _products_of_set(self, partition: int, training_set: int) -> np.ndarray:
        if self._cells is None:
            return self._products(self._partitions[partition].rows_of(training_set))
        uses = self._partitions[partition].uses[training_set]
        first, *others = (self._cells[partition, cell] for cell in np.arange(len(uses)).repeat(uses).tolist())
        return reduce(iadd, others, first.copy())

    def fit(self, partition: int, training_set: int, alphas: Sequence[float], *, standardise: bool) -> LinearModels:
        """Ridge classifiers with an intercept. `standardise` scales by that training set alone."""
        products, features = self._products_of_set(partition, training_set), len(self._shift)
        count, means = products[-1, -1], products[-1] / products[-1, -1]
        if not np.isfinite(means).all():
            raise InputError("The features hold NaN or infinity. Fill those in, or use an estimator that takes them.")
        centred = products[:features] - np.outer(count * means[:features], means)
        gram, with_targets, scale = centred[:, :features], centred[:, features:-1], np.ones((features, 1))
        if standardise:
            variance = gram.diagonal() / count
            varies = variance > 1e-12 * products.diagonal()[:features] / count
            scale[varies, 0] = variance[varies] ** -0.5
            gram, with_targets = gram * scale * scale.T, with_targets * scale
        weights = np.stack([scale * solve_ridge(gram, with_targets, alpha) for alpha in alphas], axis=1)
        intercepts = means[features:-1] - np.tensordot(means[:features] + self._shift, weights, 1)
        return LinearModels(weights, intercepts)
