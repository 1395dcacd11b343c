"""Compare accuracies across tasks and through training. One bootstrap serves all, so differences are paired."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tonebook.probing.layers import Experiment
from tonebook.probing.probes import Probes
from tonebook.resampling import GroupBootstrap, bounds

SHARE_OF_GAIN = 0.9


def joint_means(values: Sequence[np.ndarray], tasks: Sequence[Experiment], column: str) -> list[np.ndarray]:
    """For each task's values [series, tested row], the means [1 + resample, series], resampling groups of `column`.

    The first is the mean as observed. A group that several tasks share is drawn for all of them at once.
    """
    groups = [each.task.units[column].fillna("").to_numpy(str)[each.tested] for each in tasks]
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


def estimate(draws: np.ndarray) -> tuple[float, ...]:
    """A value and its interval, from [1 + resample]. It needs a value in at least 97.5% of the resamples."""
    known = draws[1:][~np.isnan(draws[1:])]
    return (draws[0], *bounds(known)) if len(known) >= 0.975 * len(draws[1:]) else (np.nan,) * 3


def learning_pace(probes: Mapping[str, Probes], steps: Mapping[str, int]) -> pd.DataFrame:
    """How soon a model learns each task: the step that reaches 90% of its final gain, at the best layer.

    :param probes: by task, as from `probe_tasks`. The interval resamples the last task's groups, for all at once.
    :param steps: the training step of each of one model's checkpoints, by the name of its features.
    :returns: `task, step, ci_low, ci_high, last_step`, with a row for each later task less the first. A row is
        empty if more than 2.5% of the resamples show no gain.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> states = {"early": syllables[["segments"]], "late": syllables[["tone"]]}
    >>> probes = tonebook.probe_tasks(states, {"tone": tonebook.group_splits(syllables)})
    >>> tonebook.learning_pace(probes, {"early": 0, "late": 100})
       task  step  ci_low  ci_high  last_step
    0  tone  90.0    90.0     90.0        100
    """
    names, splits = sorted(steps, key=steps.__getitem__), [each.splits for each in probes.values()]
    values = [np.array([each.is_right(name) for name in names]) for each in probes.values()]
    means, (first, *later) = joint_means(values, splits, splits[-1].task.group_by), probes
    times = np.array([steps[name] for name in names])
    reached = {task: step_reaching(times, curves) for task, curves in zip(probes, means, strict=True)}
    reached |= {f"{task} - {first}": reached[task] - reached[first] for task in later}
    rows = [(task, *estimate(draws), times[-1]) for task, draws in reached.items()]
    return pd.DataFrame(rows, columns=["task", "step", "ci_low", "ci_high", "last_step"])
