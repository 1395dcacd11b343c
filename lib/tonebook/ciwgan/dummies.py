"""Synthetic controls: sounds that are no speech, with a code each, on which a measure of tone should do badly."""

import numpy as np
import pandas as pd

from tonebook.ciwgan.waveforms import Waveforms
from tonebook.corpus.f0_tracks import contour_values

_COPIES = 20
_BANDWIDTH = 0.1  # Of the noise, as a share of its centre.


def dummies(natural: pd.DataFrame, like: Waveforms, *, seed: int) -> dict[str, Waveforms]:
    """With a code for each tone of the `natural` contours, which are all voiced.

    `flat` is sine waves from the 5th to the 95th percentile of the voice, `noise` is bands of noise at those heights,
    and `straight` is sine waves along the line that best fits each tone's median contour.
    """
    random, rate, samples = np.random.default_rng(seed), like.sample_rate, like.waveforms.shape[1]
    hertz = contour_values(natural)
    medians = hertz.groupby(natural["tone"]).median().to_numpy()
    codes = np.tile(np.arange(len(medians)), _COPIES)
    heights = np.percentile(hertz, np.linspace(5, 95, len(medians)))[codes, None]
    slopes, starts = np.polyfit(np.linspace(0, 1, medians.shape[1]), np.log(medians.T), 1)[:, codes, None]

    def sine(f0: np.ndarray) -> np.ndarray:
        return np.sin(2 * np.pi * (f0.cumsum(axis=1) / rate + random.random((len(codes), 1))))

    band = np.exp(-0.5 * ((np.fft.rfftfreq(samples, 1 / rate) / heights - 1) / _BANDWIDTH) ** 2)
    noise = np.fft.irfft(band * np.fft.rfft(random.normal(size=(len(codes), samples))), samples)
    sounds = {
        "flat": sine(heights.repeat(samples, axis=1)),
        "straight": sine(np.exp(starts + slopes * np.linspace(0, 1, samples))),
        "noise": noise / np.abs(noise).max(axis=1, keepdims=True),
    }
    return {name: Waveforms(each, pd.DataFrame({"code": codes}), rate, like.voice) for name, each in sounds.items()}
