"""The baselines of Shen et al. (2024): 21 frames of F0, or of 40 MFCCs, around each syllable's centre."""

import numpy as np
from threadpoolctl import threadpool_limits

from tonebook.acoustics import pitch
from tonebook.acoustics.cepstra import HOP, mfcc
from tonebook.audio import RATE
from tonebook.cache import code_digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.feature_store import Features, stored

FRAMES = 21
SOURCES = ("acoustics/pitch.py", "audio.py", "feature_store.py")
LIBRARIES = ("praat-parselmouth", "soundfile", "soxr")


def _around_centres(times: np.ndarray, frames: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """[unit, FRAMES x width]. Past either end of the recording, its first or last frame repeats."""
    centres = np.rint((spans.mean(axis=1) - times[0]) / pitch.STEP).astype(int)
    chosen = (centres[:, None] + np.arange(FRAMES) - FRAMES // 2).clip(0, len(frames) - 1)
    return frames[chosen].reshape(len(spans), -1)


def _measure(utterance: Utterance) -> np.ndarray:
    """Both from one decoding, as [unit, 41, FRAMES], so that F0 can be read back without the rest."""
    samples, spans = utterance.samples(), utterance.spans
    times, f0 = pitch.track(samples)
    cepstra = mfcc(samples)
    of_f0 = _around_centres(times, np.nan_to_num(f0), spans)
    of_cepstra = _around_centres(np.arange(len(cepstra)) * HOP / RATE, cepstra, spans)
    return np.hstack([of_f0, of_cepstra]).reshape(len(spans), -1, FRAMES)


def _stored(corpus: Corpus) -> Features:
    code = code_digest((*SOURCES, "acoustics/windows.py", "acoustics/cepstra.py"), LIBRARIES)
    with threadpool_limits(1, "blas"):  # Its idle threads spin, and take the cores from Praat's.
        return stored(utterances(corpus), _measure, recipe=code, origin={"name": "F0 and MFCC"}, processes=-1)


def f0_windows(corpus: Corpus) -> np.ndarray:
    """[syllable, 1, 21] in raw hertz. As in the paper, 0 is its code for an unvoiced frame."""
    return _stored(corpus)[:, :1]


def mfcc_windows(corpus: Corpus) -> np.ndarray:
    """[syllable, 1, 840]."""
    return _stored(corpus)[:, 1:].reshape(len(corpus.syllables), 1, -1)
