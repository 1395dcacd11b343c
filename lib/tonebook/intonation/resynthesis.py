"""Give a recording another pitch contour, by Praat's overlap-add resynthesis."""

from collections.abc import Sequence

import numpy as np
import parselmouth
from parselmouth.praat import call, run

from tonebook.acoustics.pitch import STEP, PitchRange
from tonebook.audio import RATE

Targets = Sequence[tuple[float, float]]  # (seconds, hertz)


def with_pitch(samples: np.ndarray, targets: Targets, pitch_range: PitchRange, *, slowed: Targets = ()) -> np.ndarray:
    """F0 runs straight from target to target. `slowed` holds (seconds, factor) points that stretch time."""
    sound = parselmouth.Sound(samples.astype(float), RATE)
    manipulation = call(sound, "To Manipulation", STEP, *pitch_range)
    for kind, points in (("Pitch", targets), ("Duration", slowed)):
        tier = call(f"Create {kind}Tier", "new", 0, sound.duration)
        for time, value in points:
            call(tier, "Add point", float(time), float(value))
        call([manipulation, tier], f"Replace {kind.lower()} tier")
    # Praat stretches voiceless parts in pieces of random length.
    run("random_initializeWithSeedUnsafelyButPredictably (0)")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)
