"""A corpus's F0 as one smooth curve in semitones, with each syllable's place on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.signal import savgol_filter

from tonebook.acoustics import pitch
from tonebook.acoustics.contours import speaker_ranges
from tonebook.acoustics.octaves import without_strays
from tonebook.corpus.f0_tracks import FEWEST_VOICED
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import utterances
from tonebook.errors import InputError
from tonebook.progress import progress

FEWEST_SYLLABLES = 30  # With a sentence or two, a speaker's range would be no more than those sentences' slope.


class RawTrack(NamedTuple):
    rows: np.ndarray  # One speaker's syllables in one utterance.
    times: np.ndarray  # Seconds into the recording.
    f0: np.ndarray  # Hertz; NaN where unvoiced.


@dataclass(frozen=True)
class Melody:
    """A corpus's F0, as `tonebook.measure_melody` gives it."""

    frames: pd.DataFrame = field(repr=False)
    """Every 10 ms of speech: `time`, normalised `pitch`, `voiced`, and the speaker's `median` and `scale`."""
    syllables: pd.DataFrame = field(repr=False)
    """The corpus's, each with its `first` and `stop` frame, its `stretch` between two pauses, and its `word_number`."""
    thin_speakers: pd.DataFrame = field(repr=False)
    """Left out, as too thin to normalise: each `speaker`, and the number of `syllables`."""
    unvoiced: int
    """The syllables left out because their whole stretch had no F0."""

    def errors(self, curves: pd.DataFrame) -> pd.DataFrame:
        """`model, rmse`: how far each column lies from the voiced frames, in the speakers' own semitones."""
        frames = self.frames.loc[curves.index].query("voiced")
        gaps = curves.loc[frames.index].sub(frames["pitch"], axis=0).mul(frames["scale"], axis=0)
        return np.sqrt((gaps**2).mean()).rename_axis("model").reset_index(name="rmse")

    def hertz(self, curve: pd.Series) -> pd.DataFrame:
        """`time, f0`: normalised pitch, turned back into each frame's speaker's hertz."""
        frames = self.frames.loc[curve.index]
        return frames[["time"]].assign(f0=2 ** ((curve * frames["scale"] + frames["median"]) / 12))


def track_corpus(corpus: Corpus) -> list[RawTrack]:
    ranges, speakers, tracks = speaker_ranges(corpus), corpus.syllables["speaker"].to_numpy(), []
    for utterance in progress(utterances(corpus), "Tracking F0"):
        for speaker in sorted(set(speakers[utterance.rows])):
            times, f0 = pitch.track(pitch.without_rumble(utterance.samples(), ranges[speaker]), ranges[speaker])
            tracks.append(RawTrack(utterance.rows[speakers[utterance.rows] == speaker], times + utterance.start, f0))
    return tracks


