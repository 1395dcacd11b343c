"""Views of a signal's frequencies, and the way back from them to sound."""

from typing import NamedTuple

import librosa
import numpy as np
import parselmouth
import soxr
from scipy import fft, signal

from tonebook.audio import RATE

_HOP, _WINDOW, _FFT = 160, 400, 512


class Picture(NamedTuple):
    values: np.ndarray  # [row, frame]
    seconds: float


def spectrogram(samples: np.ndarray, *, window: float) -> Picture:
    """Decibels below the peak, from 0 Hz to half the sampling rate. `window` is in seconds."""
    spectra = librosa.stft(samples, n_fft=1024, win_length=round(window * RATE), hop_length=48)
    return Picture(librosa.amplitude_to_db(np.abs(spectra), ref=np.max, top_db=70), len(samples) / RATE)


def sampled_at(samples: np.ndarray, rate: int, *, filtered: bool) -> np.ndarray:
    """What is left of a sound sampled at a divisor of 16 kHz, brought back to 16 kHz for playing."""
    sparse = soxr.resample(samples, RATE, rate) if filtered else samples[:: RATE // rate]
    return soxr.resample(np.ascontiguousarray(sparse), rate, RATE)


def spectrum(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and decibels below the peak."""
    magnitude = np.abs(fft.rfft(samples * signal.get_window("hann", len(samples)), 4096))
    return fft.rfftfreq(4096, 1 / RATE), librosa.amplitude_to_db(magnitude, ref=np.max)


def formants(samples: np.ndarray, times: np.ndarray, *, ceiling: float) -> np.ndarray:
    """[3, time]: F1 to F3 in hertz, by Praat's Burg method."""
    tracks = parselmouth.Sound(samples.astype(float), RATE).to_formant_burg(maximum_formant=ceiling)
    return np.array([[tracks.get_value_at_time(number, time) for time in times] for number in (1, 2, 3)])


def log_mel(samples: np.ndarray, *, bands: int = 40) -> Picture:
    power = librosa.feature.melspectrogram(
        y=samples, sr=RATE, n_fft=_FFT, win_length=_WINDOW, hop_length=_HOP, n_mels=bands
    )
    return Picture(librosa.power_to_db(power), len(samples) / RATE)


def mfcc(bands: Picture, *, coefficients: int = 13) -> Picture:
    return bands._replace(values=librosa.feature.mfcc(S=bands.values, n_mfcc=coefficients))


def smoothed(cepstra: Picture, *, bands: int = 40) -> Picture:
    """The log-mel spectrum that the coefficients still describe."""
    return cepstra._replace(values=fft.idct(cepstra.values, n=bands, axis=0, norm="ortho"))


def sound_of(bands: Picture, *, seed: int = 0) -> np.ndarray:
    """A sound with this log-mel spectrum. The phases were thrown away, so they are guessed."""
    filters = librosa.filters.mel(sr=RATE, n_fft=_FFT, n_mels=len(bands.values))
    magnitude = np.sqrt((np.linalg.pinv(filters) @ librosa.db_to_power(bands.values)).clip(0))
    return librosa.griffinlim(magnitude, n_fft=_FFT, win_length=_WINDOW, hop_length=_HOP, random_state=seed)


def hum(times: np.ndarray, f0: np.ndarray) -> np.ndarray:
    """A synthetic voice that follows a pitch track, silent where the track is NaN."""
    clock, voiced = np.arange(round(times[-1] * RATE)) / RATE, f0 > 0
    if not voiced.any():
        return np.zeros(len(clock))
    phase = 2 * np.pi * np.cumsum(np.interp(clock, times[voiced], f0[voiced])) / RATE
    return np.interp(clock, times, voiced) * sum(np.sin(number * phase) / number**1.5 for number in range(1, 7))


def scale(notes: np.ndarray) -> np.ndarray:
    """Synthetic notes of a quarter of a second each."""
    return np.concatenate([hum(np.linspace(0, 0.25, 26), np.r_[np.nan, [note] * 23, np.nan, np.nan]) for note in notes])
