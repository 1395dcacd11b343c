"""`read_contours`: tables of F0 in, one time-normalised contour for each token out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus import manifest, muong
from tonebook.corpus.copies import copied_tokens, signatures
from tonebook.corpus.download import fetch
from tonebook.corpus.f0_columns import f0_blocks, layout_of
from tonebook.corpus.f0_labels import labelled, speakers_of_files
from tonebook.corpus.f0_long import long_tracks
from tonebook.corpus.f0_rows import token_rows
from tonebook.corpus.f0_tokens import Tracks, wide_tracks
from tonebook.corpus.f0_tracks import FEWEST_VOICED, point_names, time_normalise
from tonebook.corpus.f0_units import F0_UNITS, check_unit
from tonebook.corpus.folder import list_files, speaker_table_in, with_suffix
from tonebook.corpus.interval_table import labels_recordings
from tonebook.corpus.options import Columns
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.speakers import spelt_alike, with_speaker_table
from tonebook.corpus.tables import TABLE_SUFFIXES, OtherKindError
from tonebook.corpus.tone_labels import merged
from tonebook.errors import InputError, suggestion
from tonebook.languages import language_code
from tonebook.progress import progress

MOST_POINTS, MOST_VALUES = 1000, 250_000_000
_SUFFIXES = {*TABLE_SUFFIXES, ".txt"}
_FIRST_COLUMNS = ["token", "speaker", "sex", "word", "tone"]


class _Skips(list[Skip]):
    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a table's `attrs` at every step, and these may be many.


@dataclass
class _Reader:
    """Reduces each batch of tracks to contours as it comes, so that a large table is never in memory whole."""

    columns: Columns
    points: int
    voiced_only: bool
    keep_unvoiced: bool
    keep_tracks: bool
    language: str | None
    pattern: str | None
    unit: str | None
    sheet: str | None
    skipped: list[Skip] = field(default_factory=_Skips)
    read_from: Counter[str] = field(default_factory=Counter)
    facts: list[pd.DataFrame] = field(default_factory=list)
    signed: list[pd.DataFrame] = field(default_factory=list)
    contours: bytearray = field(default_factory=bytearray)  # It grows without being copied.

    def batches(self, file: Path) -> Iterator[Tracks]:
        if muong.is_muong(file):
            return iter([muong.read_tracks(file)])
        blocks = f0_blocks(file, self.columns, self.sheet)
        layout = layout_of(first := next(blocks), self.columns, self.unit)
        blocks = token_rows(chain([first], blocks), layout, self.skipped)
        check_unit(first := next(blocks), layout.f0, self.unit)
        if layout.positions is None:
            return long_tracks(chain([first], blocks), layout, self.unit, self.skipped)
        return wide_tracks(chain([first], blocks), layout, self.unit)

    def add(self, tracks: Tracks, file: Path, name: str) -> None:
        if len(self.contours) // 8 + len(tracks.f0) * self.points > MOST_VALUES:
            raise InputError(f"{file} would give over {MOST_VALUES:,} values of F0. Ask for fewer `points`.")
        facts = labelled(tracks.facts, self.language, self.pattern)
        contours = np.empty((len(facts), self.points))
        for contour, times, f0 in zip(contours, tracks.times, tracks.f0, strict=True):
            contour[:] = time_normalise(times, f0, points=self.points, voiced_only=self.voiced_only)
        found = facts.reindex(columns=["Fault", "tone", "speaker"])
        is_faulty, is_unvoiced = found["Fault"].notna(), np.isnan(contours[:, 0]) & (not self.keep_unvoiced)
        is_kept = ~(is_faulty | is_unvoiced | (found["speaker"].isna() & found["speaker"].notna().any())).to_numpy()
        for (line, fault, tone, _), unvoiced in zip(found[~is_kept].itertuples(), is_unvoiced[~is_kept], strict=True):
            if isinstance(fault, str):
                reason, cause = "label cannot be read", fault
            elif unvoiced:
                reason, cause = "too little voicing", f"a token of tone {tone} has fewer than {FEWEST_VOICED} F0 values"
            else:
                reason, cause = "no speaker", "other rows name their speaker. Fill it in"
            self.skipped.append(Skip(name, reason, f"{file}, line {line}: {cause}."))
        facts = facts.drop(columns="Fault", errors="ignore").assign(table=name, line=facts.index.astype(int))
        facts["voiced_share"] = [np.count_nonzero(each == each) / len(each) for each in tracks.f0]
        for column in facts.select_dtypes([object, "str"]):
            facts[column] = _compact(facts[column])
        if self.keep_tracks:
            facts["times"], facts["track"] = (
                pd.Series(each, facts.index, object) for each in (tracks.times, tracks.f0)
            )
        self.facts.append(facts[is_kept].reset_index(drop=True))
        self.signed.append(
            signatures(tracks.f0, 2 if self.unit in (None, "hertz") else 4)[is_kept].reset_index(drop=True)
        )
        self.contours += contours[is_kept].tobytes()
        is_spelt = found["tone"].notna().any() and not any("tone" in what for what in tracks.read_from)
        origins = tracks.read_from | ({"tone": "the pattern or the spelling"} if is_spelt else {})
        self.read_from.update({f"{what}: {origin}": int(is_kept.sum()) for what, origin in origins.items()})

    def read(self, files: list[Path], root: Path, *, is_folder: bool) -> None:
        paths, have_own_names = [], len({file.name for file in files}) == len(files)
        for file in progress(files, "Reading F0 tables"):
            try:
                for tracks in self.batches(file):
                    if tracks.f0:
                        paths.append(file.relative_to(root))
                        self.add(tracks, file, file.name if have_own_names else paths[-1].as_posix())
            except InputError as error:
                if not is_folder or not (isinstance(error, OtherKindError) or _is_prose(file)):
                    raise
                self.skipped.append(Skip(file.name, "not a table of F0", str(error)))
        if paths:
            speakers, origin = speakers_of_files(paths)
            for facts, (speaker, sex) in zip(self.facts, speakers, strict=True):
                if "speaker" not in facts or facts["speaker"].isna().all():
                    facts["speaker"] = speaker
                    facts["sex"] = facts["sex"] if "sex" in facts else pd.Series(sex, facts.index, "str")
                    self.read_from[f"speaker: {origin}"] += len(facts)

    def tokens(self, tone_map: Mapping[str, str]) -> pd.DataFrame:
        """All that was read, without copies."""
        facts, signed = (pd.concat(each, ignore_index=True) for each in (self.facts, self.signed))
        self.facts, self.signed = [], []
        others = [name for name in facts if name not in _FIRST_COLUMNS and facts[name].notna().any()]
        facts = facts.reindex(columns=_FIRST_COLUMNS + others)
        for name in facts.columns.difference(["line", "duration", "voiced_share", "times", "track"]):
            facts[name] = facts[name].astype("str")
        labels = facts["tone"].drop_duplicates()
        facts["tone"] = merged(labels, tone_map).array.take(pd.Index(labels).get_indexer(facts["tone"]))
        is_kept, copies = copied_tokens(facts, signed)
        self.skipped += copies
        contours = np.frombuffer(self.contours).reshape(-1, self.points)
        if not is_kept.all():
            facts = facts[is_kept].reset_index(drop=True)
            for point in contours.T:
                point[: len(facts)] = point[is_kept]
        if len(unnamed := np.flatnonzero(facts["token"].isna())):
            facts.loc[unnamed, "token"] = [str(row + 1) for row in unnamed]
        if self.unit not in (None, "hertz"):
            facts["f0_unit"] = "z" if self.unit == "z" else "semitones"
        points = pd.DataFrame(contours[: len(facts)], columns=point_names(self.points), copy=False)
        return pd.concat([facts, points], axis=1)


def _compact(cells: pd.Series) -> ExtensionArray:
    """Equal cells become one string, and nothing refers to the block of text that they came from."""
    codes, texts = pd.factorize(cells)
    texts = texts.astype("str")
    if 2 * len(texts) < len(cells):
        return pd.Categorical.from_codes(codes, texts)
    return texts.array.take(codes, allow_fill=True)


def _is_prose(file: Path) -> bool:
    """Notes may well speak of pitch and tone, but most of their words are not numbers."""
    with file.open("rb") as stream:
        start = stream.read(5000).replace(b"\0", b"")
    return file.suffix.lower() == ".txt" and sum(map(start.count, b"0123456789")) < len(start) / 8


def holds_contours(source: str | Path, columns: Columns, sheet: str | None = None) -> bool:
    """Whether a name or path stands for tables of F0, and not for recordings."""
    if dataset := manifest.find(source):
        return dataset.kind == "F0 tables"
    path = Path(source).expanduser()
    if path.is_dir():
        files = list_files(path)
        return not with_suffix(files, *audio.SUFFIXES, ".textgrid") and bool(with_suffix(files, *_SUFFIXES))
    return path.suffix.lower() in _SUFFIXES and ("f0" in columns or not labels_recordings(path, columns, sheet))


def read_contours(
    source: str | Path,
    *,
    columns: Columns | None = None,
    f0_unit: str | None = None,
    sheet: str | None = None,
    points: int = 11,
    voiced_only: bool = False,
    keep_unvoiced: bool = False,
    keep_tracks: bool = False,
    language: str | None = None,
    pattern: str | None = None,
    speakers: str | Path | None = None,
    tone_map: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read tables of F0 as one time-normalised contour for each token.

    :param source: a long or wide CSV, TSV or xlsx, VoiceSauce or PraatSauce output, a folder of such tables, or a
        name that `tonebook data list` gives.
    :param columns: our names for columns, mapped to the file's own. A token's key may be a list of columns.
    :param f0_unit: "hertz", "semitones", "cents" or "z". With none, it is hertz, and values that look like
        anything else are refused.
    :param sheet: the sheet of an Excel workbook, by its name or its number from 1, where several hold data.
    :param points: the number of equal steps in a contour, from 2 to 1,000.
    :param voiced_only: spread the points over the voiced part, and not over the whole token.
    :param keep_unvoiced: give NaN to a token with too little voicing, which is otherwise skipped.
    :param keep_tracks: add the columns `times` and `track`, with each token's values as they were read.
    :param language: the language whose spelling gives the tones, where no column does.
    :param pattern: fields in a token's label, word, file or name, as in `{tone}_{word}`.
    :param speakers: a table of speakers. By default, speakers.csv (or .tsv, .xlsx) in the folder.
    :param tone_map: tone labels to rename or merge.
    :returns: a row for each token, with `token`, `speaker`, `sex`, `word`, `tone`, `voiced_share`, `duration` in
        seconds where it is known, and `f0_0`, `f0_1`... These are hertz, unless a column `f0_unit` says "semitones"
        (as cents become) or "z". `attrs["skipped"]` lists the copies, and whatever else was left out.

    >>> table = pd.DataFrame({"word": "ma3", "time": [0.1, 0.2, 0.4], "f0": [200, 160, 190]})
    >>> table.to_csv("f0.csv")
    >>> tonebook.read_contours("f0.csv", points=4)[["tone", "duration", "f0_0", "f0_1", "f0_2", "f0_3"]]
      tone  duration   f0_0   f0_1   f0_2   f0_3
    0    3       0.3  200.0  160.0  175.0  190.0
    """
    if not isinstance(points, int | np.integer) or not 2 <= points <= MOST_POINTS:
        raise InputError(f"points is {points!r}. A contour has from 2 to {MOST_POINTS:,}; 11 is usual.")
    if f0_unit and f0_unit not in F0_UNITS:
        raise InputError(f"There is no f0_unit {f0_unit!r}. {suggestion(f0_unit, F0_UNITS)}")
    dataset = manifest.find(source)
    path = fetch(dataset) if dataset else Path(source).expanduser()
    files = with_suffix(list_files(path), *_SUFFIXES) if path.is_dir() else [path]
    speaker_table = Path(speakers).expanduser() if speakers else speaker_table_in(files) if path.is_dir() else None
    files = [file for file in files if file != speaker_table and file.stem.lower() not in ("readme", "license")]
    reader = _Reader(
        columns=columns or {},
        points=points,
        voiced_only=voiced_only,
        keep_unvoiced=keep_unvoiced,
        keep_tracks=keep_tracks,
        language=language_code(language),
        pattern=pattern,
        unit=f0_unit or None,
        sheet=sheet,
    )
    reader.read(files, path if path.is_dir() else path.parent, is_folder=path.is_dir())
    if not reader.contours:
        raise InputError(f"{path} holds no usable token. {' '.join(skip.detail for skip in reader.skipped[:3])}")
    table = reader.tokens(tone_map or {})
    reader.skipped += spelt_alike(table["speaker"])
    if speaker_table:
        table, absent = with_speaker_table(table, speaker_table)
        reader.skipped += absent
    report_skipped(path.name, reader.skipped)
    table.attrs = {"skipped": reader.skipped, "read_from": dict(reader.read_from)}
    return table
