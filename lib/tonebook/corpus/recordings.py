"""A corpus's recordings as they are, labelled or not, for work that needs no syllables."""

from dataclasses import dataclass
from pathlib import Path

from tonebook import audio
from tonebook.annotations import Skip, Tier
from tonebook.cache import digest
from tonebook.corpus.locating import locate
from tonebook.corpus.options import Options
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.records import Source
from tonebook.corpus.textgrids import read_tiers
from tonebook.corpus.tiers import role_of, without_silence
from tonebook.errors import InputError


@dataclass(frozen=True)
class Recordings:
    name: str
    language: str | None
    sources: list[Source]  # `text` is the transcript, or else the words of the TextGrid.
    tiers: dict[str, list[Tier]]
    skipped: list[Skip]
    redistributable: bool
    credit: str

    @property
    def digest(self) -> str:
        return digest([(audio.digest_of(source.path), source.text) for source in self.sources])


def load_recordings(corpus: str | Path, *, language: str | None = None) -> Recordings:
    """Nothing is aligned, and no recording is left out for want of labels."""
    located, tiers = locate(corpus, language), {}
    sources, skipped = located.sources(Options(language=located.language))
    for source in sources:
        try:
            tiers[source.recording] = list(map(without_silence, read_tiers(source.textgrid))) if source.textgrid else []
        except InputError as error:
            tiers[source.recording] = []
            skipped.append(Skip(source.recording, "unusable TextGrid", str(error)))
        if words := next((tier for tier in tiers[source.recording] if role_of(tier) == "word"), None):
            source.text = source.text or " ".join(word.label for word in words.intervals)
    dataset = located.dataset
    report_skipped(dataset.name, skipped)
    return Recordings(dataset.name, located.language, sources, tiers, skipped, dataset.redistributable, dataset.credit)
