"""Figures of intonation classes and their prediction."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tonebook.plot.style import GREY, panels


def shapes(summary: pd.DataFrame) -> Figure:
    """A small panel for each contour class, with its mean shape and its size.

    :param summary: of the `Classes` from `find_global_classes` or `find_local_classes`.
    :returns: the Figure.

    >>> tonebook.plot.shapes(tonebook.recorded("intonation_classes").tables["global_classes"]).savefig("classes.pdf")
    """
    if is_global := "slope" in summary:
        summary = summary.merge(pd.Series([0, 1], name="position"), how="cross")
        summary["semitones"] = summary["slope"] * (summary["position"] - 0.5)
    classes = summary.groupby("label", sort=False)
    figure, axes = panels(len(classes), columns=6 if is_global else 5, height=2.0, sharex=True, sharey=True)
    for axis, (label, line) in zip(axes, classes, strict=True):
        axis.axhline(0, color=GREY, lw=0.5, ls=":")
        sns.lineplot(line, x="position", y="semitones", estimator=None, ax=axis)
        size, syllables = line[["phrases" if is_global else "segments", "syllables"]].iloc[0]
        axis.set(title=f"{label} ({size:.0f})\n{syllables:.1f} syllables", xticks=[0, 1], xlabel="", ylabel="")
    figure.supxlabel(f"Normalised time through the {'phrase' if is_global else 'segment'}", fontsize="medium")
    figure.supylabel("Semitones", fontsize="medium")
    return figure


def significance(tests: pd.DataFrame) -> Figure:
    """Which classifier beats which, by the usual test and the corrected one: `*` for p below 0.05, `**` below 0.01.

    :param tests: the second table from `compare_predictions`.
    :returns: the Figure.

    >>> tests = tonebook.recorded("intonation_classes").tables["local_significance"]
    >>> tonebook.plot.significance(tests).savefig("tests.pdf")
    """
    rows, columns = (
        (tests[name] + ", " + tests[pool]).str.removesuffix(", none")
        for name, pool in (("classifier", "feature_pool"), ("rival", "rival_pool"))
    )
    numbers = {name: number for number, name in enumerate(rows.unique(), 1)}
    figure, axes = panels(2, height=1 + 0.22 * len(numbers), sharey=True)
    for axis, p, title in zip(axes, ("p", "p_corrected"), ("Paired t test", "Corrected"), strict=True):
        levels = (tests[p] < 0.05).astype(int) + (tests[p] < 0.01)
        stars = pd.crosstab(rows.map(numbers), columns.map(numbers), levels, aggfunc="sum").fillna(0).astype(int)
        look = {"cmap": "Blues", "vmin": 0, "vmax": 4, "cbar": False, "xticklabels": True}
        names = [f"{name}  {number}" for name, number in numbers.items()]
        sns.heatmap(stars, annot=stars.map("*".__mul__), fmt="", yticklabels=names, ax=axis, **look)
        axis.set(title=title, xlabel="", ylabel="")
        axis.tick_params(length=0, labelrotation=0)
    return figure
