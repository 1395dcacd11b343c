"""The blocks of the primer: each a picture, and something to hear."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tonebook.acoustics import pitch, spectra
from tonebook.acoustics.voice import MEASURES
from tonebook.audio import excerpt
from tonebook.chapters import corpora
from tonebook.encoders import recognition
from tonebook.intonation.clip import Clip
from tonebook.plot import signals as figures
from tonebook.runner import page

_PLOTTED = {
    "pitch_mean_hz": "Mean pitch (Hz)",
    "intensity_mean_db": "Mean intensity (dB)",
    "jitter_percent": "Jitter (%)",
    "shimmer_percent": "Shimmer (%)",
    "hnr_db": "HNR (dB)",
    "syllables_per_second": "Syllables a second",
}


@dataclass(frozen=True)
class Stage:
    """Shows a clip and what is made from it. All of that is the speaker's voice, so one permission covers it."""

    clip: Clip
    may_play: bool
    credit: str

    def play(self, sounds: Mapping[str, np.ndarray], caption: str = "") -> None:
        page.play(list(sounds.items()), caption, allowed=self.may_play)

    def overview(self) -> None:
        clip = self.clip
        page.show_figure(
            figures.overview_figure(clip),
            f"The recording “{clip.name}”, with its pitch{' and its TextGrid' * bool(clip.tiers)}.",
        )
        self.play({"as recorded": clip.samples}, f"Voice: {self.credit}." if self.credit else "")

    def aliasing(self, sounds: Mapping[str, np.ndarray]) -> None:
        sounds = {"as recorded": self.clip.samples, **sounds}
        page.show_figure(
            figures.spectrogram_pair(sounds), "The recording and two sparser samplings of it. Darker is louder."
        )
        self.play(sounds)

    def vowel(self) -> None:
        clip, time = self.clip, self.clip.loudest()
        f0 = np.interp(time, *clip.voiced)
        tracks = spectra.formants(
            clip.samples, clip.voiced[0], ceiling=5500 if np.median(clip.voiced[1]) > 165 else 5000
        )
        here = tracks[:, np.searchsorted(clip.voiced[0], time)]
        page.show_figure(
            figures.vowel_figure(clip, time, here),
            f"The loudest vowel, at {time:.2f} s: its samples, and its spectrum.",
        )
        page.say(
            f"The wave repeats every {1000 / f0:.1f} ms, so F0 is {f0:.0f} Hz and the harmonics are that far apart.",
            f"Praat puts the first two formants at {here[0]:.0f} and {here[1]:.0f} Hz."
            if np.isfinite(here[:2]).all()
            else "",
        )
        self.play({"that vowel": excerpt(clip.samples, (time - 0.08, time + 0.08))})
        page.show_figure(
            figures.spectrogram_figure(clip, tracks),
            "Two spectrograms of the recording. The dots are the first three formants.",
        )

    def trackings(self, ranges: Mapping[str, pitch.PitchRange]) -> None:
        tracks = {
            name: pitch.track(pitch.without_rumble(self.clip.samples, each), each) for name, each in ranges.items()
        }
        page.show_figure(figures.tracks_figure(tracks), "One recording, tracked with different pitch ranges.")
        medians = [f"{name}, {np.nanmedian(f0):.0f} Hz" for name, (_, f0) in tracks.items() if (f0 > 0).any()]
        page.say(f"The median F0 is: {'; '.join(medians)}.")
        self.play(
            {name: spectra.hum(*track) for name, track in tracks.items()}, "Each track, hummed by a synthetic voice."
        )

    def features(self, bands: spectra.Picture, cepstra: spectra.Picture) -> None:
        page.show_figure(figures.features_figure(bands, cepstra), "Two compact descriptions of the recording.")
        sounds = {
            f"from {len(bands.values)} mel bands": bands,
            f"from {len(cepstra.values)} MFCCs": spectra.smoothed(cepstra),
        }
        self.play(
            {name: spectra.sound_of(each) for name, each in sounds.items()},
            "Sound rebuilt from each description alone.",
        )

    def melodies(self, clips: Sequence[Clip], caption: str) -> None:
        page.show_figure(figures.tracks_figure({clip.name: clip.voiced for clip in clips}), caption)
        self.play({clip.name: clip.samples for clip in clips}, f"Voice: {self.credit}." if self.credit else "")

    def tunes(self, clips: Sequence[Clip], caption: str) -> None:
        page.show_figure(figures.tunes_figure(clips), caption)
        self.play({clip.name: clip.samples for clip in clips})

    def posteriors(self, posteriors: pd.DataFrame) -> None:
        page.show_figure(
            figures.posterior_figure(posteriors, self.clip), "The model's probability for each symbol at each frame."
        )
        frames = posteriors.idxmax(axis=1)
        steps = {"Best symbol of each frame": "\u200b".join(frames), "Collapsed": recognition.collapse(frames)}
        if words := " ".join(word.label for word in self.clip.intervals("word")):
            steps |= {
                "Transcript": words,
                "Word error rate": page.percent(recognition.word_errors(words, steps["Collapsed"]).wer),
            }
        page.show_table(
            pd.DataFrame(steps.items(), columns=["Step", "Result"]), "A dot is the blank, and a bar a space."
        )
        self.play({"what the model heard": self.clip.samples})


def show_scales(notes: Mapping[str, np.ndarray]) -> None:
    page.show_figure(figures.scales_figure(), "Semitones and mels against frequency.")
    page.play([(name, spectra.scale(each)) for name, each in notes.items()], "Synthetic notes.", allowed=True)


def show_measures(tables: Mapping[str, pd.DataFrame]) -> None:
    measures = tables["measures"]
    incomplete = int(measures[list(MEASURES)].isna().any(axis=1).sum())
    page.say(
        f"Measured: {corpora.count(len(measures), 'file')} from "
        f"{corpora.count(measures['speaker'].nunique(), 'speaker')}.",
        f"{incomplete} of them lack some values, being silent, unvoiced or too short." if incomplete else "",
        corpora.left_out(tables["skip_counts"], "Reported on reading"),
    )
    shown = measures.set_index("recording")[list(_PLOTTED)].rename(columns=_PLOTTED).head(5)
    page.show_table(page.titled(shown.reset_index()), "The first rows and some of the columns of measures.csv.")
    if len(measures) >= 10:
        page.show_figure(figures.measures_figure(measures, _PLOTTED), "Six of the measures, over all files.")


def show_word_errors(tables: Mapping[str, pd.DataFrame]) -> None:
    counts = tables["word_errors"].drop(columns="recording").sum()
    if not counts["words"]:
        page.say("A word error rate needs English transcripts without digits, of recordings under 30 seconds.")
        return
    errors = ", ".join(corpora.count(counts[f"{kind}s"], kind) for kind in ("substitution", "deletion", "insertion"))
    page.say(
        f"In {corpora.count(len(tables['word_errors']), 'recording')} and {counts['words']:,} words: {errors}.",
        f"That is a word error rate of {page.percent(counts.drop('words').sum() / counts['words'])}.",
    )
