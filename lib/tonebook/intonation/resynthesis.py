"""Give a recording another pitch contour, by Praat's overlap-add resynthesis."""

from dataclasses import replace

import numpy as np
import parselmouth
from numpy.typing import ArrayLike
from parselmouth.praat import call

from tonebook.acoustics.overlap_add import overlap_add
from tonebook.acoustics.pitch import STEP
from tonebook.audio import RATE
from tonebook.intonation.clip import Clip


def resynthesise(clip: Clip, targets: ArrayLike, *, slowed: ArrayLike = ()) -> Clip:
    """Replace a clip's F0 and keep its formants, by Praat's pitch-synchronous overlap-add.

    :param clip: from `choose_clip`.
    :param targets: pairs of seconds and hertz, or a table of `time` and `f0`. F0 runs straight from one to the next.
    :param slowed: pairs of seconds and a factor by which time is stretched there.
    :returns: a new `Clip`.

    >>> clip = tonebook.choose_clip(tonebook.load_recordings("sample-english", pattern="agent-{prompt}"))
    >>> round(tonebook.resynthesise(clip, [(0, 220)]).pitch["f0"].median())
    220
    """
    sound = parselmouth.Sound(clip.samples.astype(float), RATE)
    manipulation = call(sound, "To Manipulation", STEP, *clip.pitch_range)
    samples = overlap_add(manipulation, sound.duration, pitch=targets, duration=slowed)
    return replace(clip, samples=samples.astype(np.float32))
