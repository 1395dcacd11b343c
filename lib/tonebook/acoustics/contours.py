"""Each syllable's F0 contour, tracked within its speaker's own range."""

from collections.abc import Mapping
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
from tonebook.feature_store import stored

_FAINT = 0.04  # 28 dB below a token's peak, periodic noise is likelier than voice.
_HEARING_THRESHOLD = 2e-5  # Pascals: Praat's 0 dB.


@dataclass(frozen=True)
class _Tracking:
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


def _track(samples: np.ndarray, pitch_range: pitch.PitchRange) -> np.ndarray:
    """[(time, F0, amplitude), frame]."""
    samples = pitch.without_rumble(samples, pitch_range)
    times, f0 = pitch.track(samples, pitch_range)
    return np.array([times, f0, pitch.amplitude(samples, times)])


def _measure(track: np.ndarray, span: np.ndarray, points: int) -> list[float]:
    times, f0, amplitude = track[:, slice(*np.searchsorted(track[0], span))]
    f0, repaired = repair(times, np.where(amplitude > _FAINT * amplitude.max(initial=0), f0, np.nan), amplitude)
    level = 20 * np.log10(np.sqrt(np.mean(amplitude**2)) / _HEARING_THRESHOLD) if amplitude.any() else np.nan
    share = np.count_nonzero(f0 > 0) / max(len(f0), 1)
    return [share, repaired, level, *time_normalise(times, f0, points=points, voiced_only=True)]


def measure_contours(corpus: Corpus, *, points: int = 11) -> pd.DataFrame:
    """`corpus.syllables` with `f0_0`... in hertz over the voiced span, or NaN where there is too little voicing.

    Also `voiced_share`, `repaired` (whether the track had a jump) and `intensity` (decibels, as in Praat).
    """

    def compute(job: _Tracking) -> np.ndarray:
        tracks = {each: _track(job.utterance.samples(), each) for each in set(job.ranges)}
        units = zip(job.utterance.spans, job.ranges, strict=True)
        return np.array([[_measure(tracks[pitch_range], span, points)] for span, pitch_range in units])

    ranges, speakers = speaker_ranges(corpus), corpus.syllables["speaker"].to_numpy()
    jobs = [_Tracking(each, [ranges[name] for name in speakers[each.rows]]) for each in utterances(corpus)]
    code = code_digest((*SOURCES, "acoustics/contours.py", "acoustics/octaves.py", "corpus/f0_tracks.py"), LIBRARIES)
    values = stored(jobs, compute, recipe=digest(points, code), origin={"name": "F0 contours"}, processes=-1)[:, 0]
    measured = pd.DataFrame(
        values, corpus.syllables.index, ["voiced_share", "repaired", "intensity", *point_names(points)], dtype=float
    )
    return corpus.syllables.assign(**measured.astype({"repaired": bool}))


def normalise(contours: pd.DataFrame) -> pd.DataFrame:
    """The same table with F0 as z-scores of each speaker's semitones. No label is used."""
    normalised = contours.copy()
    values = contour_values(contours)
    semitones = pitch.semitones(values.to_numpy(float))
    for rows in contours.groupby("speaker").indices.values():
        if len(voiced := semitones[rows][~np.isnan(semitones[rows])]):
            semitones[rows] = (semitones[rows] - voiced.mean()) / (voiced.std() or 1)
    normalised[values.columns] = semitones
    return normalised


def task_contours(corpus: Corpus, units: pd.DataFrame) -> pd.DataFrame:
    """Normalised contours for some of the corpus's units, indexed by position, under their own labels."""
    values = contour_values(normalise(measure_contours(corpus))).reset_index(drop=True)
    return units.assign(**values)


def contour_features(normalised: pd.DataFrame) -> np.ndarray:
    """[syllable, 1, points + 2] for a probe: the contour, the voiced share, and whether there is a contour.

    A syllable without one sits at its speaker's mean, and the last column tells the probe so.
    """
    values = contour_values(normalised).to_numpy()
    is_voiceless = np.isnan(values).any(axis=1)
    return np.column_stack([np.nan_to_num(values), normalised["voiced_share"], is_voiceless])[:, None]


def mean_contours(normalised: pd.DataFrame, *, by: str = "tone") -> pd.DataFrame:
    """`label, position, mean, lower_quartile, upper_quartile, tokens, voiceless`; position runs from 0 to 1."""
    rows = []
    for label, tokens in contour_values(normalised).groupby(normalised[by]):
        voiced = tokens.dropna()
        for position, point in zip(np.linspace(0, 1, tokens.shape[1]), tokens, strict=True):
            quartiles = voiced[point].quantile([0.25, 0.75])
            rows.append((label, position, voiced[point].mean(), *quartiles, len(voiced), len(tokens) - len(voiced)))
    columns = ["label", "position", "mean", "lower_quartile", "upper_quartile", "tokens", "voiceless"]
    return pd.DataFrame(rows, columns=columns)


def panel_contours(panels: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`panel, label, position, mean`: each tone's mean contour in each of several sets of normalised tokens."""
    tables = {name: mean_contours(tokens)[["label", "position", "mean"]] for name, tokens in panels.items()}
    return pd.concat(tables, names=["panel"]).reset_index("panel").reset_index(drop=True)
