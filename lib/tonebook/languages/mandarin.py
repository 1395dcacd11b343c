"""Mandarin in numbered or marked pinyin, or in hanzi. Tones are 1 to 4, and 5 is the neutral tone.

Pinyin is taken as written. Hanzi get their citation tones, read in context. Erhua is one syllable.
"""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache

from pypinyin.constants import PINYIN_DICT, RE_HANS
from pypinyin.contrib.tone_convert import to_finals, to_initials

from tonebook.languages import hanzi
from tonebook.languages.records import SpellingError, Syllable, Word
from tonebook.languages.unnamed import split_tone

NEUTRAL = "5"
_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0306": "3", "\u0300": "4"}
# MFA writes the neutral tone as any one letter but the highest. Charsiu numbers its finals.
_TONES_ON_PHONES = {
    mark: tone
    for tone, marks in {
        "1": "˥ ˥˥ 55",
        "2": "˧˥ 35",
        "3": "˨˩˦ ˨˩ 214 21",
        "4": "˥˩ ˥˧ 51 53",
        "5": "˩ ˨ ˧ ˦ 0",
    }.items()
    for mark in (tone, *marks.split())
}
_NUMERALS = set("〇零一二三四五六七八九十第")
_INITIALS = {
    "b": "p", "p": "pʰ", "m": "m", "f": "f", "d": "t", "t": "tʰ", "n": "n", "l": "l", "g": "k", "k": "kʰ", "h": "x",
    "j": "tɕ", "q": "tɕʰ", "x": "ɕ", "zh": "ʈʂ", "ch": "ʈʂʰ", "sh": "ʂ", "r": "ɻ", "z": "ts", "c": "tsʰ", "s": "s",
}  # fmt: skip
_FINALS = {
    "a": "a", "o": "w o", "e": "ɤ", "i": "i", "u": "u", "v": "y", "er": "ɚ", "ai": "ai", "ei": "ei",
    "ao": "au", "ou": "ou", "an": "a n", "en": "ə n", "ang": "ɑ ŋ", "eng": "ə ŋ", "ong": "ʊ ŋ",
    "ia": "j a", "ie": "j e", "iao": "j au", "iou": "j ou", "ian": "j ɛ n", "in": "i n", "iang": "j ɑ ŋ",
    "ing": "i ŋ", "iong": "j ʊ ŋ", "io": "j o", "iai": "j ai", "ua": "w a", "uo": "w o", "uai": "w ai",
    "uei": "w ei", "uan": "w a n", "uen": "w ə n", "uang": "w ɑ ŋ", "ueng": "w ə ŋ", "uong": "w ʊ ŋ",
    "ve": "ɥ e", "van": "ɥ ɛ n", "vn": "y n", "m": "m̩", "n": "n̩", "ng": "ŋ̩",
}  # fmt: skip
_RARE_SYLLABLES = {"fe", "fiao", "yai", "rua", "nun", "cei", "tei", "lo"}


def _numbered(pinyin: str) -> tuple[str, dict[int, str]]:
    """The letters, with ü as v, and the tone mark on each marked letter."""
    letters, marks = "", {}
    for letter in unicodedata.normalize("NFD", pinyin.lower().replace("ɑ", "a").replace("ɡ", "g")):
        if letter in _TONE_MARKS:
            marks[len(letters) - 1] = _TONE_MARKS[letter]
        elif letter in "\u0308:" and letters.endswith("u"):
            letters = letters[:-1] + "v"
        else:
            letters += letter
    return letters, marks


@cache
def _inventory() -> frozenset[str]:
    readings = {reading for entry in set(PINYIN_DICT.values()) for reading in entry.split(",")}
    return frozenset({base for reading in readings if (base := _numbered(reading)[0]).isascii()} | _RARE_SYLLABLES)


def _standard(base: str) -> str:
    return re.sub(r"^([ln])ue$", r"\1ve", re.sub(r"^([jqxy])v", r"\1u", base))


