"""Synthetic syllables with four known tones, for the ciwGAN's tests."""

import numpy as np
import pandas as pd

import tonebook
from support import voice

SHAPES = [(150, 150), (110, 150), (110, 85), (190, 120)]
TINY = {"channels": (8, 6, 4), "batch": 4}


def planted(scales=(1,), count=12):
    """Each scale is a speaker."""
    random = np.random.default_rng(0)
    rows = [(scale, tone) for scale in scales for tone in range(4) for _ in range(count)]
    sounds = [voice(np.array(SHAPES[tone]) * scale * random.uniform(0.97, 1.03), 0.5, 3200) for scale, tone in rows]
    table = pd.DataFrame(rows, columns=["speaker", "tone"]).astype(str)
    return tonebook.Waveforms(np.pad(sounds, ((0, 0), (0, 448)))[:, ::2].copy(), table, 1600)
