"""Probe several tasks at once, and compare two models layer by layer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.confounds import MAJORITY
from tonebook.errors import InputError
from tonebook.probing.baselines import majority
from tonebook.probing.layers import Experiment, probe_each
from tonebook.probing.probes import Probes, fit_probes, layered
from tonebook.probing.scores import interval


def probe_tasks(
    features: Mapping[str, Any], tasks: Mapping[str, Experiment], *, estimator: Any = None
) -> dict[str, Probes]:
    """`fit_probes` for several tasks. The default probe reads each layer once, and shares sums between tasks.

    :param features: by name, as for `probe`.
    :param tasks: by name, splits of one table from `group_splits`.
    :param estimator: any scikit-learn classifier, as for `probe`.
    :returns: `Probes` for each task.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100, "onset": list("ppbb") * 50})
    >>> tasks = {name: tonebook.group_splits(syllables, target=name) for name in ("tone", "onset")}
    >>> probes = tonebook.probe_tasks({"mine": syllables[["tone"]]}, tasks)
    >>> print(probes["tone"].is_right("mine").mean(), probes["onset"].is_right("mine").mean())
    1.0 0.5
    """
    if estimator is not None or not tasks:
        return {task: fit_probes(features, splits, estimator=estimator) for task, splits in tasks.items()}
    first = next(iter(tasks.values()))
    found = {name: probe_each(layered(values, first), tasks, name=name) for name, values in features.items()}
    return {
        task: Probes({name: found[name][task] for name in features} | {MAJORITY: majority(splits)}, splits)
        for task, splits in tasks.items()
    }


def pool_splits(splits: Sequence[Experiment]) -> Experiment:
    """Join several designs for one task, such as those of several seeds, as repeats of one.

    :param splits: from `group_splits`, or from a reserve.
    :returns: splits that hold all their folds.

    >>> units = pd.DataFrame({"segments": list("abcdefghij") * 4, "tone": list("1122") * 10})
    >>> splits = [tonebook.group_splits(units, repeats=1, seed=seed) for seed in (0, 1)]
    >>> tonebook.pool_splits(splits).get_n_splits()
    10
    """
    return Experiment(splits[0].task, [repeat for each in splits for repeat in each.design])


def _is_right(probes: Probes, name: str, parent: str) -> np.ndarray:
    own, lower = (probes.predictions[each].classes for each in (name, parent or name))
    return np.vstack([lower[: len(lower) - len(own)], own]) == probes.splits.task.classes[probes.splits.tested]


def compare_layers(
    probes: Probes | Sequence[Probes], before: str, after: str, *, parent: str = "", among: Any = None
) -> pd.DataFrame:
    """The paired difference between two models at each layer, on the same test tokens.

    :param probes: from `fit_probes`. The test sets of several, as of several seeds, are pooled.
    :param before: the name of the earlier features.
    :param after: the name of the later ones.
    :param parent: names the features whose lower layers stand in for frozen ones, where `before` or `after`
        has only the trained layers.
    :param among: true for the rows of the table that are scored, with one such mask for each of several `probes`.
    :returns: `layer, before, after, difference, ci_low, ci_high, tested`. The 95% interval is the difference's.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> states = {"deaf": syllables[["segments"]], "tuned": syllables[["tone"]]}
    >>> tonebook.compare_layers(tonebook.fit_probes(states, tonebook.group_splits(syllables)), "deaf", "tuned")
       layer  before  after  difference  ci_low  ci_high  tested
    0      0     0.5    1.0         0.5     0.5      0.5     600
    """
    runs = [probes] if isinstance(probes, Probes) else probes
    old, new = (np.hstack([_is_right(run, name, parent) for run in runs]).astype(float) for name in (before, after))
    if len(old) != len(new):
        raise InputError(f"{before!r} has {len(old)} layers, and {after!r} has {len(new)}. Name their `parent`.")
    is_scored = np.ones(old.shape[1], bool)
    if among is not None:
        rows = (run.splits.task.units.index[run.splits.tested] for run in runs)
        is_scored = np.hstack([mask[each] for mask, each in zip(np.atleast_2d(among), rows, strict=True)]).astype(bool)
    if not is_scored.any():
        raise InputError("None of the rows in `among` was tested. Give a mask that has some test rows.")
    table = pd.DataFrame({"layer": range(len(old))})
    table["before"], table["after"] = old[:, is_scored].mean(axis=1), new[:, is_scored].mean(axis=1)
    splits = pool_splits([run.splits for run in runs])
    table[["difference", "ci_low", "ci_high"]] = interval(new - old, splits, is_scored)
    return table.assign(tested=is_scored.sum())
