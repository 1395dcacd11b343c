"""Figures of intonation classes and their prediction."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tonebook.intonation.example import Example
from tonebook.plot.signals import draw_tiers, stacked
from tonebook.plot.style import GREY, PALETTE, dots_with_intervals, panels


def global_figure(classes: pd.DataFrame) -> Figure:
    figure, axes = panels(len(classes), columns=6, height=2.0, sharex=True, sharey=True)
    for axis, row in zip(axes, classes.itertuples(), strict=True):
        axis.axhline(0, color=GREY, lw=0.5, ls=":")
        axis.plot([0, 1], [-row.slope / 2, row.slope / 2], color=PALETTE[0])
        axis.set(title=f"{row.label} ({row.phrases})", xticks=[0, 1])
    figure.supxlabel("Time through the phrase", fontsize="medium")
    figure.supylabel("Semitones", fontsize="medium")
    return figure


def local_figure(classes: pd.DataFrame) -> Figure:
    count = classes["label"].nunique()
    figure, axes = panels(count, columns=5, height=1.8 if count > 5 else 2.2, sharex=True, sharey=True)
    for axis, (label, line) in zip(axes, classes.groupby("label", sort=False), strict=True):
        axis.axhline(0, color=GREY, lw=0.5, ls=":")
        axis.plot(line["position"], line["semitones"], color=PALETTE[0])
        first = line.iloc[0]
        axis.set(title=f"{label} ({first['segments']:.0f})\n{first['syllables']:.1f} syllables", xticks=[0, 1])
    figure.supxlabel("Normalised time through the segment", fontsize="medium")
    figure.supylabel("Semitones", fontsize="medium")
    return figure


def example_figure(example: Example, model: str) -> Figure:
    figure, (pitch, tiers) = stacked([2.2, 0.9])
    pitch.plot(*example.clip.voiced, ".", color=GREY, markersize=3, label="as recorded")
    pauses = 1 + np.flatnonzero(np.diff(example.times) > 0.015)
    rebuilt = (np.insert(values, pauses, np.nan) for values in (example.times, example.curves[model]))
    pitch.plot(*rebuilt, color=PALETTE[3], label=model)
    pitch.set(ylabel="F0 (Hz)", xlim=(0, example.clip.seconds))
    figure.legend(loc="outside upper center", ncols=2)
    draw_tiers(tiers, example.clip.tiers)
    return figure


def accuracy_figure(
    scores: pd.DataFrame, *, floor: float, hue: str | None = "feature_pool", row: str = "classifier"
) -> Figure:
    figure, (axis,) = panels(1, height=1.1 + 0.38 * scores[row].nunique())
    dots_with_intervals(axis, scores, row=row, value="accuracy", hue=hue)
    axis.axvline(floor, color=GREY, lw=1, zorder=0)
    axis.set(xlabel="Accuracy on held-out phrases", xlim=(0, None))
    axis.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))
    axis.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if hue:
        figure.legend(loc="outside lower center", ncols=3)
    return figure


def significance_figure(tests: pd.DataFrame) -> Figure:
    """`tests` has `first`, `second`, `p` and `p_corrected`. A star marks a row that beats a column."""
    figure, axes = panels(2, height=4.6, sharey=True)
    order = list(tests["first"].unique())
    for axis, column, title in zip(axes, ("p", "p_corrected"), ("The paper's test", "Corrected"), strict=True):
        p_values = tests.pivot(index="first", columns="second", values=column).loc[order, order].to_numpy()
        stars = (p_values < 0.05).astype(int) + (p_values < 0.01)
        axis.imshow(stars, cmap="Blues", vmin=0, vmax=4, aspect="auto")
        for (row, place), count in np.ndenumerate(stars):
            axis.text(place, row, "*" * count, ha="center", va="center", fontsize=8)
        axis.set_xticks(range(len(order)), order, rotation=90, fontsize=8)
        axis.set_yticks(range(len(order)), order, fontsize=8)
        axis.set_title(title)
    return figure
