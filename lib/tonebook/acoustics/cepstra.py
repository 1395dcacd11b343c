"""The MFCCs of the probing baseline. They are librosa's, without its slow import or its filters made at every call."""

import numpy as np
from scipy import fft

from tonebook.audio import RATE

HOP, _WINDOW, _BANDS = 160, 400, 40
_FLOOR, _RANGE_DB = 1e-10, 80


def _mel_filters() -> np.ndarray:
    """[frequency, band]: triangles of equal area on Slaney's scale, which is linear up to 15 mels, or 1 kHz."""
    mels = np.linspace(0, 15 + 27 * np.log(RATE / 2000) / np.log(6.4), _BANDS + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, 6.4 ** ((mels - 15) / 27))
    triangles = np.lib.stride_tricks.sliding_window_view(edges, 3)
    filters = [np.interp(fft.rfftfreq(_WINDOW, 1 / RATE), each, [0, 2 / np.ptp(each), 0]) for each in triangles]
    return np.column_stack(filters).astype(np.float32)


_FILTERS = _mel_filters()
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)


def mfcc(samples: np.ndarray) -> np.ndarray:
    """[frame, 40]. Frame n is centred on sample n * HOP."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _WINDOW // 2), _WINDOW)[::HOP]
    decibels = 10 * np.log10((np.abs(fft.rfft(frames * _HANN)) ** 2 @ _FILTERS).clip(_FLOOR))
    return fft.dct(decibels.clip(decibels.max() - _RANGE_DB), type=3, norm="ortho")
