"""Praat's pitch-synchronous overlap-add, which changes pitch and timing and keeps the formants."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from parselmouth.praat import call, run


def overlap_add(manipulation: Any, seconds: float, **tiers: ArrayLike) -> np.ndarray:
    """Samples from a Manipulation. `pitch` and `duration` replace those tiers, with pairs of a time and a value."""
    for kind, points in tiers.items():
        tier = call(f"Create {kind.title()}Tier", "new", 0, seconds)
        pairs = np.asarray(points, float).reshape(-1, 2)
        for time, value in pairs[pairs[:, 1] > 0].tolist():
            call(tier, "Add point", time, value)
        call([manipulation, tier], f"Replace {kind} tier")
    # Praat stretches voiceless parts in pieces of random length.
    run("random_initializeWithSeedUnsafelyButPredictably (0)")
    return np.asarray(call(manipulation, "Get resynthesis (overlap-add)").values[0])
