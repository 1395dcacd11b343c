"""One sentence to see and hear, with the melody that the classes give it."""

from collections.abc import Mapping

import pandas as pd

from tonebook import audio
from tonebook.annotations import Tier
from tonebook.chapters import listening
from tonebook.corpus.records import Corpus
from tonebook.intonation.clip import clip_of
from tonebook.intonation.melody import Melody
from tonebook.intonation.resynthesis import resynthesise
from tonebook.intonation.tiers import intervals_of
from tonebook.plot.signals import pitch_tracks
from tonebook.runner import page

_SECONDS, _MARGIN = 5.0, 0.1


def _opening(phrases: pd.DataFrame) -> pd.DataFrame:
    """The first phrases of the recording that has most of them in five seconds. Its fit plays no part."""
    voices = phrases.groupby(["recording", "speaker"], sort=False)
    early = phrases[(phrases["end"] - voices["start"].transform("first") <= _SECONDS) | (voices.cumcount() == 0)]
    return max((rows for _, rows in early.groupby(["recording", "speaker"])), key=lambda rows: min(len(rows), 4))


def show_example(
    corpus: Corpus, melody: Melody, curves: pd.DataFrame, tiers: Mapping[str, pd.DataFrame], *, embed_audio: bool
) -> None:
    """The first of `tiers` holds the phrases, and the last the syllables, whose labels are a transcript."""
    chosen, allowed = _opening(next(iter(tiers.values()))), corpus.redistributable or embed_audio
    first, last = chosen.iloc[0], chosen.iloc[-1]
    start, curves = max(first["start"] - _MARGIN, 0), curves.iloc[first["first"] : last["stop"]]
    drawn = []
    for name, table in tiers.items():
        own = table[(table["recording"] == first["recording"]) & (table["speaker"] == first["speaker"])]
        own = own[own["end"] <= last["end"]]
        drawn.append(Tier(name, intervals_of(own.assign(start=own["start"] - start, end=own["end"] - start))))
    drawn[-1:] = listening.tiers_to_show(drawn[-1:], allowed=allowed)
    samples = audio.read(corpus.recordings.loc[first["recording"], "path"])
    clip = clip_of(first["recording"], audio.excerpt(samples, (start, last["end"] + _MARGIN)), [], corpus)
    tracks = {model: melody.hertz(curves[model]) - [start, 0] for model in curves}
    error, model = melody.errors(curves).set_index("model")["rmse"], curves.columns[-2]  # The poorest but a monotone.
    caption = f"“{clip.name}” rebuilt from its classes, with an error of {error[model]:.1f} semitones."
    page.show_figure(
        pitch_tracks({"as recorded": clip.pitch, model: tracks[model]}, tiers=drawn), caption, name="example"
    )
    sounds = {
        f"{name} ({error[name]:.1f} semitones off)": resynthesise(clip, track).samples for name, track in tracks.items()
    }
    listening.play(clip, {"as recorded": clip.samples} | sounds, embed_audio=embed_audio)
