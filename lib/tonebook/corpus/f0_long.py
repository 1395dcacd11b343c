"""Find the tokens in a long table of F0 measurements, without ever merging two."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from tonebook.annotations import Skip
from tonebook.corpus.copies import COPY
from tonebook.corpus.f0_columns import CLOCK_NAMES, Layout
from tonebook.corpus.f0_tokens import Tracks, fact_cells, with_durations
from tonebook.corpus.f0_units import f0_values
from tonebook.corpus.tables import Table, is_in_milliseconds, plain
from tonebook.errors import InputError, listing

_BATCH = 20_000  # Tokens.
_LONGEST_GAP = 0.5  # Seconds without F0 that no syllable or word holds.


@dataclass
class _LongTable:
    """A long table in 24 bytes a row. Each set of facts is kept once, as one string that starts with the key."""

    path: Path
    layout: Layout
    names: list[str]
    keeps_unvoiced_rows: bool
    facts: list[str] = field(default_factory=list)
    rows: np.ndarray = field(init=False)

    _ROW = np.dtype([("time", float), ("f0", float), ("line", np.int32), ("facts", np.int32)])

    def read(self, blocks: Iterable[Table], unit: str | None) -> None:
        numbers: dict[str, int] = {}
        stored, empty_at, filled = bytearray(), dict[str, int](), set()  # A bytearray grows without being copied.
        for block in (block for block in blocks if len(block.cells)):
            rows, cells = np.empty(len(block.cells), self._ROW), fact_cells(block, self.layout, self.names)
            rows["line"], rows["f0"] = block.cells.index, f0_values(block, self.layout.f0, unit)[:, 0]
            rows["time"] = block.numbers(self.layout.time) if self.layout.time else rows["line"]
            if len(untimed := rows["line"][np.isnan(rows["time"])]):
                raise InputError(f"{self.path}, line {untimed[0]}, has no time. Fill it in, or delete the row.")
            changes = np.flatnonzero([True, *(cells[1:] != cells[:-1]).any(axis=1)])
            found = [numbers.setdefault("\0".join(each), len(numbers)) for each in cells[changes]]
            rows["facts"] = np.repeat(found, np.diff(changes, append=len(rows)))
            stored += rows.tobytes()
            for role in {"token", "speaker", "word", "file"} & set(self.names):
                is_empty = cells[changes, self.names.index(role)] == ""
                filled |= set() if is_empty.all() else {role}
                empty_at = ({role: rows["line"][changes[is_empty.argmax()]]} if is_empty.any() else {}) | empty_at
        for role in filled & empty_at.keys():
            raise InputError(
                f"{self.path}, line {empty_at[role]}, has no {role}, so its token is unknown. "
                "Fill the column down on every row."
            )
        self.facts, self.rows = list(numbers), np.frombuffer(stored, self._ROW)

    def _in_order(self, rows: np.ndarray, skipped: list[Skip]) -> np.ndarray:
        """Sorted by time, without the rows that are there twice."""
        rows = rows[np.argsort(self.rows["time"][rows], kind="stable")]
        found = self.rows[rows]
        again = np.flatnonzero(np.diff(found["time"]) == 0) + 1
        for first, second in zip(found[again - 1], found[again], strict=True):
            if first["facts"] != second["facts"] or first["f0"].tobytes() != second["f0"].tobytes():
                raise InputError(
                    f"{self.path}: lines {first['line']} and {second['line']} give one token two values at one time. "
                    "Remove one, or name the columns that tell tokens apart: columns={'token': ['word', 'repetition']}."
                )
        if len(again):
            detail = f"{self.path}, line {found['line'][again[0]]}: {len(again)} repeated rows of a token are left out."
            skipped.append(Skip(self.path.name, COPY, detail))
        return np.delete(rows, again)

    def _at_gaps(self, rows: np.ndarray) -> list[np.ndarray]:
        """Divide rows where time jumps to a later token."""
        times = self.rows["time"][rows]
        if len(steps := np.diff(times)) < 2:
            return [rows]
        usual = np.median(steps)
        is_gap = steps > 2.5 * usual
        if not self.keeps_unvoiced_rows:  # Then a gap may be a consonant or creak, unless it dwarfs what it divides.
            gaps = np.flatnonzero(steps > 20 * usual)
            lengths = np.diff([0, *gaps, len(steps)])
            is_end = np.isin(np.arange(len(steps)), gaps[steps[gaps] > 2 * usual * (lengths[:-1] + lengths[1:])])
            if "token" not in self.layout.key:
                is_end |= (steps > 10 * usual) & (np.diff(self.rows["facts"][rows]) != 0)
                second = 1 if usual < _LONGEST_GAP else 1000 if is_in_milliseconds(str(self.layout.time)) else np.inf
                if plain(str(self.layout.time)) in map(plain, CLOCK_NAMES) and np.ptp(times) > second:
                    is_end |= steps > _LONGEST_GAP * second
            is_gap &= is_end
        return np.split(rows, np.flatnonzero(is_gap) + 1)

    def _pieces(self, rows: np.ndarray, skipped: list[Skip]) -> list[np.ndarray]:
        """Divide rows with one key into tokens."""
        times = self.rows["time"][rows]
        if not self.layout.time and np.ptp(rows) >= len(rows):
            raise InputError(
                f"{self.path}: the token on line {self.rows['line'][rows[0]]} comes back further down. Add a time "
                "column, or name the columns that tell tokens apart."
            )
        steps = times[1:] - times[:-1]
        if not self.layout.time or not len(steps) or 0 < steps.max() <= 2 * steps.min():  # As nearly always.
            return [rows]
        starts = np.flatnonzero(steps <= 0) + 1
        overlap = times[[0, *starts]].max() < times[[*(starts - 1), -1]].min()
        pieces = np.split(rows, starts)
        if len(pieces) > 1 and not (overlap and min(map(len, pieces)) >= 3):
            pieces = [self._in_order(rows, skipped)]
        return [token for piece in pieces for token in self._at_gaps(piece)]

    def _constant_facts(self, numbers: np.ndarray) -> list[str]:
        found = [self.facts[number].split("\0") for number in set(numbers.tolist())]
        return found[0] if len(found) == 1 else [each[0] * (len(set(each)) == 1) for each in zip(*found, strict=True)]

    def tracks(self, skipped: list[Skip]) -> Iterator[Tracks]:
        """The tokens, in the order of their first lines."""
        keys = self.rows["facts"]
        if others := len(self.names) - len(self.layout.key):
            only_keys = np.array([each.rsplit("\0", others)[0] for each in self.facts], object)
            keys = pd.factorize(only_keys)[0].astype(np.int32)[keys]
            del only_keys
        bounds, order = np.cumsum([0, *np.bincount(keys)]), np.argsort(keys, kind="stable").astype(np.int32)
        stretches = array("i")
        for start, end in pairwise(bounds):
            for piece in self._pieces(order[start:end].copy(), skipped):
                order[start : start + len(piece)] = piece
                stretches.extend((start, start := start + len(piece)))
        spans = np.frombuffer(stretches, np.int32).reshape(-1, 2)
        spans = spans[np.argsort(self.rows["line"][order[spans[:, 0]]])]
        for first in range(0, len(spans), _BATCH):
            tokens = [self.rows[order[start:end]] for start, end in spans[first : first + _BATCH]]
            lines, cells = (
                [each["line"][0] for each in tokens],
                [self._constant_facts(each["facts"]) for each in tokens],
            )
            facts = pd.DataFrame(cells, lines, self.names, object)[sorted(self.names)]
            yield with_durations(
                self.path, self.layout, facts, *([each[name] for each in tokens] for name in ("time", "f0"))
            )


def long_tracks(blocks: Iterator[Table], layout: Layout, unit: str | None, skipped: list[Skip]) -> Iterator[Tracks]:
    """Columns that change from row to row, such as intensity, are other measurements, and are not kept."""
    first = next(blocks)
    if not layout.time and "token" not in layout.key:
        raise InputError(f"{first.path} has no time column among {listing(first.cells)}. Name it in `columns`.")
    if not layout.key:
        raise InputError(f"{first.path} has no column that names a token, such as token, word or tone. See `columns`.")
    others = [name for name in layout.facts if name not in layout.key]
    keys, cells = fact_cells(first, layout, layout.key), fact_cells(first, layout, others)
    goes_on = (keys[1:] == keys[:-1]).all(axis=1) & (np.diff(first.numbers(layout.time)) > 0 if layout.time else True)
    changes = (cells[1:] != cells[:-1])[goes_on].sum(axis=0)
    steady = [name for name, count in zip(others, changes, strict=True) if 2 * count <= goes_on.sum()]
    is_praatsauce = list(map(plain, first.cells))[:3] == ["file", "label", "t"]
    table = _LongTable(first.path, layout, layout.key + steady, is_praatsauce)
    table.read(chain([first], blocks), unit)
    return table.tracks(skipped)
