"""A corpus's recordings as they are, labelled or not, for work that needs no syllables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import soundfile

from tonebook import audio
from tonebook.annotations import Interval, Skip, Tier
from tonebook.cache import digest
from tonebook.corpus.folder import speaker_table_in
from tonebook.corpus.locating import locate
from tonebook.corpus.options import Options
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import with_speaker_table
from tonebook.corpus.tables import plain
from tonebook.corpus.textgrids import read_tiers
from tonebook.corpus.tiers import role_of, without_silence
from tonebook.errors import InputError, listing

_NO_FACTS = ("recording", "text", "hanzi", "pinyin", "sentence")  # A transcript is as private as its sound.


def _seconds(path: Path) -> float:
    with suppress(soundfile.LibsndfileError):
        return soundfile.info(audio.file_of(path)).duration
    with suppress(InputError):  # A format that only FFmpeg knows, or no audio at all.
        return audio.survey(path).duration
    return 0.0


@dataclass(frozen=True, repr=False)
class Recordings:
    """Audio files, from `tonebook.load_recordings`."""

    name: str
    language: str | None
    sources: list[Source]  # `text` is the transcript, or else the words of the TextGrid.
    tiers: dict[str, list[Tier]]
    facts: pd.DataFrame
    """Each `recording`, its `speaker`, and whatever else its name or a table says of it, but for its transcript."""
    skipped: list[Skip]
    redistributable: bool
    credit: str

    @property
    def digest(self) -> str:
        return digest([(audio.digest_of(source.path), source.text) for source in self.sources])

    @cached_property
    def seconds(self) -> dict[str, float]:
        """By recording, and 0 for one that cannot be opened."""
        return {source.recording: _seconds(source.path) for source in self.sources}


def _tiers(source: Source) -> list[Tier]:
    if source.textgrid:
        return list(map(without_silence, read_tiers(source.textgrid)))
    rows: list[Any] = [row for row in source.rows or () if row.get("end") is not None]
    return [Tier("labels", [Interval(r["start"], r["end"], r.get("label") or "") for r in rows])] if rows else []


def _named(tiers: dict[str, list[Tier]], wanted: Sequence[str], corpus: str) -> dict[str, list[Tier]]:
    names, found = set(map(plain, wanted)), sorted({tier.name for own in tiers.values() for tier in own})
    chosen = {name for name in found if names & {plain(name), plain(name.rpartition(" - ")[2])}}
    if found and not chosen:
        raise InputError(f"{corpus} has no tier called {listing(wanted)}. Choose `tier` from {listing(found)}.")
    return {recording: [tier for tier in own if tier.name in chosen] for recording, own in tiers.items()}


def _facts(source: Source) -> dict[str, object]:
    given = {name: value for name, value in source.columns.items() if value is not None and name not in _NO_FACTS}
    in_rows = {row.get("speaker") for row in source.rows or ()} - {None}
    return {"recording": source.recording, "speaker": in_rows.pop() if len(in_rows) == 1 else source.speaker} | given


def load_recordings(
    corpus: str | Path,
    *,
    language: str | None = None,
    tier: str | Sequence[str] | None = None,
    speakers: str | Path | None = None,
    **reading: Any,
) -> Recordings:
    """Find a corpus's audio files. Nothing is aligned, and no recording is left out for want of labels.

    :param corpus: a folder, one recording, or a name that `tonebook data list` gives.
    :param language: cmn, vie, yue, eng or deu, if it is known.
    :param tier: the tiers to keep. By default, all.
    :param speakers: a table of speakers. By default, speakers.csv (or .tsv, .xlsx) in the folder.
    :param reading: `pattern`, `columns`, `sheet` and `channel`, as for `load_corpus`. Its others do nothing here.
    :returns: the `Recordings`.

    >>> tonebook.load_recordings("sample-english", pattern="agent-{prompt}").facts["prompt"].tolist()
    ['alreadyon', 'incorrect', 'newlocation', 'pass', 'user']
    """
    located, tiers = locate(corpus, language), {}
    options = Options(language=located.language, **{name: value for name, value in reading.items() if value})
    (sources, skipped), dataset = located.sources(options), located.dataset
    if not sources:
        raise InputError(f"No recording of {dataset.name} can be used. {' '.join(s.detail for s in skipped[:3])}")
    for source in sources:
        try:
            tiers[source.recording] = _tiers(source)
        except InputError as error:
            tiers[source.recording] = []
            skipped.append(Skip(source.recording, "unusable TextGrid", str(error)))
        if words := next((each for each in tiers[source.recording] if role_of(each) == "word"), None):
            source.text = source.text or " ".join(word.label for word in words.intervals)
    tiers = _named(tiers, [tier] if isinstance(tier, str) else tier, dataset.name) if tier else tiers
    facts = pd.DataFrame(map(_facts, sources))
    if table := Path(speakers).expanduser() if speakers else speaker_table_in(located.files):
        facts, absent = with_speaker_table(facts.assign(sex=facts.get("sex", [each.sex for each in sources])), table)
        skipped += absent
    report_skipped(dataset.name, skipped)
    terms = (dataset.redistributable, dataset.credit)
    return Recordings(dataset.name, located.language, sources, tiers, facts, skipped, *terms)
