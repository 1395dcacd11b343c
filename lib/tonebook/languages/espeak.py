"""Pronunciations of any word or number, with their main stress, from the eSpeak inside Praat."""

import re
import unicodedata
from functools import cache

import numpy as np
import parselmouth
from parselmouth.praat import call

from tonebook.languages.phones import VOCALISED_R, broad_class, syllable_of, syllable_slices
from tonebook.languages.records import SpellingError, Syllable

_WORD = re.compile(r"\d+(?:[.,:]\d+)+|\w+(?:'\w+)*|[%&€$+@]")
_PHONEME_TIER = 4
_SCHWAS = ("ə", "ɜ")  # eSpeak would stress them in a function word, such as "eine", that stands alone.
_HIGH = 166  # Hertz. The voice begins its stressed vowel near 180, and every later one below 160.


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).replace("’", "'").replace("_", " "))


@cache
def _synthesiser(voice: str) -> parselmouth.Data:
    synthesiser = call("Create SpeechSynthesizer", voice, "Female1")
    call(synthesiser, "Speech output settings", 22050, 0.01, 1, 1, 175, "IPA")
    return synthesiser


def _named(label: str, after_vowel: bool) -> list[str]:
    """Praat has no IPA for three of eSpeak's German phonemes."""
    return {"??": ["ʊ", VOCALISED_R], "?": ["r" if after_vowel else "ʏ"]}.get(label, [label])


def _stressed(sound: parselmouth.Sound, vowels: list[tuple[str, float]]) -> int:
    """Praat drops eSpeak's stress marks. But a word said alone falls on its main stress, and then stays low."""
    *earlier, last = [number for number, (vowel, _) in enumerate(vowels) if vowel not in _SCHWAS] or [0]
    if not earlier:
        return last
    pitch = sound.to_pitch(0.01, 120, 250)
    times, f0 = pitch.xs(), pitch.selected_array["frequency"]
    onsets = {number: f0[(times > vowels[number][1]) & (f0 > 0)][:3] for number in (*earlier, last)}
    return max((number for number, at in onsets.items() if len(at) and np.median(at) > _HIGH), default=earlier[0])


@cache
def pronounce(word: str, voice: str) -> tuple[Syllable, ...]:
    """Syllables of IPA phones. One has stress 1 and the rest 0: secondary stress is not known."""
    if any(letter.isalpha() and "LATIN" not in unicodedata.name(letter, "") for letter in word):
        raise SpellingError(f"{word!r} is not in the Latin alphabet")
    try:
        grid, sound = call(_synthesiser(voice), "To Sound", word, "yes")
    except parselmouth.PraatError as error:
        raise SpellingError(f"{word!r} has no pronunciation") from error
    phones, vowels = list[str](), list[tuple[str, float]]()
    for interval in range(1, call(grid, "Get number of intervals", _PHONEME_TIER) + 1):
        label = call(grid, "Get label of interval", _PHONEME_TIER, interval)
        if label and not label.startswith("("):  # (en) marks a loan word.
            phones += (named := _named(label, bool(phones) and broad_class(phones[-1]) == "vowel"))
            if broad_class(named[0]) == "vowel":
                vowels.append((named[0], call(grid, "Get start time of interval", _PHONEME_TIER, interval)))
    if not phones:
        raise SpellingError(f"{word!r} has no pronunciation")
    stressed, parts = _stressed(sound, vowels), syllable_slices(phones)
    return tuple(syllable_of(phones[part], "1" if number == stressed else "0") for number, part in enumerate(parts))
