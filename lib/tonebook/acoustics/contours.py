"""Each syllable's F0 contour, tracked within its speaker's own range."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tonebook.acoustics import pitch
from tonebook.acoustics.octaves import repair
from tonebook.acoustics.windows import LIBRARIES, SOURCES, f0_windows
from tonebook.cache import code_digest, digest
from tonebook.corpus.f0_tracks import contour_values, point_names, time_normalise
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.errors import InputError
from tonebook.feature_store import stored

_FAINT = 0.04  # 28 dB below a token's peak, periodic noise is likelier than voice.
_HEARING_THRESHOLD = 2e-5  # Pascals: Praat's 0 dB.


@dataclass(frozen=True)
class Tracking:
    utterance: Utterance
    ranges: list[pitch.PitchRange]  # One for each unit: two speakers may share a recording.

    @property
    def key(self) -> str:
        return digest(self.utterance.key, self.ranges)

    @property
    def seconds(self) -> float:
        return self.utterance.seconds

    @property
    def rows(self) -> np.ndarray:
        return self.utterance.rows


def speaker_ranges(corpus: Corpus) -> dict[str, pitch.PitchRange]:
    f0 = f0_windows(corpus)[:, 0]
    return {name: pitch.fitted_range(f0[rows]) for name, rows in corpus.syllables.groupby("speaker").indices.items()}


def trackings(corpus: Corpus) -> list[Tracking]:
    ranges, speakers = speaker_ranges(corpus), corpus.syllables["speaker"].to_numpy()
    return [Tracking(each, [ranges[name] for name in speakers[each.rows]]) for each in utterances(corpus)]


def _track(samples: np.ndarray, pitch_range: pitch.PitchRange) -> np.ndarray:
    """[(time, F0, amplitude), frame]."""
    samples = pitch.without_rumble(samples, pitch_range)
    times, f0 = pitch.track(samples, pitch_range)
    return np.array([times, f0, pitch.amplitude(samples, times)])


def _unit(track: np.ndarray, span: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, bool]:
    """One unit's times, amplitudes, raw F0 and repaired F0, and whether the two differ."""
    times, f0, amplitude = track[:, slice(*np.searchsorted(track[0], span))]
    audible = np.where(amplitude > _FAINT * amplitude.max(initial=0), f0, np.nan)
    return times, amplitude, f0, *repair(times, audible, amplitude)


def tracks_of(corpus: Corpus, rows: Iterable[int]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Time and raw F0 of some units that have contours, by position. Time is 0 and 1 at the contour's ends."""
    ranges, found = speaker_ranges(corpus), dict.fromkeys(rows, (np.empty(0), np.empty(0)))
    for utterance in utterances(corpus):
        for row, span in zip(utterance.rows, utterance.spans, strict=True):
            if row in found:
                track = _track(utterance.samples(), ranges[corpus.syllables["speaker"].iloc[row]])
                times, _, raw, f0, _ = _unit(track, span)
                found[row] = ((times - times[f0 > 0][0]) / np.ptp(times[f0 > 0]), raw)
    return list(found.values())


def _measure(track: np.ndarray, span: np.ndarray, points: int) -> list[float]:
    times, amplitude, _, f0, repaired = _unit(track, span)
    level = 20 * np.log10(np.sqrt(np.mean(amplitude**2)) / _HEARING_THRESHOLD) if amplitude.any() else np.nan
    share = np.count_nonzero(f0 > 0) / max(len(f0), 1)
    return [share, repaired, level, *time_normalise(times, f0, points=points, voiced_only=True)]


def measure_contours(corpus: Corpus, *, points: int = 11) -> pd.DataFrame:
    """Track each unit's F0 with Praat, in a range fitted to its speaker, and repair the track's jumps.

    :param corpus: from `load_corpus`.
    :param points: F0 values in each contour, at equal steps through the unit's voiced span.
    :returns: `corpus.syllables`, shaped as the result of `read_contours`: with `token`, `file`, `duration` (seconds),
        `intensity` (decibels, as in Praat), `voiced_share`, `repaired` (whether the track had a jump), and `f0_0`...
        in hertz, or NaN where there is too little voicing. `word` is the syllable's sounds without its tone, so that
        a minimal set is one word; a tier of words is kept as `in_word`.

    >>> tokens = tonebook.measure_contours(tonebook.load_corpus("sample-mandarin"), points=3)
    >>> list(tokens.filter(like="f0_"))
    ['f0_0', 'f0_1', 'f0_2']
    """
    if not 2 <= points <= 1000:
        raise InputError(f"points is {points}. Choose from 2 to 1,000.")

    def compute(job: Tracking) -> np.ndarray:
        tracks = {each: _track(job.utterance.samples(), each) for each in set(job.ranges)}
        units = zip(job.utterance.spans, job.ranges, strict=True)
        return np.array([[_measure(tracks[pitch_range], span, points)] for span, pitch_range in units])

    jobs = trackings(corpus)
    code = code_digest((*SOURCES, "acoustics/contours.py", "acoustics/octaves.py", "corpus/f0_tracks.py"), LIBRARIES)
    values = stored(jobs, compute, recipe=digest(points, code), origin={"name": "F0 contours"}, processes=-1)[:, 0]
    measured = pd.DataFrame(
        values, corpus.syllables.index, ["voiced_share", "repaired", "intensity", *point_names(points)], dtype=float
    )
    units = corpus.syllables.rename(columns={"word": "in_word"})
    return units.assign(
        token=units["recording"] + "@" + units["start"].map("{:.3f}".format),
        word=units.get("segments"),
        file=units["recording"],
        duration=units["end"] - units["start"],
        **measured.astype({"repaired": bool}),
    )


def contour_features(normalised: pd.DataFrame) -> np.ndarray:
    """[syllable, 1, points + 2] for a probe: the contour, the voiced share, and whether there is a contour.

    A syllable without one sits at its speaker's mean, and the last column tells the probe so.
    """
    values = contour_values(normalised).to_numpy()
    is_voiceless = np.isnan(values).any(axis=1)
    return np.column_stack([np.nan_to_num(values), normalised["voiced_share"], is_voiceless])[:, None]
