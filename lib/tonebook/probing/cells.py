"""Sums over many overlapping sets of rows, with each row visited about once.

Rows that belong to the same training sets form a cell, and a set's sum is the sum of its cells'.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from tonebook.probing.threads import thread_map

_JOB_ROWS, _JOBS_AT_ONCE = 8192, 32
_FEWEST_SHARED = 64  # Multiplying fewer rows again is quicker than adding up their products.

Place = tuple[int, int]  # A partition's number, and a cell's within it.


def chunks(rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _crossed(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """A number for each combination of the columns' values that occurs."""
    codes = np.zeros(rows, int)
    for column in columns:
        codes = pd.factorize(codes * (column.max() + 1) + column)[0]
    return codes


def _groups(codes: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    return [rows[places] for places in pd.Series(rows).groupby(codes[rows]).indices.values()]


class Partition:
    """Of `rows` rows, by the training sets that hold them. Cell 0 is the rows that none does."""

    def __init__(self, training_sets: Sequence[np.ndarray], rows: int) -> None:
        uses = [np.bincount(each, minlength=rows).astype(np.int32) for each in training_sets]
        self.cell_of = _crossed((np.append(0, each) for each in uses), rows + 1)[1:].astype(np.int32)
        self.cells = int(self.cell_of.max())
        # For each set, how often it takes each cell: a bootstrap takes some rows twice.
        self.uses = np.zeros((len(uses), self.cells + 1), int)
        for of_cells, of_rows in zip(self.uses, uses, strict=True):
            of_cells[self.cell_of] = of_rows

    def rows_of(self, training_set: int) -> np.ndarray:
        return np.repeat(np.arange(len(self.cell_of)), self.uses[training_set, self.cell_of])


class Plan:
    """Which rows to sum together, and the cells that each such sum belongs to, in several partitions at once."""

    def __init__(self, partitions: Sequence[Partition]) -> None:
        self.partitions, self._jobs = partitions, list[tuple[np.ndarray, list[Place]]]()
        rows = np.arange(len(partitions[0].cell_of))
        joint = _crossed((each.cell_of for each in partitions), len(rows))
        is_shared = np.bincount(joint)[joint] >= _FEWEST_SHARED
        for together in _groups(joint, rows[is_shared]):
            self._add(together, range(len(partitions)))
        for number, partition in enumerate(partitions):
            for together in _groups(partition.cell_of, rows[~is_shared]):
                self._add(together, [number])

    def _add(self, rows: np.ndarray, partitions: Iterable[int]) -> None:
        if places := [(number, cell) for number in partitions if (cell := self.partitions[number].cell_of[rows[0]])]:
            self._jobs += [(chunk, places) for chunk in chunks(rows, _JOB_ROWS)]

    def sums(self, total_of: Callable[[np.ndarray], np.ndarray]) -> dict[Place, np.ndarray]:
        """`total_of(rows)` for every cell. The order of addition is fixed, so the result is too."""
        sums: dict[Place, np.ndarray] = {}
        parts: dict[Place, list[np.ndarray]] = defaultdict(list)

        def add_up(place: Place) -> None:
            if place not in sums:
                sums[place] = parts[place].pop().copy()
            for part in parts.pop(place):
                sums[place] += part

        for start in range(0, len(self._jobs), _JOBS_AT_ONCE):
            jobs = self._jobs[start : start + _JOBS_AT_ONCE]
            for part, (_, places) in zip(thread_map(total_of, [rows for rows, _ in jobs]), jobs, strict=True):
                for place in places:
                    parts[place].append(part)
            list(thread_map(add_up, list(parts)))
        return sums
