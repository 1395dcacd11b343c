"""Turn labelled intervals into rows: phones, syllables or words, with their tones."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tonebook import languages
from tonebook.annotations import Interval, Skip, Tier
from tonebook.corpus.options import Options
from tonebook.corpus.tiers import UNKNOWN_WORDS, TierIndex, choose_tier, role_of, tier_for, without_silence
from tonebook.languages import unnamed
from tonebook.languages.mandarin import is_hanzi
from tonebook.languages.phones import STRESS_MARKS, broad_class, in_ipa, syllable_of, syllable_slices
from tonebook.languages.records import SpellingError, Syllable

Row = dict[str, Any]
Timed = tuple[Interval, Syllable]
_OWN_COLUMNS = {"recording", "start", "end", "duration", "spelt_tone", "sentence", *Syllable._fields} - {"tone"}
_OWN_COLUMNS |= {"nucleus_start", "nucleus_end", "word_start"}
_STRESS_BY_MARK = {mark: stress for stress, mark in STRESS_MARKS.items() if mark}


def spelt_syllables(label: str, language: str | None) -> list[Syllable]:
    if label.lower() in UNKNOWN_WORDS:
        raise SpellingError(f"{label!r} marks a word that its aligner did not know")
    syllables = [syllable for word in languages.read(label, language) for syllable in word.syllables]
    if not syllables:
        raise SpellingError(f"{label!r} holds no syllable")
    return syllables


def as_one(syllables: Sequence[Syllable]) -> Syllable:
    """A word as a unit. Its tone is its syllables' tones, as in '3-4'."""
    if len(syllables) == 1:
        return syllables[0]

    def joined(field: str, separator: str) -> Any:
        values = [getattr(syllable, field) for syllable in syllables]
        return None if None in values else separator.join(values)

    first, last = syllables[0], syllables[-1]
    return Syllable(
        label=joined("label", "."),
        syllable=joined("syllable", "."),
        segments=joined("segments", "."),
        tone=joined("tone", "-"),
        onset=first.onset,
        rime=last.rime,
        coda=last.coda,
        hanzi=joined("hanzi", ""),
    )


def only_syllable(label: str, syllables: Sequence[Syllable]) -> Syllable:
    if len(syllables) > 1:
        raise SpellingError(
            f"{label!r} holds {len(syllables)} syllables, and no phones show where they meet "
            "(give each its own interval, or use unit='word')"
        )
    return syllables[0]


def row_of(interval: Interval, syllable: Syllable) -> Row:
    row = {"start": interval.start, "end": interval.end, **syllable._asdict(), "label": interval.label}
    del row["phones"]
    return row | {"spelt_tone": syllable.tone}


def _from_phones(phones: Sequence[Interval], language: str | None, mark: str = "") -> Syllable:
    labels = [phone.label for phone in phones]
    if language is not None or in_ipa(labels) != labels:
        return syllable_of(labels, _STRESS_BY_MARK.get(mark, "0" if language == "eng" and mark else None))
    bases, tones = zip(*map(unnamed.split_tone, labels), strict=True)
    bases = tuple(base or label for base, label in zip(bases, labels, strict=True))
    return syllable_of(bases)._replace(tone=next(filter(None, tones), None))


def _with_phone_tone(syllable: Syllable, label: str, phones: Sequence[Interval]) -> Syllable:
    """Hanzi and bare pinyin leave the tone open, so a numbered final, as Charsiu writes it, decides."""
    digits = [phone.label[-1] for phone in phones if re.fullmatch(r"[a-z]+[1-5]", phone.label)]
    is_open = syllable.hanzi or (label.isascii() and label.isalpha())
    return syllable._replace(tone=digits[0]) if is_open and len(digits) == 1 else syllable


def _span(phones: Sequence[Interval], label: str) -> Interval:
    return Interval(phones[0].start, phones[-1].end, label)


def _divide(
    interval: Interval, spelt: list[Syllable], phones: list[Interval], language: str | None, *, is_syllable: bool
) -> list[Timed]:
    """The syllables of one interval, timed by its phones."""
    labels = [phone.label for phone in phones]
    if language not in languages.SPELL_THEIR_TONES and spelt[0].tone is None and phones:
        if is_syllable:
            syllable = _from_phones(phones, language, interval.label[0])
            return [(interval, syllable if language else spelt[0]._replace(tone=syllable.tone))]
        found = [(phones[part], _from_phones(phones[part], language)) for part in syllable_slices(labels)]
        return [(_span(its_phones, syllable.label), syllable) for its_phones, syllable in found]
    parts = syllable_slices(labels, [bool(syllable.onset) for syllable in spelt])
    if len(spelt) == 1 or len(parts) != len(spelt):
        timed = [(interval, only_syllable(interval.label, spelt), phones)]
    else:
        timed = [(_span(phones[p], each.label), each, phones[p]) for p, each in zip(parts, spelt, strict=True)]
    if language != "cmn":
        return [(span, syllable) for span, syllable, _ in timed]
    return [(span, _with_phone_tone(each, interval.label, its_phones)) for span, each, its_phones in timed]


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


