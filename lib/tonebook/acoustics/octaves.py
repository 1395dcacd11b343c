"""Repair the jumps that pitch trackers make within one token."""

import numpy as np
from scipy.ndimage import median_filter

from tonebook.acoustics.pitch import semitones

# Semitones that a voice can move from one value to the next, and more for each second without voicing.
_JUMP, _DRIFT = 4.0, 60.0
_OCTAVE_TOLERANCE = 1.5
_NEIGHBOURS, _MOST_STRAYS = 15, 5


def repair(times: np.ndarray, f0: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, bool]:
    """F0 without jumps, and whether anything changed. NaN is unvoiced.

    The track is cut at every jump, and its heaviest piece is trusted. Working outwards from there, a piece is
    moved by an octave if that joins it on, and is otherwise dropped. So are stray frames at either end.
    No whole token is ever dropped.
    """
    voiced, level = np.flatnonzero(f0 > 0), semitones(f0)
    if not len(voiced):
        return f0, False

    def allowed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return _JUMP + _DRIFT * np.abs(times[first] - times[second]) * (np.abs(first - second) > 1)

    pieces = np.split(voiced, 1 + np.flatnonzero(np.abs(np.diff(level[voiced])) > allowed(voiced[:-1], voiced[1:])))
    trusted = int(np.argmax([len(piece) if weights is None else weights[piece].sum() for piece in pieces]))
    repaired = f0.copy()
    for outwards, near, far in ((pieces[trusted + 1 :], 0, -1), (pieces[:trusted][::-1], -1, 0)):
        edge = pieces[trusted][far]
        for piece in outwards:
            gap = semitones(repaired[edge]) - level[piece[near]]
            octaves = np.clip(round(gap / 12), -1, 1)
            if abs(gap - 12 * octaves) <= (_JUMP / 2 if octaves else allowed(edge, piece[near])):
                repaired[piece] *= 2.0**octaves
                edge = piece[far]
            else:
                repaired[piece] = np.nan
    trimmed = _without_stray_end(_without_stray_end(repaired)[::-1])[::-1]
    return trimmed, len(pieces) > 1 or not np.array_equal(trimmed, repaired, equal_nan=True)


def _without_stray_end(f0: np.ndarray) -> np.ndarray:
    """A gap excuses a jump, but not to a few last frames: nothing after them shows that the voice went there."""
    voiced, kept = np.flatnonzero(f0 > 0), f0.copy()
    runs = np.split(voiced, 1 + np.flatnonzero(np.diff(voiced) > 1))
    while len(runs[-1]) <= min(_MOST_STRAYS, sum(map(len, runs[:-1])) / 2) and len(runs) > 1:
        last = runs.pop()
        if abs(semitones(f0[last[0]] / f0[runs[-1][-1]])) > _JUMP:
            kept[last[0] :] = np.nan
    return kept


def undo_octave_jumps(contour: np.ndarray) -> np.ndarray:
    """For a few points in semitones, where only a step of almost exactly an octave is surely an error.

    The octave that holds the most points stays.
    """
    steps = np.diff(contour)
    octave = np.append(0, np.cumsum(np.sign(steps) * (np.abs(np.abs(steps) - 12) < _OCTAVE_TOLERANCE)))
    octaves, points = np.unique(octave, return_counts=True)
    return contour + 12 * (octaves[points.argmax()] - octave)


def without_strays(f0: np.ndarray) -> np.ndarray:
    """For running speech: frames far from the median of their voiced neighbours become unvoiced."""
    voiced, kept = np.flatnonzero(f0 > 0), f0.copy()
    if len(voiced):
        usual = median_filter(f0[voiced], _NEIGHBOURS, mode="mirror")
        kept[voiced[np.abs(semitones(f0[voiced] / usual)) > _JUMP]] = np.nan
    return kept
