"""Train a probe on other tokens than usual: on fewer, or on another version of the speech that it is tested on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tonebook.errors import InputError
from tonebook.probing.layers import Experiment, probe_layers
from tonebook.probing.probes import Probes, layered
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.splits import Split


def trained_on(splits: Experiment, is_kept: np.ndarray) -> Experiment:
    """The same test rows. Training and its inner folds keep only some of `task.units`."""

    def narrowed(split: Split) -> Split:
        folds = (Split(train[is_kept[train]], test[is_kept[test]]) for train, test, _ in split.inner)
        if not (inner := [fold for fold in folds if len(fold.train) and len(fold.test)]):
            raise InputError(f"{is_kept.sum()} tokens are too few to train on and to choose a penalty. Use more.")
        return Split(split.train[is_kept[split.train]], split.test, inner)

    return splits._replace(design=[list(map(narrowed, repeat)) for repeat in splits.design])


class _OneAfterTheOther:
    """Two sets of features as one with twice the rows, still read a layer at a time."""

    def __init__(self, first: Any, second: Any) -> None:
        self._both, self.shape = (first, second), (2 * len(first), *first.shape[1:])

    def __getitem__(self, index: tuple[np.ndarray, int]) -> np.ndarray:
        return np.concatenate([each[:, index[1]] for each in self._both])[index[0]]


def transfer_probes(
    trained: Mapping[str, Any], tested: Mapping[str, Any], splits: Experiment, *, alphas: Sequence[float] = ALPHAS
) -> Probes:
    """Train the ridge probe on one version of the speech, and test it on another version of the held-out rows.

    :param trained: features by name, as for `fit_probes`. The penalty and the best layer are chosen on these.
    :param tested: features of the altered speech, with the same names and shapes.
    :param splits: from `group_splits`.
    :param alphas: the ridge penalties to choose from.
    :returns: `Probes`, with the answers for the altered speech.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> pitch, splits = syllables[["tone"]], tonebook.group_splits(syllables)
    >>> print(tonebook.transfer_probes({"mine": pitch}, {"mine": 3 - pitch}, splits).is_right("mine").mean())
    0.0
    """
    task, found = splits.task, {}
    units = pd.concat([task.units, task.units.set_axis(task.units.index + task.table_rows)])
    design = [[split._replace(test=split.test + len(task.units)) for split in repeat] for repeat in splits.design]
    doubled = Experiment(replace(task, units=units), design)
    for name, values in trained.items():
        first = layered(values, splits)
        if name not in tested or (second := layered(tested[name], splits)).shape != first.shape:
            raise InputError(f"`tested` needs features called {name!r}, of the shape {first.shape}.")
        found[name] = probe_layers(_OneAfterTheOther(first, second), doubled, alphas=alphas, name=name)
    return Probes(found, splits)
