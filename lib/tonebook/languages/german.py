"""German, as eSpeak pronounces and stresses it."""

from tonebook.languages import espeak
from tonebook.languages.records import Word

_UMLAUTS = str.maketrans("ÄÖÜ", "äöü")  # eSpeak reads the capitals as A, O and U.


def read(text: str) -> list[Word]:
    return [Word(word, list(espeak.pronounce(word.translate(_UMLAUTS), "German"))) for word in espeak.words_of(text)]
