"""Scores with their intervals, and confusions: the figures of any classifier."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonebook.plot.style import GREY, dots_with_intervals, in_percent, panels, short_name

_LABELS = {"accuracy": "Accuracy on held-out data", "macro_f1": "Macro F1 on held-out data"}
_MOST_ANNOTATED = 14


def intervals(
    table: pd.DataFrame,
    *,
    x: str | None = None,
    y: str | None = None,
    hue: str | None = None,
    reference: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """A dot for each row of a table, with its interval.

    :param table: has the columns `ci_low` and `ci_high`.
    :param x: the column of values. By default, the one before `ci_low`. `accuracy` is shown in percent.
    :param y: the column that names the lines. By default, the first that is not `hue`.
    :param hue: a column with a dot on each line for each of its values.
    :param reference: where to draw a vertical line, such as chance, in the units of `x`.
    :param ax: axes to draw on. By default, a new figure's.
    :returns: the Figure.

    >>> scores = tonebook.recorded("tone_encoding").tables["best_layers"]
    >>> tonebook.plot.intervals(scores, reference=0.25).savefig("scores.pdf")
    """
    x = x or table.columns[list(table).index("ci_low") - 1]
    y = y or next(column for column in table if column != hue)
    dots = table[hue].nunique() if hue else 1
    figure, (axis,) = panels(height=0.9 + table[y].nunique() * max(0.3, 0.12 * dots), ax=ax)
    dots_with_intervals(axis, table, row=y, value=x, hue=hue)
    if y in ("features", "model"):
        axis.set_yticklabels([short_name(str(name)) for name in table[y].unique()])
    if reference is not None:
        axis.axvline(reference, color=GREY, lw=1, zorder=0)
    axis.set(xlabel=_LABELS.get(x, x.replace("_", " ").capitalize()))
    if x in _LABELS:
        axis.set(xlim=(0, 1.01))
    if x == "accuracy":
        in_percent(axis.xaxis)
    if hue:
        axis.legend(title=hue.replace("_", " "), loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def confusions(table: pd.DataFrame, *, by: str | None = None, ax: Axes | None = None) -> Figure:
    """Confusion matrices in percent. Each row is an actual label, and shows where its tokens went.

    :param table: has the columns `actual`, `predicted` and `share` (0 to 1).
    :param by: a column with a panel for each of its values. By default, the table's other columns together.
    :param ax: axes to draw one matrix on. By default, a new figure's.
    :returns: the Figure.

    >>> table = tonebook.recorded("tone_encoding").tables["confusions"]
    >>> tonebook.plot.confusions(table.query("features == 'F0'")).savefig("confusions.pdf")
    """
    keys = [by] if by else [column for column in table if column not in ("actual", "predicted", "share")]
    matrices = dict(list(table.groupby(keys, sort=False, dropna=False))) if keys else {(): table}
    size = table["predicted"].nunique()
    columns = 4 if size <= 5 and len(matrices) % 3 else 3 if size <= 8 else 2
    figure, axes = panels(len(matrices), columns=columns, height=min(8.6 / min(columns, len(matrices)), 4), ax=ax)
    for axis, (names, cells) in zip(axes, matrices.items(), strict=True):
        shares = 100 * cells.pivot(index="actual", columns="predicted", values="share")
        numbers = {"annot": size <= _MOST_ANNOTATED, "fmt": ".0f", "annot_kws": {"size": "small"}}
        ticks = {"xticklabels": True, "yticklabels": True}
        sns.heatmap(shares, vmin=0, vmax=100, cmap="Blues", cbar=False, square=True, ax=axis, **numbers, **ticks)
        axis.set(title=short_name(", ".join(map(str, names))), xlabel="Predicted", ylabel="Actual")
        axis.tick_params(length=0, labelrotation=0)
        axis.tick_params("x", labelrotation=90 * (shares.columns.astype(str).str.len().max() > 3))
    return figure
