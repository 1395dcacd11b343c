"""Sources become a `Corpus`: audio is checked, labels are read or aligned, and what fails is recorded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tonebook import audio
from tonebook.annotations import Interval, Skip
from tonebook.cache import digest
from tonebook.corpus import channels
from tonebook.corpus.copies import without_copied_units
from tonebook.corpus.dividing import only_syllable, spelt_syllables
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source, skip_table
from tonebook.corpus.speakers import sex_of, spelt_alike, with_speaker_table
from tonebook.corpus.textgrids import length_of
from tonebook.corpus.tone_labels import settle_tones
from tonebook.corpus.transcribed import Annotation, annotations_of
from tonebook.corpus.units import Row, add_hanzi, as_one, row_of, rows_from_tiers
from tonebook.errors import InputError
from tonebook.languages.records import SpellingError, Syllable
from tonebook.pauses import LONGEST_UNIT
from tonebook.progress import progress

_FIRST_COLUMNS = ["recording", "speaker", "start", "end", "syllable", "tone", "sex"]
_OVERHANG = 0.02  # Seconds by which a label may outlast its audio: decoders and aligners round differently.
_OTHER_LENGTH = 0.1  # Seconds. MP3 decoders disagree by less.


class AudioFacts(NamedTuple):
    duration: float
    digest: str
    sound: audio.Survey


def inspect_audio(sources: Sequence[Source]) -> tuple[dict[str, AudioFacts], list[Skip]]:
    def inspect(source: Source) -> AudioFacts | Skip:
        try:
            sound = audio.survey(source.path)
            return AudioFacts(sound.duration, audio.digest_of(source.path), sound)
        except InputError as error:
            return Skip(source.recording, "unusable audio", str(error))

    with ThreadPoolExecutor(4) as pool:
        found = list(progress(pool.map(inspect, sources), "Checking audio", total=len(sources)))
    facts = {s.recording: each for s, each in zip(sources, found, strict=True) if isinstance(each, AudioFacts)}
    return facts, [each for each in found if isinstance(each, Skip)]


def _listed_rows(source: Source, duration: float, options: Options) -> Iterator[Row | Skip]:
    """Rows that a table or the file's name gave. Without times, the unit is the whole file."""
    for given in source.rows or ():
        extras: Row = {name: value for name, value in given.items() if value is not None}
        interval = Interval(extras.pop("start", 0.0), extras.pop("end", duration), extras.pop("label", ""))
        extras.pop("syllable", None)
        try:
            spelt = [Syllable("", "", "", None, "", "", "")]
            if interval.label or "tone" not in extras:
                spelt = spelt_syllables(interval.label, options.language if options.unit != "phone" else None)
            unit = only_syllable(interval.label, spelt) if options.unit == "syllable" else as_one(spelt)
            yield row_of(interval, unit) | extras
        except SpellingError as error:
            yield Skip(source.recording, "label cannot be read", f"{source.path} at {interval.start:.2f} s: {error}.")


def _labelled_rows(
    source: Source, annotation: Annotation | None, duration: float, options: Options
) -> Iterator[Row | Skip]:
    if source.rows and not source.textgrid:
        yield from _listed_rows(source, duration, options)
        return
    length = length_of(source.textgrid) if annotation and source.textgrid else None
    if length and abs(length - duration) > _OTHER_LENGTH:
        detail = f"{source.textgrid} is for {length:.2f} s, and the audio lasts {duration:.2f} s. Is it the right one?"
        yield Skip(source.recording, "TextGrid of another length (kept)", detail)
    if annotation:
        place = source.textgrid or source.path
        rows, skipped = rows_from_tiers(
            annotation.tiers, options, recording=source.recording, path=place, is_aligned=annotation.is_aligned
        )
        if source.hanzi and options.unit == "syllable" and not skipped:
            add_hanzi(rows, source.hanzi)
        yield from rows
        yield from skipped
    elif source.text is None and not source.textgrid:
        remedy = "Add a TextGrid or a transcript of the same name, or give a `pattern` such as '{speaker}_{label}'."
        yield Skip(source.recording, "no labels", f"{source.path} has no labels that can be read. {remedy}")


