"""Figures of the two chapters on learning. They take the tables as saved."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from tonebook.plot.style import (
    GREY,
    dots_with_intervals,
    in_percent,
    line_with_band,
    looks,
    panels,
    shared_legend,
    short_name,
)

_DASHES = {"F0": (0, (1, 1.5)), "MFCC": (0, (5, 2)), "majority class": "solid"}


def log_figure(log: pd.DataFrame, measures: Mapping[str, str], *, shares: tuple[str, ...] = ()) -> Figure:
    """A panel for each measure, given with its title, and a line for each model and seed."""
    figure, axes = panels(len(measures), height=2.9)
    styles = looks(list(log["model"].unique()))
    for axis, (measure, title) in zip(axes, measures.items(), strict=True):
        for (model, *_), line in log.groupby([key for key in ("model", "seed") if key in log], sort=False):
            axis.plot(line["step"], line[measure], label=model, lw=1.2, markevery=0.2, markersize=4, **styles[model])
        axis.set(title=title, xlabel="Training step", ylim=(0, 1 if measure in shares else None))
        if measure in shares:
            in_percent(axis.yaxis)
    shared_legend(figure)
    return figure


def effect_figure(effects: pd.DataFrame) -> Figure:
    """Each model's accuracy by layer, and each pair's difference."""
    figure, (left, right) = panels(2, height=4.1, sharex=True)
    pairs = {short_name(pair): rows for pair, rows in effects.groupby("pair", sort=False)}
    drawn = set()
    for (pair, rows), look in zip(pairs.items(), looks(list(pairs)).values(), strict=True):
        line_with_band(
            right,
            rows.assign(**{each: 100 * rows[each] for each in ("difference", "ci_low", "ci_high")}),
            x="layer",
            y="difference",
            label=pair,
            **look,
        )
        left.plot(rows["layer"], rows["after"], markersize=4, **look)
        if (before := tuple(rows["before"])) not in drawn:
            is_shared = effects.groupby("pair")["before"].agg(tuple).tolist().count(before) > 1
            faint = {"color": GREY if is_shared else look["color"], "ls": "--", "lw": 1.2}
            left.plot(rows["layer"], before, label="before fine-tuning", **faint)
            drawn.add(before)
    right.axhline(0, color=GREY, lw=1, zorder=0)
    left.set(xlabel="Layer", ylabel="Tone accuracy on held-out data")
    right.set(xlabel="Layer", ylabel="After minus before (points)")
    left.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 10]))
    in_percent(left.yaxis)
    shared_legend(figure, columns=1 if max(map(len, pairs)) > 48 else 2)
    return figure


def trajectory_figure(trajectory: pd.DataFrame, baselines: pd.DataFrame) -> Figure:
    figure, axes = panels(trajectory["task"].nunique(), height=3.8)
    styles, steps = looks(list(trajectory["model"].unique())), sorted(trajectory["step"].unique())
    for axis, (task, rows) in zip(axes, trajectory.groupby("task", sort=False), strict=True):
        for model, line in rows.groupby("model", sort=False):
            line_with_band(axis, line, x="step", y="accuracy", label=model, **styles[model])
        for baseline in baselines[baselines["task"] == task].itertuples():
            axis.axhline(baseline.accuracy, color=GREY, lw=1, ls=_DASHES[baseline.features], label=baseline.features)
        axis.set_xscale("symlog", linthresh=steps[1], linscale=0.3)
        ticks = [0, *steps[: 0 : -(-(len(steps) - 1) // 6) * -1][::-1]]
        axis.set_xticks(ticks, [f"{step:,}" for step in ticks])
        axis.xaxis.set_minor_locator(NullLocator())
        axis.set(title=f"{task.title()}s", xlabel="Training step (log scale)", xlim=(-0.2 * steps[1], 1.15 * steps[-1]))
        in_percent(axis.yaxis)
    axes[0].set_ylabel("Accuracy at the best layer")
    shared_legend(figure, columns=5)
    return figure


def contrast_figure(table: pd.DataFrame, *, value: str, hue: str, label: str, marked: tuple[str, ...]) -> Figure:
    """A row for each contrast. Those in `marked` are shaded."""
    contrasts = list(table["contrast"].unique())
    figure, (axis,) = panels(1, height=1.3 + len(contrasts) * (0.16 + 0.06 * table[hue].nunique()))
    scale = 100 if value == "difference" else 1
    scaled = table.assign(**{each: scale * table[each] for each in (value, "ci_low", "ci_high")})
    dots_with_intervals(
        axis,
        scaled.assign(**{hue: table[hue].map(short_name).str.replace(" - ", " minus ")}),
        row="contrast",
        value=value,
        hue=hue,
    )
    for place in (contrasts.index(each) for each in marked if each in contrasts):
        axis.axhspan(place - 0.5, place + 0.5, color="#f0f0f0", zorder=0, lw=0)
    if value == "difference":
        axis.axvline(0, color=GREY, lw=1, zorder=1)
    else:
        in_percent(axis.xaxis)
    axis.set_xlabel(label)
    shared_legend(figure, columns=4 if hue == "model" else 2)
    return figure
