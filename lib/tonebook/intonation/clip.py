"""A few seconds of speech to look at and listen to, with its pitch and its tiers."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from tonebook import audio
from tonebook.acoustics import pitch
from tonebook.acoustics.octaves import without_strays
from tonebook.acoustics.pitch import PitchRange
from tonebook.annotations import Interval, Tier
from tonebook.corpus.recordings import Recordings
from tonebook.corpus.records import Corpus
from tonebook.corpus.tiers import role_of
from tonebook.errors import InputError, suggestion

_IDEAL_SECONDS, _LONGEST_SECONDS, _FEWEST_VOICED, _LAST_WORD_SECONDS = 2.2, 5.0, 10, 0.7


@dataclass(frozen=True)
class Clip:
    """A few seconds of speech, from `tonebook.choose_clip`."""

    name: str
    samples: np.ndarray = field(repr=False)
    """At 16 kHz."""
    tiers: list[Tier] = field(repr=False)
    """Its TextGrid's, if it has one."""
    pitch_range: PitchRange
    redistributable: bool = False
    credit: str = ""

    @cached_property
    def pitch(self) -> pd.DataFrame:
        """`time` and `f0` of the voiced frames, without the tracker's jumps."""
        times, f0 = pitch.track(self.samples, self.pitch_range)
        return pd.DataFrame({"time": times, "f0": without_strays(f0)}).dropna(ignore_index=True)

    def loudest(self, start: float = 0, end: float = np.inf) -> float:
        """The time of the loudest voiced frame between two times, or the last voiced frame if there is none."""
        times = self.pitch["time"].to_numpy()
        inside = times[(times >= start) & (times <= end)]
        return float(inside[pitch.amplitude(self.samples, inside).argmax()] if len(inside) else times[-1])

    def last_accent(self) -> float:
        """When it would fall: on the last syllable marked as stressed, or else on the last loud vowel."""
        stressed = [syllable for syllable in self.intervals("syllable") if syllable.label.startswith("ˈ")]
        end = self.pitch["time"].max()
        return self.loudest(*stressed[-1][:2]) if stressed else self.loudest(end - _LAST_WORD_SECONDS, end - 0.1)

    def intervals(self, role: str) -> list[Interval]:
        return next((tier.intervals for tier in self.tiers if role_of(tier) == role), [])


def clip_of(name: str, samples: np.ndarray, tiers: list[Tier], corpus: Corpus | Recordings) -> Clip:
    """With a pitch range fitted to the clip, and widened for the melodies that it will be given."""
    floor, ceiling = pitch.fitted_range(pitch.track(samples)[1])
    return Clip(name, samples, tiers, PitchRange(floor, 1.2 * ceiling), corpus.redistributable, corpus.credit)


def _opening(samples: np.ndarray) -> tuple[float, float]:
    """A short recording whole; of a long one, the first seconds of sound up to a quiet moment."""
    if (seconds := len(samples) / audio.RATE) <= _LONGEST_SECONDS:
        return 0, seconds
    start = max(np.argmax(np.abs(samples) > 0.2 * np.abs(samples).max()) / audio.RATE - 0.3, 0)
    kept = audio.excerpt(samples, (start, start + _LONGEST_SECONDS))
    moments = np.linspace(0.5, 1, 100) * len(kept) / audio.RATE
    return start, start + moments[pitch.amplitude(kept, moments).argmin()]


def _between(tier: Tier, start: float, end: float) -> Tier:
    inside = [each for each in tier.intervals if start <= each.middle <= end]
    return tier._replace(intervals=[Interval(each.start - start, each.end - start, each.label) for each in inside])


def choose_clip(recordings: Recordings, *, recording: str = "", label: str = "") -> Clip | None:
    """Pick up to five seconds of voiced speech. By default a short recording, with tiers such as ToBI's if any has.

    :param recordings: from `load_recordings`.
    :param recording: the one to take, without its suffix.
    :param label: take the first interval that has this label.
    :returns: the `Clip`, or None if there is too little voicing.

    >>> tonebook.choose_clip(tonebook.load_recordings("sample-english"), recording="agent-pass").name
    'agent-pass'
    """
    sources, tiers = {source.recording: source for source in recordings.sources}, recordings.tiers
    if recording and not recordings.seconds.get(recording):
        usable = [name for name, seconds in recordings.seconds.items() if seconds]
        raise InputError(f"{recordings.name} has no usable recording {recording!r}. {suggestion(recording, usable)}")

    def rank(name: str) -> tuple:
        has_points, has_digits = any(t.is_points for t in tiers[name]), any(map(str.isdigit, sources[name].text or ""))
        return not has_points, not tiers[name], has_digits, abs(recordings.seconds[name] - _IDEAL_SECONDS)

    names = [recording] if recording else list(sources) if label else sorted(sources, key=rank)
    spans = {name: [each for tier in tiers[name] for each in tier.intervals if each.label == label] for name in names}
    if label and not (names := [name for name in names if spans[name]]):
        raise InputError(f"No interval of {recording or recordings.name} has the label {label!r}. Check its spelling.")
    for name in names:
        with nullcontext() if recording else suppress(InputError):  # `measure_voices` lists what cannot be read.
            samples = audio.read(sources[name].path)
            span = (max(spans[name][0].start - 0.05, 0), spans[name][0].end + 0.05) if label else _opening(samples)
            if span[1] - span[0] > audio.SHORTEST:
                inside = [_between(tier, *span) for tier in tiers[name]]
                clip = clip_of(label or name, audio.excerpt(samples, span), inside, recordings)
                if len(clip.pitch) >= _FEWEST_VOICED:
                    return clip
    return None
