"""What F0 does above the baseline, as polynomials on normalised time."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.polynomial import legendre

from tonebook.intonation.melody import Melody
from tonebook.intonation.phrases import baselines, phrase_numbers

POINTS = 16  # In each syllable: a quarter for the onset, half for the nucleus, a quarter for the coda.
COEFFICIENTS = r"^c\d+$"
_LANDMARKS = np.array([0, 0.25, 0.75, 1])


def point_times(syllables: pd.DataFrame) -> np.ndarray:
    """[syllable, POINTS] in seconds. Where the nucleus is not known, it is the middle half."""
    start, end = syllables["start"], syllables["end"]
    known = syllables.reindex(columns=["nucleus_start", "nucleus_end"]).astype(float)
    nucleus = [
        known[name].fillna(start + share * (end - start)) for name, share in zip(known, _LANDMARKS[1:3], strict=True)
    ]
    positions = (np.arange(POINTS) + 0.5) / POINTS
    weights = np.array([np.interp(positions, _LANDMARKS, corner) for corner in np.eye(4)])
    return np.column_stack([start, *nucleus, end]) @ weights


@cache
def _basis(syllables: int, order: int) -> np.ndarray:
    """Legendre polynomials [point, order + 1], scaled so that distances between coefficients are in semitones."""
    count = syllables * POINTS
    return legendre.legvander((2 * np.arange(count) + 1) / count - 1, order) * np.sqrt(2 * np.arange(order + 1) + 1)


def contour_of(coefficients: np.ndarray, syllables: int) -> np.ndarray:
    return _basis(syllables, len(coefficients) - 1) @ coefficients


def stylise(
    melody: Melody, phrases: pd.DataFrame, *, order: int = 3, opening: np.ndarray | None = None
) -> pd.DataFrame:
    """Fit a polynomial to each syllable's F0 above its phrase's baseline, with onset, nucleus and coda at set lengths.

    :param melody: from `measure_melody`.
    :param phrases: from `find_phrases`.
    :param order: of the polynomials.
    :param opening: the rows of `melody.syllables` at which segments begin. By default each syllable is a segment.
    :returns: a row for each segment: `recording`, `speaker`, `start`, `end`, `phrase`, `opening`, `syllables`, and
        Legendre coefficients in semitones. `c0` is the height above the baseline, `c1` the rise, `c2` the curvature.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> list(tonebook.stylise(melody, tonebook.find_phrases(melody), order=2))[-4:]
    ['syllables', 'c0', 'c1', 'c2']
    """
    syllables, phrase_of = melody.syllables, phrase_numbers(melody, phrases)
    times, above = melody.frames["time"].to_numpy(), melody.frames["pitch"].to_numpy() - baselines(melody, phrases)
    spans = zip(point_times(syllables), syllables["first"], syllables["stop"], strict=True)
    contours = np.array([np.interp(points, times[first:stop], above[first:stop]) for points, first, stop in spans])
    opening = np.arange(len(syllables)) if opening is None else np.asarray(opening)
    lengths, coefficients = np.diff(opening, append=len(syllables)), np.empty((len(opening), order + 1))
    for length in np.unique(lengths).tolist():
        joined = contours[opening[lengths == length, None] + np.arange(length)].reshape(-1, length * POINTS)
        coefficients[lengths == length] = joined @ np.linalg.pinv(_basis(length, order)).T
    segments = syllables[["recording", "speaker", "start"]].iloc[opening].reset_index(drop=True)
    ends = syllables["end"].to_numpy()[opening + lengths - 1]
    segments = segments.assign(end=ends, phrase=phrase_of[opening], opening=opening, syllables=lengths)
    return segments.join(pd.DataFrame(coefficients).add_prefix("c"))
