"""The records that every corpus becomes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tonebook.annotations import Skip
from tonebook.cache import digest


@dataclass
class Source:
    """One recording as a reader finds it, before its labels are interpreted."""

    recording: str
    path: Path
    speaker: str
    sex: str | None = None
    text: str | None = None
    hanzi: str | None = None  # Where `text` is pinyin and the characters are known too.
    textgrid: Path | None = None  # Or any other file of tiers: ELAN's, or Audacity's labels.
    rows: list[dict[str, object]] | None = None  # From a table of intervals, or from the file's name.
    columns: dict[str, object] = field(default_factory=dict)
    read_from: dict[str, str] = field(default_factory=dict)  # Such as {"speaker": "folder names"}.


def skip_table(skipped: Iterable[Skip] | pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(skipped, columns=list(Skip._fields), dtype="str")


@dataclass(frozen=True, repr=False)
class Corpus:
    """Recordings and their labelled units.

    `recordings` is indexed by recording, with `path`, `duration`, `digest`, `speaker` and `sex`.
    `syllables` has one row a unit, in order of recording and time: `recording`, `speaker`, `start`,
    `end`, `syllable` (without its tone), `tone` and more. `skipped` has `recording`, `reason`, `detail`.
    `read_from` says which tier, column or name was taken for what, and for how many units.

    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> corpus.syllables.columns[:6].tolist()
    ['recording', 'speaker', 'start', 'end', 'syllable', 'tone']
    >>> corpus.recordings["speaker"].unique().tolist()
    ['man', 'woman']
    """

    name: str
    language: str | None
    recordings: pd.DataFrame
    syllables: pd.DataFrame
    skipped: pd.DataFrame
    redistributable: bool = False
    stands_in_for: str = ""
    credit: str = ""
    read_from: Mapping[str, int] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """Changes when any audio, time or label does."""
        return digest(self.recordings["digest"].tolist(), self.syllables.to_csv(lineterminator="\n"))

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name!r}: {len(self.syllables):,} units, {len(self.recordings):,} recordings, "
            f"{self.syllables['speaker'].nunique()} speakers, {len(self.skipped):,} skipped>"
        )
