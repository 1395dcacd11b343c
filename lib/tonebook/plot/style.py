"""A colour-blind-safe seaborn theme, which gives way to the reader's own. A tone or a model keeps its colour."""

import io
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, cast

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tonebook.errors import InputError

# Okabe and Ito's palette, with a darker yellow that shows on white.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999933")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#666666"
WIDTH = 8.0  # Inches: the page's column.
_HANZI_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei",
    "Droid Sans Fallback", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei",
)  # fmt: skip
_MODEL_PLACES = {
    "whisper-tiny": 0, "whisper-tiny.en": 5, "whisper-base": 2, "whisper-base.en": 7, "whisper-small": 3,
    "whisper-small.en": 1, "wav2vec2-base-960h": 6,
}  # fmt: skip
_DASHES = ("solid", (0, (1, 1.5)), (0, (5, 2)), (0, (6, 2, 1, 2)), (0, (9, 2, 1, 2, 1, 2)))
BASELINE_PLACES = {"majority class": 0, "F0": 1, "MFCC": 2, "normalised F0": 3, "phonetician's baseline": 4}
_THEME = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False, "axes.titlesize": 10}


class NotebookFigure(Figure):
    """Shows as a cell's last value, though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def use_style() -> None:
    """Set the book's theme for all later figures.

    The first plot does this by itself, unless you have set a style. So to restyle the figures, call
    `seaborn.set_theme` or `matplotlib.style.use` at any time before drawing them.

    :returns: nothing.

    >>> tonebook.plot.use_style()
    """
    sns.set_theme("paper", "ticks", list(PALETTE), font="DejaVu Sans", color_codes=False, rc=_THEME)


@cache
def _style_once() -> None:
    keys: list[Any] = [*sns.axes_style(), *sns.plotting_context(), "axes.prop_cycle"]
    if all(matplotlib.rcParams[key] == matplotlib.rcParamsDefault[key] for key in keys):
        use_style()
    matplotlib.rcParams["text.parse_math"] = False  # A label may hold dollar signs.


def panels(
    count: int = 1, *, columns: int = 3, height: float = 2.8, ax: Axes | None = None, **sharing: Any
) -> tuple[Figure, list[Any]]:
    """A figure as wide as the page, and its axes in reading order. Given `ax`, that one and its figure."""
    if ax is not None:
        if count > 1:
            raise InputError(f"This plot has {count} panels, and `ax` holds one. Leave `ax` out, or plot fewer rows.")
        return cast(Figure, ax.get_figure(root=True)), [ax]
    _style_once()
    fallbacks = sorted(set(_HANZI_FONTS) & set(font_manager.get_font_names()), key=_HANZI_FONTS.index)
    matplotlib.rcParams["font.family"] = list(dict.fromkeys([*matplotlib.rcParams["font.family"], *fallbacks]))
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = NotebookFigure(figsize=(WIDTH, height * rows), layout=ConstrainedLayoutEngine(wspace=0.05))
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def _places(labels: Iterable[str], fixed: Mapping[str, int]) -> list[int]:
    """The other labels take, in order, the places that are left."""
    known = [fixed.get(short_name(str(label))) for label in labels]
    free = (place for place in itertools.count() if place not in known)
    return [next(free) if place is None or place in known[:at] else place for at, place in enumerate(known)]


def baseline_dashes(labels: Iterable[str]) -> list[Any]:
    return [_DASHES[place % len(_DASHES)] for place in _places(labels, BASELINE_PLACES)]


def looks(labels: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour of the current palette, and a marker, for each label: fixed for tones 1 to 8 and the book's models."""
    _style_once()
    numbered, colours = all(re.fullmatch("T?[1-8]", str(label)) for label in labels), sns.color_palette()
    places = [int(str(label)[-1]) - 1 for label in labels] if numbered else _places(labels, _MODEL_PLACES)
    return {
        label: {"color": colours[place % len(colours)], "marker": MARKERS[(place + place // 8) % 8]}
        for label, place in zip(labels, places, strict=True)
    }


def palette(labels: Sequence[str]) -> dict[str, Any]:
    """The colours of `looks`, as seaborn's `palette`."""
    return {label: look["color"] for label, look in looks(labels).items()}


def dots_with_intervals(axis: Any, table: pd.DataFrame, *, row: str, value: str, hue: str | None) -> None:
    """A line of the axis for each value of `row`, and on it a dot for each value of `hue`."""
    names = list(table[row].unique())
    groups = dict(list(table.groupby(hue, sort=False))) if hue else {"": table}
    for number, (label, look) in enumerate(looks(list(groups)).items()):
        rows, shift = groups[label], min(0.28, 0.8 / len(groups)) * (number - (len(groups) - 1) / 2)
        heights = rows[row].map(names.index).to_numpy(float) + shift
        axis.hlines(heights, rows["ci_low"], rows["ci_high"], color=look["color"])
        sns.scatterplot(x=rows[value].to_numpy(float), y=heights, ax=axis, label=str(label), legend=False, lw=0, **look)
    axis.set_yticks(range(len(names)), map(str, names))
    axis.set(ylim=(len(names) - 0.5, -0.5), axisbelow=True)
    axis.grid(axis="y", color="#eeeeee")


def line_with_band(axis: Any, table: pd.DataFrame, *, x: str, y: str, **look: Any) -> None:
    along, values = table[x].to_numpy(float), table[y].to_numpy(float)
    look = {"markersize": 4, "markeredgecolor": look["color"]} | look
    sns.lineplot(x=along, y=values, estimator=None, ax=axis, legend=False, **look)
    axis.fill_between(along, table["ci_low"], table["ci_high"], color=look["color"], alpha=0.15, lw=0)


def shared_legend(figure: Figure, *, columns: int = 4, first: Sequence[str] = ()) -> None:
    """One entry for each label of any panel, under the figure. `first` are labels to lead with."""
    entries = {
        label: handle for axis in figure.axes for handle, label in zip(*axis.get_legend_handles_labels(), strict=True)
    }
    entries = {label: entries[label] for label in first if label in entries} | entries
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def in_percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def short_name(model: str) -> str:
    """A hub name without its owner."""
    return re.sub(r"[\w.-]+/(?=\S)", "", model)
