"""The tokens of an F0 table: their facts, durations and tracks. In a wide table, each is a row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook.corpus.f0_columns import CLOCK_NAMES, Layout
from tonebook.corpus.f0_units import f0_values
from tonebook.corpus.tables import Table, plain
from tonebook.errors import listing

_LONGEST_TOKEN = 10  # Durations above this are milliseconds, whatever their heading: PraatSauce's `t_ms` is seconds.


class Tracks(NamedTuple):
    """Some tokens of a table."""

    facts: pd.DataFrame  # Indexed by line. Text, with None where a cell is empty; `duration` is seconds.
    times: list[np.ndarray]
    f0: list[np.ndarray]  # NaN where missing.
    read_from: dict[str, str]


def fact_cells(table: Table, layout: Layout, names: Iterable[str]) -> np.ndarray:
    """[row, name]."""
    columns = [table.cells[layout.facts[name]].to_numpy(object) for name in names]
    joined = [each[:, 0] if each.shape[1] == 1 else np.array(list(map("/".join, each)), object) for each in columns]
    return np.column_stack([np.empty((len(table.cells), 0), object), *joined])


def _clock_spans(heading: str | None, times: list[np.ndarray]) -> np.ndarray | None:
    """How long each track lasts, unless its time is counted in frames or runs from 0 to 1 or 100 in every token."""
    if plain(heading or "") not in map(plain, CLOCK_NAMES):
        return None
    spans = np.array([each[-1] - each[0] for each in times])
    is_counted = all(np.diff(each).min(initial=2) == 1 for each in times[:100] if len(each) > 1)
    is_normalised = spans.max() >= 0.75 and np.isclose(spans, spans.max()).mean() > 0.5
    return None if plain(heading or "") in ("time", "t") and (is_counted or is_normalised) else spans


def with_durations(
    path: Path, layout: Layout, facts: pd.DataFrame, times: list[np.ndarray], f0: list[np.ndarray]
) -> Tracks:
    """With durations: from their own column, or else from start and end, or else from the times."""
    own = {headings[0]: name for name, headings in layout.facts.items() if len(headings) == 1 and name in facts}
    extent = {role: heading for role, heading in layout.extent.items() if heading in own}
    given = Table(path, pd.DataFrame({heading: facts[own[heading]] for heading in extent.values()}))
    durations, origin = _clock_spans(layout.time, times), [str(layout.time)]
    if "duration" in extent:
        durations, origin = given.seconds(extent["duration"]), [extent["duration"]]
    elif len(extent) == 2:
        spans = given.seconds(extent["end"]) - given.seconds(extent["start"])
        if (spans < 0).mean() < 0.05:  # Otherwise they are no times, but such as F0 at the onset and the offset.
            durations, origin = spans, list(extent.values())
    facts, read_from = facts.where(facts != "", None), layout.described()
    if extent.get("duration", "").lower() != "duration":
        facts = facts.rename(columns={"duration": "duration_label"})  # Such as long and short.
    if durations is not None and (durations > 0).any():
        durations = np.where(durations > 0, durations, np.nan)
        facts["duration"] = (durations / (1000 if np.nanmedian(durations) > _LONGEST_TOKEN else 1)).round(9)
        read_from["duration"] = f"column {listing(origin)}"
    return Tracks(facts, times, f0, read_from)


def wide_tracks(blocks: Iterable[Table], layout: Layout, unit: str | None) -> Iterator[Tracks]:
    for block in (block for block in blocks if len(block.cells)):
        facts = pd.DataFrame(fact_cells(block, layout, layout.facts), block.cells.index, list(layout.facts), object)
        f0 = list(f0_values(block, layout.f0, unit))
        yield with_durations(
            block.path, replace(layout, time=None), facts, [np.asarray(layout.positions)] * len(f0), f0
        )
