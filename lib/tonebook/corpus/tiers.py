"""Which tier of a TextGrid holds what, and what each tier says about a stretch of time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

from tonebook.annotations import Interval, Tier
from tonebook.corpus.tables import plain
from tonebook.errors import InputError, listing

_ROLES = {
    "syllable": r"syll?(able|abe)?s?|silben?|mas|pinyin|jyutping|音节|音節",
    "word": r"words?|wort|wörter|ort(mau)?|hanzi|词|詞",
    "phone": r"phon(e|eme)?s?|mau|segments?|音素",
    "tone": r"tones?|ton|声调|聲調",
}
_SILENCE = re.compile(r"[<\[{(]?(sil|silence|sp|pau|pause|eps|p:?|nib|usb)[>\]})]|sil|sp|pau|#|_|\*", re.IGNORECASE)
UNKNOWN_WORDS = {"<unk>", "[unk]", "spn", "[bracketed]"}


def role_of(tier: Tier) -> str | None:
    """syllable, word, phone or tone, by the tier's name. MFA's 'speaker - words' counts as words."""
    name = plain(tier.name.rpartition(" - ")[2])
    role = next((role for role, names in _ROLES.items() if re.fullmatch(names, name)), None)
    return role if role == "tone" or not tier.is_points else None


def without_silence(tier: Tier) -> Tier:
    return tier._replace(intervals=[each for each in tier.intervals if not _SILENCE.fullmatch(each.label)])


def tier_for(role: str, tiers: Sequence[Tier], main: Tier) -> Tier | None:
    """The tier of that role which goes with `main`: its own speaker's, where there are several."""
    owner = main.name.rpartition(" - ")[0]
    found = [tier for tier in tiers if role_of(tier) == role and tier.name.rpartition(" - ")[0] == owner]
    return found[0] if found else None


def choose_tier(tiers: Sequence[Tier], path: Path, *, wanted: Sequence[str], unit: str) -> Tier | None:
    """The first of `wanted` that the file has, or the one tier that can hold the unit. None if all are empty."""
    remedy = f"Its tiers are {listing(tier.name for tier in tiers)}. Choose with `tier`."
    spans = [tier for tier in tiers if not tier.is_points]
    if wanted:
        choices = [[tier for tier in spans if tier.name == name] for name in wanted]
        choices += [[tier for tier in spans if plain(tier.name) == plain(name)] for name in wanted]
        if not any(choices):
            raise InputError(f"{path} has no interval tier called {listing(wanted)}. {remedy} It takes a list.")
    else:
        filled = [tier for tier in spans if tier.intervals]
        roles = {"syllable": ("syllable", "word"), "word": ("word",), "phone": ("phone",)}[unit]
        choices = [[tier for tier in filled if role_of(tier) == role] for role in roles]
        # Beside a tier of words, a tier of unknown name is far likelier to hold phrases or notes than phones.
        could_be_any = unit != "phone" or not any(map(role_of, filled))
        unnamed = [tier for tier in filled if role_of(tier) is None and could_be_any]
        choices += [unnamed, [tier for tier in filled if role_of(tier) == "tone"]]
        if filled and not any(choices):
            raise InputError(f"{path} has no tier of {unit}s. {remedy} Or change `unit`.")
    found = next((choice for choice in choices if choice), [])
    if len(found) > 1:
        raise InputError(f"{path} has several tiers that could hold the {unit}s. {remedy}")
    return found[0] if found else None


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
