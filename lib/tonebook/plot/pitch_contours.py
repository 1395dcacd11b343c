"""Mean F0 contours."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonebook.acoustics.scales import mean_contours
from tonebook.plot.style import looks, panels

MOST_PANELS, MOST_LABELS = 20, 12
_UNITS = {
    "hertz": "F0 (Hz)",
    "z": "F0 (z-score within speaker)",
    "semitones": "F0 (semitones)",
    "chao": "F0 (Chao levels)",
}
_BANDS = (["ci_low", "ci_high"], ["lower_quartile", "upper_quartile"])


def contours(tokens: pd.DataFrame, *, by: str = "tone", panel: str | None = None, ax: Axes | None = None) -> Figure:
    """Draw each tone's mean contour, with its 95% confidence band.

    :param tokens: contours, or a table from `mean_contours`. Of more than 12 labels, the commonest are drawn.
    :param by: the column that holds the labels, which titles the legend.
    :param panel: a column, such as `speaker`, with a panel for each of its first 20 values.
    :param ax: where to draw, if there is one panel.
    :returns: the Figure.

    >>> tokens = pd.DataFrame({"speaker": "mei", "tone": "rise", "f0_0": [100, 110], "f0_1": [200, 220]})
    >>> tonebook.plot.contours(tokens).savefig("tones.pdf")
    """
    means = tokens if {"position", "mean"} <= set(tokens) else mean_contours(tokens, by=by, panel=panel)
    means = means.dropna(subset="mean")
    means = means.assign(label=means["label"].astype(str), time=100 * means["position"])
    sizes = means.groupby("label")["tokens"].sum() if "tokens" in means else means["label"].value_counts()
    styles = looks(sorted(sizes.nlargest(MOST_LABELS).index))
    parts = list(means.groupby("panel", sort=False))[:MOST_PANELS] if "panel" in means else [("", means)]
    height = 3.2 if len(parts) <= 5 else 1.7
    figure, axes = panels(len(parts), columns=5, height=height, ax=ax, sharex=True, sharey=True)
    band, handles = next((columns for columns in _BANDS if set(columns) <= set(means)), None), {}
    for axis, (title, table) in zip(axes, parts, strict=True):
        for label, line in table[table["label"].isin(styles)].groupby("label"):
            look = styles[str(label)] | {"markersize": 4, "markevery": max(len(line) // 5, 1), "markeredgewidth": 0}
            handles[label] = sns.lineplot(line, x="time", y="mean", estimator=None, ax=axis, **look).lines[-1]
            if band:
                axis.fill_between(line["time"], *line[band].to_numpy().T, color=look["color"], alpha=0.15, lw=0)
        axis.set(title=title, xlabel="", ylabel="")
    time, unit = "Time through the token (%)", means["f0_unit"].iloc[0] if "f0_unit" in means else "z"
    legend = {"handles": [handles[label] for label in sorted(handles)], "labels": sorted(handles), "title": by}
    if len(axes) == 1:
        axes[0].set(xlabel=time, ylabel=_UNITS.get(unit, f"F0 ({unit})"))
        axes[0].legend(loc="center left", bbox_to_anchor=(1, 0.5), **legend)
    else:
        figure.supxlabel(time, fontsize="medium")
        figure.supylabel(_UNITS.get(unit, f"F0 ({unit})"), fontsize="medium")
        figure.legend(loc="outside right center", **legend)
    return figure
