"""Habits of spreadsheets: a speaker written once for a block of rows, and rows of totals or notes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tonebook.annotations import Skip
from tonebook.corpus.f0_columns import Layout
from tonebook.corpus.tables import Table

_TOTAL = r"(.* |sub)?(totals?|average|mean)|avg|median|std?\.?dev|合计|总计|平均值?|gesamt|summe"
_STATISTIC = re.compile(rf"({_TOTAL}|sum|min|max|sd|count|n):?", re.IGNORECASE)  # Some are names and words too.
_NEVER_WORDS = {"speaker", "sex", "tone", "file", "start", "repetition"}


def is_given_once(cells: pd.Series) -> bool:
    """Whether a column is filled only where its value changes, as merged cells leave it."""
    is_filled = (cells != "").to_numpy()
    repeats = is_filled & (cells == cells.shift()).to_numpy()
    return bool(is_filled[:1].any() and is_filled.mean() <= 2 / 3 and not repeats.any())


def _asides(table: Table, layout: Layout) -> np.ndarray:
    """Which rows are totals, or a note and nothing else."""
    labels = {heading: name for name in layout.key for heading in layout.facts[name]}
    is_aside = np.zeros(len(table.cells), bool)
    for heading in dict.fromkeys([table.cells.columns[0], *labels, *filter(None, [layout.time])]):
        cells = table.cells[heading]
        if words := [cell for cell in cells.unique() if not cell[-1:].isdigit() and _STATISTIC.fullmatch(cell)]:
            others = table.cells[[each for each in labels if each != heading]]
            is_alone = (others == "").all(axis=1) & (others.shape[1] > 0)
            is_no_word = heading == layout.time or labels.get(heading) in _NEVER_WORDS
            sure = [word for word in words if re.fullmatch(_TOTAL if is_no_word else "(grand )?total", word, re.I)]
            sure = sure if is_no_word or not others.shape[1] else []
            is_aside |= (cells.isin(sure) | (cells.isin(words) & is_alone)).to_numpy()
    rows = np.flatnonzero(table.cells[layout.f0[0]] == "")
    is_aside[rows] |= ((table.cells.iloc[rows] != "").sum(axis=1) == 1) & (len(labels) > 1 or bool(layout.time))
    return is_aside


def token_rows(blocks: Iterable[Table], layout: Layout, skipped: list[Skip]) -> Iterator[Table]:
    """The blocks with speakers filled down, and without totals and notes, which are added to `skipped`."""
    above: dict[str, str] | None = None
    for block in blocks:
        is_aside = _asides(block, layout)
        if above is None:
            headings = [
                each for role in ("speaker", "sex") if "speaker" in layout.key for each in layout.facts.get(role, ())
            ]
            above = {heading: "" for heading in headings if is_given_once(block.cells[heading])}
        cells = block.cells
        for heading, last in above.items():
            # A speaker's sex is never handed on to the next speaker.
            is_given = (block.cells[[heading, layout.facts["speaker"][0]]] != "").any(axis=1)
            is_given &= ~is_aside | (block.cells[layout.f0[0]] == "")
            cells = cells.assign(**{heading: cells[heading].where(is_given).ffill().fillna(last).astype(object)})
            above[heading] = cells[heading].iat[-1] if len(cells) else last
        for line, row in block.cells[is_aside].iterrows():
            detail = f"{block.path}, line {line}, is a total or a note: {next(filter(None, row))!r}."
            skipped.append(Skip(block.path.name, "not a token", detail))
        yield replace(block, cells=cells[~is_aside] if is_aside.any() else cells)