@cache
def _syllable(base: str, tone: str) -> Syllable:
    if base.endswith("r") and base != "er":
        stem = _syllable(_standard(base[:-1]), tone)
        base, phones = stem.syllable + "r", stem.phones[:-1] if stem.coda else stem.phones
        return Syllable(base + tone, base, base, tone, stem.onset, stem.rime + "r", "r", (*phones, "ɻ"))
    if base in ("m", "n", "ng", "hm", "hng"):
        onset = "h" if base[0] == "h" else ""
        rime = base.removeprefix(onset)
    else:
        onset = to_initials(base, strict=True)
        rime = {"yo": "io", "yai": "iai", "wong": "uong"}.get(base) or to_finals(base, strict=True)
    sounds = _FINALS[rime].split()
    if rime == "i" and onset in ("z", "c", "s", "zh", "ch", "sh", "r"):
        sounds = ["ɿ" if onset in "zcs" else "ʅ"]
    coda = "ng" if rime.endswith("ng") else "n" if rime.endswith("n") else ""
    phones = (_INITIALS[onset], *sounds) if onset else tuple(sounds)
    return Syllable(base + tone, base, base, tone, onset, rime, coda, phones)


def _is_syllable(letters: str) -> bool:
    stem = letters[:-1] if re.search("[aeiouv].*(?<!r)r$", letters) and letters != "er" else letters
    return _standard(stem) in _inventory()


def _split(letters: str, whole_word: bool = True) -> list[str] | None:
    """Cut run-together pinyin as its spelling rules do: a vowel starts a syllable only after an apostrophe."""
    if _is_syllable(letters) and (whole_word or re.match(r"[^aeo].*[aeiouv]", letters)):
        return [letters]
    for length in range(min(7, len(letters) - 2), 0, -1):
        head = letters[:length]
        is_syllable = _is_syllable(head) and re.search("[aeiouv]", head)
        if is_syllable and letters[length] not in "aeo" and (rest := _split(letters[length:], whole_word=False)):
            return [head, *rest]
    return None


def _pinyin_syllables(piece: str) -> list[Syllable]:
    """The syllables of a run of letters with at most one digit, at its end."""
    spelling, digit = (piece[:-1], piece[-1]) if piece[-1].isdigit() else (piece, "")
    letters, marks = _numbered(spelling)
    parts = _split(letters) if digit in "012345" and len(letters) <= 30 else None
    if not parts or (digit and len(parts) > 1):
        raise SpellingError(f"{piece!r} is not pinyin such as 'ma3' or 'mǎ' (write numbers out)")
    syllables, start = [], 0
    for part in parts:
        tones = {marks[at] for at in range(start, start + len(part)) if at in marks}
        tones |= {digit.replace("0", NEUTRAL)} if digit else set()
        if len(tones) > 1:
            raise SpellingError(f"{piece!r} gives one syllable two tones")
        syllables.append(_syllable(_standard(part), tones.pop() if tones else NEUTRAL))
        start += len(part)
    return syllables


def _of_character(character: str, reading: str) -> Syllable:
    """The 儿 of erhua is er5 until it is joined."""
    return _pinyin_syllables("er5" if reading == hanzi.SUFFIX else reading)[0]._replace(hanzi=character)


def is_hanzi(text: str) -> bool:
    return bool(RE_HANS.match(text))


def is_suffix(syllable: Syllable) -> bool:
    return syllable.hanzi in ("儿", "兒") and syllable.label == "er5"


def character_words(text: str) -> list[Word]:
    """The words of a run of hanzi, with a syllable for every character."""
    return [Word(word, list(map(_of_character, word, readings))) for word, readings in hanzi.read_characters(text)]


def joined(syllables: Sequence[Syllable], *, every: bool = False) -> list[Syllable]:
    """Erhua as one syllable. With `every`, so is any 儿 after another syllable."""
    found: list[Syllable] = []
    for syllable in syllables:
        if (
            found
            and not found[-1].syllable.endswith("r")
            and (is_suffix(syllable) or (every and syllable.syllable == "er"))
        ):
            characters = found[-1].hanzi and found[-1].hanzi + (syllable.hanzi or "")
            found[-1] = _syllable(found[-1].syllable + "r", found[-1].tone)._replace(hanzi=characters)
        else:
            found.append(syllable)
    return found


def parted(syllables: Sequence[Syllable]) -> list[Syllable]:
    """The reverse of `joined`, for a speaker who gives 儿 a syllable of its own."""
    found = []
    for each in syllables:
        if each.coda == "r" and each.hanzi:
            stem = _syllable(each.syllable[:-1], each.tone)._replace(hanzi=each.hanzi[0])
            found += [stem, _of_character(each.hanzi[1], hanzi.SUFFIX)]
        else:
            found.append(each)
    return found


