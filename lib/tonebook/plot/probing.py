"""Figures of what the layers of a model hold."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from tonebook.plot.style import (
    BASELINE_PLACES,
    GREY,
    baseline_dashes,
    in_percent,
    line_with_band,
    looks,
    palette,
    panels,
    shared_legend,
    short_name,
)

_MOST_KEYS = 16


def layers(
    table: pd.DataFrame,
    *,
    hue: str = "features",
    col: str | None = None,
    relative: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Accuracy at each layer, with its interval as a band. Rows without a layer are baselines, drawn as grey lines.

    :param table: `layer, accuracy, ci_low, ci_high`, as from `tonebook.probe`.
    :param hue: the column with a line for each of its values, if the table has it.
    :param col: a column with a panel for each of its values. Rows where it is empty appear faintly in every panel.
    :param relative: place each layer at its share of the line's depth, to compare networks of different depths.
    :param ax: axes to draw one panel on. By default, a new figure's.
    :returns: the Figure.

    >>> accuracy = tonebook.recorded("tone_encoding").tables["accuracy"]
    >>> tonebook.plot.layers(accuracy).savefig("layers.pdf")
    """
    names = table[hue].astype(str) if hue in table else pd.Series("", table.index)
    table = table.assign(name=names, panel=table[col] if col else "")
    curves, baselines = table[table["layer"].notna()], table[table["layer"].isna()]
    titles, styles = table["panel"].dropna().unique(), looks(list(curves["name"].unique()))
    figure, axes = panels(len(titles), height=4.2 if len(titles) <= 3 else 2.6, sharex=True, sharey=True, ax=ax)
    for axis, title in zip(axes, titles, strict=True):
        for name, line in curves[curves["panel"].fillna(title) == title].groupby("name", sort=False):
            faint = {"alpha": 0.55, "markerfacecolor": "white"} if line["panel"].isna().all() else {}
            line = line.assign(layer=line["layer"] / line["layer"].max()) if relative else line
            line_with_band(axis, line, x="layer", y="accuracy", label=short_name(name), **styles[name], **faint)
        for row, dashes in zip(baselines.to_dict("records"), baseline_dashes(baselines["name"]), strict=True):
            if pd.isna(row["panel"]) or row["panel"] == title:
                axis.axhline(row["accuracy"], color=GREY, lw=1, ls=dashes, zorder=1, label=short_name(row["name"]))
        axis.set(title=short_name(str(title)), xlabel="Depth in the network" if relative else "Layer")
        if relative:
            in_percent(axis.xaxis)
        else:
            axis.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 10]))
    axes[0].set_ylabel("Accuracy on held-out data")
    in_percent(axes[0].yaxis)
    if names.any():
        ax.legend() if ax else shared_legend(figure, columns=3, first=[short_name(name) for name in styles])
    return figure


def training_sizes(table: pd.DataFrame) -> Figure:
    """`accuracy` against `training_units`, with a line for each of `features`. Baselines are grey."""
    figure, (axis,) = panels(height=3.6)
    names = list(table["features"].unique())
    baselines = [name for name in names if name in BASELINE_PLACES]
    styles = looks([name for name in names if name not in baselines])
    styles |= {name: {"color": GREY, "ls": ls} for name, ls in zip(baselines, baseline_dashes(baselines), strict=True)}
    for name, look in styles.items():
        line = table[table["features"] == name]
        line_with_band(axis, line, x="training_units", y="accuracy", label=short_name(name), **look)
    axis.set(xscale="log", xlabel="Training tokens", ylabel="Accuracy on held-out data")
    axis.set_xticks(sizes := table["training_units"].unique(), map("{:,}".format, sizes))
    axis.xaxis.set_minor_locator(NullLocator())
    in_percent(axis.yaxis)
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def projection(points: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """Tokens in a plane, coloured by label, with a panel for each layer.

    :param points: `layer, x, y, label`, as from `tonebook.project_layers`.
    :param ax: axes to draw one layer on. By default, a new figure's.
    :returns: the Figure.

    >>> points = pd.DataFrame({"layer": 3, "x": [0, 1], "y": [1, 0], "label": ["1", "2"]})
    >>> tonebook.plot.projection(points).savefig("projection.pdf")
    """
    figure, axes = panels(points["layer"].nunique(), height=3.5, ax=ax)
    labels = sorted(points["label"].unique())
    markers = {label: look["marker"] for label, look in looks(labels).items()}
    style = {"hue_order": labels, "palette": palette(labels), "markers": markers, "s": 16, "alpha": 0.75, "lw": 0}
    for axis, (layer, shown) in zip(axes, points.groupby("layer"), strict=True):
        has_legend = axis is axes[-1] and len(labels) <= _MOST_KEYS
        sns.scatterplot(shown, x="x", y="y", hue="label", style="label", legend=has_legend, ax=axis, **style)
        axis.set(title=f"Layer {layer}", xlabel="First axis", ylabel="Second axis", xticks=[], yticks=[])
        if has_legend:
            sns.move_legend(axis, "center left", bbox_to_anchor=(1, 0.5), title=None)
    return figure
