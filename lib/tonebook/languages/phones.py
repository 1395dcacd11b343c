"""Phone symbols in IPA, ARPAbet, SAMPA or pinyin: their broad classes, and their grouping into syllables."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from tonebook.languages.records import Syllable

_ARPABET = """AA ɑ AE æ AH ʌ AO ɔ AW aʊ AY aɪ B b CH tʃ D d DH ð EH ɛ ER ɝ EY eɪ F f G ɡ HH h IH ɪ IY i JH dʒ
K k L l M m N n NG ŋ OW oʊ OY ɔɪ P p R ɹ S s SH ʃ T t TH θ UH ʊ UW u V v W w Y j Z z ZH ʒ""".split()
ARPABET = dict(zip(_ARPABET[::2], _ARPABET[1::2], strict=True))
STRESS_MARKS = {"1": "ˈ", "2": "ˌ", "0": ""}
STRESS_BY_MARK = {"ˈ": "1", "ˌ": "2"}

IPA_VOWELS = "aeiouyæɑɒɐɔəɘɚɛɜɝɞɤɨɪɯɵøœɶʉʊʌʏɿʅᵻ"
_SAMPA_VOWELS = "AEIOUYVQ@{}&"
SYLLABIC, _NON_SYLLABIC = "\u0329\u030d", "\u032f"
VOCALISED_R = "ɐ̯"
_CLASSES = {
    "glide": "jwɥɰ",
    "liquid": "lɫʎɹrɾɻʁʀR",
    "nasal": "mnŋɲNJ",
    "sibilant": "sʃʂɕzʒʐʑSZ",
    "fricative": "fθxçhvðɣTDC",
}
_SONORITY = {"vowel": 5, "glide": 4, "liquid": 3, "nasal": 2}
_NEVER_AN_ONSET = re.compile(r"^[ŋN]$|[\u031a\u032f]|_[}^]")  # Unreleased and non-syllabic, in IPA and SAMPA.
_SAMPA_DIGITS = str.maketrans("2369", "øɜɐœ")
_ALSO_SAMPA = {"OY", "S", "Z", "N", "R"}


def has_vowel(letters: str) -> bool:
    return any(letter in IPA_VOWELS for letter in unicodedata.normalize("NFD", letters.lower()))


def _as_ipa(phone: str, arpabet: bool) -> str:
    return ARPABET.get(phone.rstrip("012"), phone) if arpabet else phone


@cache
def broad_class(phone: str) -> str:
    """vowel, glide, liquid, nasal, sibilant, fricative, affricate or stop, for an IPA or SAMPA phone."""
    letters = unicodedata.normalize("NFD", phone).split("_")[0] or phone
    if (_NON_SYLLABIC in letters and not re.match(f"[{IPA_VOWELS}]{{2}}", letters)) or "_^" in phone:
        return "glide"
    is_sampa_vowel = letters[0] in _SAMPA_VOWELS + "2369"
    is_pinyin_u_umlaut = re.fullmatch(r"v[1-5]|vn[1-5]?", letters)
    is_syllabic = any(mark in letters for mark in SYLLABIC + "=")
    if is_syllabic or is_sampa_vowel or is_pinyin_u_umlaut or any(c in IPA_VOWELS for c in letters):
        return "vowel"
    for name, members in _CLASSES.items():
        if phone[0] in members:
            return name
    return "affricate" if any(letter in _CLASSES["sibilant"] for letter in phone[1:]) else "stop"


def in_ipa(phones: Sequence[str]) -> list[str]:
    """A word's phones, with ARPAbet turned into IPA. Its two-letter names tell it from SAMPA, which has OY too."""
    arpabet = any(len(name := phone.rstrip("012")) == 2 and name in ARPABET and phone != "OY" for phone in phones)
    arpabet |= "OY" in phones and set(phones) <= ARPABET.keys() and not set(phones) <= _ALSO_SAMPA
    return [_as_ipa(phone, arpabet) for phone in phones]


