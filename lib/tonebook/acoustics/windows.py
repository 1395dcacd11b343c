"""The baselines of Shen et al. (2024): 21 frames of F0, or of 40 MFCCs, around each syllable's centre."""

from collections.abc import Callable

import numpy as np

from tonebook.acoustics import pitch
from tonebook.cache import code_digest, digest
from tonebook.corpus.audio import RATE
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.feature_store import Features, stored

FRAMES = 21
_HOP = 160
SOURCES = ("acoustics/pitch.py", "corpus/audio.py", "feature_store.py")
LIBRARIES = ("praat-parselmouth", "soundfile", "soxr")


def _around_centres(times: np.ndarray, frames: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """[unit, 1, FRAMES x width]. Past either end of the recording, its first or last frame repeats."""
    centres = np.rint((spans.mean(axis=1) - times[0]) / pitch.STEP).astype(int)
    chosen = (centres[:, None] + np.arange(FRAMES) - FRAMES // 2).clip(0, len(frames) - 1)
    return frames[chosen].reshape(len(spans), 1, -1)


def _f0(utterance: Utterance) -> np.ndarray:
    times, f0 = pitch.track(utterance.samples())
    return _around_centres(times, np.nan_to_num(f0), utterance.spans)


def _mfcc(utterance: Utterance) -> np.ndarray:
    from librosa.feature import mfcc  # Takes seconds, which a full cache can spare.

    frames = mfcc(y=utterance.samples(), sr=RATE, n_mfcc=40, n_mels=40, n_fft=400, hop_length=_HOP, dct_type=3).T
    return _around_centres(np.arange(len(frames)) * _HOP / RATE, frames, utterance.spans)


def _stored(corpus: Corpus, name: str, compute: Callable[[Utterance], np.ndarray]) -> Features:
    code = code_digest((*SOURCES, "acoustics/windows.py"), (*LIBRARIES, "librosa"))
    return stored(utterances(corpus), compute, recipe=digest(name, code), origin={"name": name}, processes=-1)


def f0_windows(corpus: Corpus) -> Features:
    """[syllable, 1, 21] in raw hertz. As in the paper, 0 is its code for an unvoiced frame."""
    return _stored(corpus, "F0", _f0)


def mfcc_windows(corpus: Corpus) -> Features:
    """[syllable, 1, 840]."""
    return _stored(corpus, "MFCC", _mfcc)
