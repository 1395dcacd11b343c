"""Praat's pitch tracker, and a pitch range fitted to each speaker. Times in seconds, F0 in hertz."""

from typing import NamedTuple

import numpy as np
import parselmouth
import scipy  # Its parts load on first use, which spares each worker that only tracks.

from tonebook.audio import RATE

STEP = 0.01


class PitchRange(NamedTuple):
    floor: float
    ceiling: float


WIDE_RANGE = PitchRange(60.0, 650.0)


def track(samples: np.ndarray, pitch_range: PitchRange = WIDE_RANGE) -> tuple[np.ndarray, np.ndarray]:
    """Frame times and F0 every 10 ms. Unvoiced frames are NaN."""
    sound = parselmouth.Sound(samples.astype(float), sampling_frequency=RATE)
    pitch = sound.to_pitch(time_step=STEP, pitch_floor=pitch_range.floor, pitch_ceiling=pitch_range.ceiling)
    f0 = pitch.selected_array["frequency"]
    return pitch.xs(), np.where(f0 > 0, f0, np.nan)


def fitted_range(f0: np.ndarray) -> PitchRange:
    """From well below the middle of a speaker's F0 to well above it, which rules out most octave errors.

    The floor is lower than is usual for intonation, because low tones live there.
    """
    if not (f0 > 0).any():
        return WIDE_RANGE
    low, lower, upper = np.quantile(f0[f0 > 0], [0.2, 0.35, 0.75])
    floor = min(0.8 * low, 0.6 * lower)
    # Whole tens, so that one more recording seldom changes the range and with it every contour.
    return PitchRange(max(10.0 * round(floor / 10), 60.0), 10.0 * round(1.8 * upper / 10))


def without_rumble(samples: np.ndarray, pitch_range: PitchRange) -> np.ndarray:
    """Hum and room noise near the floor are otherwise tracked as voice. A low voice survives in its harmonics."""
    highpass = scipy.signal.butter(4, 1.3 * pitch_range.floor, "highpass", fs=RATE, output="sos")
    return scipy.signal.sosfiltfilt(highpass, samples)


def amplitude(samples: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Root mean square over 30 ms around each time."""
    power = scipy.ndimage.uniform_filter1d(samples.astype(float) ** 2, round(0.03 * RATE))
    return np.sqrt(power[(times * RATE).astype(int).clip(0, len(samples) - 1)].clip(0))


def semitones(f0: np.ndarray, *, reference: float = 1.0) -> np.ndarray:
    return 12 * np.log2(f0 / reference)
