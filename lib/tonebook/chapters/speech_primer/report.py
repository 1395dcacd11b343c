"""The primer's sentences, and its figures that are of no use elsewhere."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns

from tonebook.acoustics.voice import MEASURES
from tonebook.audio import RATE
from tonebook.chapters import corpora, listening
from tonebook.encoders import recognition
from tonebook.intonation.clip import Clip
from tonebook.plot import signals as figures
from tonebook.plot.style import panels
from tonebook.runner import page

_PLOTTED = {
    "pitch_mean_hz": "Mean pitch (Hz)",
    "intensity_mean_db": "Mean intensity (dB)",
    "jitter_percent": "Jitter (%)",
    "shimmer_percent": "Shimmer (%)",
    "hnr_db": "HNR (dB)",
    "syllables_per_second": "Syllables a second",
}


def hum(track: pd.DataFrame) -> np.ndarray:
    """A synthetic voice that follows a pitch track, silent where the track is NaN."""
    times, f0 = track[["time", "f0"]].to_numpy().T
    clock, voiced = np.arange(round(times[-1] * RATE)) / RATE, f0 > 0
    if not voiced.any():
        return np.zeros(len(clock))
    phase = 2 * np.pi * np.cumsum(np.interp(clock, times[voiced], f0[voiced])) / RATE
    return np.interp(clock, times, voiced) * sum(np.sin(number * phase) / number**1.5 for number in range(1, 7))


def show_clip(clip: Clip, *, embed_audio: bool) -> None:
    allowed = clip.redistributable or embed_audio
    tiers = listening.tiers_to_show(clip.tiers, allowed=allowed)
    caption = f"The recording “{clip.name}”, with its pitch{' and its tiers' * bool(tiers)}."
    caption += " Their labels are left out, like the sound." * (bool(tiers) and not allowed)
    caption += f" The pitch has a median of {clip.pitch['f0'].median():.0f} Hz, and gaps where the voice is off."
    page.show_figure(figures.pitch_tracks({"F0": clip.pitch}, samples=clip.samples, tiers=tiers), caption, name="clip")
    listening.play(clip, {"as recorded": clip.samples}, embed_audio=embed_audio)


def describe_vowel(f0: float, formants: pd.Series) -> str:
    first, second = formants.iloc[:2]
    period = f"The wave repeats every {1000 / f0:.1f} ms, so F0 is {f0:.0f} Hz and the harmonics are that far apart."
    return period + f" Praat puts the first two formants at {first:.0f} and {second:.0f} Hz." * bool(first + second > 0)


def show_scales(scales: Sequence[pd.Series], notes: Mapping[str, np.ndarray]) -> None:
    figure, axes = panels(len(scales), height=2.4)
    for axis, scale in zip(axes, scales, strict=True):
        sns.lineplot(scale, estimator=None, ax=axis).set_xlabel("Frequency (Hz)")
    page.show_figure(
        figure,
        "Semitones and mels against frequency, from their formulas. A hertz counts for less higher up.",
        name="scales",
    )
    runs = {name: np.outer(each, [np.nan, *[1] * 23, np.nan]).ravel() for name, each in notes.items()}
    sounds = [(name, hum(pd.DataFrame({"time": np.arange(len(f0)) / 100, "f0": f0}))) for name, f0 in runs.items()]
    page.play(sounds, "Synthetic notes.", allowed=True)


def show_melodies(
    clips: Mapping[str, Clip], caption: str, *, name: str, embed_audio: bool, apart: bool = False
) -> None:
    """Each as measured after resynthesis. `apart` gives each a panel, with the marks of its first tier."""
    tracks, first = {title: clip.pitch for title, clip in clips.items()}, next(iter(clips.values()))
    marks = {title: clip.tiers[0] for title, clip in clips.items() if apart}
    page.show_figure(figures.tunes(tracks, marks) if apart else figures.pitch_tracks(tracks), caption, name=name)
    listening.play(first, {title: clip.samples for title, clip in clips.items()}, embed_audio=embed_audio)


def show_recognition(clip: Clip, posteriors: pd.DataFrame, heard: str, *, embed_audio: bool) -> None:
    best, words, allowed = posteriors.idxmax(axis=1), clip.intervals("word"), clip.redistributable or embed_audio
    steps = {"Best symbol of each frame": "\u200b".join(best), "Collapsed": heard}
    if allowed:
        shown = posteriors.loc[:, ~posteriors.columns.duplicated()][best.unique()]
        shown = shown.rename(columns={recognition.BLANK: "blank", recognition.SPACE: "space"})
    else:  # The letters spell out what was said.
        blank, steps = posteriors[recognition.BLANK], {}
        shown = pd.DataFrame({"blank": blank, "any other": 1 - blank})
    tiers = listening.tiers_to_show([tier for tier in clip.tiers if tier.intervals is words], allowed=allowed)
    caption = "The model's probability for each symbol at each frame, from white for 0 to black for 1."
    caption += f" The blank is likeliest in {(best == recognition.BLANK).mean():.0%} of the frames."
    page.show_figure(figures.spectrograms({"": shown}, tiers=tiers), caption, name="posteriors")
    if transcript := " ".join(word.label for word in words):
        steps |= {"Transcript": transcript} if allowed else {}
        steps["Word error rate"] = page.percent(recognition.word_errors(transcript, heard).wer)
    if steps:
        caption = "A dot is the blank, and a bar a space." if allowed else ""
        page.show_table(pd.DataFrame(steps.items(), columns=["Step", "Result"]), caption)
    if allowed:
        listening.play(clip, {"what the model heard": clip.samples}, embed_audio=embed_audio)
    else:
        page.say("The page shows no letters or words of a private recording. Set embed_audio to see them.")


def show_measures(measures: pd.DataFrame, skip_counts: pd.DataFrame) -> None:
    incomplete = int(measures[list(MEASURES)].isna().any(axis=1).sum())
    speakers = corpora.count(measures["speaker"].nunique(), "speaker")
    page.say(
        f"Measured: {corpora.count(len(measures), 'file')} from {speakers}.",
        f"{incomplete} of them lack some values, being silent, unvoiced or too short." if incomplete else "",
        corpora.left_out(skip_counts, "Reported on reading"),
    )
    shown = measures.set_index("recording")[list(_PLOTTED)].rename(columns=_PLOTTED)
    page.show_table(page.titled(shown.head().reset_index()), "The first rows and some of the columns of measures.csv.")
    if len(measures) >= 10:
        figure, axes = panels(len(_PLOTTED), height=1.9)
        for axis, column in zip(axes, shown, strict=True):
            sns.histplot(shown[column].dropna(), bins=20, element="step", ax=axis).set(xlabel=column, ylabel="")
        figure.supylabel("Files", fontsize="medium")
        pitch = measures["pitch_mean_hz"]
        reading = f" Mean pitch runs from {pitch.min():.0f} to {pitch.max():.0f} Hz." * bool(pitch.notna().any())
        page.show_figure(figure, f"Six of the measures, over all files.{reading}", name="measures")


def show_word_errors(word_errors: pd.DataFrame) -> None:
    counts = word_errors.drop(columns="recording").sum()
    fitting = "under 30 seconds that have an English transcript without digits"
    if not counts["words"]:
        page.say(f"A word error rate needs recordings {fitting}.")
        return
    errors = ", ".join(corpora.count(counts[f"{kind}s"], kind) for kind in ("substitution", "deletion", "insertion"))
    page.say(
        f"Of the recordings {fitting}, we scored {len(word_errors):,}. In {counts['words']:,} words: {errors}.",
        f"That is a word error rate of {page.percent(counts.drop('words').sum() / counts['words'])}.",
    )
