"""A user's pronouncing dictionary, in the Montreal Forced Aligner's format."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile

from tonebook.errors import InputError
from tonebook.languages.phones import broad_class, in_ipa, syllable_of, syllable_slices, without_sampa_digits
from tonebook.languages.records import Syllable
from tonebook.languages.unnamed import is_accent, split_tone

Dictionary = Mapping[str, Sequence[str]]
_REMEDY = "On each line write a word, a tab, then its phones with spaces between them."


def _with_tones_on_vowels(phones: Sequence[str]) -> list[str]:
    """A tone may be written apart, after its vowel or its syllable."""
    found: list[str] = []
    for phone in phones:
        if found and not split_tone(phone)[0]:
            found[max((at for at, each in enumerate(found) if broad_class(each) == "vowel"), default=-1)] += phone
        else:
            found.append(phone)
    return found


def _cells(line: str) -> list[str]:
    separator = re.search("\t", line) or re.search("(?<=.)[,;]", line.split()[0])
    if separator:
        cells = next(csv.reader([line], delimiter=separator[0]))
    else:
        cells = line.split(maxsplit=1 + len(re.findall(r"\s\d+\.\d", line)))
    return [cell.strip() for cell in cells if cell.strip()]


def parse_dictionary(text: str, name: str) -> dict[str, list[str]]:
    """A word, any probabilities, then phones with spaces between. A word's likeliest entry counts, or its first."""
    lines = enumerate(map(str.strip, unicodedata.normalize("NFC", text).splitlines()), 1)
    rows = {number: cells for number, line in lines if line and line[0] not in "#;" and (cells := _cells(line))}
    # Where most phones share one column, any after it are remarks.
    has_one_column = sum(" " in "".join(cells[1:]) for cells in rows.values()) > len(rows) / 2
    best: dict[str, tuple[float, list[str]]] = {}
    for number, (word, *cells) in rows.items():
        probabilities = list(takewhile(re.compile(r"\d+\.\d+|1").fullmatch, cells))
        if not (phones := " ".join(cells[len(probabilities) :][: 1 if has_one_column else None]).split()):
            raise InputError(f"{name}, line {number}: {word!r} has no phones. {_REMEDY}")
        word, chance = re.sub(r"\(\d\)$", "", word.lower()), float(probabilities[0]) if probabilities else 1
        if phones != ["spn"] and chance > best.get(word, (-1, []))[0]:
            best[word] = chance, phones
    if not any(phones[1:] for _, phones in best.values()):
        raise InputError(f"{name} holds no word of several phones. {_REMEDY}")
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
