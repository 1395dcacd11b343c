"""Are the codes tones? R² cannot say: it is high when they differ in height alone, or when few outputs are voiced."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tonebook.acoustics.pitch import semitones

UNVOICED = -1
_NEIGHBOURS, MOST_COMPARED = 5, 500
_PERMUTATIONS = 199


class Agreement(NamedTuple):
    tone_of_code: np.ndarray  # A code left over, where there are more codes than tones, has a number past them.
    share: float


def agreement(codes: np.ndarray, heard: np.ndarray, tones: int) -> Agreement:
    """Match codes with tones one to one on the first half of the outputs, and score the second half."""
    half, size = len(codes) // 2, max(int(codes.max()) + 1, tones)
    counts, voiced = np.zeros((size, size)), np.flatnonzero(heard[:half] != UNVOICED)
    np.add.at(counts, (codes[voiced], heard[voiced]), 1)
    tone_of_code = linear_sum_assignment(counts, maximize=True)[1][: codes.max() + 1]
    return Agreement(tone_of_code, float(np.mean(tone_of_code[codes[half:]] == heard[half:])))


def by_chance(codes: np.ndarray, heard: np.ndarray, tones: int, *, seed: int) -> np.ndarray:
    """Agreement with the codes dealt out at random, many times.

    Each half keeps its own codes. Dealt across both, a code that wins its tone by being common in the first half
    is rare in the second, so chance comes out too low, and a generator that says one thing beats it.
    """
    random, halves = np.random.default_rng(seed), np.split(codes, [len(codes) // 2])
    dealt = (np.concatenate([random.permutation(half) for half in halves]) for _ in range(_PERMUTATIONS))
    return np.array([agreement(each, heard, tones).share for each in dealt])


def cluster_agreement(clusters: np.ndarray, tones: np.ndarray, *, seed: int) -> float:
    """The same measure for clusters of natural tokens. A token in no cluster counts as wrong."""
    order = np.random.default_rng(seed).permutation(len(tones))
    heard = np.where(clusters == UNVOICED, UNVOICED, tones)
    return agreement(clusters.clip(0)[order], heard[order], int(tones.max()) + 1).share


def tones_in_means(contours: np.ndarray, codes: np.ndarray, natural: np.ndarray, tones: np.ndarray) -> int:
    """How many different tones the codes' mean contours resemble, which the paper judges by eye.

    A code resembles the tone that departs from the average contour in the most similar direction, however little the
    code departs. As in the paper, the first fifth of a contour is left out.
    """

    def departures(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        means = pd.DataFrame(semitones(values[:, values.shape[1] // 5 :])).groupby(classes).mean().dropna()
        return (means - means.mean()).to_numpy()

    distances = cdist(departures(contours, codes), departures(natural, tones), "cosine")
    return len(set(distances[~np.isnan(distances).any(axis=1)].argmin(axis=1)))


def diversity(natural: np.ndarray, generated: np.ndarray, *, seed: int) -> float:
    """Coverage (Naeem et al., 2020): the share of natural contours with an output as near as their fifth neighbour.

    Equally many of each are compared. Fresh natural speech scores about 0.97, and four memorised clips about 0.04.
    With fewer compared, neighbours lie further apart and the figure rises, so compare only figures of one size.
    """
    random, natural = np.random.default_rng(seed), natural[~np.isnan(natural[:, 0])]
    count = min(len(natural), len(generated), MOST_COMPARED)
    real, made = (semitones(random.permutation(each)[:count]) for each in (natural, generated))
    reach = np.sort(cdist(real, real), axis=1)[:, min(_NEIGHBOURS, count - 1)]
    return float((cdist(real, made) <= reach[:, None]).any(axis=1).mean())
