"""A table whose rows label recordings: intervals, whole files, or transcripts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.options import Columns
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import SEX_NAMES, SPEAKER_NAMES
from tonebook.corpus.tables import NoHeaderError, Table, known_names, plain, read_table
from tonebook.errors import InputError, listing

_ALIASES = {
    "recording": ("recording", "file", "filename", "path", "audio", "wav"),
    "start": ("start", "start_s", "start_time", "begin", "begin_time", "tmin", "xmin", "start_ms"),
    "end": ("end", "end_s", "end_time", "stop", "tmax", "xmax", "end_ms"),
    "label": ("label", "syllable", "pinyin", "word"),
    "tone": ("tone",),
    "text": ("text", "sentence", "transcript", "transcription"),
    "speaker": SPEAKER_NAMES,
    "sex": SEX_NAMES,
}


def _read(path: Path, columns: Columns) -> Table:
    return read_table(path, is_known=known_names(_ALIASES, columns).__contains__)


def labels_recordings(path: Path, columns: Columns) -> bool:
    """Whether a table found in a folder is one of these, and not F0 measurements or notes."""
    try:
        table = _read(path, columns)
    except NoHeaderError:
        return False
    named = {role for role, names in columns.items() if isinstance(names, str) and table.heading(names)}
    roles = table.roles(_ALIASES, {}).keys() | named
    has_f0 = any(re.fullmatch(r"(strf0|f0)(hz|means)?\d*|pitch", plain(heading)) for heading in table.cells)
    return "recording" in roles and bool(roles & {"label", "tone", "text"}) and not has_f0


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


def apply_table(path: Path, sources: Sequence[Source], columns: Columns) -> list[Skip]:
    """Give each source its rows or its transcript. Returns the rows that could not be used."""
    table = _read(path, columns)
    roles = table.roles(_ALIASES, columns)
    if "start" in roles and "label" not in roles and "text" in roles:
        roles["label"] = roles.pop("text")  # Praat's own export calls the label "text".
    if (
        "recording" not in roles
        or not roles.keys() & {"label", "tone", "text"}
        or ("start" in roles) != ("end" in roles)
    ):
        raise InputError(
            f"{path} needs the columns recording, start, end and label (or tone), or recording and text. "
            f"It has {listing(table.cells)}: name yours in `columns`. An F0 table goes to `read_contours`."
        )
    rows = pd.DataFrame({role: table.text(headings) for role, headings in roles.items()})
    for role in {"start", "end"} & roles.keys():
        rows[role] = table.numbers(roles[role][0]) / (1000 if plain(roles[role][0]).endswith("ms") else 1)
    used = {heading for headings in roles.values() for heading in headings}
    for heading in table.cells:
        if (heading not in used or plain(heading) == "word") and heading.lower() not in rows:
            rows[heading.lower()] = table.text([heading])
    rows = rows.astype(object).where(rows.notna(), None)

    named, by_recording, skipped = _by_any_name(sources), {each.recording: each for each in sources}, []
    for line, row in rows.to_dict("index").items():
        name, place = row.pop("recording") or "", f"{path}, line {line}"
        matches = _matches(name, named, by_recording) if name.strip("./") else []
        if len(matches) > 1:
            raise InputError(
                f"{place}: {name!r} could be {listing(each.path for each in matches)}. Give its folder too."
            )
        if not matches:
            skipped.append(Skip(name, "no audio file", f"{place}: {name!r} is not under {path.parent}."))
        elif "start" in roles and None in (row["start"], row["end"]):
            skipped.append(Skip(matches[0].recording, "no times", f"{place} lacks a start or an end."))
        elif roles.keys() & {"label", "tone"}:
            matches[0].rows = matches[0].rows or []
            matches[0].rows.append(row)
        elif matches[0].columns.get("text") is not None:
            raise InputError(f"{place} gives {name!r} a second transcript. Join them, or add start and end.")
        else:
            matches[0].text = row["text"] or ""
            matches[0].columns |= row
    return skipped
