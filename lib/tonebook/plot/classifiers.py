"""Figures of the contour classifiers, drawn from the tables as saved."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tonebook.plot.style import GREY, PALETTE, dots_with_intervals, looks, panels

MOST_PANELS = 20


def contour_panels(means: pd.DataFrame, *, height: float) -> Figure:
    """One panel for each value of `panel`, with each tone's mean contour."""
    shown = list(means.groupby("panel", sort=False))[:MOST_PANELS]
    figure, axes = panels(len(shown), columns=5, height=height, sharex=True, sharey=True)
    styles, handles = looks(sorted(means["label"].unique())), {}
    for axis, (title, table) in zip(axes, shown, strict=True):
        for tone, line in table.groupby("label"):
            (handles[tone],) = axis.plot(
                100 * line["position"], line["mean"], markersize=3, markevery=2, **styles[tone]
            )
        axis.set_title(title)
    figure.supxlabel("Time through the token (%)", fontsize="medium")
    figure.supylabel("F0 (speaker's standard deviations)", fontsize="medium")
    figure.legend(
        [handles[tone] for tone in sorted(handles)], sorted(handles), title="tone", loc="outside right center"
    )
    return figure


def score_figure(scores: pd.DataFrame, *, hue: str, panel: str | None = "group") -> Figure:
    """Macro F1 with its interval for each classifier."""
    parts = list(scores.groupby(panel, sort=False)) if panel else [("", scores)]
    figure, axes = panels(len(parts), height=3.5, sharex=True, sharey=True)
    for axis, (title, table) in zip(axes, parts, strict=True):
        dots_with_intervals(axis, table, row="classifier", value="macro_f1", hue=hue)
        axis.set(title=title, xlabel="Macro F1")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def roc_figure(roc: pd.DataFrame) -> Figure:
    """One panel for each classifier, one curve for each tone against the rest."""
    figure, axes = panels(roc["classifier"].nunique(), columns=4, height=2.1, sharex=True, sharey=True)
    styles = looks(sorted(roc["tone"].unique()))
    for axis, (name, curves) in zip(axes, roc.groupby("classifier", sort=False), strict=True):
        for tone, curve in curves.groupby("tone"):
            axis.plot(
                [0, *curve["false_positive_rate"]],
                [0, *curve["true_positive_rate"]],
                color=styles[tone]["color"],
                label=tone,
            )
        axis.plot([0, 1], [0, 1], color=GREY, lw=0.6, ls=":")
        axis.set_title(name)
    figure.supxlabel("False positive rate", fontsize="medium")
    figure.supylabel("True positive rate", fontsize="medium")
    figure.legend(*axes[0].get_legend_handles_labels(), title="tone", loc="outside right center")
    return figure


def learning_figure(history: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.6)
    for axis, measure, label in zip(axes, ("loss", "accuracy"), ("Cross-entropy (nats)", "Accuracy"), strict=True):
        for number, (part, line) in enumerate(history.groupby("part")):
            axis.plot(line["epoch"], line[measure], color=PALETTE[number], ls=("-", "--")[number], label=part)
        axis.set(xlabel="Epoch", ylabel=label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0].legend()
    return figure


def resplit_figure(splits: pd.DataFrame) -> Figure:
    """A line joins the classifiers' scores on one split, and a dot marks its winner."""
    figure, axes = panels(splits["group"].nunique(), height=3.0, sharex=True, sharey=True)
    for axis, (group, table) in zip(axes, splits.groupby("group", sort=False), strict=True):
        for _, split in table.groupby("split"):
            axis.plot(split["macro_f1"], split["classifier"], color=GREY, lw=0.6, alpha=0.6)
        winners = table[table["win"] > 0]
        axis.plot(winners["macro_f1"], winners["classifier"], "o", color=PALETTE[3], markersize=4)
        axis.set(title=group, xlabel="Macro F1")
    axes[0].invert_yaxis()
    return figure


def points_figure(points: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, height=3.0)
    for number, (name, line) in enumerate(points.groupby("features", sort=False)):
        if line["position"].isna().all():
            axis.axhline(line["macro_f1"].item(), color=GREY, lw=1, ls=(":", "--")[number % 2], label=name)
        else:
            time, colour = 100 * line["position"], PALETTE[number % 2]
            axis.plot(time, line["macro_f1"], color=colour, marker="os"[number % 2], markersize=4, label=name)
            axis.fill_between(time, line["ci_low"], line["ci_high"], color=colour, alpha=0.15, lw=0)
    axis.set(xlabel="Time through the token (%)", ylabel="Macro F1", ylim=(0, 1.02))
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def speakers_figure(draws: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, height=2.8)
    means = draws.groupby("speakers")["accuracy"].mean()
    axis.plot(draws["speakers"], draws["accuracy"], "o", color=PALETTE[0], alpha=0.35, markersize=4, label="one draw")
    axis.plot(means.index, means, color=PALETTE[0], label="mean")
    axis.set(xlabel="Speakers in training", ylabel="Accuracy on the other speakers", xticks=np.array(means.index))
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
