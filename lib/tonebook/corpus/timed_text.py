"""Text files that hold tiers, and no transcript: Audacity's labels and ELAN's tab-delimited export."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tonebook.annotations import Interval, Tier
from tonebook.corpus.elan import named_by_speaker
from tonebook.corpus.tables import clock_seconds, read_text
from tonebook.errors import InputError

_TIME = r"\d[\d:]*(?:[.,]\d+)?"
_TIMED_LINE = re.compile(rf"(^|\t){_TIME}\t{_TIME}(\t|\r?$)", re.MULTILINE)
_TIME_HEADING = re.compile(r"(Begin Time|End Time|Duration) - .*")
Rows = Sequence[list[str]]


def is_timed(text: str) -> bool:
    return bool(_TIMED_LINE.search(text))


def _column(rows: Rows, index: int) -> list[str]:
    return [row[index] for row in rows]


def _notation(cells: Sequence[str]) -> str | None:
    """Which of ELAN's ways of writing a time a column has."""
    if not all(re.fullmatch(_TIME, cell) for cell in cells):
        return None
    text = "".join(cells)
    return "frames" if cells[0].count(":") > 2 else "clock" if ":" in text else "ms" if text.isdigit() else "s"


def _spans(rows: Rows, columns: Sequence[int]) -> np.ndarray | None:
    """[(start, end), row], if the columns are begin, end and perhaps duration, each in the same notations."""
    notations = [_notation(_column(rows, index)) for index in columns]
    own = list(dict.fromkeys(notations))
    if not own or None in own or own[0] == "frames" or notations not in (own * 2, own * 3):
        return None
    times = np.array([list(map(clock_seconds, _column(rows, index))) for index in columns[:: len(own)]])
    times /= 1000 if own[0] == "ms" else 1
    return times[:2] if len(times) == 2 or np.allclose(times[1] - times[0], times[2], atol=0.002) else None


def _tiers(labels: Sequence[tuple[str, str, float, float, str]]) -> list[Tier]:
    found: dict[tuple[str, str], set[Interval]] = defaultdict(set)
    for tier, participant, start, end, label in labels:
        found[tier, participant] |= {Interval(float(start), float(end), label)} if label else set()
    return named_by_speaker(
        (Tier(name, sorted(items), is_points=bool(items) and all(each.start == each.end for each in items)), owner)
        for (name, owner), items in found.items()
    )


def _audacity(rows: Rows) -> list[Tier]:
    if {_notation(_column(rows, index)) for index in (0, 1)} - {"s", "ms"} or len(rows[0]) > 3:
        return []
    labels = [(clock_seconds(start), clock_seconds(end), "".join(label)) for start, end, *label in rows]
    return _tiers([("labels" if start != end else "points", "", start, end, text) for start, end, text in labels])


def _elan_rows(rows: Rows) -> list[Tier]:
    """Tier, participant (which may be left out), times, annotation, and perhaps the file's name and path."""
    label = max((n for n, cell in enumerate(rows[0]) if not cell.lower().endswith(".eaf")), default=0)
    for first in (1, 2):
        if (spans := _spans(rows, range(first, label))) is not None:
            timed = zip(rows, *spans, strict=True)
            return _tiers([(row[0], "".join(row[1:first]), start, end, row[label]) for row, start, end in timed])
    return []


def _elan_columns(rows: Rows) -> list[Tier]:
    """The export with a separate column for each tier."""
    header, *rows = rows
    times = [index for index, name in enumerate(header) if _TIME_HEADING.fullmatch(name)]
    if not rows or (spans := _spans(rows, times)) is None:
        return []
    tiers = [index for index, name in enumerate(header) if index not in times and name not in ("", "File", "File Path")]
    timed = list(zip(rows, *spans, strict=True))
    return _tiers([(header[index], "", start, end, row[index]) for index in tiers for row, start, end in timed])


def read_timed_text(path: Path) -> list[Tier]:
    # ELAN may begin with the file's name, and Audacity gives a label's frequencies on a line of their own.
    lines = [line for line in read_text(path).splitlines() if line.strip() and "\t" in line and line[0] != "\\"]
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    width = max((index + 1 for row in rows for index, cell in enumerate(row) if cell), default=0)
    rows = [(row + [""] * width)[: max(width, 2)] for row in rows]
    if width < 2 or not (tiers := _audacity(rows) or _elan_rows(rows) or _elan_columns(rows)):
        raise InputError(
            f"{path} holds times, but is neither Audacity's labels nor ELAN's tab-delimited text with begin and end "
            "times. Export it again, or make it a table with the columns recording, start, end and label."
        )
    return tiers
