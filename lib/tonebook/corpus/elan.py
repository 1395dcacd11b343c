"""ELAN's .eaf files, as tiers. Times that ELAN only guesses for its display are never used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pympi.Elan import Eaf, parse_eaf

from tonebook import audio
from tonebook.annotations import Interval, Tier
from tonebook.errors import InputError

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
Span = tuple[int, int]  # Milliseconds.
Place = tuple[Span, tuple[int, ...]]  # The timed stretch that holds an annotation, and its rank there.


def named_by_speaker(tiers: Iterable[tuple[Tier, str]]) -> list[Tier]:
    """Given each tier's participant, name it as the Montreal Forced Aligner would: 'words@A' is 'A - words'."""
    owned = [(tier, participant.strip() or tier.name.partition("@")[2]) for tier, participant in tiers]
    owners = {owner for _, owner in owned if owner}
    named = []
    for tier, owner in owned:
        if owner := owner or (min(owners) if len(owners) == 1 else ""):
            name = re.sub(rf"@.*|^{re.escape(owner)}([\W_]+|$)|[\W_]+{re.escape(owner)}$", "", tier.name)
            tier = tier._replace(name=f"{owner} - {name or 'text'}")
        named.append(tier)
    return named


def _parsed(path: Path) -> Eaf:
    document = Eaf()
    document.tiers.clear()
    document.adocument[_SCHEMA] = ""  # pympi fails on a file without one, which ELAN opens.
    try:
        parse_eaf(path, document, suppress_version_warning=True)
    except Exception as error:  # pympi raises this very class.
        raise InputError(f"{path} cannot be read as an ELAN file. Open it in ELAN and save it again.") from error
    return document


def _media(document: Eaf) -> list[tuple[PurePosixPath, int]]:
    """Each linked file, sound first, with the millisecond in it at which the annotations' time starts."""
    media = [
        (PurePosixPath(unquote(each.get("MEDIA_URL", "")).replace("\\", "/")), int(each.get("TIME_ORIGIN", 0)))
        for each in document.media_descriptors
    ]
    return sorted(media, key=lambda each: each[0].suffix.lower() not in audio.SUFFIXES)


def linked_recording(path: Path) -> str | None:
    """The name, without folder or suffix, of the recording that the file annotates."""
    return next((file.stem for file, _ in _media(_parsed(path))), None)


def _places(document: Eaf) -> dict[str, Place]:
    places: dict[str, Place] = {}
    for aligned, *_ in document.tiers.values():
        starting_at = {first: name for name, (first, *_) in aligned.items()}
        for name, (first, last, *_) in aligned.items():
            if document.timeslots[first] is None:
                continue
            chain = [name]  # Subdivisions whose inner boundaries were never placed.
            while document.timeslots[last] is None and last in starting_at:
                chain.append(starting_at.pop(last))
                last = aligned[chain[-1]][1]
            if document.timeslots[last] is not None:
                span = (document.timeslots[first], document.timeslots[last])
                places |= {each: (span, (rank,)) for rank, each in enumerate(chain)}
    return places


def _intervals(document: Eaf, tier: str, places: dict[str, Place]) -> list[Interval]:
    """Annotations that share their times are joined. Their places are added to `places`, which has their parents'."""
    aligned, referring, *_ = document.tiers[tier]
    following = {previous: name for name, (_, _, previous, _) in referring.items() if previous}
    for name, (parent, _, previous, _) in referring.items():
        rank = 0
        while name and not previous and parent in places:
            places[name] = (places[parent][0], (*places[parent][1], rank))
            name, rank = following.pop(name, None), rank + 1
    texts = {name: each[2] for name, each in aligned.items()} | {name: each[1] for name, each in referring.items()}
    joined: dict[Span, list[str]] = defaultdict(list)
    for name in sorted(texts, key=places.__getitem__):
        joined[places[name][0]] += unicodedata.normalize("NFC", texts[name]).split()
    origin = next((origin for _, origin in _media(document)), 0)
    return [
        Interval((start + origin) / 1000, (end + origin) / 1000, " ".join(words))
        for (start, end), words in joined.items()
        if words
    ]


def read_eaf(path: Path) -> list[Tier]:
    """A dependent tier has its parent's times and participant, unless it has its own."""
    document = _parsed(path)
    tiers: dict[str, tuple[Tier, str]] = {}
    parents = {name: tier[2].get("PARENT_REF") for name, tier in document.tiers.items()}
    try:
        places = _places(document)
        for name in TopologicalSorter({name: filter(None, [each]) for name, each in parents.items()}).static_order():
            inherited = tiers[parents[name]][1] if parents[name] else ""
            participant = document.tiers[name][2].get("PARTICIPANT") or inherited
            tiers[name] = (Tier(name, _intervals(document, name, places)), participant)
    except (KeyError, CycleError) as error:
        raise InputError(
            f"{path} has an annotation with no time, or no parent ({error}). Open it in ELAN and save it again."
        ) from error
    return named_by_speaker(tiers[name] for name in parents)
