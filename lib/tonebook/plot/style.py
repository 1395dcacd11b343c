"""One colour-blind-safe style for every figure. A numbered tone keeps its colour throughout the book."""

import re
from collections.abc import Sequence
from typing import Any

import matplotlib
import pandas as pd
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator, PercentFormatter

# Okabe and Ito's palette, with a darker yellow that shows on white.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999933")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#666666"
WIDTH = 8.0  # Inches: the page's column.
_HANZI_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
    "Droid Sans Fallback", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei",
)  # fmt: skip


def use_style() -> None:
    installed = set(font_manager.get_font_names())
    matplotlib.rcParams.update(
        {
            "font.family": ["DejaVu Sans", *(name for name in _HANZI_FONTS if name in installed)],
            "font.size": 9.5,
            "text.parse_math": False,  # A label may hold dollar signs.
            "axes.titlesize": 10,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "legend.fontsize": 9,
        }
    )


def panels(count: int, *, columns: int = 3, height: float = 2.8, **sharing: Any) -> tuple[Figure, list[Any]]:
    """A figure as wide as the page, and its axes in reading order."""
    use_style()
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, height * rows), layout=ConstrainedLayoutEngine(wspace=0.05))
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def looks(labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each label: by its number for tones 1 to 8, else in order."""
    numbered = all(re.fullmatch("T?[1-8]", label) for label in labels)
    places = [int(label[-1]) - 1 for label in labels] if numbered else list(range(len(labels)))
    return {
        label: {"color": PALETTE[place % 8], "marker": MARKERS[(place + place // 8) % 8]}
        for label, place in zip(labels, places, strict=True)
    }


def dots_with_intervals(axis: Any, table: pd.DataFrame, *, row: str, value: str, hue: str | None) -> None:
    """A line of the axis for each value of `row`, and on it a dot for each value of `hue`."""
    names = list(table[row].unique())
    groups = list(table.groupby(hue, sort=False)) if hue else [("", table)]
    for number, (label, rows) in enumerate(groups):
        heights = rows[row].map(names.index) + min(0.28, 0.8 / len(groups)) * (number - (len(groups) - 1) / 2)
        axis.hlines(heights, rows["ci_low"], rows["ci_high"], color=PALETTE[number % 8])
        axis.plot(rows[value], heights, MARKERS[number % 8], color=PALETTE[number % 8], markersize=4.5, label=label)
    axis.set_yticks(range(len(names)), names)
    axis.set(ylim=(len(names) - 0.5, -0.5), axisbelow=True)
    axis.grid(axis="y", color="#eeeeee")


def line_with_band(axis: Any, table: pd.DataFrame, *, x: str, y: str, **look: Any) -> None:
    axis.plot(table[x], table[y], markersize=4, **look)
    axis.fill_between(table[x], table["ci_low"], table["ci_high"], color=look["color"], alpha=0.15, lw=0)


def shared_legend(figure: Figure, *, columns: int = 4) -> None:
    """One entry for each label of any panel, under the figure."""
    entries = {
        label: handle for axis in figure.axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def in_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def short_name(model: str) -> str:
    """A hub name without its owner."""
    return re.sub(r"[\w.-]+/(?=\S)", "", model)
