"""Which tier of a TextGrid holds what, and what each tier says about a stretch of time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from statistics import median

from tonebook.annotations import Interval, Tier
from tonebook.corpus.tables import plain
from tonebook.errors import InputError, listing
from tonebook.languages.phones import has_vowel

_ROLES = {
    "syllable": r"syll?(able|abe)?s?|silben?|mas|pinyin|jyutping|音节|音節",
    "word": r"words?|wort|wörter|ort(mau)?|hanzi|词|詞",
    "phone": r"phon(e|eme)?s?|mau|segments?|音素",
    "tone": r"tones?|ton|声调|聲調",
}
_TRANSCRIPTION = re.compile(r"utt(erance)?s?|sentences?|phrases?|transcri\w+|te?xt|tx|trs|default|句子")
_COMMENTARY = re.compile(r"notes?|comments?|(free)?translation\w*|gloss\w*|ft\w?|nt|ref|english|翻译|备注")
_SILENCE = re.compile(r"[<\[{(]?(sil|silence|sp|pau|pause|eps|p:?|nib|usb)[>\]})]|sil|sp|pau|#|_|\*", re.IGNORECASE)
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3400-\u9fff]")  # Thai, Lao, Burmese, Khmer, hanzi.
_SHORTEST_USUAL_UTTERANCE = 0.7  # Seconds.
UNKNOWN_WORDS = {"<unk>", "[unk]", "spn", "[bracketed]", "<cutoff>", "[laughter]"}


def owner_of(tier: Tier) -> str:
    """The speaker in a name such as MFA's 'A - words', or else nothing."""
    return tier.name.rpartition(" - ")[0]


def kind_of(tier: Tier) -> str:
    return tier.name.rpartition(" - ")[2]


def owned(speaker: str, kind: str) -> str:
    return f"{speaker} - {kind}" if speaker else kind


def role_of(tier: Tier) -> str | None:
    """syllable, word, phone or tone, by the tier's name."""
    role = next((role for role, names in _ROLES.items() if re.fullmatch(names, plain(kind_of(tier)))), None)
    return role if role == "tone" or not tier.is_points else None


def without_silence(tier: Tier) -> Tier:
    return tier._replace(intervals=[each for each in tier.intervals if not _SILENCE.fullmatch(each.label)])


def tier_for(role: str, tiers: Sequence[Tier], main: Tier) -> Tier | None:
    """The tier of that role which goes with `main`: its own speaker's, where there are several."""
    return next((tier for tier in tiers if role_of(tier) == role and owner_of(tier) == owner_of(main)), None)


def holds_utterances(tier: Tier, tiers: Sequence[Tier], unit: str) -> bool:
    """Whether its usual interval is a run of words, which no phones divide."""
    phones = tier_for("phone", tiers, tier)
    if not tier.intervals or role_of(tier) == "tone" or (phones and phones.intervals):
        return False
    pieces = [sum(map(has_vowel, _UNSPACED.sub(" a ", each.label).split())) for each in tier.intervals]
    fewest = 4 if role_of(tier) or unit == "word" else 2  # One word may be written as three syllables.
    return (
        median(pieces) >= fewest
        and median(end - start for start, end, _ in tier.intervals) >= _SHORTEST_USUAL_UTTERANCE
    )


def _take_turns(tiers: Sequence[Tier]) -> bool:
    """Different speakers' tiers mostly label different times. Two accounts of the same speech do not."""
    return all(
        sum(map(bool, map(TierIndex(other).around, one.intervals))) < max(len(one.intervals) / 2, 1)
        for one, other in permutations(tiers, 2)
    )


def _wanted(spans: Sequence[Tier], wanted: Sequence[str]) -> list[Tier]:
    """The first name that fits wins, but those of other speakers join it."""
    choices = [[tier for tier in spans if tier.name == name] for name in wanted]
    for name_of in (lambda tier: tier.name, kind_of):
        choices += [[tier for tier in spans if plain(name_of(tier)) == plain(name)] for name in wanted]
    found = next(filter(None, choices), [])
    for tier in (tier for choice in choices for tier in choice if tier.intervals and tier not in found):
        by_name = owner_of(tier) and all(owner_of(each) not in ("", owner_of(tier)) for each in found)
        by_time = not any(owner_of(each) or role_of(each) for each in [*found, tier]) and _take_turns([*found, tier])
        found = [*found, tier] if by_name or by_time else found
    return found


