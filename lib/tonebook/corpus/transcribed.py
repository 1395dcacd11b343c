"""Each recording's tiers: read from its file, and aligned where there is only a transcript or a tier of utterances."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tonebook import audio
from tonebook.annotations import Skip, Tier
from tonebook.corpus.channels import own_channels
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source
from tonebook.corpus.tables import read_text
from tonebook.corpus.textgrids import read_tiers
from tonebook.corpus.tiers import choose_tiers, holds_utterances, owned, owner_of, role_of, without_silence
from tonebook.errors import InputError
from tonebook.languages.dictionary import parse_dictionary
from tonebook.progress import progress


class Annotation(NamedTuple):
    tiers: list[Tier]
    is_aligned: bool


def _utterance_tiers(source: Source, tiers: Sequence[Tier], options: Options) -> dict[str, Tier]:
    """By speaker. A speaker who only answers in single words is aligned with the rest."""
    spoken = [without_silence(tier) for tier in tiers]
    unit = (
        "syllable" if options.unit == "phone" and not any(role_of(tier) == "phone" for tier in tiers) else options.unit
    )
    chosen = choose_tiers(spoken, source.textgrid or source.path, wanted=options.tier, unit=unit)
    roles = {role_of(tier) for tier in chosen.values() if holds_utterances(tier, spoken, unit)}
    return {
        speaker: tier
        for speaker, tier in chosen.items()
        if holds_utterances(tier, spoken, unit) or (None in roles and role_of(tier) is None)
    }


def _beside_aligned(tiers: Sequence[Tier], utterances: Mapping[str, Tier]) -> list[Tier]:
    """The file's own tiers, under names that the aligner's do not need."""
    names = {tier.name: owned(speaker, "utterance") for speaker, tier in utterances.items()}
    for tier in tiers:
        if owner_of(tier) in {*utterances, ""} and role_of(tier) in ("word", "syllable", "phone"):
            names.setdefault(tier.name, f"{tier.name}_tier")
    return [tier._replace(name=names.get(tier.name, tier.name)) for tier in tiers]


def annotations_of(
    sources: Sequence[Source], digests: Mapping[str, str], options: Options
) -> tuple[dict[str, Annotation], list[Skip]]:
    """By recording, for those that have tiers or can be given some. `digests` are of their audio."""
    found, skipped = {}, []
    kept: dict[str, list[Tier]] = {}
    said: list[tuple[Source, str, str, tuple[float, float] | None, str]] = []
    for source in progress(sources, "Reading tiers"):
        if not source.textgrid:
            if source.text is not None and not source.rows:
                said.append((source, digests[source.recording], source.text, None, ""))
            continue
        try:
            tiers = read_tiers(source.textgrid)
        except InputError as error:
            skipped.append(Skip(source.recording, "unusable TextGrid", str(error)))
            continue
        if utterances := _utterance_tiers(source, tiers, options):
            kept[source.recording] = _beside_aligned(tiers, utterances)
            turns = [(speaker, *each[:2]) for speaker, tier in utterances.items() for each in tier.intervals]
            channels = own_channels(source.path, turns)
            for speaker, tier in utterances.items():
                heard = replace(source, path=audio.with_channel(source.path, channels[speaker])) if channels else source
                digest = audio.digest_of(heard.path) if channels else digests[source.recording]
                said += [(heard, digest, text, (start, end), speaker) for start, end, text in tier.intervals]
        else:
            found[source.recording] = Annotation(tiers, is_aligned=False)
    if not said:
        return found, skipped
    from tonebook.alignment.aligner import Transcribed, align  # Brings torch with it.

    items = [Transcribed(each[0].recording, each[0].path, *each[1:]) for each in said]
    path = options.dictionary
    dictionary = parse_dictionary(read_text(path), str(path)) if path else None
    aligned, misfits = align(items, language=options.language, model=options.aligner, dictionary=dictionary)
    for recording, tiers in aligned.items():
        placed = {"", *map(owner_of, tiers)}
        # A speaker with nothing aligned has been reported, and their utterances are no units.
        own = [tier for tier in kept.get(recording, []) if owner_of(tier) in placed or role_of(tier)]
        found[recording] = Annotation(tiers + own, is_aligned=True)
    return found, skipped + misfits