def without_sampa_digits(phones: Sequence[str]) -> list[str]:
    """SAMPA's vowels 2, 3, 6 and 9 in IPA, so that none is taken for a tone. Give all of a tier's phones at once."""
    has_tones = any(re.search("[14578]", phone) for phone in phones)
    is_sampa = not has_tones and any(re.fullmatch(r"@|[2369]:?", phone) for phone in phones)
    return [phone.translate(_SAMPA_DIGITS) if is_sampa else phone for phone in phones]


def with_vocalised_r(phones: Sequence[str], word: str, language: str | None) -> list[str]:
    """In German, ɐ after a monophthong is a coda. After a consonant or a diphthong, as in Feuer, it is a syllable.

    With no language it may be a full vowel, so the word must be spelt with an r.
    """
    if language != "deu" and (language or "r" not in word):
        return list(phones)
    sounds: list[str] = []
    for phone in phones:
        after_monophthong = sounds and re.fullmatch(f"[{IPA_VOWELS}{_SAMPA_VOWELS}29][ː:]?", sounds[-1])
        sounds.append(VOCALISED_R if phone in ("ɐ", "6") and after_monophthong else phone)
    return sounds


def _onset_length(cluster: Sequence[str]) -> int:
    """How many of the consonants between two vowels begin the second syllable: the most that can."""
    cluster = cluster[max((at + 1 for at, phone in enumerate(cluster) if _NEVER_AN_ONSET.search(phone)), default=0) :]
    if not (classes := [broad_class(phone) for phone in cluster]):
        return 0
    length = 1
    if len(cluster) > 1:
        rises = _SONORITY.get(classes[-1], 0) >= 3 and _SONORITY.get(classes[-2], 0) == 0
        length += rises and (cluster[-2], cluster[-1]) not in {("t", "l"), ("d", "l"), ("z", "l")}
    if len(cluster) > length and cluster[-length - 1] in ("s", "ʃ", "S") and classes[-length] == "stop":
        length += 1
    return length


def syllable_slices(phones: Sequence[str], has_onset: Sequence[bool] | None = None) -> list[slice]:
    """Group one word's phones, a vowel to a syllable.

    Consonants go to the longest possible onset, unless spelling says which syllables have one.
    """
    ipa = in_ipa(phones)
    classes = [broad_class(phone) for phone in ipa]
    nuclei = [position for position, name in enumerate(classes) if name == "vowel"]
    starts = [0]
    for index in range(1, len(nuclei)):
        after_previous, start = nuclei[index - 1] + 1, nuclei[index]
        if has_onset is not None and len(has_onset) == len(nuclei):
            while after_previous < start and re.search(r"\u031a|_}", ipa[after_previous]):
                after_previous += 1
            start -= start > after_previous and (classes[start - 1] == "glide" or ipa[start - 1] == "ʔ")
            start -= start > after_previous and has_onset[index]
        else:
            start -= _onset_length(ipa[after_previous:start])
        starts.append(start)
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(phones)], strict=True)]


def syllable_of(phones: Sequence[str], stress: str | None = None) -> Syllable:
    """One syllable from its phones. ARPAbet's stress digit is read as stress."""
    ipa = in_ipa(phones)
    vowels = [position for position, phone in enumerate(ipa) if broad_class(phone) == "vowel"]
    first, last = (vowels[0], vowels[-1]) if vowels else (0, len(ipa))
    if vowels and phones[first] != ipa[first] and phones[first][-1] in STRESS_MARKS:
        stress = phones[first][-1]
        if phones[first] == "AH0":
            ipa[first] = "ə"
    sounds = "".join(ipa)
    onset, rime, coda = "".join(ipa[:first]), "".join(ipa[first:]), "".join(ipa[last + 1 :])
    label = STRESS_MARKS.get(stress or "0", "") + sounds
    return Syllable(label, sounds, sounds, None, onset, rime, coda, tuple(ipa), stress=stress)


def syllabify(phones: Sequence[str]) -> list[Syllable]:
    return [syllable_of(phones[part]) for part in syllable_slices(phones)]
