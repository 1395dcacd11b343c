"""What a page may give away of a recording. Its words are as private as its sound."""

from collections.abc import Mapping, Sequence

import numpy as np

from tonebook.annotations import Tier
from tonebook.intonation.clip import Clip
from tonebook.runner import page


def play(clip: Clip, sounds: Mapping[str, np.ndarray], caption: str = "", *, embed_audio: bool) -> None:
    """Whatever is made from a clip is still its speaker's voice."""
    credit = f"Voice: {clip.credit}." if clip.credit else ""
    page.play(list(sounds.items()), caption or credit, allowed=clip.redistributable or embed_audio)


def tiers_to_show(tiers: Sequence[Tier], *, allowed: bool) -> list[Tier]:
    """Unless `allowed`, only their boundaries, since any tier may hold words."""
    if allowed:
        return list(tiers)
    return [tier._replace(intervals=[each._replace(label="") for each in tier.intervals]) for tier in tiers]
