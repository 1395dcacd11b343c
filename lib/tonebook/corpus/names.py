"""Labels, speakers and anything else that a file's name holds."""

import re
import unicodedata
from functools import cache

from tonebook import languages
from tonebook.errors import InputError
from tonebook.languages.phones import has_vowel
from tonebook.languages.records import SpellingError
from tonebook.languages.unnamed import is_accent, split_tone

LABEL_FIELDS = {"label", "syllable", "word", "tone"}
_TONE_PERFECT = re.compile(r"(?P<label>[a-zü]+[1-5])_(?P<speaker>(?P<sex>[FM])V\d)_MP3", re.IGNORECASE)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A regular expression with named groups, or a template such as '{speaker}_{syllable}{tone}_*'."""
    expression = pattern
    if "(?P<" not in pattern:
        pieces = re.split(r"\{(\w+)\}", pattern)
        expression = ""
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                expression += re.escape(piece).replace(r"\*", "[^/]*?")
            else:
                follows_a_field = index > 1 and not pieces[index - 1]
                expression += f"(?P<{piece}>" + (r"\d+" if piece == "tone" and follows_a_field else "[^/]+?") + ")"
    try:
        compiled = re.compile(f"(?:.*/)?(?:{expression})", re.IGNORECASE)
    except re.error as error:
        raise InputError(f"The pattern {pattern!r} is faulty ({error.msg}). Try '{{speaker}}_{{label}}'.") from error
    if not compiled.groupindex:
        raise InputError(f"The pattern {pattern!r} names no field. Try one like '{{speaker}}_{{label}}'.")
    return compiled


def match_pattern(pattern: str, name: str, suffix: str = "") -> dict[str, str] | None:
    """The fields of `name`, a path with forward slashes. The pattern may leave out folders and the suffix."""
    match = _compiled(pattern).fullmatch(name) or _compiled(pattern).fullmatch(name + suffix)
    return {field: value for field, value in match.groupdict().items() if value} if match else None


def _is_toned_syllable(token: str, language: str | None) -> bool:
    try:
        syllables = [syllable for word in languages.read(token, language) for syllable in word.syllables]
    except SpellingError:
        return False
    is_marked = token[-1].isdigit() or not token.isascii() or language == "vie"
    return bool(syllables) and is_marked and all(each.tone and each.syllable for each in syllables)


def guess_fields(stem: str, language: str | None) -> dict[str, str] | None:
    """Tone Perfect's fields, or the one part of the name that is a syllable with a tone."""
    if match := _TONE_PERFECT.fullmatch(stem):
        return match.groupdict()
    if language in ("eng", "deu"):
        return None
    tokens = [token for token in re.split(r"[\s_.()-]+", unicodedata.normalize("NFC", stem)) if token]
    found = [token for token in tokens if _is_toned_syllable(token, language)]
    if language is None and len(tokens) > 1:
        found = [token for token in found if not is_accent(split_tone(token)[1])]  # José is a speaker.
    if len(found) > 1:
        found = [token for token in found if has_vowel(token.replace("v", "u"))]  # M1 is a speaker.
    return {"label": found[0]} if len(found) == 1 else None