def _likeliest(filled: Sequence[Tier], unit: str) -> list[Tier]:
    """Of one speaker's tiers, those that could best hold the unit."""
    roles = {"syllable": ("syllable", "word"), "word": ("word",), "phone": ("phone",)}[unit]
    choices = [[tier for tier in filled if role_of(tier) == role] for role in roles]
    # Beside a tier of words, a tier of unknown name is far likelier to hold phrases or notes than phones.
    could_be_any = unit != "phone" or not any(map(role_of, filled))
    unnamed = [tier for tier in filled if role_of(tier) is None and could_be_any]
    said = [tier for tier in unnamed if not _COMMENTARY.fullmatch(plain(kind_of(tier)))]
    transcribed = [tier for tier in said if _TRANSCRIPTION.fullmatch(plain(kind_of(tier)))]
    if transcribed and all(len(tier.intervals) <= len(transcribed[0].intervals) for tier in said):
        choices.append(transcribed)
    choices += [said, unnamed, [tier for tier in filled if role_of(tier) == "tone"]]
    choices.append([tier for tier in filled if role_of(tier) and holds_utterances(tier, filled, unit)])
    return next(filter(None, choices), [])


def _unprompted(filled: Sequence[Tier], unit: str) -> list[Tier]:
    owners = dict.fromkeys(map(owner_of, filled))
    best = {owner: _likeliest([tier for tier in filled if owner_of(tier) == owner], unit) for owner in owners}
    shared, own = best.pop("", []), [tier for tiers in best.values() for tier in tiers]

    def is_units(tier: Tier) -> bool:
        return role_of(tier) not in (None, "tone")

    if any(map(is_units, shared)) or not own:
        return shared
    if any(map(is_units, own)):
        own = [tier for tier in own if is_units(tier) or holds_utterances(tier, filled, unit)]
    return [tier for tier in own if not _COMMENTARY.fullmatch(plain(kind_of(tier)))] or shared or own


def choose_tiers(tiers: Sequence[Tier], path: Path, *, wanted: Sequence[str], unit: str) -> dict[str, Tier]:
    """Each speaker's tier of units: one of `wanted`, or the one that can hold them. '' is an unnamed speaker."""
    remedy = f"Its tiers are {listing(tier.name for tier in tiers)}. Choose with `tier`."
    spans = [tier for tier in tiers if not tier.is_points]
    filled = [tier for tier in spans if tier.intervals]
    found = _wanted(spans, wanted) if wanted else _unprompted(filled, unit)
    if wanted and not found:
        raise InputError(f"{path} has no interval tier called {listing(wanted)}. {remedy} It takes a list.")
    if filled and not found:
        raise InputError(f"{path} has no tier of {unit}s. {remedy} Or change `unit`.")
    chosen = {owner_of(tier): tier for tier in found}
    if len(chosen) < len(found):
        # MFA takes its transcripts as a tier of utterances for each speaker, named after them.
        chosen = {tier.name: tier for tier in found if not owner_of(tier) and not role_of(tier)}
        are_speakers = wanted or all(holds_utterances(tier, tiers, unit) for tier in found)
        if len(chosen) < len(found) or not (are_speakers and _take_turns(found)):
            raise InputError(f"{path} has several tiers that could hold the {unit}s. {remedy}")
    return {speaker: tier for speaker, tier in chosen.items() if tier.intervals}


class TierIndex:
    """Looks a tier up by time."""

    def __init__(self, tier: Tier | None) -> None:
        self._intervals = tier.intervals if tier else []
        self._starts = [interval.start for interval in self._intervals]
        self._middles = [interval.middle for interval in self._intervals]
        self._is_points = bool(tier and tier.is_points)

    def inside(self, span: Interval) -> list[Interval]:
        """Those centred in the span. A point on a boundary, such as a break index, ends what it follows."""
        first, last = bisect_right(self._middles, span.start), bisect_right(self._middles, span.end)
        if self._is_points and span.start == 0:
            first = bisect_left(self._middles, 0)
        return self._intervals[first:last]

    def around(self, span: Interval) -> Interval | None:
        position = bisect_right(self._starts, span.middle) - 1
        found = self._intervals[position] if position >= 0 else None
        return found if found and found.end >= span.middle else None

    def label(self, span: Interval) -> str | None:
        """The labels inside the span, joined, or else that of the interval around it."""
        if inside := self.inside(span):
            return " ".join(interval.label for interval in inside)
        around = self.around(span)
        return around.label if around else None
