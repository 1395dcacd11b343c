"""A user's pronouncing dictionary, in the Montreal Forced Aligner's format."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile

from tonebook.errors import InputError
from tonebook.languages.phones import broad_class, in_ipa, syllable_of, syllable_slices, without_sampa_digits
from tonebook.languages.records import Syllable
from tonebook.languages.unnamed import is_accent, split_tone

Dictionary = Mapping[str, Sequence[str]]


def _with_tones_on_vowels(phones: Sequence[str]) -> list[str]:
    """A tone may be written apart, after its vowel or its syllable."""
    found: list[str] = []
    for phone in phones:
        if found and not split_tone(phone)[0]:
            found[max((at for at, each in enumerate(found) if broad_class(each) == "vowel"), default=-1)] += phone
        else:
            found.append(phone)
    return found


def parse_dictionary(text: str, name: str) -> dict[str, list[str]]:
    """A word, any probabilities, then phones with spaces between. A word's likeliest entry counts, or its first."""
    best: dict[str, tuple[float, list[str]]] = {}
    for number, line in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        if not line.strip() or line.startswith((";;;", "#")):
            continue
        word, _, rest = line.strip().partition("\t" if "\t" in line else "," if "," in line.split()[0][1:] else " ")
        fields = rest.split()
        probabilities = list(takewhile(re.compile(r"\d+\.\d+|1").fullmatch, fields))
        if not (phones := fields[len(probabilities) :]):
            raise InputError(f"{name}, line {number}: {word!r} has no phones. Write a word, a tab, then its phones.")
        word, chance = re.sub(r"\(\d\)$", "", word.strip().lower()), float(probabilities[0]) if probabilities else 1
        if phones != ["spn"] and chance > best.get(word, (-1, []))[0]:
            best[word] = chance, phones
    if not best:
        raise InputError(f"{name} holds no pronunciation. Write a word, a tab, then its phones, on each line.")
    every = iter(without_sampa_digits([phone for _, phones in best.values() for phone in phones]))
    return {word: _with_tones_on_vowels(list(islice(every, len(phones)))) for word, (_, phones) in best.items()}


def toned_syllable(phones: Sequence[str]) -> Syllable:
    """One syllable from phones that may carry its tone. ARPAbet's digits are stress."""
    if in_ipa(phones) != list(phones):
        return syllable_of(phones)
    bases, tones = zip(*map(split_tone, phones), strict=True)
    syllable = syllable_of([base for base in bases if base] or phones)
    return syllable._replace(tone=next(filter(None, tones), None))


def covering(word: str, dictionary: Dictionary) -> list[str]:
    """In a script without spaces, the entries that spell `word`, longest first. Otherwise the word itself."""
    if word.lower() in dictionary or any("LATIN" in unicodedata.name(letter, "") for letter in word):
        return [word]
    found: list[str] = []
    while word:
        length = next((n for n in range(min(len(word), 20), 0, -1) if word[:n].lower() in dictionary), len(word))
        found, word = [*found, word[:length]], word[length:]
    return found


def entry_syllables(phones: Sequence[str]) -> list[Syllable]:
    """Each is labelled with its phones and its tone, so that a tier of them can be read back."""
    sounds = [phone for phone in phones if phone != "."]
    marked = [part.split() for part in " ".join(phones).split(" . ")]
    syllables = []
    for part in marked if len(marked) > 1 else [sounds[each] for each in syllable_slices(sounds)]:
        syllable = toned_syllable(part)
        label = "".join(part) if is_accent(syllable.tone) else syllable.label + (syllable.tone or "")
        syllables.append(syllable._replace(label=label))
    return syllables