def _timing_fault(row: Row, source: Source, duration: float) -> Skip | None:
    if row["start"] < -_OVERHANG or row["start"] >= duration or row["end"] > duration + _OVERHANG:
        reason, remedy = ("outside its audio", f"the audio lasts {duration:.3f} s. Are these its labels, in seconds?")
    elif not 0 < row["end"] - row["start"] <= LONGEST_UNIT:
        reason, remedy = "impossible duration", f"a unit lasts more than 0 and at most {LONGEST_UNIT} s."
    else:
        return None
    place = f"{source.textgrid or source.path}: {row['label']!r} runs from {row['start']:.3f} to {row['end']:.3f} s"
    return Skip(source.recording, reason, f"{place}, but {remedy}")


def _tidy(rows: list[Row], options: Options) -> pd.DataFrame:
    units = pd.DataFrame(rows).sort_values(["recording", "start"], kind="stable", ignore_index=True)
    units["sex"] = units["sex"].map(sex_of).astype("str")
    units = settle_tones(units, options)
    for column in ("syllable", "segments"):
        units[column] = units[column].where(units[column] != "")
    return units


def _with_sentences(units: pd.DataFrame) -> pd.DataFrame:
    spoken = units.groupby("recording")["syllable"].agg(lambda syllables: digest(list(map(str, syllables)))[:10])
    units["sentence"] = units["recording"].map(spoken).where(units["sentence"].isna(), units["sentence"])
    others = [name for name in units if name not in _FIRST_COLUMNS and units[name].notna().any()]
    return units[_FIRST_COLUMNS + others]


def _origins(source: Source, row: Row) -> list[str]:
    """What a row was read from, in words."""
    found = {"speaker": "nothing, so it is 'unknown'"} | source.read_from
    if row.get("speaker") and (source.textgrid or not source.rows):
        found["speaker"] = "the tiers"
    tiers = row.pop("_read_from", None)
    return [*([tiers] if tiers else []), *(f"{what}: {origin}" for what, origin in found.items())]


def _placed(row: Row, source: Source, duration: float) -> Row:
    """The row, with what its recording says of it."""
    shared = {"speaker": source.speaker, "sex": source.sex, "sentence": None}
    known = {name: value for each in (source.columns, row) for name, value in each.items() if value is not None}
    times = {"start": max(row["start"], 0.0), "end": min(row["end"], duration)}
    return row | shared | known | times | {"recording": source.recording}


def assemble(
    sources: Sequence[Source], skipped: list[Skip], options: Options, *, place: Path
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, dict[str, int]]:
    """A corpus's `recordings`, `syllables`, `skipped` and `read_from`."""
    facts, unusable = inspect_audio(sources)
    sources = [source for source in sources if source.recording in facts]
    annotations, misfits = annotations_of(sources, {name: each.digest for name, each in facts.items()}, options)
    skipped, rows, paths, read_from = [*unusable, *misfits, *skipped], [], {}, Counter[str]()
    for source in progress(sources, "Reading labels"):
        (duration, _, sound), own = facts[source.recording], []
        for row in _labelled_rows(source, annotations.get(source.recording), duration, options):
            if isinstance(row, Skip):
                skipped.append(row)
            elif fault := _timing_fault(row, source, duration):
                skipped.append(fault)
            else:
                read_from.update(_origins(source, row))
                own.append(_placed(row, source, duration))
        if parts := channels.by_own_channel(source, own) if sound.channels > 1 else []:
            facts |= inspect_audio([part for part, _ in parts])[0]
            read_from["channel: each speaker's own"] += len(own)
        else:
            skipped += channels.remarks(source, sound)
        for part, its_rows in parts or [(source, own)]:
            paths[part.recording] = str(part.path.absolute())
            rows += its_rows
    if not rows:
        causes = " ".join(skip.detail for skip in skipped[:3])
        raise InputError(f"Nothing at {place} can be used ({len(skipped)} left out). {causes}")
    listed = [source.recording for source in sources if source.rows]
    contents = {name: each.sound.content for name, each in facts.items()}
    units, copies = without_copied_units(_tidy(rows, options), contents, listed)
    units = _with_sentences(units)
    skipped += copies + spelt_alike(units["speaker"])
    if options.speakers:
        units, absent = with_speaker_table(units, options.speakers)
        skipped += absent
        read_from[f"about the speakers: {options.speakers.name}"] = len(units)
    recordings = units.groupby("recording")[["speaker", "sex"]].first()
    recordings["path"] = recordings.index.map(paths)
    recordings["duration"] = [facts[name].duration for name in recordings.index]
    recordings["digest"] = [facts[name].digest for name in recordings.index]
    return recordings, units, skip_table(skipped), dict(read_from)
