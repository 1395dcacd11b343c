"""Turn labelled intervals into rows: phones, syllables or words, with their tones."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tonebook import languages
from tonebook.annotations import Interval, Skip, Tier
from tonebook.corpus.dividing import Timed, divide, read_in_context, sounds_of, spelt_syllables
from tonebook.corpus.options import Options
from tonebook.corpus.tiers import TierIndex, choose_tiers, kind_of, owner_of, role_of, tier_for, without_silence
from tonebook.languages.mandarin import characters_for, is_hanzi
from tonebook.languages.phones import broad_class, in_ipa, syllable_of
from tonebook.languages.records import SpellingError, Syllable

Row = dict[str, Any]
_OWN_COLUMNS = {"recording", "start", "end", "duration", "sentence", *Syllable._fields} - {"tone"}
_OWN_COLUMNS |= {"nucleus_start", "nucleus_end", "word_start", "citation_tone", "spoken_tone"}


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


def row_of(interval: Interval, syllable: Syllable) -> Row:
    row = {"start": interval.start, "end": interval.end, **syllable._asdict(), "label": interval.label}
    del row["phones"]
    return row | {"spelt_tone": syllable.spelt_tone or syllable.tone}


def add_hanzi(rows: Sequence[Row], characters: str) -> None:
    """Where the characters pair off with the rows' syllables, each takes its own."""
    if paired := characters_for([row["syllable"] for row in rows], "".join(characters.split())):
        for row, character in zip(rows, paired, strict=True):
            row["hanzi"] = character


def _add_hanzi_of_words(rows: list[Row], words: Tier) -> None:
    index = TierIndex(Tier("", [Interval(row["start"], row["end"], str(n)) for n, row in enumerate(rows)]))
    for word in words.intervals:
        if is_hanzi(word.label):
            add_hanzi([rows[int(syllable.label)] for syllable in index.inside(word)], word.label)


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


def _spelt(label: str, role: str | None, language: str | None) -> list[Syllable]:
    if role == "tone":
        return [Syllable(label, "", "", label, "", "", "")]
    if role == "phone" and in_ipa([label]) != [label]:
        return [syllable_of([label])]  # ARPAbet's digits are stress.
    # Only words are spelt. In a language that spells no tones, other tiers are transcriptions.
    is_spelt = role == "word" or (language in languages.SPELL_THEIR_TONES and role != "phone")
    spelt = spelt_syllables(label, language if is_spelt else None)
    return [syllable._replace(tone=None) for syllable in spelt] if language in ("eng", "deu") else spelt


def _timed_units(
    main: Tier, phones: TierIndex, options: Options, place: tuple[str, Path]
) -> tuple[list[Timed], list[Skip]]:
    language, role = options.language, role_of(main)
    is_mandarin = language == "cmn" and role != "tone"
    timed, skipped = [], []
    for interval, read in read_in_context(main.intervals, phones) if is_mandarin else [(i, []) for i in main.intervals]:
        try:
            spelt = read or _spelt(interval.label, role, language)
            if role in ("phone", "tone"):
                timed.append((interval, as_one(spelt)))
            elif options.unit != "word":
                timed += divide(interval, spelt, phones.inside(interval), language, is_syllable=role == "syllable")
            else:
                timed.append((interval, _as_word(interval, spelt, phones.inside(interval), language)))
        except SpellingError as error:
            detail = f"{place[1]}, tier {main.name!r} at {interval.start:.2f} s: {error}."
            skipped.append(Skip(place[0], "label cannot be read", detail))
    return timed, skipped


def _as_word(interval: Interval, spelt: list[Syllable], phones: list[Interval], language: str | None) -> Syllable:
    """A word needs no dividing, but its phones may say its tones."""
    word = as_one(spelt)
    if phones and language in ("cmn", None):
        with suppress(SpellingError):
            heard = as_one([each for _, each in divide(interval, spelt, phones, language, is_syllable=False)])
            return (heard if language else word)._replace(tone=heard.tone or word.tone, spelt_tone=word.tone)
    return word


def _add_columns(rows: list[Row], tiers: Sequence[Tier], main: Tier, language: str | None) -> None:
    taken = set(_OWN_COLUMNS)
    for tier in tiers:
        role = role_of(tier)
        if tier is main and role not in ("word", "phone"):
            continue
        name = role if role and tier is tier_for(role, tiers, main) else tier.name.lower() or "unnamed"
        name = kind_of(tier).lower() if not role and owner_of(tier) == owner_of(main) != "" else name
        while name in taken or (name == "tone" and language in ("eng", "deu")):
            name += "_tier"
        taken.add(name)
        index = TierIndex(tier)
        for row in rows:
            label = index.label(Interval(row["start"], row["end"], ""))
            row[name] = label if label is not None else row.get(name)


def _account(tiers: Sequence[Tier], main: Tier, unit: str) -> str:
    """Which tier was taken for what."""
    others = {role: tier_for(role, tiers, main) for role in ("word", "phone", "tone")}
    return "; ".join(
        f"{role}s: tier {kind_of(tier)!r}"
        for role, tier in [(unit, main), *((role, tier) for role, tier in others.items() if tier is not main)]
        if tier
    )


def _speakers_rows(
    tiers: Sequence[Tier], main: Tier, options: Options, place: tuple[str, Path]
) -> tuple[list[Row], list[Skip]]:
    words = tier_for("word", tiers, main)
    # A phone takes its tone and its syllable from the syllable around it.
    above = (tier_for("syllable", tiers, main) or words) if options.unit == "phone" else None
    phones = sounds_of(main if above else tier_for("phone", tiers, main), above or main, options.language)
    timed, skipped = _timed_units(above or main, phones, options, place)
    rows = [row_of(*each) for each in timed]
    if options.language == "cmn" and words and words is not (above or main):
        _add_hanzi_of_words(rows, words)
    if options.unit == "syllable":
        _add_landmarks(rows, phones, TierIndex(words))
    if above:
        index = TierIndex(main)
        rows = [row | each._asdict() for row, (span, _) in zip(rows, timed, strict=True) for each in index.inside(span)]
        placed = {row["start"] for row in rows}
        skipped += [
            Skip(place[0], "phone in no syllable", f"{place[1]}: {phone.label!r} at {phone.start:.2f} s.")
            for phone in main.intervals
            if phone.start not in placed
        ]
    _add_columns(rows, tiers, main, options.language)
    return rows, skipped


def rows_from_tiers(
    tiers: Sequence[Tier], options: Options, *, recording: str, path: Path, is_aligned: bool = False
) -> tuple[list[Row], list[Skip]]:
    """One row for each unit of each speaker. Every tier that is no other speaker's becomes a column.

    `is_aligned` says that the tiers are our aligner's, which `tier` does not name.
    """
    tiers = [without_silence(tier) for tier in tiers]
    chosen = choose_tiers(tiers, path, wanted=() if is_aligned else options.tier, unit=options.unit)
    if not chosen:
        return [], [Skip(recording, "no labels", f"{path} has no labelled interval. Label it, or remove it.")]
    rows, skipped = [], []
    for speaker, main in chosen.items():
        others = chosen.keys() - {speaker, ""}
        own = [tier for tier in tiers if not others & {owner_of(tier), tier.name}]
        its_rows, its_skips = _speakers_rows(own, main, options, (recording, path))
        account = f"{options.unit}s: aligned from a transcript" if is_aligned else _account(own, main, options.unit)
        rows += [row | {"_read_from": account} | ({"speaker": speaker} if speaker else {}) for row in its_rows]
        skipped += its_skips
    return rows, skipped
