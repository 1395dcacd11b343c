"""One sentence, with the melody that the classes give it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook import audio
from tonebook.annotations import Interval, Tier
from tonebook.corpus.records import Corpus
from tonebook.intonation.clip import Clip, clip_of
from tonebook.intonation.inventory import Inventory
from tonebook.intonation.resynthesis import with_pitch
from tonebook.intonation.superposition import errors
from tonebook.intonation.tiers import class_intervals

_SECONDS, _MARGIN = 5.0, 0.1


class Example(NamedTuple):
    clip: Clip  # As recorded, with the classes as tiers.
    times: np.ndarray
    curves: dict[str, np.ndarray]  # Hertz.
    sounds: dict[str, np.ndarray]
    errors: pd.DataFrame


def example(corpus: Corpus, inventory: Inventory, curves: dict[str, np.ndarray]) -> Example:
    """The opening phrases of the recording that has most of them in five seconds. Its fit plays no part."""
    phrases, melody = inventory.phrases, inventory.melody
    voices = phrases.groupby(["recording", "speaker"], sort=False)
    early = phrases[(phrases["end"] - voices["start"].transform("first") <= _SECONDS) | (voices.cumcount() == 0)]
    chosen = max((rows for _, rows in early.groupby(["recording", "speaker"])), key=lambda rows: min(len(rows), 4))
    recording, speaker = chosen.iloc[0][["recording", "speaker"]]
    frames, start = slice(chosen["first"].iloc[0], chosen["stop"].iloc[-1]), max(chosen["start"].iloc[0] - _MARGIN, 0)
    end, tiers = chosen["end"].iloc[-1], []
    for name, table in class_intervals(inventory).items():
        own = table[(table["recording"] == recording) & (table["speaker"] == speaker) & (table["end"] <= end)]
        tiers.append(
            Tier(
                name,
                [Interval(a - start, b - start, label) for a, b, label in own[["start", "end", "label"]].to_numpy()],
            )
        )
    samples = audio.excerpt(audio.read(corpus.recordings.loc[recording, "path"]), (start, end + _MARGIN))
    clip, times = clip_of(recording, samples, tiers), melody.times[frames] - start
    in_hertz = {name: melody.hertz(curve[frames], speaker) for name, curve in curves.items()}
    sounds = {
        name: with_pitch(samples, list(zip(times, f0, strict=True)), clip.pitch_range) for name, f0 in in_hertz.items()
    }
    return Example(clip, times, in_hertz, sounds, errors(inventory, curves, frames))
