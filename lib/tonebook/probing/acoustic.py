"""The acoustic features that a model's layers are set against."""

import numpy as np

from tonebook.acoustics.contours import contour_features, measure_contours
from tonebook.acoustics.scales import normalise
from tonebook.acoustics.windows import f0_windows, mfcc_windows
from tonebook.corpus.records import Corpus


def acoustic_baselines(corpus: Corpus) -> dict[str, np.ndarray]:
    """Three sets of features that need no model, ready for `probe`.

    :param corpus: from `load_corpus`.
    :returns: arrays [syllable, dimension], by name. `MFCC` is 40 mel-frequency cepstral coefficients and `F0` is
        raw hertz, each for 21 frames of 10 ms around the syllable's centre. `normalised F0` is 11 points of the
        contour in its speaker's standard deviations, the voiced share, and a flag for a missing contour.

    >>> tonebook.acoustic_baselines(tonebook.load_corpus("sample-mandarin"))["F0"].shape[1]
    21
    """
    contours = contour_features(normalise(measure_contours(corpus)))
    return {"MFCC": mfcc_windows(corpus)[:, 0], "F0": f0_windows(corpus)[:, 0], "normalised F0": contours[:, 0]}
