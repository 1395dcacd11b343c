"""Phrases, from pauses and pitch discontinuities, and the straight baseline under each."""

import numpy as np
import pandas as pd
from scipy.ndimage import minimum_filter1d

from tonebook.errors import InputError
from tonebook.intonation.melody import Melody

_EDGE_FRAMES = 5  # Voiced frames compared on each side of a word boundary.
_WINDOW_FRAMES = 11


def _discontinuities(melody: Melody) -> np.ndarray:
    """The size of the pitch step before each syllable."""
    voiced, pitch = np.flatnonzero(melody.frames["voiced"]), melody.frames["pitch"].to_numpy()
    after = np.searchsorted(voiced, melody.syllables["first"].to_numpy())[:, None]
    sides = [after + np.arange(_EDGE_FRAMES) - shift for shift in (_EDGE_FRAMES, 0)]
    before, following = (np.median(pitch[voiced[side.clip(0, len(voiced) - 1)]], axis=1) for side in sides)
    return np.abs(following - before)


def _phrase_starts(melody: Melody, *, jump: float, fewest: int, most: float) -> np.ndarray:
    """No step leaves under `fewest` syllables on either side, and none is cut once there are `most` phrases."""
    stretches, steps = melody.syllables["stretch"].to_numpy(), _discontinuities(melody)
    begins = np.append(np.diff(stretches, prepend=-1) != 0, True)
    candidates = np.flatnonzero((np.diff(melody.syllables["word_number"], prepend=-1) != 0) & (steps >= jump))
    count = begins[:-1].sum()
    for syllable in candidates[np.argsort(-steps[candidates], kind="stable")]:
        if count < most and not begins[max(syllable - fewest + 1, 0) : syllable + fewest].any():
            begins[syllable], count = True, count + 1
    return np.flatnonzero(begins[:-1])


def _baseline(level: np.ndarray) -> tuple[float, float]:
    """(start, slope) of a line through the lowest tenth of each 100 ms window, over time from 0 to 1."""
    if len(level) < 2:
        return float(level[0]), 0.0
    floor, time = minimum_filter1d(level, _WINDOW_FRAMES, mode="nearest"), np.linspace(-0.5, 0.5, len(level))
    slope = floor @ time / (time @ time)
    return float(floor.mean() - slope / 2), float(slope)


def find_phrases(melody: Melody, *, jump: float = 3.0, words: float | None = None) -> pd.DataFrame:
    """Cut speech into phrases at pauses and at steps in pitch, and fit a straight baseline under each.

    :param melody: from `measure_melody`.
    :param jump: semitones between two words that end a phrase. Larger steps come first, and none may cut off fewer
        than three syllables.
    :param words: the phrases' mean length, in place of `jump`. The largest steps are cut until it is reached, and
        they may cut off two syllables.
    :returns: a row for each phrase: `recording`, `speaker`, `start`, `end`, its numbers of `syllables` and `words`,
        its `first` and `stop` frame, and the baseline's starting `level` and `slope`, in semitones over the phrase.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> print(tonebook.find_phrases(melody)["slope"].median() < 0)
    True
    """
    if words is None:
        opening = _phrase_starts(melody, jump=jump, fewest=3, most=np.inf)
    elif words >= 1:
        opening = _phrase_starts(melody, jump=0, fewest=2, most=melody.syllables["word_number"].nunique() / words)
    else:
        raise InputError(f"Phrases cannot average {words} words. Give `words` as 1 or more.")
    pitch = melody.frames["pitch"].to_numpy()
    closing = np.append(opening[1:], len(melody.syllables)) - 1
    first, last = (melody.syllables.iloc[rows].reset_index(drop=True) for rows in (opening, closing))
    phrases = first[["recording", "speaker", "start"]].assign(end=last["end"], first=first["first"], stop=last["stop"])
    phrases = phrases.assign(syllables=closing - opening + 1, words=last["word_number"] - first["word_number"] + 1)
    phrases[["level", "slope"]] = [_baseline(pitch[a:b]) for a, b in phrases[["first", "stop"]].to_numpy()]
    return phrases


def phrase_numbers(melody: Melody, phrases: pd.DataFrame) -> np.ndarray:
    """Each syllable's phrase."""
    if phrases["syllables"].sum() != len(melody.syllables) or not phrases["first"].is_monotonic_increasing:
        raise InputError("These are not all of the melody's phrases, in order. Give the whole table of `find_phrases`.")
    return np.repeat(np.arange(len(phrases)), phrases["syllables"])


def baselines(melody: Melody, phrases: pd.DataFrame) -> np.ndarray:
    """Every frame's value on its phrase's line."""
    lines = np.zeros(len(melody.frames))
    for first, stop, level, slope in phrases[["first", "stop", "level", "slope"]].itertuples(index=False):
        lines[first:stop] = np.linspace(level, level + slope, stop - first)
    return lines
