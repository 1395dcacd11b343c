"""Textbook melodies, imposed on a recording: tones, and ToBI's tunes and breaks."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tonebook.acoustics.pitch import amplitude
from tonebook.annotations import Interval, Tier
from tonebook.audio import RATE
from tonebook.errors import InputError, listing
from tonebook.intonation.clip import Clip
from tonebook.intonation.resynthesis import resynthesise

# Semitones from the speaker's median, at seconds from the accented vowel's peak.
_ACCENTS = {
    "H*": ((-0.2, 2), (0, 5)),
    "L*": ((-0.2, -1), (0, -4)),
    "L+H*": ((-0.16, -3), (0.02, 8)),
    "L*+H": ((-0.2, -2), (0, -4), (0.16, 6)),
}
# Semitones at the phrase accent, and at the boundary.
_ENDINGS = {"L-L%": (-4, -6), "L-H%": (-4, 3), "H-H%": (4, 10), "H-L%": (4, 4)}
# Semitones before the break, how much that stretch is lengthened, and the seconds of pause.
_BREAKS = {1: ((1, 1, 1), 1, 0), 3: ((4, -3, -3), 1.4, 0), 4: ((4, -4, 4), 1.8, 0.3)}


def _in_hertz(clip: Clip, targets: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    return [(time, clip.pitch["f0"].median() * 2 ** (semitones / 12)) for time, semitones in targets]


def impose_tune(clip: Clip, tune: str) -> Clip:
    """Give a clip a level lead-in, and then a ToBI tune on its last accent.

    :param clip: from `choose_clip`.
    :param tune: one of `H*`, `L*`, `L+H*` and `L*+H`, then one of `L-L%`, `L-H%`, `H-H%` and `H-L%`.
    :returns: a new `Clip`, with a tier of its tones.

    >>> clip = tonebook.choose_clip(tonebook.load_recordings("sample-english", pattern="agent-{prompt}"))
    >>> [mark.label for mark in tonebook.impose_tune(clip, "L* H-H%").tiers[0].intervals]
    ['L*', 'H-H%']
    """
    (accent, _, ending), peak, end = tune.partition(" "), clip.last_accent(), clip.pitch["time"].max()
    if accent not in _ACCENTS or ending not in _ENDINGS:
        raise InputError(f"{tune!r} is no tune. Give one of {listing(_ACCENTS)}, then one of {listing(_ENDINGS)}.")
    room = min((end - peak) / 0.4, 1)  # A late accent has less time for what follows it.
    shape = [(peak + offset * (room if offset > 0 else 1), level) for offset, level in _ACCENTS[accent]]
    shape += [((shape[-1][0] + end) / 2, _ENDINGS[ending][0]), (end, _ENDINGS[ending][1])]
    lead_in = [(time, level) for time, level in [(0, 1), (shape[0][0] - 0.15, 0)] if 0 <= time < shape[0][0]]
    marks = Tier("tones", [Interval(peak, peak, accent), Interval(end, end, ending)], is_points=True)
    return replace(resynthesise(clip, _in_hertz(clip, lead_in + shape)), name=tune, tiers=[marks])


def impose_break(clip: Clip, index: int) -> Clip:
    """Put a ToBI break after the longest word near the middle of a clip, or without words at a quiet moment there.

    :param clip: from `choose_clip`.
    :param index: 1, 3 or 4. 3 adds a phrase accent and lengthening; 4 lengthens more, with a boundary tone and a pause.
    :returns: a new `Clip`, with a tier that marks the break.

    >>> clip = tonebook.choose_clip(tonebook.load_recordings("sample-english", pattern="agent-{prompt}"))
    >>> len(tonebook.impose_break(clip, 4).samples) > len(clip.samples)
    True
    """
    if index not in _BREAKS:
        raise InputError(f"There is no rule for the break index {index!r}. Choose 1, 3 or 4.")
    (levels, stretch, pause), (first, last) = _BREAKS[index], clip.pitch["time"].iloc[[0, -1]]
    moments = np.linspace(first + 0.25 * (last - first), first + 0.65 * (last - first), 60)
    words = [word for word in clip.intervals("word")[:-1] if moments[0] <= word.end <= moments[-1]]
    quietest = moments[amplitude(clip.samples, moments).argmin()]
    at = max(words, key=lambda word: word.end - word.start).end if words else quietest
    before = [(0, 1), *zip((at - 0.3, at - 0.13, at - 0.02), levels, strict=True), (at + 0.03, 1)]
    shape = [*before, (max(clip.last_accent(), at + 0.06), 4), (max(last, at + 0.1), -6)]
    span = min(0.2, at - 0.02)
    slowed = [(at - span - 0.01, 1), (at - span, stretch), (at - 0.01, stretch), (at, 1)]
    samples, moved = resynthesise(clip, _in_hertz(clip, shape), slowed=slowed).samples, at + span * (stretch - 1)
    samples = np.insert(samples, min(round(moved * RATE), len(samples)), np.zeros(round(pause * RATE)))
    marks = Tier("breaks", [Interval(moved, moved, str(index))], is_points=True)
    return replace(clip, name=f"break {index}", samples=samples, tiers=[marks])


def impose_tone(clip: Clip, chao: str) -> Clip:
    """Give one syllable a tone, over a range of ten semitones, and half as long again so that it can be heard.

    :param clip: from `choose_clip`.
    :param chao: Chao's numbers, such as `214`. 1 is the bottom of the voice, and 5 the top.
    :returns: a new `Clip`.

    >>> syllable = tonebook.choose_clip(tonebook.load_recordings("sample-mandarin"), label="ma1")
    >>> f0 = tonebook.impose_tone(syllable, "51").pitch["f0"]
    >>> print(f0.iloc[2] > 1.4 * f0.iloc[-3])
    True
    """
    if not re.fullmatch("[1-5]+", str(chao)):
        raise InputError(f"{chao!r} is no tone. Give digits from 1 to 5, such as '214'.")
    times = np.linspace(clip.pitch["time"].min(), clip.pitch["time"].max(), len(str(chao)))
    shape = zip(times, (2.5 * (int(level) - 4) for level in str(chao)), strict=True)
    return replace(resynthesise(clip, _in_hertz(clip, shape), slowed=[(0, 1.5)]), name=str(chao), tiers=[])
