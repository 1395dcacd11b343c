"""Balanced accuracy: the mean of the labels' own accuracies, which guessing the commonest label does not raise."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tonebook.probing.pace import estimate, joint_means
from tonebook.probing.probes import Probes
from tonebook.probing.scores import INTERVAL


def balanced_draws(tasks: Sequence[Probes], names: Sequence[str]) -> list[np.ndarray]:
    """For each task, [1 + resample, name] at the best layer. The tasks' groups are resampled together."""
    values = []
    for probes in tasks:
        actual = probes.splits.task.classes[probes.splits.tested]
        counted = np.array([np.ones(len(actual), np.int8), *map(probes.is_right, names)])
        values.append((counted[:, None] * (actual == np.unique(actual)[:, None])).reshape(-1, len(actual)))
    means = joint_means(values, [probes.splits for probes in tasks], tasks[0].splits.task.group_by)
    by_label = (each.reshape(len(each), 1 + len(names), -1) for each in means)
    # A resample may lack a label, and is then scored on the rest.
    return [np.nanmean(each[:, 1:] / np.where(each[:, :1], each[:, :1], np.nan), axis=2) for each in by_label]


def balanced_accuracy(probes: Probes) -> pd.DataFrame:
    """Scores that can be compared between tasks whose labels are unevenly common. For two labels, a guess gets 50%.

    :param probes: from `fit_probes`.
    :returns: `features, layer, accuracy, ci_low, ci_high` at the best layer, where `accuracy` is the mean over labels
        of the share of that label's tokens which were named rightly.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 1, 1, 2] * 50})
    >>> probes = tonebook.fit_probes({"mine": syllables[["tone"]]}, tonebook.group_splits(syllables))
    >>> tonebook.balanced_accuracy(probes)[["features", "accuracy"]]
             features  accuracy
    0            mine       1.0
    1  majority class       0.5
    """
    table = probes.best_layers()
    table[INTERVAL] = [estimate(draws) for draws in balanced_draws([probes], list(table["features"]))[0].T]
    return table