def _read_in_context(intervals: Sequence[Interval]) -> list[list[Syllable]] | None:
    """A character's reading depends on its neighbours, which a tier of single characters hides."""
    if not all(is_hanzi(interval.label) for interval in intervals):
        return None
    try:
        syllables = iter(spelt_syllables("".join(interval.label for interval in intervals), "cmn"))
    except SpellingError:
        return None
    return [[next(syllables) for _ in interval.label] for interval in intervals]


def _add_hanzi(rows: list[Row], words: Tier) -> None:
    """Where a word in hanzi spans as many syllables as it has characters, each takes its own."""
    index = TierIndex(Tier("", [Interval(row["start"], row["end"], str(n)) for n, row in enumerate(rows)]))
    for word in words.intervals:
        inside = index.inside(word)
        if is_hanzi(word.label) and len(inside) == len(word.label):
            for syllable, character in zip(inside, word.label, strict=True):
                rows[int(syllable.label)]["hanzi"] = character


def _add_landmarks(rows: list[Row], phones: TierIndex, words: TierIndex) -> None:
    """Where each syllable's vowels begin and end, and where its word begins."""
    for row in rows:
        span = Interval(row["start"], row["end"], "")
        inside = phones.inside(span)
        sounds = zip(inside, in_ipa([phone.label for phone in inside]), strict=True)
        if vowels := [phone for phone, sound in sounds if broad_class(sound) == "vowel"]:
            row["nucleus_start"], row["nucleus_end"] = max(vowels[0].start, span.start), min(vowels[-1].end, span.end)
        if word := words.around(span):
            row["word_start"] = word.start


def _timed_units(
    main: Tier, phones: TierIndex, options: Options, place: tuple[str, Path]
) -> tuple[list[Timed], list[Skip]]:
    language, is_syllable = options.language, role_of(main) == "syllable"
    intervals = list(_rejoined(main.intervals, phones)) if language == "cmn" else main.intervals
    in_context = _read_in_context(intervals) if language == "cmn" and intervals else None
    # Only words are spelt. In a language that spells no tones, other tiers are transcriptions.
    is_spelt = language in languages.SPELL_THEIR_TONES or role_of(main) == "word"
    timed, skipped = [], []
    for position, interval in enumerate(intervals):
        try:
            if role_of(main) == "tone":
                spelt = [Syllable(interval.label, "", "", interval.label, "", "", "")]
            elif role_of(main) == "phone" and in_ipa([interval.label]) != [interval.label]:
                spelt = [syllable_of([interval.label])]  # ARPAbet's digits are stress.
            elif in_context:
                spelt = in_context[position]
            else:
                spelt = spelt_syllables(interval.label, language if is_spelt and role_of(main) != "phone" else None)
            if language in ("eng", "deu"):
                spelt = [syllable._replace(tone=None) for syllable in spelt]
            if options.unit == "word" or role_of(main) in ("phone", "tone"):
                timed.append((interval, as_one(spelt)))
            else:
                timed += _divide(interval, spelt, phones.inside(interval), language, is_syllable=is_syllable)
        except SpellingError as error:
            detail = f"{place[1]}, tier {main.name!r} at {interval.start:.2f} s: {error}."
            skipped.append(Skip(place[0], "label cannot be read", detail))
    return timed, skipped


def rows_from_tiers(
    tiers: Sequence[Tier], options: Options, *, recording: str, path: Path
) -> tuple[list[Row], list[Skip]]:
    """One row for each unit. Every other tier becomes a column."""
    tiers = [without_silence(tier) for tier in tiers]
    main = choose_tier(tiers, path, wanted=options.tier, unit=options.unit)
    if main is None or not main.intervals:
        return [], [Skip(recording, "no labels", f"{path} has no labelled interval. Label it, or remove it.")]
    phone_tier, words = tier_for("phone", tiers, main), tier_for("word", tiers, main)
    # A phone takes its tone and its syllable from the syllable around it.
    above = (tier_for("syllable", tiers, main) or words) if options.unit == "phone" else None
    phones = TierIndex(main if above else phone_tier)
    timed, skipped = _timed_units(above or main, phones, options, (recording, path))
    rows = [row_of(*each) for each in timed]
    if options.language == "cmn" and words and words is not (above or main):
        _add_hanzi(rows, words)
    if options.unit == "syllable":
        _add_landmarks(rows, phones, TierIndex(words))
    if above:
        rows = [
            row | phone._asdict() for row, (span, _) in zip(rows, timed, strict=True) for phone in phones.inside(span)
        ]
        placed = {row["start"] for row in rows}
        skipped += [
            Skip(recording, "phone in no syllable", f"{path}: {phone.label!r} at {phone.start:.2f} s.")
            for phone in main.intervals
            if phone.start not in placed
        ]
    owner, taken = main.name.rpartition(" - ")[0], set(_OWN_COLUMNS)
    for tier in tiers:
        role = role_of(tier)
        if tier is main and role not in ("word", "phone"):
            continue
        name = role if role and tier is tier_for(role, tiers, main) else tier.name.lower() or "unnamed"
        while name in taken or (name == "tone" and options.language in ("eng", "deu")):
            name += "_tier"
        taken.add(name)
        index = TierIndex(tier)
        for row in rows:
            label = index.label(Interval(row["start"], row["end"], ""))
            row[name] = label if label is not None else row.get(name)
    return [row | {"speaker": owner} for row in rows] if owner else rows, skipped
