"""Files of tiers. TextGrids are read by Praat itself, so that every form it opens works here."""

import re
from pathlib import Path

import parselmouth
from parselmouth.praat import call

from tonebook.annotations import Interval, Tier
from tonebook.cache import atomic_file
from tonebook.corpus.elan import read_eaf
from tonebook.corpus.timed_text import read_timed_text
from tonebook.errors import InputError

_LISTED_ROW = re.compile(r"^([-+.\de]+)\t(\d+)\t(.*?)\t([-+.\de]+)$", re.MULTILINE | re.DOTALL)


def read_tiers(path: Path) -> list[Tier]:
    """The tiers of a TextGrid, an ELAN file, ELAN's tab-delimited export or Audacity's labels."""
    return {".eaf": read_eaf, ".textgrid": read_textgrid}.get(path.suffix.lower(), read_timed_text)(path)


def length_of(path: Path) -> float | None:
    """Seconds of audio that a readable TextGrid was made for. The other formats do not say."""
    return parselmouth.read(str(path)).xmax if path.suffix.lower() == ".textgrid" else None


def read_textgrid(path: Path) -> list[Tier]:
    """Every tier, with its non-empty intervals or points in order of time."""
    try:
        grid = parselmouth.read(str(path))
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(
            f"{path} cannot be read as a TextGrid ({cause}). Open it in Praat and save it again."
        ) from error
    if not isinstance(grid, parselmouth.TextGrid):
        raise InputError(f"{path} holds a Praat {grid.class_name}, not a TextGrid. Replace or remove it.")
    tiers = []
    for number in range(1, call(grid, "Get number of tiers") + 1):
        name = call(grid, "Get tier name", number).strip()
        tiers.append(Tier(name, [], is_points=not call(grid, "Is interval tier", number)))
        # One listing costs far less than three calls an interval. Numbers keep equal names apart in it.
        call(grid, "Set tier name", number, str(number))
    for start, number, label, end in _LISTED_ROW.findall(call(grid, "List", False, 9, True, False)):
        if label.strip():
            tiers[int(number) - 1].intervals.append(Interval(float(start), float(end), label.strip()))
    return tiers


def write_textgrid(path: Path, tiers: list[Tier], duration: float) -> None:
    """Write interval tiers in Praat's long text form, as UTF-8. Gaps become empty intervals."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {duration}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        intervals = _without_gaps(tier.intervals, duration)
        lines += [f"    item [{number}]:", '        class = "IntervalTier"']
        lines += [f"        name = {_quoted(tier.name)}", "        xmin = 0", f"        xmax = {duration}"]
        lines.append(f"        intervals: size = {len(intervals)}")
        for index, (start, end, label) in enumerate(intervals, 1):
            lines += [f"        intervals [{index}]:", f"            xmin = {start}"]
            lines += [f"            xmax = {end}", f"            text = {_quoted(label)}"]
    with atomic_file(path) as partial:
        partial.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _without_gaps(intervals: list[Interval], duration: float) -> list[Interval]:
    filled, reached = [], 0.0
    for interval in intervals:
        if interval.start > reached:
            filled.append(Interval(reached, interval.start, ""))
        filled.append(interval)
        reached = interval.end
    return filled if reached >= duration else [*filled, Interval(reached, duration, "")]
