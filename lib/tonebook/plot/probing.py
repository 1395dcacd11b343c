"""Figures of probing results. They take the tables as saved, so live and recorded runs look alike."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tonebook.plot.style import GREY, dots_with_intervals, looks, panels, short_name

TRAINING = {
    "non-tonal": "Trained without a tone language",
    "tonal": "Trained with a tone language",
    "unstated": "Models",
}
_DASHES = ((0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), "solid")


def layer_figure(accuracy: pd.DataFrame, kinds: pd.DataFrame) -> Figure:
    """Accuracy by layer, one panel for each kind of training. Controls and baselines appear in every panel."""
    kind = accuracy["features"].map(kinds.set_index("features")["kind"])
    shown = [each for each in TRAINING if each in set(kind)]
    figure, axes = panels(len(shown), height=4.6, sharey=True, sharex=True)
    styles = looks(list(accuracy.loc[accuracy["layer"].notna(), "features"].unique()))
    handles = {}
    for axis, training in zip(axes, shown, strict=True):
        for name, line in accuracy[kind.isin([training, "untrained", "text"])].groupby("features", sort=False):
            look = styles[name] | ({} if kind[line.index[0]] == training else {"alpha": 0.55, "mfc": "white"})
            layers = line["layer"].to_numpy(int)
            (handles[name],) = axis.plot(layers, line["accuracy"], markersize=4, **look)
            axis.fill_between(layers, line["ci_low"], line["ci_high"], color=look["color"], alpha=0.15, lw=0)
        for number, baseline in enumerate(accuracy[accuracy["layer"].isna()].itertuples()):
            dashes = _DASHES[number % len(_DASHES)]
            handles[baseline.features] = axis.axhline(baseline.accuracy, color=GREY, lw=1, ls=dashes, zorder=1)
        axis.set(title=TRAINING[training], xlabel="Layer")
        axis.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 4, 10]))
    axes[0].set_ylabel("Accuracy on held-out data")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    names = list(accuracy["features"].unique())
    figure.legend([handles[name] for name in names], map(short_name, names), loc="outside lower center", ncols=3)
    return figure


def interval_figure(table: pd.DataFrame, *, reference: float | None = None, hue: str | None = None) -> Figure:
    """One row for each set of features, with its interval; with `hue`, a point for each of its values."""
    figure, (axis,) = panels(1, height=0.9 + 0.3 * table["features"].nunique())
    dots_with_intervals(
        axis, table.assign(features=table["features"].map(short_name)), row="features", value="accuracy", hue=hue
    )
    if reference is not None:
        axis.axvline(reference, color=GREY, lw=1, zorder=0)
    axis.set(xlabel="Accuracy on held-out data", xlim=(0, 1.01))
    axis.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if hue:
        axis.legend(title=hue, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def confusion_figure(confusions: pd.DataFrame, *, by: str = "features") -> Figure:
    """One matrix for each value of `by`. Rows are actual labels, and sum to 100%."""
    matrices = dict(list(confusions.groupby(by, sort=False)))
    size = confusions["predicted"].nunique()
    columns = 4 if size <= 5 and len(matrices) % 3 else 3 if size <= 8 else 2
    figure, axes = panels(len(matrices), columns=columns, height=min(8.6 / min(columns, len(matrices)), 4))
    for axis, (name, cells) in zip(axes, matrices.items(), strict=True):
        shares = cells.pivot(index="actual", columns="predicted", values="share")
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares.to_numpy() if size <= 14 else np.empty((0, 0))):
            colour = "white" if share > 0.55 else "black"
            axis.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, fontsize=8)
        axis.set_xticks(range(shares.shape[1]), shares.columns, rotation=90 * (shares.columns.str.len().max() > 3))
        axis.set_yticks(range(len(shares)), shares.index)
        axis.set_title(short_name(name))
        axis.spines[:].set_visible(False)
        axis.tick_params(length=0)
    figure.supxlabel("Predicted", fontsize="medium")
    figure.supylabel("Actual", fontsize="medium")
    return figure


def map_figure(points: pd.DataFrame, *, title: str, by: str) -> Figure:
    """One scatter plot for each layer of `probing.maps.held_out_map`."""
    figure, axes = panels(points["layer"].nunique(), height=3.5)
    styles = looks(sorted(points["label"].unique()))
    for axis, (layer, shown) in zip(axes, points.groupby("layer"), strict=True):
        for label, tokens in shown.groupby("label"):
            axis.scatter(tokens["x"], tokens["y"], s=14, alpha=0.75, lw=0, **styles[label])
        axis.set(
            title=f"{short_name(title)}, layer {layer}", xlabel="First axis", ylabel="Second axis", xticks=[], yticks=[]
        )
    keys = [Line2D([], [], ls="", label=label, **look) for label, look in styles.items()]
    figure.legend(handles=keys[:16], title=by, loc="outside right center")
    return figure
