"""`read_contours`: tables of F0 in, one time-normalised contour for each token out."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus import f0_tokens, manifest, muong, names
from tonebook.corpus.download import fetch
from tonebook.corpus.f0_tokens import Token
from tonebook.corpus.f0_tracks import FEWEST_VOICED, point_names, time_normalise
from tonebook.corpus.folder import list_files, speaker_table_in, with_suffix
from tonebook.corpus.interval_table import labels_recordings
from tonebook.corpus.options import Columns
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.speakers import UNKNOWN_SPEAKER, sex_of, with_speaker_table
from tonebook.corpus.tables import TABLE_SUFFIXES
from tonebook.corpus.tone_labels import merged
from tonebook.corpus.units import as_one, spelt_syllables
from tonebook.errors import InputError
from tonebook.languages import language_code
from tonebook.languages.records import SpellingError
from tonebook.progress import progress

_SUFFIXES = {*TABLE_SUFFIXES, ".txt"}
_FIRST_COLUMNS = ["token", "speaker", "sex", "word", "tone"]


def _interpreted(facts: dict[str, object], language: str | None, pattern: str | None) -> dict[str, object]:
    """Fill in word and tone from the pattern, or from a label's spelling."""
    texts = [str(facts[name]) for name in ("label", "word", "file", "token") if facts.get(name)]
    if pattern:
        tries = (names.match_pattern(pattern, each) for text in texts for each in (text, text.rpartition(".")[0]))
        if (fields := next(filter(None, tries), None)) is None:
            raise SpellingError(f"no label, word, file or token matches the pattern {pattern!r}")
        facts = facts | fields
    label = facts.get("label") or facts.get("word") or facts.get("syllable")
    if label and not facts.get("tone") and (language or "tone" not in facts):
        spelt = as_one(spelt_syllables(str(label), language))
        facts = facts | {"tone": spelt.tone, "syllable": spelt.syllable}
    return facts | {"word": facts.get("word") or label}


def _tokens(files: list[Path], columns: Columns) -> Iterator[tuple[Path, Token]]:
    for file in progress(files, "Reading F0 tables"):
        tokens = muong.read_tokens(file) if muong.is_muong(file) else f0_tokens.read_tokens(file, columns)
        yield from ((file, token) for token in tokens)


def holds_contours(source: str | Path, columns: Columns) -> bool:
    """Whether a name or path stands for tables of F0, and not for recordings."""
    if dataset := manifest.find(source):
        return dataset.kind == "F0 tables"
    path = Path(source).expanduser()
    if path.is_dir():
        files = list_files(path)
        return not with_suffix(files, *audio.SUFFIXES, ".textgrid") and bool(with_suffix(files, *_SUFFIXES))
    return path.suffix.lower() in _SUFFIXES and ("f0" in columns or not labels_recordings(path, columns))


def read_contours(
    source: str | Path,
    *,
    columns: Columns | None = None,
    points: int = 11,
    voiced_only: bool = False,
    keep_unvoiced: bool = False,
    language: str | None = None,
    pattern: str | None = None,
    speakers: str | Path | None = None,
    tone_map: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """One row a token: `token`, `speaker`, `sex`, `word`, `tone`, `voiced_share`, and `f0_0`... in hertz.

    `source` is a long or wide CSV, TSV or xlsx, VoiceSauce or PraatSauce output, a folder of such tables, or
    a name in the manifest. `columns` maps our names to the file's; a token's key may be a list of columns.
    The points span the whole token, or with `voiced_only` its voiced part. A token with too little voicing is
    skipped, or with `keep_unvoiced` given NaN. The other arguments are those of `load_corpus`. What was left out
    is listed in the result's `attrs["skipped"]`.
    """
    if points < 2:
        raise InputError(f"points is {points}. A contour needs at least 2.")
    dataset, language = manifest.find(source), language_code(language)
    path = fetch(dataset) if dataset else Path(source).expanduser()
    files = with_suffix(list_files(path), *_SUFFIXES) if path.is_dir() else [path]
    speaker_table = Path(speakers).expanduser() if speakers else speaker_table_in(files) if path.is_dir() else None
    files = [file for file in files if file != speaker_table and file.stem.lower() not in ("readme", "license")]
    rows, contours, skipped = [], [], []
    for file, token in _tokens(files, columns or {}):
        place = f"{file}, line {token.line}"
        contour = time_normalise(token.times, token.f0, points=points, voiced_only=voiced_only)
        try:
            facts = _interpreted(token.facts, language, pattern)
        except SpellingError as error:
            skipped.append(Skip(file.name, "label cannot be read", f"{place}: {error}."))
            continue
        if np.isnan(contour).any() and not keep_unvoiced:
            detail = f"{place}: a token of tone {facts.get('tone')} has fewer than {FEWEST_VOICED} F0 values."
            skipped.append(Skip(file.name, "too little voicing", detail))
            continue
        speaker = facts.get("speaker") or (file.stem if len(files) > 1 else UNKNOWN_SPEAKER)
        facts |= {"speaker": speaker, "sex": sex_of(facts.get("sex")), "table": file.name, "line": token.line}
        rows.append(facts | {"voiced_share": np.mean(~np.isnan(token.f0))})
        contours.append(contour)
    if not rows:
        raise InputError(f"{path} holds no usable token. {' '.join(skip.detail for skip in skipped[:3])}")
    table = pd.DataFrame(rows)
    table = table.reindex(columns=_FIRST_COLUMNS + [name for name in table if name not in _FIRST_COLUMNS])
    table[_FIRST_COLUMNS] = table[_FIRST_COLUMNS].astype("str")
    table["token"] = table["token"].fillna(pd.Series(range(1, len(table) + 1)).astype("str"))
    table["tone"] = merged(table["tone"], tone_map or {})
    if speaker_table:
        table, absent = with_speaker_table(table, speaker_table)
        skipped += absent
    table[point_names(points)] = np.array(contours)
    report_skipped(path.name, skipped)
    table.attrs["skipped"] = skipped
    return table
