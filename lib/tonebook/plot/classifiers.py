"""Figures of the contour classifiers."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tonebook.plot.style import GREY, dots_with_intervals, in_percent, line_with_band, palette, panels, shared_legend

_BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}


def score_panels(scores: pd.DataFrame, *, hue: str, panel: str) -> Figure:
    figure, axes = panels(scores[panel].nunique(), height=3.5, sharex=True, sharey=True)
    for axis, (title, table) in zip(axes, scores.groupby(panel, sort=False), strict=True):
        dots_with_intervals(axis, table, row="classifier", value="macro_f1", hue=hue)
        axis.set(title=title, xlabel="Macro F1")
    shared_legend(figure)
    return figure


def roc(curves: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """Draw each tone's ROC curve against the rest, with a panel for each classifier.

    :param curves: the table `roc` of `score_tones`, for one group and one feature set.
    :param ax: where to draw, if there is one classifier.
    :returns: the Figure.

    >>> curves = tonebook.recorded("chokri_classifiers").tables["roc"]
    >>> tonebook.plot.roc(curves.query("group == 'all' and classifier == 'SVM'")).savefig("roc.pdf")
    """
    figure, axes = panels(curves["classifier"].nunique(), columns=4, height=2.1, ax=ax, sharex=True, sharey=True)
    colours = palette(sorted(curves["tone"].unique()))
    for axis, (name, own) in zip(axes, curves.groupby("classifier", sort=False), strict=True):
        for tone, curve in own.groupby("tone"):
            false, true = [0, *curve["false_positive_rate"]], [0, *curve["true_positive_rate"]]
            sns.lineplot(x=false, y=true, estimator=None, color=colours[tone], label=tone, legend=False, ax=axis)
        axis.plot([0, 1], [0, 1], color=GREY, lw=0.6, ls=":")
        axis.set(title=name, xlabel="False positive rate", ylabel="True positive rate")
        axis.label_outer()
    axes[min(len(axes), 4) - 1].legend(title="tone", **_BESIDE)
    return figure


def raw_tracks(tracks: pd.DataFrame) -> Figure:
    """Tokens' raw F0 as dots, and their cleaned contours as lines, from `token, stage, position, f0, f0_unit`."""
    figure, axes = panels(tracks["token"].nunique(), columns=4, height=1.8)
    for axis, (token, own) in zip(axes, tracks.assign(time=100 * tracks["position"]).groupby("token"), strict=True):
        look = {"x": "time", "y": "f0", "ax": axis, "legend": False}
        sns.lineplot(own[own["stage"] == "cleaned"], estimator=None, color="C3", label="cleaned", **look)
        sns.scatterplot(own[own["stage"] == "raw"], color=GREY, s=8, lw=0, label="raw", zorder=3, **look)
        axis.set(title=str(token), xlabel="", ylabel="")
    figure.supxlabel("Time through the contour (%)", fontsize="medium")
    figure.supylabel(f"F0 ({tracks['f0_unit'].iloc[0]})", fontsize="medium")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def learning_curves(history: pd.DataFrame) -> Figure:
    figure, axes = panels(2, height=2.6)
    for axis, measure, label in zip(axes, ("loss", "accuracy"), ("Cross-entropy (nats)", "Accuracy"), strict=True):
        sns.lineplot(history, x="epoch", y=measure, hue="part", style="part", legend=measure == "loss", ax=axis)
        axis.set(xlabel="Epoch", ylabel=label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def split_lines(splits: pd.DataFrame) -> Figure:
    """A line joins the classifiers' scores on one split, and a dot marks its winner."""
    figure, axes = panels(splits["group"].nunique(), height=3.0, sharex=True, sharey=True)
    for axis, (group, table) in zip(axes, splits.groupby("group", sort=False), strict=True):
        look = {"x": "macro_f1", "y": "classifier", "ax": axis}
        sns.lineplot(table, units="split", estimator=None, orient="y", color=GREY, lw=0.6, alpha=0.6, **look)
        sns.scatterplot(table[table["win"] > 0], color="C3", zorder=3, **look)
        axis.set(title=group, xlabel="Macro F1", ylabel="")
    return figure


def point_scores(points: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(height=3.0)
    for number, (name, line) in enumerate(points.assign(time=100 * points["position"]).groupby("features", sort=False)):
        if line["time"].isna().all():
            axis.axhline(line["macro_f1"].item(), color=GREY, lw=1, ls=(":", "--")[number % 2], label=name)
        else:
            line_with_band(
                axis, line, x="time", y="macro_f1", color=f"C{number % 2}", marker="os"[number % 2], label=name
            )
    axis.set(xlabel="Time through the token (%)", ylabel="Macro F1", ylim=(0, 1.02))
    axis.legend(**_BESIDE)
    return figure


def speaker_curve(draws: pd.DataFrame, means: pd.Series) -> Figure:
    figure, (axis,) = panels(height=2.8)
    sns.scatterplot(draws, x="speakers", y="accuracy", alpha=0.35, label="one draw", ax=axis)
    sns.lineplot(means, label="all draws", ax=axis)
    axis.set(xlabel="Speakers in training", ylabel="Accuracy on the other speakers", xticks=list(means.index))
    in_percent(axis.yaxis)
    axis.legend(**_BESIDE)
    return figure
