"""Scores of held-out answers. Every interval resamples whole groups, because the tokens of one are alike."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

_RESAMPLES = 2000


class GroupBootstrap:
    """Rows fall into cells by their group in each grouping. Every grouping is resampled, each on its own."""

    def __init__(self, groupings: Sequence[np.ndarray]) -> None:
        cells, cell_of = np.unique(np.column_stack(groupings), axis=0, return_inverse=True)
        self.cell_of, self.cells = cell_of.ravel(), len(cells)
        self._members = [np.unique(column, return_inverse=True)[1] for column in cells.T]

    def totals(self, by_cell: np.ndarray) -> np.ndarray:
        """[resample, ...] sums of `by_cell` [cell, ...]. The resamples are the same at every call."""
        random, flat, totals = np.random.default_rng(0), by_cell.reshape(self.cells, -1).astype(float), []
        for _ in range(_RESAMPLES // 100):
            weights = np.ones((100, self.cells))
            for member in self._members:
                count = member.max() + 1
                weights *= random.multinomial(count, np.full(count, 1 / count), size=100)[:, member]
            totals.append(weights[weights.any(axis=1)] @ flat)
        return np.concatenate(totals).reshape(-1, *by_cell.shape[1:])


def bounds(resampled: np.ndarray) -> np.ndarray:
    """The 95% interval along the first axis."""
    return np.quantile(resampled, [0.025, 0.975], axis=0)


def group_interval(values: np.ndarray, groupings: Sequence[np.ndarray]) -> np.ndarray:
    """[series, (mean, low, high)] for values [series, row], resampling the groups of every grouping."""
    bootstrap = GroupBootstrap(groupings)
    sums = [np.bincount(bootstrap.cell_of, series) for series in values]
    totals = bootstrap.totals(np.column_stack([np.bincount(bootstrap.cell_of), *sums]))
    return np.column_stack([values.mean(axis=1), *bounds(totals[:, 1:] / totals[:, :1])])


def confusion_shares(actual: np.ndarray, predicted: np.ndarray, labels: Sequence[str]) -> pd.DataFrame:
    """`actual, predicted, share` from class numbers. Shares sum to 1 for each actual label."""
    counts = np.zeros((len(labels), len(labels)))
    np.add.at(counts, (actual, predicted), 1)
    cells = product(np.unique(actual), range(len(labels)))
    rows = [(labels[row], labels[column], counts[row, column] / counts[row].sum()) for row, column in cells]
    return pd.DataFrame(rows, columns=["actual", "predicted", "share"])
