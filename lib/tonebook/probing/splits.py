"""Train and test rows, with inner folds for every choice that must not see the test rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, StratifiedKFold

from tonebook.errors import InputError, listing, suggestion
from tonebook.probing.task import Task

FOLDS = 5
PROTOCOLS = ("nested", "published")
_NEARLY_ALL = 0.95  # Of the rows. The few odd ones must not change how the rest are split.


class Split(NamedTuple):
    """Positions in `task.units`."""

    train: np.ndarray
    test: np.ndarray
    inner: Sequence["Split"] = ()


Repeat = list[Split]  # No row is tested twice within one.


def _held_apart(rows: np.ndarray, folds: np.ndarray, turn: int) -> Split:
    """Test the rows that lie in this turn's fold of every column; train on those that lie in none."""
    inside = [column == (present := np.unique(column))[turn % len(present)] for column in folds[:, rows]]
    return Split(rows[~np.any(inside, axis=0)], rows[np.all(inside, axis=0)])


def fold_turns(rows: np.ndarray, folds: np.ndarray) -> list[Split]:
    turns = max((len(np.unique(column)) for column in folds[:, rows]), default=0)
    splits = [_held_apart(rows, folds, turn) for turn in range(turns)]
    return [split for split in splits if len(split.train) and len(split.test)]


def _is_one(codes: np.ndarray) -> bool:
    return bool(np.bincount(codes).max() >= _NEARLY_ALL * len(codes))


def _is_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether each value of `inner` goes with one value of `outer`, as a recording does with its speaker."""
    pairs = pd.Series(outer).groupby(inner).value_counts()
    return bool(pairs.groupby(level=0).max().sum() >= _NEARLY_ALL * len(inner))


def _columns_apart(task: Task) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The columns to deal into folds, and those that follow: a held-out speaker takes their recordings."""
    dealt, following = {column: task.codes(column) for column in (task.group_by, *task.hold_out)}, []
    for column, codes in dealt.items():
        if _is_one(codes):
            raise InputError(
                f"{column!r} has one value, in all or nearly all rows, so it cannot be held out. "
                "Remove it from `hold_out`, or change `group_by`."
            )
    for column in list(dealt):
        others = [codes for other, codes in dealt.items() if other != column]
        # Inner folds need three values of something, or else the groups themselves.
        has_three = any(np.sort(np.bincount(codes))[-2:].sum() < _NEARLY_ALL * len(codes) for codes in others)
        if any(_is_within(dealt[column], codes) for codes in others) and (column != task.group_by or has_three):
            following.append(dealt.pop(column))
    return list(dealt.values()), following


def _turns_apart(rows: np.ndarray, folds: np.ndarray, following: list[np.ndarray]) -> list[Split]:
    """A row that does not follow its fold, such as a second voice in a recording, is kept out of training."""
    splits = fold_turns(rows, folds)
    for codes in following:
        splits = [Split(train[~np.isin(codes[train], codes[test])], test) for train, test, _ in splits]
    return [split for split in splits if len(split.train)]


def nested_splits(task: Task, *, repeats: int, seed: int) -> list[Repeat]:
    """Each repeat deals the groups into five folds and tests each fold once: five splits of 80 to 20.

    The other four folds are the inner folds, so no group is on both sides of those either.
    """
    random, (columns, following), design = np.random.default_rng(seed), _columns_apart(task), []
    for _ in range(repeats):
        folds, splits = np.array([(random.permutation(codes.max() + 1) % FOLDS)[codes] for codes in columns]), []
        for train, test, _ in _turns_apart(np.arange(len(task.units)), folds, following):
            # With two speakers, training has one, and inner folds cannot hold out any, or their recordings.
            varied = folds[[not _is_one(column[train]) for column in folds]]
            if inner := _turns_apart(train, varied, following if len(varied) == len(folds) else []):
                splits.append(Split(train, test, inner))
        if not splits:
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
    if repeats < 1:
        raise InputError(f"repeats is {repeats}. The groups must be dealt at least once.")
    if protocol == "published":
        return published_split(task, seed=seed)
    return nested_splits(task, repeats=repeats, seed=seed)
