"""How a user wants a corpus read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tonebook.errors import InputError, suggestion

UNITS = ("syllable", "word", "phone")
Columns = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class Options:
    """See `load_corpus` for the meanings."""

    language: str | None = None
    tier: Sequence[str] = ()
    unit: str = "syllable"
    pattern: str | None = None
    speakers: Path | None = None
    columns: Columns = field(default_factory=dict)
    tone_map: Mapping[str, str] = field(default_factory=dict)
    sandhi: bool = False
    vietnamese_tones: int = 8
    aligner: str | None = None
    dictionary: Path | None = None
    channel: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise InputError(f"There is no unit {self.unit!r}. {suggestion(self.unit, UNITS)}")
        if self.dictionary and not self.dictionary.is_file():
            raise InputError(f"There is no dictionary at {self.dictionary}. Check the path.")
        if self.vietnamese_tones not in (6, 8):
            raise InputError(f"vietnamese_tones is {self.vietnamese_tones!r}. Choose 6 or 8.")
        if not isinstance(self.channel or 0, int) or (self.channel or 0) < 0:
            raise InputError(f"channel is {self.channel!r}. Give its number: 1 for the left, 2 for the right.")
