"""What a language makes of a piece of text."""

from typing import NamedTuple

from tonebook.errors import InputError


class SpellingError(InputError):
    """A label or transcript does not follow the language's spelling."""


class Syllable(NamedTuple):
    label: str  # As the aligner writes it, with its tone.
    syllable: str  # Without its tone.
    segments: str  # Equal for syllables that differ only in tone or in spelling.
    tone: str | None
    onset: str
    rime: str
    coda: str
    phones: tuple[str, ...] = ()  # IPA, where the language can be aligned.
    hanzi: str | None = None
    stress: str | None = None
    spelt_tone: str | None = None  # Where phones have overruled the spelling.


class Word(NamedTuple):
    text: str
    syllables: list[Syllable]
