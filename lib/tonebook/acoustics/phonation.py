"""Intensity and voice quality through each syllable, from short spectra at the frames of its F0 track."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import fft

from tonebook.acoustics import pitch
from tonebook.acoustics.contours import Tracking, trackings
from tonebook.acoustics.windows import LIBRARIES, SOURCES
from tonebook.audio import RATE
from tonebook.cache import code_digest
from tonebook.corpus.records import Corpus
from tonebook.feature_store import stored

MEASURES = ("intensity", "voicing", "h1_h2", "cpp", "tilt")
PARTS = 3
_WINDOW, _SIZE = np.hanning(round(0.048 * RATE)).astype(np.float32), 1024
_HERTZ = fft.rfftfreq(_SIZE, 1 / RATE)
_TILT_HERTZ = 1000
_HARMONIC_REACH = 0.2  # Of F0, to either side.


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-12)


def _harmonic(spectra: np.ndarray, f0: np.ndarray, number: int) -> np.ndarray:
    bins = np.rint(np.outer(np.nan_to_num(f0), number + _HARMONIC_REACH * np.linspace(-1, 1, 9)) / _HERTZ[1])
    return np.take_along_axis(spectra, bins.astype(int), axis=1).max(axis=1)


def _peak_prominence(spectra: np.ndarray, limits: pitch.PitchRange) -> np.ndarray:
    """The height of the cepstrum's peak within the speaker's periods, above a line through it from 1 ms on."""
    periods = np.arange(RATE // 1000, _SIZE // 2)
    cepstra = _decibels(fft.irfft(spectra)[:, periods] ** 2)
    intercept, slope = np.polynomial.polynomial.polyfit(periods, cepstra.T, 1)
    possible = (periods >= RATE / limits.ceiling) & (periods <= RATE / limits.floor)
    return (cepstra[:, possible] - intercept[:, None] - np.outer(slope, periods[possible])).max(axis=1)


def frame_measures(samples: np.ndarray, limits: pitch.PitchRange) -> pd.DataFrame:
    """`MEASURES` by time. All but voicing are in decibels, and H1-H2 is NaN where there is no F0."""
    times, f0 = pitch.track(pitch.without_rumble(samples, limits), limits)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, len(_WINDOW) // 2), len(_WINDOW))
    power = np.abs(fft.rfft(frames[(times * RATE).astype(int)] * _WINDOW, _SIZE)) ** 2
    spectra, is_low = _decibels(power), _HERTZ < _TILT_HERTZ
    low, high = power[:, is_low & (limits.floor <= _HERTZ)].sum(axis=1), power[:, ~is_low].sum(axis=1)
    h1_h2 = np.where(f0 > 0, _harmonic(spectra, f0, 1) - _harmonic(spectra, f0, 2), np.nan)
    values = _decibels(low + high), f0 > 0, h1_h2, _peak_prominence(spectra, limits), _decibels(low) - _decibels(high)
    return pd.DataFrame(np.column_stack(values), times, list(MEASURES))


def _by_part(frames: pd.DataFrame, span: np.ndarray) -> np.ndarray:
    edges = np.searchsorted(frames.index, np.linspace(span[0], span[1], PARTS + 1))
    parts = np.split(frames.to_numpy(), edges)[1:-1]
    with np.errstate(invalid="ignore"):
        return np.array([np.nansum(part, axis=0) / np.isfinite(part).sum(axis=0) for part in parts])


def _measure(job: Tracking) -> np.ndarray:
    frames = {each: frame_measures(job.utterance.samples(), each) for each in set(job.ranges)}
    return np.array([_by_part(frames[each], span) for span, each in zip(job.utterance.spans, job.ranges, strict=True)])


def measure_phonation(corpus: Corpus) -> pd.DataFrame:
    """The mean of each of `MEASURES` in each third of each unit, as `intensity_0` and so on."""
    code = code_digest((*SOURCES, "acoustics/phonation.py"), LIBRARIES)
    values = stored(trackings(corpus), _measure, recipe=code, origin={"name": "Voice quality"}, processes=-1)[:]
    names = [f"{measure}_{part}" for part, measure in product(range(PARTS), MEASURES)]
    return pd.DataFrame(values.reshape(len(values), -1), corpus.syllables.index, names, dtype=float)
