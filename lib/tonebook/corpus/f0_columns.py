"""Which column of an F0 table holds what."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tonebook.corpus.f0_units import UNIT_WORDS, split_unit
from tonebook.corpus.options import Columns
from tonebook.corpus.speakers import SEX_NAMES, SPEAKER_NAMES
from tonebook.corpus.tables import OtherKindError, Table, known_names, plain, read_blocks
from tonebook.corpus.time_columns import time_headings
from tonebook.errors import listing

# VoiceSauce offers several trackers; STRAIGHT (strF0) is its own default.
_F0_NAMES = ("f0", "pitch", "", "strF0", "sF0", "pF0", "shrF0")  # Without their unit, so "Hz" is "".
CLOCK_NAMES = ("time", "time_s", "time_sec", "time_seconds", "time_ms", "time_msec", "t_ms", "t_s", "t")
_ALIASES = {
    "token": ("token", "token_id", "uid", "trial"),
    "speaker": SPEAKER_NAMES,
    "sex": SEX_NAMES,
    "word": ("word", "syllable", "item"),
    "tone": ("tone",),
    "label": ("label",),
    "file": ("file", "filename", "recording"),
    "start": ("seg_start", "start"),
    "repetition": ("repetition", "rep"),
    "time": (*CLOCK_NAMES, "timepoint", "normtime", "point", "step", "percent", "frame"),
    "duration": (),
    "f0": (),
}
_COUNTER = re.compile(r"(token|trial|rep|repetition)(number|num|no|nr|n|id|index)?")
_F0_HEADING = re.compile(rf"(f0|pitch|(str|s|p|shr)f0)({UNIT_WORDS})?\d*({UNIT_WORDS})?|hz")
_SAUCE_MEASURES = re.compile(r"([spo]?[FB][1-4]|[HA]\d\w*[cu]|HNR\d+|CPP|SHR|Energy|soe|epoch|oF0)(_\w+)?")
_OUR_OWN = re.compile(r"f0_\d+|f0_unit|times|track")
_POINT = r"[\s_.]*(?:means|t|p|point)?[\s_]*(\d+(?:\.\d+)?)\s*%?"


@dataclass(frozen=True)
class Layout:
    f0: list[str]
    positions: np.ndarray | None  # Of a wide table's points.
    time: str | None
    facts: dict[str, list[str]]  # The headings of each column of the result.
    key: list[str]  # Those of `facts` that tell tokens apart.
    extent: dict[str, str]  # The headings of start, end and duration.

    def described(self) -> dict[str, str]:
        found = {name: self.facts[name] for name in self.key} | {"time": [self.time] if self.time else []}
        return {name: f"column {listing(each, 3)}" for name, each in ({"F0": self.f0} | found).items() if each}


def is_f0_heading(heading: str) -> bool:
    return bool(_F0_HEADING.fullmatch(plain(heading).replace("means", "")))


def f0_blocks(path: Path, columns: Columns, sheet: str | None) -> Iterator[Table]:
    known = known_names(_ALIASES, columns)
    return read_blocks(
        path,
        is_known=lambda name: name in known or bool(_F0_HEADING.fullmatch(name)),
        is_unwanted=lambda name: _SAUCE_MEASURES.fullmatch(name) and plain(name) not in known,
        sheet=sheet,
    )


def _numbered(names: Mapping[str, str], prefixes: Sequence[str]) -> dict[str, float]:
    """Headings that are the first prefix which fits and a number, in the order of their numbers."""
    for prefix in prefixes:
        pattern = re.compile(re.escape(prefix) + _POINT, re.IGNORECASE)
        numbers = {heading: float(match[1]) for heading, name in names.items() if (match := pattern.fullmatch(name))}
        if len(numbers) > 1:
            return dict(sorted(numbers.items(), key=lambda each: each[1]))
    return {}


def _f0_among(names: Mapping[str, str], wanted: str | None, *, has_time: bool) -> dict[str, float]:
    """`names` gives each heading without its unit."""
    own = [split_unit(wanted)[0]] if wanted else _F0_NAMES
    single = [heading for each in own for heading, name in names.items() if plain(name) == plain(each)]
    wide = _numbered(names, [name for name in own if name or wanted])
    if not wide and not wanted and not (single and has_time):
        wide = _numbered(names, ("t", "p", "point", "time", "x", ""))
    # Beside a contour's points, plain F0 is their mean. Beside times and a few numbered columns, it is the track.
    return wide if len(wide) > (4 if single and has_time else 1) else dict.fromkeys(single[:1], 0.0)


def _f0_headings(table: Table, wanted: str | Sequence[str] | None, unit: str, *, has_time: bool) -> dict[str, float]:
    """Each heading of F0, with its place in the token."""
    if wanted is not None and not isinstance(wanted, str):
        headings = [table.require(name) for name in wanted]
        numbers = [re.findall(r"\d+(?:\.\d+)?", split_unit(heading)[0])[-1:] for heading in headings]
        places = [float(number[0]) for number in numbers if number]
        is_ordered = len(places) == len(headings) and (np.diff(places) > 0).all()
        return dict(zip(headings, places if is_ordered else range(len(headings)), strict=True))
    split = {heading: split_unit(heading) for heading in table.cells if plain(heading)}
    stated = split_unit(wanted)[1] if wanted else None
    for units in ({stated or unit, None} if unit == "hertz" and not stated else {stated or unit}, {None}, None):
        names = {heading: name for heading, (name, its) in split.items() if units is None or its in units}
        if found := _f0_among(names, wanted, has_time=has_time):
            return found
    if wanted:
        return {table.require(wanted): 0}
    raise OtherKindError(
        f"{table.path} has no F0 column among {listing(table.cells)}. Name it: columns={{'f0': 'its name'}}, "
        "or give a list of names for a wide table."
    )


def layout_of(table: Table, columns: Columns, unit: str | None) -> Layout:
    roles = table.roles(_ALIASES, {role: names for role, names in columns.items() if role != "f0"})
    f0 = _f0_headings(table, columns.get("f0"), unit or "hertz", has_time="time" in roles)
    positions = None
    if len(f0) > 1:
        places = np.array(list(f0.values()), float)
        steps = np.diff(places)
        positions = np.arange(float(len(f0))) if np.allclose(steps, steps[0]) else places
    extent = time_headings(table) | ({"duration": roles.pop("duration")[0]} if "duration" in roles else {})
    extent = extent if columns.get("duration", True) else {}
    time = roles.pop("time", [None])[0]
    used = {time, *f0, *(heading for headings in roles.values() for heading in headings)}
    facts, key = dict(roles), list(roles)
    for heading in table.cells:
        if heading not in used and (name := heading.lower()) not in facts and not _OUR_OWN.fullmatch(name):
            facts[name] = [heading]
            key += [name] if _COUNTER.fullmatch(plain(name)) else []
    return Layout(list(f0), positions, time, dict(sorted(facts.items())), key, extent)