def smooth(times: np.ndarray, f0: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Semitones on `grid`: a cubic spline across voiceless gaps, then Savitzky-Golay of order 3 and window 5.

    The spline is monotone between its points, so it cannot overshoot, and the edges hold their nearest value.
    """
    times, level = times[f0 > 0], pitch.semitones(f0[f0 > 0])
    bridged = PchipInterpolator(times, level)(grid.clip(times[0], times[-1]))
    return savgol_filter(bridged, 5, 3, mode="nearest")


def _voiced_stretches(spans: np.ndarray, tracks: Iterable[RawTrack], pause: float) -> Iterator[tuple[np.ndarray, ...]]:
    """For each stretch between pauses: its syllables' rows, and its frames' times, semitones and voicing."""
    for track_rows, times, f0 in tracks:
        f0, silences = without_strays(f0), spans[track_rows[1:], 0] - spans[track_rows[:-1], 1]
        for rows in np.split(track_rows, 1 + np.flatnonzero(silences >= pause - 1e-9)):
            start, end = spans[rows[0], 0], spans[rows, 1].max()
            inside = slice(*np.searchsorted(times, [start, end]))
            if np.count_nonzero(f0[inside] > 0) >= FEWEST_VOICED:
                grid = start + pitch.STEP * (0.5 + np.arange(max(round((end - start) / pitch.STEP), 1)))
                yield rows, grid, smooth(times[inside], f0[inside], grid), np.interp(grid, times, f0 > 0) >= 0.5


def _placed(syllables: pd.DataFrame, rows: Iterable[np.ndarray], grids: Iterable[np.ndarray]) -> pd.DataFrame:
    starts, places, reached = syllables["start"].to_numpy(), [], 0
    for stretch, (its_rows, grid) in enumerate(zip(rows, grids, strict=True)):
        first = np.searchsorted(grid, starts[its_rows]).clip(max=len(grid) - 1)
        stop = np.append(first[1:], len(grid)).clip(first + 1)
        places.append([its_rows, reached + first, reached + stop, np.full(len(first), stretch)])
        reached += len(grid)
    row, first, stop, stretches = np.hstack(places)
    placed = syllables.iloc[row].assign(first=first, stop=stop, stretch=stretches).reset_index(drop=True)
    # A syllable whose word is not known is a word of its own.
    words = placed[["stretch"]].assign(start=placed.get("word_start", placed["start"]).fillna(placed["start"]))
    return placed.assign(word_number=(words != words.shift()).any(axis=1).cumsum() - 1)


def melody_of(
    syllables: pd.DataFrame, tracks: Iterable[RawTrack], *, pause: float, fewest: int = FEWEST_SYLLABLES
) -> Melody:
    stretches = list(_voiced_stretches(syllables[["start", "end"]].to_numpy(), tracks, pause))
    if not stretches:
        raise InputError("No labelled stretch of speech is voiced. Check that the labels belong to these recordings.")
    speakers = syllables["speaker"].to_numpy()
    counts = pd.Series(speakers[np.concatenate([each[0] for each in stretches])], name="speaker").value_counts()
    if counts.max() < fewest:
        raise InputError(
            f"No speaker has the {fewest} voiced syllables that normalising needs: the most is {counts.max()}. "
            "Add speech, or check who speaks with `tonebook data check`."
        )
    thin = counts[counts < fewest].sort_index()
    rows, grids, levels, voicing = zip(*(each for each in stretches if speakers[each[0][0]] not in thin), strict=True)
    level, voiced = pd.Series(np.concatenate(levels)), np.concatenate(voicing)
    owners = np.repeat(speakers[[each[0] for each in rows]], list(map(len, grids)))
    quartiles = level[voiced].groupby(owners[voiced]).quantile([0.25, 0.5, 0.75]).unstack()
    spread = (quartiles[0.75] - quartiles[0.25]).clip(lower=0.1)
    median, scale = quartiles[0.5][owners].to_numpy(), (spread / spread.median())[owners].to_numpy()
    frames = pd.DataFrame({"time": np.concatenate(grids), "pitch": (level - median) / scale, "voiced": voiced})
    return Melody(
        frames.assign(median=median, scale=scale),
        _placed(syllables, rows, grids),
        thin_speakers=thin.reset_index(name="syllables"),
        unvoiced=len(syllables) - int(counts.sum()),
    )


def measure_melody(corpus: Corpus, *, pause: float = 0.12, fewest: int = FEWEST_SYLLABLES) -> Melody:
    """Track F0 through running speech, bridge the voiceless sounds, smooth it, and normalise each speaker.

    Pitch is in semitones from the speaker's median, scaled to the median range of all speakers.

    :param corpus: from `load_corpus`.
    :param pause: seconds of silence that are never bridged, and so end a phrase.
    :param fewest: syllables that a speaker needs. Those with fewer are left out, and listed.
    :returns: the `Melody`.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> list(melody.frames)
    ['time', 'pitch', 'voiced', 'median', 'scale']
    """
    return melody_of(corpus.syllables, track_corpus(corpus), pause=pause, fewest=fewest)
