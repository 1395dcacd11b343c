"""Are the codes tones? R² cannot say: it is high when they differ in height alone, or when few outputs are voiced."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier

from tonebook.acoustics.pitch import semitones
from tonebook.errors import InputError

UNVOICED = -1
_NEIGHBOURS, _MOST_COMPARED = 5, 500
_PERMUTATIONS = 199


def _features(contours: np.ndarray) -> np.ndarray:
    values = semitones(contours[:, ::5])
    return np.hstack([values, values - values.mean(axis=1, keepdims=True)])


class ToneJudge:
    """A random forest fitted to natural contours. `accuracy` is its own, on natural tokens that it did not see."""

    def __init__(self, contours: np.ndarray, tones: np.ndarray, *, seed: int) -> None:
        voiced = ~np.isnan(contours[:, 0])
        if len(np.unique(tones[voiced])) < 2:
            raise InputError(
                "Tone agreement needs natural tokens of two tones or more, with F0 inside the pitch range."
            )
        self.tones = int(tones.max()) + 1
        self._forest = RandomForestClassifier(oob_score=True, random_state=seed)
        self._forest.fit(_features(contours[voiced]), tones[voiced])
        self.accuracy = float(self._forest.oob_score_ * voiced.mean())

    def __call__(self, contours: np.ndarray) -> np.ndarray:
        """A tone's number for each contour, or UNVOICED."""
        voiced, heard = ~np.isnan(contours[:, 0]), np.full(len(contours), UNVOICED)
        if voiced.any():
            heard[voiced] = self._forest.predict(_features(contours[voiced]))
        return heard


class Agreement(NamedTuple):
    tone_of_code: np.ndarray  # A code left over, where there are more codes than tones, has a number past them.
    codes: np.ndarray  # Of the scored outputs.
    is_right: np.ndarray

    @property
    def share(self) -> float:
        return float(self.is_right.mean())


def agreement(codes: np.ndarray, heard: np.ndarray, tones: int) -> Agreement:
    """Match codes with tones one to one on the first half of the outputs, and score the second half."""
    half, size = len(codes) // 2, max(int(codes.max()) + 1, tones)
    counts, voiced = np.zeros((size, size)), np.flatnonzero(heard[:half] != UNVOICED)
    np.add.at(counts, (codes[voiced], heard[voiced]), 1)
    tone_of_code = linear_sum_assignment(counts, maximize=True)[1][: codes.max() + 1]
    return Agreement(tone_of_code, codes[half:], tone_of_code[codes[half:]] == heard[half:])


def by_chance(codes: np.ndarray, heard: np.ndarray, tones: int, *, seed: int) -> np.ndarray:
    """Agreement with the codes dealt out at random, many times."""
    random = np.random.default_rng(seed)
    return np.array([agreement(random.permutation(codes), heard, tones).share for _ in range(_PERMUTATIONS)])


def cluster_agreement(clusters: np.ndarray, tones: np.ndarray, *, seed: int) -> float:
    """The same measure for clusters of natural tokens. A token in no cluster counts as wrong."""
    order = np.random.default_rng(seed).permutation(len(tones))
    heard = np.where(clusters == UNVOICED, UNVOICED, tones)
    return agreement(clusters.clip(0)[order], heard[order], int(tones.max()) + 1).share


def kmeans_clusters(contours: np.ndarray, count: int, *, seed: int) -> np.ndarray:
    """Plain k-means on F0 in semitones."""
    voiced, clusters = ~np.isnan(contours[:, 0]), np.full(len(contours), UNVOICED)
    clusters[voiced] = KMeans(count, n_init=10, random_state=seed).fit_predict(semitones(contours[voiced]))
    return clusters


def diversity(natural: np.ndarray, generated: np.ndarray, *, seed: int) -> float:
    """Coverage (Naeem et al., 2020): the share of natural contours with an output as near as their fifth neighbour.

    Equally many of each are compared. Fresh natural speech scores about 0.97, and four memorised clips about 0.04.
    """
    random, natural = np.random.default_rng(seed), natural[~np.isnan(natural[:, 0])]
    count = min(len(natural), len(generated), _MOST_COMPARED)
    real, made = (semitones(random.permutation(each)[:count]) for each in (natural, generated))
    reach = np.sort(cdist(real, real), axis=1)[:, min(_NEIGHBOURS, count - 1)]
    return float((cdist(real, made) <= reach[:, None]).any(axis=1).mean())
