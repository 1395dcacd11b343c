"""A first, rough alignment from the CTC model's letters, and how well the transcript fits them."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from tonebook.alignment.evidence import ALPHABET, BLANK
from tonebook.alignment.viterbi import Chain, best_path
from tonebook.languages.phones import broad_class

# What an English speller writes on hearing each sound.
_SPELT = {
    "pɓ": "pb", "b": "b", "t": "td", "dɗ": "dt", "kc": "kcgq", "ɡgɣ": "g", "f": "fp", "v": "vf", "θð": "th",
    "s": "sc", "z": "zs", "ʃʂɕç": "sh", "ʒʐ": "sjg", "xh": "hk", "m": "m", "n": "n", "ŋ": "ng", "ɲ": "ny",
    "l": "l", "ɹrɻʀʁɾ": "r", "j": "yi", "wɥ": "wuo", "aæɐ": "a", "ɑɒ": "ao", "eɛ": "ea", "iɪᵻ": "iey",
    "oɔ": "oa", "uʊ": "ou", "yʏøœɯɿʅ": "ueio", "əɤʌ": "aeiou", "ɚɝɜ": "er",
}  # fmt: skip
# Where letters stand in for phones, these may be other sounds than they are in IPA.
_ROMANISED = {"c": "cksth", "j": "jgh", "q": "qkcht", "x": "xsh", "y": "yi", "z": "tjd", "v": "uw"}
_SPELT_BY_CLASS = {"vowel": "aeiouy", "affricate": "cjtsgzh", "nasal": "nm", "stop": "tdkcpbg"}
_SOFTENING = 0.5  # The model is far too sure of itself on speech unlike its own.
_STRAY_LETTER = 0.05  # Probability of a letter that no phone accounts for.


@cache
def _letter_weights(phone: str, is_romanised: bool) -> np.ndarray:
    weights = np.full(BLANK + 1, 0.02)
    kind = broad_class(phone)
    weights[[ALPHABET.index(letter) for letter in _SPELT_BY_CLASS.get(kind, "")]] = 1 if kind == "affricate" else 0.2
    for symbol in unicodedata.normalize("NFD", phone) + phone:
        for symbols, letters in _SPELT.items():
            if symbol in symbols:
                weights[[ALPHABET.index(letter) for letter in letters]] = 1
        if is_romanised:
            weights[[ALPHABET.index(letter) for letter in _ROMANISED.get(symbol, "")]] = 1
    return weights


def letter_scores(letters: np.ndarray, inventory: Sequence[str], *, is_romanised: bool) -> np.ndarray:
    """Log scores [20 ms frame, sound] for each phone of `inventory`, and last for the gaps between them."""
    soft = np.exp(letters * _SOFTENING)
    soft /= soft.sum(axis=1, keepdims=True)
    gap = np.append(np.full(BLANK, _STRAY_LETTER), 1)
    return np.log(soft @ np.column_stack([*(_letter_weights(phone, is_romanised) for phone in inventory), gap]))


def letter_path(scores: np.ndarray, phones: np.ndarray) -> tuple[np.ndarray, float]:
    sounds = np.full(2 * len(phones) + 1, scores.shape[1] - 1)
    sounds[1::2] = phones
    return best_path(scores, Chain(sounds, np.arange(len(sounds)) % 2 == 0, np.zeros(len(sounds))))


def spikes(scores: np.ndarray, phones: np.ndarray) -> np.ndarray | None:
    """The 10 ms frame at which the model first writes each phone, or None if they cannot all fit."""
    path, total = letter_path(scores, phones)
    return 2 * np.searchsorted(path, 2 * np.arange(len(phones)) + 1) if total > -np.inf else None
