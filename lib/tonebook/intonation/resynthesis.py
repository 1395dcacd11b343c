"""Give a recording another pitch contour, by Praat's overlap-add resynthesis."""

from dataclasses import replace

import numpy as np
import parselmouth
from numpy.typing import ArrayLike
from parselmouth.praat import call, run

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
    for kind, points in (("Pitch", targets), ("Duration", slowed)):
        tier, pairs = call(f"Create {kind}Tier", "new", 0, sound.duration), np.asarray(points, float).reshape(-1, 2)
        for time, value in pairs[pairs[:, 1] > 0].tolist():
            call(tier, "Add point", time, value)
        call([manipulation, tier], f"Replace {kind.lower()} tier")
    # Praat stretches voiceless parts in pieces of random length.
    run("random_initializeWithSeedUnsafelyButPredictably (0)")
    return replace(clip, samples=call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32))
