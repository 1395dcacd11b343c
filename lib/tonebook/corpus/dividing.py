"""From one speaker's labelled intervals to timed syllables, by their spelling and their phones."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from tonebook import languages
from tonebook.annotations import Interval, Tier
from tonebook.corpus.tiers import UNKNOWN_WORDS, TierIndex
from tonebook.languages import mandarin, unnamed
from tonebook.languages.dictionary import toned_syllable
from tonebook.languages.phones import (
    STRESS_BY_MARK,
    broad_class,
    syllable_of,
    syllable_slices,
    with_vocalised_r,
    without_sampa_digits,
)
from tonebook.languages.records import SpellingError, Syllable

Timed = tuple[Interval, Syllable]


def spelt_syllables(label: str, language: str | None) -> list[Syllable]:
    if label.lower() in UNKNOWN_WORDS:
        raise SpellingError(f"{label!r} marks a word that its aligner did not know")
    syllables = [syllable for word in languages.read(label, language) for syllable in word.syllables]
    if not syllables:
        raise SpellingError(f"{label!r} holds no syllable")
    return syllables


def only_syllable(label: str, syllables: Sequence[Syllable]) -> Syllable:
    if len(syllables) > 1:
        raise SpellingError(
            f"{label!r} holds {len(syllables)} syllables, and no phones show where they meet "
            "(give each its own interval, or use unit='word')"
        )
    return syllables[0]


def sounds_of(phones: Tier | None, around: Tier, language: str | None) -> TierIndex:
    """The phones, relabelled where a symbol alone would mislead. `around` holds their words or syllables."""
    intervals = phones.intervals if phones else []
    labels = [phone.label for phone in intervals]
    labels = labels if language else without_sampa_digits(labels)
    if language == "cmn" and any(re.search("[˥-˩]", label) for label in labels):
        # Beside toned vowels, MFA leaves some neutral ones bare.
        labels = [
            f"{each}˧" if broad_class(each) == "vowel" and not re.search("[˥-˩]", each) else each for each in labels
        ]
    if {"ɐ", "6"} & set(labels):
        index, place, relabelled = TierIndex(around), iter(labels), []
        for word, its_phones in groupby(intervals, index.around):
            own = [next(place) for _ in its_phones]
            relabelled += with_vocalised_r(own, word.label if word else "", language)
        labels = relabelled
    return TierIndex(Tier("", [each._replace(label=label) for each, label in zip(intervals, labels, strict=True)]))


def _span(phones: Sequence[Interval], label: str) -> Interval:
    return Interval(phones[0].start, phones[-1].end, label)


def _by_phones(
    interval: Interval, spelt: Syllable, phones: list[Interval], language: str | None, is_syllable: bool
) -> list[Timed]:
    labels = [phone.label for phone in phones]
    if is_syllable and language:
        return [
            (interval, syllable_of(labels, STRESS_BY_MARK.get(interval.label[0], "0" if language == "eng" else None)))
        ]
    if is_syllable:
        return [(interval, spelt._replace(tone=toned_syllable(labels).tone or spelt.tone))]
    parts = syllable_slices(labels)
    found = [(syllable_of if language else toned_syllable)(labels[part]) for part in parts]
    if spelt.tone and not any(each.tone for each in found):
        accented = [spelt] if len(found) == 1 else unnamed.syllables_of(interval.label)
        if len(accented) == len(found):
            found = [each._replace(tone=written.tone) for each, written in zip(found, accented, strict=True)]
    return [(_span(phones[part], each.label), each) for part, each in zip(parts, found, strict=True)]


def _by_spelling(
    interval: Interval, spelt: list[Syllable], phones: list[Interval], language: str | None
) -> list[Timed]:
    labels = [phone.label for phone in phones]
    if language == "cmn" and (vowels := sum(broad_class(label) == "vowel" for label in labels)) != len(spelt):
        # The phones say whether 儿 has a syllable of its own.
        spelt = next(
            (s for s in (mandarin.parted(spelt), mandarin.joined(spelt, every=True)) if len(s) == vowels), spelt
        )
    parts = syllable_slices(labels, [bool(syllable.onset) for syllable in spelt])
    if len(spelt) == 1 or len(parts) != len(spelt):
        spelt, parts = [only_syllable(interval.label, spelt)], [slice(None)]
    # Hanzi and bare pinyin leave the tone open.
    if language == "cmn" and (spelt[0].hanzi or re.fullmatch("[a-zA-Zü]+", interval.label)):
        spelt = [mandarin.as_heard(each, labels[part]) for each, part in zip(spelt, parts, strict=True)]
    if len(spelt) == 1:
        return [(interval, spelt[0])]
    return [(_span(phones[part], each.label), each) for part, each in zip(parts, spelt, strict=True)]


def divide(
    interval: Interval, spelt: list[Syllable], phones: list[Interval], language: str | None, *, is_syllable: bool
) -> list[Timed]:
    """The syllables of one interval, timed by its phones."""
    if any(phone.label == "spn" for phone in phones):
        raise SpellingError(f"{interval.label!r} has the phone spn, so its aligner did not know it")
    spells_tones = language in languages.SPELL_THEIR_TONES or (spelt[0].tone and not unnamed.is_accent(spelt[0].tone))
    if phones and not spells_tones:
        return _by_phones(interval, spelt[0], phones, language, is_syllable)
    return _by_spelling(interval, spelt, phones, language)


def _rejoined(intervals: Sequence[Interval], phones: TierIndex) -> Iterator[Interval]:
    """Charsiu may split one character around a silence. The halves have other phones and one final."""
    pending = None
    for interval in intervals:
        if pending and pending.label == interval.label and pending.end < interval.start:
            first, second = ([phone.label for phone in phones.inside(each)] for each in (pending, interval))
            finals = {label for label in first + second if broad_class(label) == "vowel"}
            shared = first[-1:] == second[:1] or not finals <= set(first)
            if first != second and len(finals) == 1 and shared:
                pending = pending._replace(end=interval.end)
                continue
        yield from [pending] if pending else []
        pending = interval
    yield from [pending] if pending else []


def _characters_in(run: Sequence[Interval]) -> list[list[Syllable]]:
    try:
        words = mandarin.character_words("".join(interval.label for interval in run))
    except SpellingError:
        return [[] for _ in run]
    syllables = (syllable for word in words for syllable in word.syllables)
    return [[next(syllables) for _ in interval.label] for interval in run]


def read_in_context(intervals: Sequence[Interval], phones: TierIndex) -> list[tuple[Interval, list[Syllable]]]:
    """A character's reading depends on its neighbours, which a tier hides. Other labels get no syllables here."""
    found: list[tuple[Interval, list[Syllable]]] = []
    for is_hanzi, group in groupby(_rejoined(intervals, phones), lambda each: mandarin.is_hanzi(each.label)):
        run = list(group)
        for interval, syllables in zip(run, _characters_in(run) if is_hanzi else [[]] * len(run), strict=True):
            is_lone_suffix = len(syllables) == 1 and mandarin.is_suffix(syllables[0])
            if is_lone_suffix and found and found[-1][1] and found[-1][0].end == interval.start:
                stem, its_syllables = found.pop()
                interval = Interval(stem.start, interval.end, stem.label + interval.label)
                syllables = its_syllables + syllables
            found.append((interval, mandarin.joined(syllables)))
    return found
