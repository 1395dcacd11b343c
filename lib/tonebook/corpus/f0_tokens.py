"""Find the tokens in a table of F0 measurements, long or wide, without ever merging two."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook.corpus.options import Columns
from tonebook.corpus.speakers import SEX_NAMES, SPEAKER_NAMES
from tonebook.corpus.tables import Table, known_names, plain, read_table
from tonebook.errors import InputError, listing

# VoiceSauce offers several trackers; STRAIGHT (strF0) is its own default.
_F0_NAMES = ("f0", "f0_hz", "pitch", "pitch_hz", "hz", "strF0", "sF0", "pF0", "shrF0")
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
    "time": ("time", "time_s", "time_ms", "t_ms", "t", "timepoint", "normtime", "point", "step", "percent", "frame"),
    "f0": _F0_NAMES,
}
_SAUCE_MEASURES = re.compile(r"([spo]?[FB][1-4]|[HA]\d\w*[cu]|HNR\d+|CPP|SHR|Energy|soe|epoch|oF0)(_\w+)?")
_WIDE_NAME = re.compile(r"(.*?)[\s_.]*(?:means|t|p)?(\d+(?:\.\d+)?)\s*%?", re.IGNORECASE)
_PLAUSIBLE_MEDIAN = (30, 1500)


class Token(NamedTuple):
    line: int
    facts: dict[str, object]
    times: np.ndarray
    f0: np.ndarray  # Hertz; NaN where missing.


def _wide_headings(table: Table, wanted: str | Sequence[str] | None) -> list[str]:
    """The columns of a wide table in order of time, or none if the table is long."""
    if wanted is not None and not isinstance(wanted, str):
        return [table.require(name) for name in wanted] if len(wanted) > 1 else []
    if table.heading(*([wanted] if wanted else _F0_NAMES)):
        return []
    for prefix in [wanted] if wanted else (*_F0_NAMES, "t", "p", "point", "time", "x", ""):
        numbered = {}
        for heading in table.cells:
            rest = heading[len(prefix) :] if heading.casefold().startswith(prefix.casefold()) else None
            if rest and (match := _WIDE_NAME.fullmatch(rest)) and not match[1]:
                numbered[heading] = float(match[2])
        if len(numbered) > 1:
            return sorted(numbered, key=numbered.__getitem__)
    return []


def _hertz(table: Table, headings: Sequence[str]) -> pd.DataFrame:
    f0 = pd.DataFrame({heading: table.numbers(heading) for heading in headings}).replace(0, np.nan)
    if (negative := (f0 < 0).any(axis=1)).any():
        cause = f"line {negative.idxmax()} has a negative value"
    elif f0.notna().any(axis=None) and not _PLAUSIBLE_MEDIAN[0] < np.nanmedian(f0) < _PLAUSIBLE_MEDIAN[1]:
        cause = f"its median is {np.nanmedian(f0):g}"
    else:
        return f0
    raise InputError(
        f"{table.path}: {listing(headings, 2)} is not F0 in hertz, since {cause}. "
        "Export hertz, with missing values empty or 0."
    )


def _pieces(table: Table, lines: np.ndarray, times: np.ndarray, *, split_at_gaps: bool) -> list[np.ndarray]:
    """Divide rows with one key where time starts again, or where it jumps to a later token."""
    steps = np.diff(times)
    if len(steps) and 0 < steps.max() <= 2 * steps.min():  # As nearly always: evenly spaced.
        return [np.arange(len(times))]
    pieces = np.split(np.arange(len(times)), np.flatnonzero(steps <= 0) + 1)
    overlap = max(times[piece[0]] for piece in pieces) < min(times[piece[-1]] for piece in pieces)
    if len(pieces) > 1 and not (overlap and min(map(len, pieces)) >= 3):
        order = np.argsort(times, kind="stable")
        if len(twice := np.flatnonzero(np.diff(times[order]) == 0)):
            first, second = lines[order[twice[0] : twice[0] + 2]]
            raise InputError(
                f"{table.path}: lines {first} and {second} give one token two values at one time. Remove one, "
                "or name the columns that tell tokens apart: columns={'token': ['word', 'repetition']}."
            )
        pieces = [order]
    found = []
    for piece in pieces:
        steps = np.diff(times[piece])
        if len(steps) < 2:
            found.append(piece)
            continue
        # Other tables may omit unvoiced rows, so there only a gap that dwarfs the token counts.
        usual = np.median(steps)
        longest = 2.5 * usual if split_at_gaps else max(20 * usual, 2 * usual * len(steps))
        found += np.split(piece, np.flatnonzero(steps > longest) + 1)
    return found


def _long_tokens(table: Table, roles: dict[str, list[str]], facts: pd.DataFrame) -> Iterator[Token]:
    f0 = _hertz(table, roles["f0"]).iloc[:, 0].to_numpy()
    lines = table.cells.index.to_numpy()
    if "time" not in roles and "token" not in roles:
        raise InputError(f"{table.path} has no time column among {listing(table.cells)}. Name it in `columns`.")
    times = table.numbers(roles["time"][0]).to_numpy() if "time" in roles else np.arange(float(len(f0)))
    if np.isnan(times).any():
        raise InputError(f"{table.path}, line {lines[np.isnan(times)][0]}, has no time. Fill it in, or delete the row.")
    key = [role for role in facts if role in roles]
    if not key:
        raise InputError(f"{table.path} has no column that names a token, such as token, word or tone. See `columns`.")
    for role in {"token", "speaker", "word", "file"} & set(key):
        if facts[role].isna().any() and facts[role].notna().any():
            raise InputError(
                f"{table.path}, line {facts[role].isna().idxmax()}, has no {role}, so its token is unknown. "
                "Fill the column down on every row."
            )
    is_praatsauce = list(map(plain, table.cells))[:3] == ["file", "label", "t"]
    names, values = list(facts), facts.to_numpy(object, na_value=None)
    for rows in facts.groupby(key, sort=False, dropna=False).indices.values():
        if "time" not in roles and np.ptp(rows) >= len(rows):
            raise InputError(
                f"{table.path}: the token on line {lines[rows[0]]} comes back further down. Add a time column, "
                "or name the columns that tell tokens apart."
            )
        for piece in _pieces(table, lines[rows], times[rows], split_at_gaps=is_praatsauce):
            own = rows[piece]
            is_constant = (values[own] == values[own[0]]).all(axis=0)
            constant = dict(compress(zip(names, values[own[0]], strict=True), is_constant))
            yield Token(int(lines[own[0]]), constant, times[own], f0[own])


def read_tokens(path: Path, columns: Columns) -> list[Token]:
    """Each token's track, and the columns that stay the same throughout it."""
    known = known_names(_ALIASES, columns)
    table = read_table(
        path,
        is_known=lambda name: name in known or bool(re.fullmatch(r"(f0|pitch)\d+", name)),
        is_unwanted=lambda name: _SAUCE_MEASURES.fullmatch(name) and plain(name) not in known,
    )
    wide = _wide_headings(table, columns.get("f0"))
    roles = table.roles(_ALIASES, {**columns, "f0": wide} if wide else columns)
    if "f0" not in roles:
        raise InputError(
            f"{path} has no F0 column among {listing(table.cells)}. Name it: columns={{'f0': 'its name'}}, "
            "or give a list of names for a wide table."
        )
    used = {heading for headings in roles.values() for heading in headings}
    facts = pd.DataFrame(index=table.cells.index)
    for role in roles.keys() - {"f0", "time"}:
        facts[role] = table.text(roles[role])
    for heading in table.cells:
        if heading not in used and heading.lower() not in facts and not re.fullmatch(r"f0_\d+", heading.lower()):
            facts[heading.lower()] = table.text([heading])
    facts = facts[sorted(facts)]
    if not wide:
        return sorted(_long_tokens(table, roles, facts), key=lambda token: token.line)
    steps, tracks = np.arange(float(len(wide))), _hertz(table, wide).to_numpy()
    rows = facts.astype(object).where(facts.notna(), None).to_dict("index")
    return [Token(line, row, steps, track) for (line, row), track in zip(rows.items(), tracks, strict=True)]
