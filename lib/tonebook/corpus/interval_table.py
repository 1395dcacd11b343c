"""A table whose rows label recordings: intervals, whole files, or transcripts."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath

import pandas as pd

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.copies import COPY
from tonebook.corpus.f0_columns import is_f0_heading
from tonebook.corpus.f0_rows import is_given_once
from tonebook.corpus.options import Columns, Options
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import SEX_NAMES, SPEAKER_NAMES
from tonebook.corpus.tables import NOT_AVAILABLE, OtherKindError, Table, known_names, plain, read_blocks, whole
from tonebook.corpus.time_columns import is_time_heading, time_headings
from tonebook.errors import InputError, listing
from tonebook.pauses import LONGEST_UNIT

_ALIASES = {
    "recording": ("recording", "file", "filename", "path", "audio", "wav"),
    "start": ("start",),
    "end": ("end",),
    "duration": (),
    "label": ("label", "syllable", "pinyin", "word"),
    "tone": ("tone",),
    "text": ("text", "sentence", "transcript", "transcription"),
    "speaker": SPEAKER_NAMES,
    "sex": SEX_NAMES,
}
_NAME_THE_TIMES = "Name its times: columns={'start': 'its name', 'end': 'its name'}."


def _blocks(path: Path, columns: Columns, sheet: str | None) -> Iterator[Table]:
    known = known_names(_ALIASES, columns)
    return read_blocks(path, is_known=lambda name: name in known or is_time_heading(name), sheet=sheet)


def labels_recordings(path: Path, columns: Columns, sheet: str | None = None) -> bool:
    """Whether a table found in a folder is one of these, and not F0 measurements or notes."""
    try:
        table = next(_blocks(path, columns, sheet))
    except OtherKindError:
        return False
    named = {role for role, names in columns.items() if isinstance(names, str) and table.heading(names)}
    roles = table.roles(_ALIASES, {}).keys() | named
    has_f0 = any(map(is_f0_heading, table.cells))
    return "recording" in roles and bool(roles & {"label", "tone", "text"}) and not has_f0


def _unnamed_times(table: Table, roles: Mapping[str, list[str]]) -> list[str]:
    """Two neighbouring columns that behave as a start and an end: fractional, and the second always the greater."""
    used = {heading for headings in roles.values() for heading in headings}
    for pair in pairwise(heading for heading in table.cells if heading not in used and table.is_numeric(heading)):
        with suppress(InputError):
            starts, ends = map(table.seconds, pair)
            if (ends % 1 > 0).any() and not ((starts >= ends) | (starts < 0) | (ends - starts > LONGEST_UNIT)).any():
                return list(pair)
    return []


def _roles(table: Table, columns: Columns) -> dict[str, list[str]]:
    times = {role: [heading] for role, heading in time_headings(table).items() if role not in columns}
    roles = times | table.roles(_ALIASES, columns)
    if "start" not in roles and "duration" in roles and plain(roles.get("end", [""])[0]).startswith("offset"):
        roles["start"] = roles.pop("end")  # As toolkits for speech recognition have it.
    if "start" not in roles or "end" in roles:
        roles.pop("duration", None)
    if "start" in roles and "label" not in roles and "text" in roles:
        roles["label"] = roles.pop("text")  # Praat's own export calls the label "text".
    if (
        "recording" not in roles
        or not roles.keys() & {"label", "tone", "text"}
        or ("start" in roles) != ("end" in roles or "duration" in roles)
    ):
        raise InputError(
            f"{table.path} needs the columns recording, start, end and label (or tone), or recording and text. "
            f"It has {listing(table.cells)}: name yours in `columns`. An F0 table goes to `read_contours`."
        )
    if "start" not in roles and "start" not in columns and (pair := _unnamed_times(table, roles)):
        raise InputError(
            f"{table.path}: {listing(pair)} look like times. {_NAME_THE_TIMES} If rows do label whole files, "
            "give columns={'start': []}."
        )
    pinyin, hanzi = table.heading("pinyin", "jyutping"), table.heading("hanzi", *_ALIASES["text"])
    if "start" not in roles and pinyin and hanzi and table.cells[pinyin].str.contains(" ").any():
        roles = {role: headings for role, headings in roles.items() if role != "label"} | {"text": [hanzi, pinyin]}
    return roles


def _rows(table: Table, roles: Mapping[str, list[str]]) -> pd.DataFrame:
    rows = pd.DataFrame({role: table.text(headings) for role, headings in roles.items()})
    for role in {"start", "end", "duration"} & roles.keys():
        rows[role] = table.seconds(roles[role][0])
    if "duration" in roles:
        rows["end"] = (rows["start"] + rows.pop("duration")).round(9)
    if "tone" in roles:
        rows["tone"] = rows["tone"].mask(rows["tone"].str.lower().isin(NOT_AVAILABLE))
    used = {heading for headings in roles.values() for heading in headings}
    for heading in table.cells:
        if (heading not in used or plain(heading) == "word") and heading.lower() not in rows:
            rows[heading.lower()] = table.text([heading])
    if "speaker" in roles and is_given_once(rows["speaker"].fillna("")):
        rows["speaker"] = rows["speaker"].ffill()
    return rows.astype(object).where(rows.notna(), None)


def _by_any_name(sources: Sequence[Source]) -> dict[str, list[Source]]:
    """Each source under every tail of its path, with and without the suffix."""
    named = defaultdict(list)
    for source in sources:
        parts = source.path.absolute().parts[-len(PurePosixPath(source.recording).parts) - 1 :]
        for tail in (PurePosixPath(*parts[depth:]) for depth in range(len(parts))):
            for name in (tail, tail.with_suffix("")):
                named[_file_key(str(name))].append(source)
    return named


def _file_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/")).removeprefix("./").casefold()


def _matches(name: str, named: dict[str, list[Source]], sources: dict[str, Source]) -> list[Source]:
    path = PurePosixPath(name.replace("\\", "/"))
    bare = str(path.with_suffix("")) if path.suffix.lower() in {*audio.SUFFIXES, ".textgrid"} else str(path)
    if _file_key(name) not in named and bare in sources:
        return [sources[bare]]
    is_absolute = path.is_absolute() or ":" in name
    tails = ["/".join(path.parts[depth:]) for depth in range(len(path.parts) if is_absolute else 1)]
    found = next((named[key] for key in map(_file_key, [*tails, bare]) if key in named), [])
    return [source for source in found if source.recording == bare] or found


def apply_table(path: Path, sources: Sequence[Source], options: Options) -> list[Skip]:
    """Give each source its rows or its transcript. Returns the rows that could not be used."""
    table = whole(_blocks(path, options.columns, options.sheet))
    roles = _roles(table, options.columns)
    read_from = {role: f"column {listing(headings)} of {path.name}" for role, headings in roles.items()}
    named, by_recording, skipped = _by_any_name(sources), {each.recording: each for each in sources}, []
    for line, row in _rows(table, roles).to_dict("index").items():
        name, place = row.pop("recording") or "", f"{path}, line {line}"
        matches = _matches(name, named, by_recording) if name.strip("./") else []
        if len(matches) > 1:
            raise InputError(
                f"{place}: {name!r} could be {listing(each.path for each in matches)}. Give its folder too."
            )
        if not matches:
            skipped.append(Skip(name, "no audio file", f"{place}: {name!r} is not under {path.parent}."))
            continue
        (source,) = matches
        source.read_from |= read_from
        if "start" in roles and None in (row["start"], row["end"]):
            skipped.append(Skip(source.recording, "no times", f"{place} lacks a start or an end."))
        elif roles.keys() & {"label", "tone"}:
            source.rows = source.rows or []
            if "start" not in roles and source.rows and row != source.rows[0]:
                raise InputError(f"{place} gives all of {name!r} a second label. {_NAME_THE_TIMES}")
            source.rows.append(row)
        elif source.columns.get("text") is None:
            source.text = row["text"] or ""
            source.columns |= row
        elif source.columns["text"] == row["text"]:
            skipped.append(Skip(source.recording, COPY, f"{place} repeats an earlier row, and is left out."))
        else:
            raise InputError(f"{place} gives {name!r} a second transcript. Join them, or add start and end.")
    return skipped
