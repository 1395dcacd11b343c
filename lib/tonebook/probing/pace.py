"""Compare accuracies across tasks and through training. One bootstrap serves all, so differences are paired."""

from collections.abc import Sequence

import numpy as np

from tonebook.resampling import GroupBootstrap

SHARE_OF_GAIN = 0.9


def joint_means(values: Sequence[np.ndarray], groups: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each task's values [series, row] and group labels [row], the means [1 + resample, series].

    The first is the mean as observed. A group that several tasks share is drawn for all of them at once.
    """
    bootstrap = GroupBootstrap([np.unique(np.concatenate(groups), return_inverse=True)[1]])
    cells, totals = np.split(bootstrap.cell_of, np.cumsum([len(each) for each in groups])[:-1]), []
    for series, cell_of in zip(values, cells, strict=True):
        sums = np.column_stack(
            [np.bincount(cell_of, each, bootstrap.cells) for each in [np.ones(len(cell_of)), *series]]
        )
        totals.append(np.vstack([sums.sum(axis=0), bootstrap.totals(sums)]))
    has_every_task = np.all([each[:, 0] > 0 for each in totals], axis=0)
    return [each[has_every_task, 1:] / each[has_every_task, :1] for each in totals]


def step_reaching(steps: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """For curves [curve, checkpoint], the step that first reaches 90% of the final gain. NaN where there is none.

    Between two checkpoints, accuracy is taken to change linearly.
    """
    gains = curves - curves[:, :1]
    shares = gains / np.where(gains[:, -1:] > 0, gains[:, -1:], np.nan)
    after, rows = (shares >= SHARE_OF_GAIN).argmax(axis=1), np.arange(len(curves))
    low, high = shares[rows, after - 1], shares[rows, after]
    return steps[after - 1] + (SHARE_OF_GAIN - low) / (high - low) * (steps[after] - steps[after - 1])