def characters_for(syllables: Sequence[str], characters: str) -> list[str] | None:
    """Each toneless syllable's character, with the 儿 of erhua, or None if they do not pair off."""
    takes_two = [len(characters) > len(syllables) and each.endswith("r") and each != "er" for each in syllables]
    match = re.fullmatch("".join("(.[儿兒]?)" if two else "(.)" for two in takes_two), characters)
    return list(match.groups()) if match else None


def as_heard(syllable: Syllable, phones: Sequence[str]) -> Syllable:
    """With the tone that its phones carry, if they do, and so with the character's reading that has that tone."""
    marks = [mark for _, mark in map(split_tone, phones) if mark in _TONES_ON_PHONES]
    if len(marks) != 1:
        return syllable
    tone, heard = _TONES_ON_PHONES[marks[0]], "".join(split_tone(phone)[0] for phone in phones)
    readings = [each for each in hanzi.readings_of(syllable.hanzi or "") if each[-1] == tone and each != hanzi.SUFFIX]
    bases = [_standard(each[:-1]) for each in readings if _is_syllable(each[:-1])]

    def likeness(each: Syllable) -> float:  # Phones are IPA or pinyin.
        return max(SequenceMatcher(None, heard, own).ratio() for own in ("".join(each.phones), each.syllable))

    bases = [syllable.syllable] if syllable.syllable in bases else [*bases, syllable.syllable]
    likeliest = max((_syllable(base, tone) for base in bases), key=likeness)
    return likeliest._replace(hanzi=syllable.hanzi, spelt_tone=syllable.tone)


def _hanzi_words(text: str) -> list[Word]:
    words: list[Word] = []
    for word in character_words(text):
        if words and is_suffix(word.syllables[0]):
            stem = words.pop()
            word = Word(stem.text + word.text, stem.syllables + word.syllables)
        words.append(word._replace(syllables=joined(word.syllables)))
    return words


def read(text: str) -> list[Word]:
    text, words = _composed(text), []
    # Among pinyin, digits are tones.
    if any(map(is_hanzi, text)) and re.search("[0-9]", text) and not re.search("[a-zA-Z]", text):
        text = hanzi.with_numbers_written(text)
    text = re.sub(r"(?<=[a-zü])([1-5]) ?r5?\b", r"r\1", text)  # Erhua as dictionaries write it: na3 r5.
    for token in re.findall(r"[^\W_](?:[^\W_]|[\u0300-\u036f']|(?<=u):)*", text):
        if is_hanzi(token):
            words += _hanzi_words(token)
        elif any(map(is_hanzi, token)):
            foreign = "".join(letter for letter in token if not is_hanzi(letter))
            raise SpellingError(f"{foreign!r} stands among hanzi (write it in hanzi, as it is spoken)")
        else:
            pieces = re.findall(r"[^\d']+\d?|\d+", token)
            words.append(Word(token, [syllable for piece in pieces for syllable in _pinyin_syllables(piece)]))
    return words


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def citation_tones(syllables: Sequence[str], tones: Sequence[str], characters: Sequence[str | None]) -> list[str]:
    """Undo any sandhi that labels record. Only the character can show that there was some."""
    cited = list(tones)
    for index in reversed(range(len(cited))):
        character = characters[index]
        if character in hanzi.CITATION and tones[index] in ("2", "4"):
            cited[index] = hanzi.CITATION[character][-1]
        elif isinstance(character, str) and tones[index] == "2" and cited[index + 1 : index + 2] == ["3"]:
            readings = hanzi.readings_of(character)
            if f"{syllables[index]}3" in readings and f"{syllables[index]}2" not in readings:
                cited[index] = "3"
    return cited


def sandhi_tones(tones: Sequence[str], characters: Sequence[str | None]) -> list[str]:
    """The spoken tones of a stretch without a pause.

    Tone 3 becomes 2 before another 3. Where the characters are known, 不 becomes 2 before 4, and 一,
    outside numbers, becomes 2 before 4 and 4 before the rest.
    """
    spoken = list(tones)
    for index, (tone, following) in enumerate(zip(tones, tones[1:], strict=False)):
        in_number = characters[index + 1] in _NUMERALS or (index > 0 and characters[index - 1] in _NUMERALS)
        if tone == following == "3" or (characters[index] == "不" and following == "4"):
            spoken[index] = "2"
        elif characters[index] == "一" and not in_number:
            spoken[index] = "2" if following in ("4", NEUTRAL) else "4"
    return spoken
