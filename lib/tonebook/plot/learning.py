"""Figures of training, and of what it does to a model's layers."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from tonebook.plot.style import (
    GREY,
    baseline_dashes,
    in_percent,
    line_with_band,
    looks,
    panels,
    shared_legend,
    short_name,
)

_SHARES = {"contrastive_accuracy": "Right code picked", "codebook_use": "Codebooks in use"}
_MOST_TICKS = 6


def training_log(log: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """A panel for each logged measure, with a line for each `model` and `seed` if the table has those.

    :param log: `step` and the measures, as in the `log` of `pretrain` or `fine_tune`.
    :param ax: axes to draw one measure on. By default, a new figure's.
    :returns: the Figure.

    >>> tonebook.plot.training_log(tonebook.recorded("fine_tuning").tables["training_log"]).savefig("loss.pdf")
    """
    measures = log.columns.drop(["model", "seed", "step"], errors="ignore")
    figure, axes = panels(len(measures), height=2.9, ax=ax)
    log = log.assign(model=log.get("model", ""), seed=log.get("seed", 0))
    styles = looks(list(log["model"].unique()))
    for axis, measure in zip(axes, measures, strict=True):
        for model, rows in log.groupby("model", sort=False):
            look = {"label": model, "markevery": 0.2, "legend": False} | styles[model]
            sns.lineplot(rows, x="step", y=measure, units="seed", estimator=None, ax=axis, **look)
        axis.set(title=_SHARES.get(measure, measure.replace("_", " ").capitalize()), xlabel="Training step", ylabel="")
        if measure in _SHARES:
            axis.set_ylim(0, 1)
            in_percent(axis.yaxis)
    if len(styles) > 1:
        ax.legend() if ax else shared_legend(figure)
    return figure


def _draw_baselines(axis: Axes, baselines: pd.DataFrame) -> None:
    for baseline, dashes in zip(baselines.to_dict("records"), baseline_dashes(baselines["features"]), strict=True):
        axis.axhline(baseline["accuracy"], color=GREY, lw=1, ls=dashes, zorder=0, label=baseline["features"])


def layer_changes(changes: pd.DataFrame, baselines: pd.DataFrame | None = None) -> Figure:
    """Accuracy at each layer before and after, and beside it the paired difference with its interval.

    :param changes: as from `tonebook.compare_layers`, with a line for each `pair` if the table has that column.
    :param baselines: `features, accuracy`, drawn as grey lines.
    :returns: the Figure.

    >>> effects = tonebook.recorded("fine_tuning").tables["effects"]
    >>> tonebook.plot.layer_changes(effects.query("kind != 'targets'")).savefig("changes.pdf")
    """
    figure, (left, right) = panels(2, height=4.1, sharex=True)
    pairs = dict(list(changes.groupby("pair", sort=False))) if "pair" in changes else {"after": changes}
    has_one_parent = len({tuple(rows["before"]) for rows in pairs.values()}) == 1
    for pair, look in looks(list(pairs)).items():
        rows, colour = pairs[pair], "black" if has_one_parent else look["color"]
        sns.lineplot(rows, x="layer", y="after", ax=left, legend=False, **look)
        sns.lineplot(rows, x="layer", y="before", ax=left, color=colour, ls="--", label="before", legend=False)
        points = rows.assign(**100 * rows[["difference", "ci_low", "ci_high"]])
        line_with_band(right, points, x="layer", y="difference", label=short_name(pair), **look)
    if baselines is not None:
        _draw_baselines(left, baselines)
    right.axhline(0, color=GREY, lw=1, zorder=0)
    left.set(xlabel="Layer", ylabel="Accuracy on held-out data")
    right.set(xlabel="Layer", ylabel="After minus before (points)")
    left.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 10]))
    in_percent(left.yaxis)
    shared_legend(figure, columns=1 if max(len(short_name(pair)) for pair in pairs) > 48 else 2)
    return figure


def trajectories(trajectory: pd.DataFrame, baselines: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Figure:
    """Accuracy through training, on a log scale of steps: a panel for each task, and a line for each model.

    :param trajectory: `model, step, task, accuracy, ci_low, ci_high`.
    :param baselines: `features, task, accuracy`, drawn as grey lines.
    :param ax: axes to draw one task on. By default, a new figure's.
    :returns: the Figure.

    >>> tables = tonebook.recorded("learning_trajectories").tables
    >>> tonebook.plot.trajectories(tables["trajectory"], tables["baselines"]).savefig("trajectories.pdf")
    """
    figure, axes = panels(trajectory["task"].nunique(), height=3.8, ax=ax)
    styles, steps = looks(list(trajectory["model"].unique())), sorted(set(trajectory["step"]) - {0}) or [1]
    ticks = [0, *steps[:: -len(steps) // _MOST_TICKS][::-1]]
    for axis, (task, rows) in zip(axes, trajectory.groupby("task", sort=False), strict=True):
        for model, line in rows.groupby("model", sort=False):
            line_with_band(axis, line, x="step", y="accuracy", label=model, **styles[model])
        if baselines is not None:
            _draw_baselines(axis, baselines[baselines["task"] == task])
        axis.set_xscale("symlog", linthresh=steps[0], linscale=0.3)
        axis.set_xticks(ticks, [f"{step:,}" for step in ticks])
        axis.xaxis.set_minor_locator(NullLocator())
        axis.set(title=task.capitalize(), xlabel="Training step (log scale)", xlim=(-0.2 * steps[0], 1.15 * steps[-1]))
        in_percent(axis.yaxis)
    axes[0].set_ylabel("Accuracy on held-out data")
    ax.legend() if ax else shared_legend(figure, columns=5)
    return figure
