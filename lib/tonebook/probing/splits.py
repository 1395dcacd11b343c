"""Train and test rows, with inner folds for every choice that must not see the test rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupShuffleSplit, StratifiedKFold

from tonebook.errors import InputError, listing, suggestion
from tonebook.probing.task import Task

FOLDS = 5
PROTOCOLS = ("nested", "published")


class Split(NamedTuple):
    """Positions in `task.units`."""

    train: np.ndarray
    test: np.ndarray
    inner: Sequence["Split"] = ()


Repeat = list[Split]  # No row is tested twice within one.


def _held_apart(rows: np.ndarray, folds: np.ndarray, turn: int) -> Split:
    """Test the rows that lie in this turn's fold of every column; train on those that lie in none."""
    inside = []
    for column in folds[:, rows]:
        present = np.unique(column)
        if len(present) > 1:  # With two speakers, training has one, and inner folds cannot hold any out.
            inside.append(column == present[turn % len(present)])
    if not inside:
        return Split(rows[:0], rows[:0])
    return Split(rows[~np.any(inside, axis=0)], rows[np.all(inside, axis=0)])


def fold_turns(rows: np.ndarray, folds: np.ndarray) -> list[Split]:
    turns = max(len(np.unique(column)) for column in folds[:, rows])
    splits = [_held_apart(rows, folds, turn) for turn in range(turns)]
    return [split for split in splits if len(split.train) and len(split.test)]


def _coarsest(task: Task) -> list[np.ndarray]:
    """The columns to hold apart, less any that another implies: a held-out speaker takes their recordings."""
    columns = [task.group_by, *task.hold_out]
    for column in columns:
        if task.units[column].nunique() < 2:
            raise InputError(f"{column!r} has one value, so it cannot be held out. Remove it from `hold_out`.")
    for column in list(columns):
        others = [other for other in columns if other != column]
        implied = any(task.units.groupby(column)[other].nunique().max() == 1 for other in others)
        if implied and (column != task.group_by or max(task.units[other].nunique() for other in others) > 2):
            columns.remove(column)
    return [task.codes(column) for column in columns]


def nested_splits(task: Task, *, repeats: int, seed: int) -> list[Repeat]:
    """Each repeat deals the groups into five folds and tests each fold once: five splits of 80 to 20.

    The other four folds are the inner folds, so no group is on both sides of those either.
    """
    random, columns, rows = np.random.default_rng(seed), _coarsest(task), np.arange(len(task.units))
    design = []
    for _ in range(repeats):
        folds = np.array([(random.permutation(codes.max() + 1) % FOLDS)[codes] for codes in columns])
        splits = [split._replace(inner=fold_turns(split.train, folds)) for split in fold_turns(rows, folds)]
        if not (splits := [split for split in splits if split.inner]):
            raise InputError(
                f"Holding out {listing([task.group_by, *task.hold_out])} together leaves nothing to train or "
                "test on. Hold out less, or add data."
            )
        design.append(splits)
    return design


def published_split(task: Task, *, seed: int) -> list[Repeat]:
    """The paper's one split of the groups, 80 to 20, with inner folds that ignore the groups."""
    splitter = GroupShuffleSplit(1, test_size=0.2, random_state=seed)
    train, test = next(splitter.split(task.units, groups=task.codes(task.group_by)))
    classes = task.classes[train]
    if np.bincount(classes).max() < FOLDS:
        raise InputError(f"No {task.target} has {FOLDS} training tokens, one for each fold. Add data.")
    inner = [Split(train[a], train[b]) for a, b in StratifiedKFold(FOLDS).split(train, classes)]
    return [[Split(train, test, inner)]]


def make_splits(task: Task, *, protocol: str = "nested", repeats: int = 3, seed: int = 0) -> list[Repeat]:
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol!r}. {suggestion(protocol, PROTOCOLS)}")
    if protocol == "published":
        return published_split(task, seed=seed)
    return nested_splits(task, repeats=repeats, seed=seed)
