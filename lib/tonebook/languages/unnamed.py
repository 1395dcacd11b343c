"""Any language whose spelling we do not know, romanised or in IPA. Tone is digits, Chao's tone letters or accents."""

import re
import unicodedata

import regex

from tonebook.languages.phones import IPA_VOWELS, STRESS_BY_MARK, SYLLABIC, has_vowel, syllable_slices
from tonebook.languages.records import SpellingError, Syllable, Word

# An accent is named by its shape: in one spelling an acute is high, and in another it rises.
ACCENTS = {
    "\u0301": "acute", "\u0300": "grave", "\u0304": "macron", "\u0302": "circumflex", "\u030c": "caron",
    "\u030b": "double_acute", "\u030f": "double_grave", "\u0309": "hook", "\u1dc4": "macron_acute",
    "\u1dc5": "grave_macron", "\u1dc6": "macron_grave", "\u1dc7": "acute_macron", "\u1dc8": "grave_acute_grave",
    "\u1dc9": "acute_grave_acute",
}  # fmt: skip
_DIGITS, _TONE_LETTERS = "[0-9⁰¹²³⁴⁵⁶⁷⁸⁹]", "[˥-˩][˥-˩ˀ]*"
_TONE = re.compile(rf"[\s_-]*(?:({_DIGITS}+ˀ?)$|({_TONE_LETTERS}))")
_MARKS, _MODIFIERS = "\u0300-\u036f\u1dc0-\u1dff", "ʰ-˄ːˑ˞ˠ-ˤⁿ:'"
_VOWEL = rf"(?:[{IPA_VOWELS.replace('y', '')}ıʚ]|y(?![aeiou]))[{_MARKS}ːˑ˞:]*"
_NASAL_NUCLEUS = rf"(?:ng|[mnŋ])[\u0300\u0301\u0304](?![{IPA_VOWELS}])"
_TONE_BEARER = re.compile(rf"[{IPA_VOWELS}][{_MARKS}]+|{_NASAL_NUCLEUS}|\w[{SYLLABIC}][{_MARKS}]+", re.IGNORECASE)
_DIGRAPH = r"t?sch|[cszktpgdb]h|ngh?|nh|ny(?=[aeiou])|t[sʃɕʂ]|d[zʒʑʐ]|ʈʂ|\w[\u0361\u035c]\w|(?P<twice>\w)(?P=twice)"
_PHONE = re.compile(rf"(?:{_VOWEL})+|(?:{_DIGRAPH}|[^\W\d_])[{_MARKS}{_MODIFIERS}]*")
_WORD = regex.compile(r"(?:[\p{L}\p{M}\p{N}˞˥-˩]|(?<=\w)[_:'](?=\w)|(?<=\S)[.-](?=\w))+")


def _without_accents(label: str) -> tuple[str, str | None]:
    names: list[str] = []

    def bare(bearer: re.Match[str]) -> str:
        names.extend(ACCENTS[mark] for mark in bearer[0] if mark in ACCENTS)
        return "".join(mark for mark in bearer[0] if mark not in ACCENTS)

    base = _TONE_BEARER.sub(bare, unicodedata.normalize("NFD", label))
    return (unicodedata.normalize("NFC", base), "-".join(names)) if names else (label, None)


def is_accent(tone: str | None) -> bool:
    return str(tone).split("-")[0] in ACCENTS.values()


def split_tone(label: str) -> tuple[str, str | None]:
    """'ma35' and 'ma³⁵' give ('ma', '35'), 'ma˧˥n' gives ('man', '˧˥'), and failing those, 'má' ('ma', 'acute')."""
    label = label.strip()
    if not (match := _TONE.search(label)):
        return _without_accents(label)
    return label[: match.start()] + label[match.end() :], match[2] or unicodedata.normalize("NFKC", match[1])


def _syllable(label: str) -> Syllable:
    base, tone = split_tone(label)
    stress = STRESS_BY_MARK.get(base[:1])
    base = base[1:] if stress else base
    vowels = [position for position, letter in enumerate(base) if has_vowel(letter)]
    first, last = (vowels[0], vowels[-1]) if vowels else (0, len(base))
    coda = re.sub(rf"^[{_MARKS}ːˑ]+", "", base[last + 1 :])
    return Syllable(label, base, base.lower(), tone, base[:first], base[first:], coda, stress=stress)


def read(text: str) -> list[Word]:
    """A label is one syllable, unless a tone follows each of several."""
    label = unicodedata.normalize("NFC", text).strip()
    toned = rf"[^\d⁰¹²³⁴-⁹˥-˩]+(?:{_DIGITS}+|{_TONE_LETTERS})"
    parts = [part.lstrip(" ._-") for part in re.findall(toned, label)]
    is_several = len(parts) > 1 and not re.sub(toned, "", label) and all(split_tone(part)[0] for part in parts)
    return [Word(label, [_syllable(part) for part in (parts if is_several else [label])])] if label else []


def letter_phones(base: str) -> tuple[str, ...]:
    """A phone for each run of vowels, each common digraph, and each other letter."""
    for letter in base:
        if letter.isalpha() and letter not in "βθχ" and not re.match("LATIN|MODIF|SUPERS", unicodedata.name(letter)):
            raise SpellingError(f"{base!r} is not Latin or IPA (give its `language` or a `dictionary`, or romanise it)")
    if not (phones := [match[0] for match in _PHONE.finditer(unicodedata.normalize("NFD", base.lower()))]):
        raise SpellingError(f"{base!r} has no letters (write numbers out)")
    return tuple(unicodedata.normalize("NFC", phone) for phone in phones)


def _untoned_labels(piece: str) -> list[str]:
    """Syllables by their vowels, with the longest onsets. Tone letters stay with the vowel that they follow."""
    letter_phones(piece)
    spelling = unicodedata.normalize("NFD", piece)
    found = list(re.finditer(f"{_NASAL_NUCLEUS}|{_PHONE.pattern}", spelling))
    phones = ["n̩" if re.fullmatch(_NASAL_NUCLEUS, each[0]) else "j" if _is_glide(each) else each[0] for each in found]
    starts = [0, *(found[part.start].start() for part in syllable_slices(phones)[1:]), len(spelling)]
    return [unicodedata.normalize("NFC", spelling[start:end]) for start, end in zip(starts, starts[1:], strict=False)]


def _is_glide(phone: re.Match[str]) -> bool:
    return "y" in phone[0] and not re.match(_VOWEL, phone.string[phone.start() :])


def syllables_of(word: str) -> list[Syllable]:
    """A word's syllables, with phones. A tone's digits, a full stop, a hyphen or a stress mark divides them."""
    labels: list[str] = []
    for piece in re.findall(rf"[ˈˌ]?[^\d⁰¹²³⁴-⁹.ˈˌ-]+(?:-?{_DIGITS}+ˀ?)?|\d+", word.lower()):
        if piece.isdecimal():
            raise SpellingError(f"{word!r} holds a number (write it out)")
        labels += [piece] if re.search(f"{_DIGITS}ˀ?$", piece) else _untoned_labels(piece)
    return [each._replace(phones=letter_phones(each.syllable)) for each in map(_syllable, labels)]


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).replace("’", "'"))
