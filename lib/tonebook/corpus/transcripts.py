"""Transcripts that say everything twice, in hanzi and in pinyin or Jyutping."""

import re

from tonebook import languages
from tonebook.languages.mandarin import is_hanzi
from tonebook.languages.records import SpellingError

_TONED = re.compile(r"[a-zü:][0-6]|[āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ]", re.IGNORECASE)
_PROSODY_MARK = re.compile(r"#\d|[%$|/()（）\[\]]")
_MISMATCH = 0.3  # Erhua and numbers make the two counts differ. A foreign word among hanzi is far beyond this.


def split_transcript(text: str, language: str | None) -> tuple[str, str | None]:
    """The romanisation and the hanzi, be they on two lines or interleaved. Any other text stays whole, with None."""
    if language not in ("cmn", "yue") or not (hanzi := "".join(filter(is_hanzi, text))):
        return text, None
    lines = [line for line in _PROSODY_MARK.sub(" ", text).splitlines() if _TONED.search(line)]
    spelt = ["".join(" " if is_hanzi(letter) else letter for letter in line) for line in lines]
    for candidate in (" ".join(spelt), *spelt[:1]):  # A further line may hold phones.
        try:
            syllables = sum(len(word.syllables) for word in languages.read(candidate, language))
        except SpellingError:
            continue
        if abs(syllables - len(hanzi)) <= max(_MISMATCH * len(hanzi), hanzi.count("儿")) and syllables:
            return " ".join(candidate.split()), hanzi
    return text, None
