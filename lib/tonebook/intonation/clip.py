"""A few seconds of speech to look at and listen to, with its pitch and its tiers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tonebook import audio
from tonebook.acoustics import pitch
from tonebook.acoustics.octaves import without_strays
from tonebook.annotations import Interval, Tier
from tonebook.corpus.recordings import Recordings
from tonebook.corpus.records import Corpus
from tonebook.corpus.tiers import role_of
from tonebook.errors import InputError, suggestion

_IDEAL_SECONDS, _LONGEST_SECONDS, _FEWEST_VOICED = 2.2, 5.0, 10


@dataclass(frozen=True)
class Clip:
    name: str
    samples: np.ndarray
    tiers: list[Tier]
    pitch_range: pitch.PitchRange

    @property
    def seconds(self) -> float:
        return len(self.samples) / audio.RATE

    @cached_property
    def track(self) -> tuple[np.ndarray, np.ndarray]:
        """Times and F0."""
        return pitch.track(self.samples, self.pitch_range)

    @cached_property
    def voiced(self) -> tuple[np.ndarray, np.ndarray]:
        """Times and F0 of the voiced frames, without the tracker's jumps."""
        times, f0 = self.track[0], without_strays(self.track[1])
        return times[f0 > 0], f0[f0 > 0]

    def loudest(self, start: float = 0, end: float = np.inf) -> float:
        """The time of the loudest voiced frame between two times, or the last voiced frame if there is none."""
        times = self.voiced[0]
        inside = times[(times >= start) & (times <= end)]
        return float(inside[pitch.amplitude(self.samples, inside).argmax()] if len(inside) else times[-1])

    def quietest(self, moments: np.ndarray) -> float:
        return float(moments[pitch.amplitude(self.samples, moments).argmin()])

    def intervals(self, role: str) -> list[Interval]:
        return next((tier.intervals for tier in self.tiers if role_of(tier) == role), [])


def clip_of(name: str, samples: np.ndarray, tiers: list[Tier]) -> Clip:
    """With a pitch range fitted to the clip, and widened for the melodies that it will be given."""
    floor, ceiling = pitch.fitted_range(pitch.track(samples)[1])
    return Clip(name, samples, tiers, pitch.PitchRange(floor, 1.2 * ceiling))


def syllable_clip(corpus: Corpus, label: str) -> Clip:
    """The first token with this label, and a little of the pause around it."""
    token = corpus.syllables[corpus.syllables["label"] == label].iloc[0]
    samples = audio.read(corpus.recordings.loc[token["recording"], "path"])
    return clip_of(label, audio.excerpt(samples, (token["start"] - 0.05, token["end"] + 0.05)), [])


def _opening(name: str, samples: np.ndarray, tiers: list[Tier]) -> Clip:
    """A long recording's first seconds of sound, up to a quiet moment."""
    if len(samples) <= _LONGEST_SECONDS * audio.RATE:
        return clip_of(name, samples, tiers)
    start = max(np.argmax(np.abs(samples) > 0.2 * np.abs(samples).max()) / audio.RATE - 0.3, 0)
    samples = audio.excerpt(samples, (start, start + _LONGEST_SECONDS))
    moments = np.linspace(0.5, 1, 100) * len(samples) / audio.RATE
    end = moments[pitch.amplitude(samples, moments).argmin()]
    shifted = [
        [each._replace(start=each.start - start, end=each.end - start) for each in tier.intervals] for tier in tiers
    ]
    kept = [
        tier._replace(intervals=[each for each in its if 0 <= each.middle <= end])
        for tier, its in zip(tiers, shifted, strict=True)
    ]
    return clip_of(name, audio.excerpt(samples, (0, end)), kept)


def choose_clip(recordings: Recordings, measures: pd.DataFrame, *, wanted: str = "") -> Clip | None:
    """The recording named, or else a short voiced one, with point tiers such as ToBI's if any has them."""
    sources = {source.recording: source for source in recordings.sources}
    if wanted and wanted not in set(measures["recording"]):
        raise InputError(
            f"{recordings.name} has no usable recording {wanted!r}. {suggestion(wanted, measures['recording'])}"
        )
    voiced = measures[measures["recording"] == wanted] if wanted else measures.dropna(subset="pitch_mean_hz")
    lacks_points = [not any(tier.is_points for tier in recordings.tiers[name]) for name in voiced["recording"]]
    has_digits = [any(map(str.isdigit, sources[name].text or "")) for name in voiced["recording"]]
    order = np.lexsort([(voiced["duration_s"] - _IDEAL_SECONDS).abs(), has_digits, lacks_points])
    for row in voiced.iloc[order].dropna(subset="pitch_mean_hz").itertuples():
        clip = _opening(row.recording, audio.read(sources[row.recording].path), recordings.tiers[row.recording])
        if len(clip.voiced[0]) >= _FEWEST_VOICED:
            return clip
    return None
