"""Views of a signal's frequencies, as tables with a row for each frame, indexed by its time in seconds."""

from typing import Any

import librosa
import numpy as np
import pandas as pd
import parselmouth

from tonebook.audio import RATE

_FRAMING: dict[str, Any] = {"n_fft": 512, "win_length": 400, "hop_length": 160}
_FINE_HOP = 48


def _by_time(values: np.ndarray, hop: int, columns: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(values.T, pd.Index(np.arange(values.shape[1]) * hop / RATE, name="time"), columns)


def spectrogram(samples: np.ndarray, *, window: float = 0.005) -> pd.DataFrame:
    """The spectrum of a sound every 3 ms.

    :param samples: at 16 kHz.
    :param window: seconds of sound in each spectrum. 0.005 shows formants, and 0.04 shows harmonics.
    :returns: decibels from -70 to 0, the peak. The index is time, and the columns are hertz.

    >>> tone = np.sin(2 * np.pi * 500 * np.arange(8000) / 16000)
    >>> print(tonebook.spectrogram(tone, window=0.04).mean().idxmax())
    500.0
    """
    size = max(1024, length := round(window * RATE))
    spectra = np.abs(librosa.stft(samples, n_fft=size, win_length=length, hop_length=_FINE_HOP))
    hertz = pd.Index(librosa.fft_frequencies(sr=RATE, n_fft=size), name="frequency (Hz)")
    return _by_time(librosa.amplitude_to_db(spectra, ref=np.max, top_db=70), _FINE_HOP, hertz)


def log_mel(samples: np.ndarray, *, bands: int = 40) -> pd.DataFrame:
    """The spectrum every 10 ms, pooled into bands on the mel scale.

    :param samples: at 16 kHz.
    :param bands: how many, from 0 to 8 kHz.
    :returns: decibels. The index is time, and there is a column for each band.

    >>> tonebook.log_mel(np.ones(16000)).shape
    (101, 40)
    """
    power = librosa.feature.melspectrogram(y=samples, sr=RATE, n_mels=bands, **_FRAMING)
    return _by_time(librosa.power_to_db(power), _FRAMING["hop_length"], pd.RangeIndex(bands, name="mel band"))


def sound_of(bands: pd.DataFrame) -> np.ndarray:
    """A sound with this log-mel spectrum. The phases were thrown away, so they are guessed."""
    filters = librosa.filters.mel(sr=RATE, n_fft=_FRAMING["n_fft"], n_mels=bands.shape[1])
    magnitude = np.sqrt((np.linalg.pinv(filters) @ librosa.db_to_power(bands.to_numpy().T)).clip(0))
    return librosa.griffinlim(magnitude, rng=0, **_FRAMING)


def track_formants(samples: np.ndarray, times: np.ndarray, *, ceiling: float = 5500) -> pd.DataFrame:
    """The first three formants, by Praat's Burg method.

    :param samples: at 16 kHz.
    :param times: seconds at which to measure, such as the voiced frames.
    :param ceiling: hertz below which five formants are sought. Praat advises 5,500 for women and 5,000 for men.
    :returns: `F1`, `F2` and `F3` in hertz, indexed by time.

    >>> list(tonebook.track_formants(np.random.default_rng(0).normal(size=8000), [0.25]))
    ['F1', 'F2', 'F3']
    """
    tracks = parselmouth.Sound(samples.astype(float), RATE).to_formant_burg(maximum_formant=ceiling)
    values = {f"F{number}": [tracks.get_value_at_time(number, time) for time in times] for number in (1, 2, 3)}
    return pd.DataFrame(values, pd.Index(times, name="time"))
