"""What a chapter puts on its page. All text is escaped here, so a user's labels stay text."""

import base64
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile
from IPython.display import HTML, display
from matplotlib import pyplot
from matplotlib.figure import Figure

from tonebook.audio import RATE

figure_keepers: list[Callable[[Figure, str, str], None]] = []  # The run in progress, if there is one.
_source = ""
_MOST_ROWS = 60
_INTERVAL = re.compile(r"\(([−+\d.,]+) to ([−+\d.,]+)\)")


def _show(markup: str) -> None:
    display(HTML(f'<div class="tonebook tex2jax_ignore mathjax_ignore">{markup}</div>'))


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def say(*sentences: str) -> None:
    _show(f"<p>{escape(' '.join(filter(None, sentences)))}</p>")


def heading(text: str) -> None:
    """For a section that only some runs have."""
    _show(f"<h2>{escape(text)}</h2>")


def figures_from(source: str) -> None:
    """A sentence that ends the caption of every later figure, so that each says which corpus and run it shows."""
    global _source
    _source = source


def figure_markup(figure: Figure, caption: str) -> str:
    """The caption's first sentence is also the alt text."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=170, facecolor="white", metadata={"Software": None})
    return (
        f'<figure><img src="{_data_url("image/png", image.getvalue())}" style="max-width:100%" '
        f'alt="{escape(caption.split(". ")[0])}"><figcaption>{escape(caption)}</figcaption></figure>'
    )


def show_figure(figure: Figure, caption: str, *, name: str = "") -> None:
    """A run also saves it, under `name` or else the caption's first words."""
    _show(figure_markup(figure, f"{caption} {_source}".strip()))
    if figure.canvas.manager:  # Made by pyplot, which would show it a second time.
        pyplot.close(figure)
    for keep in figure_keepers:
        keep(figure, name, caption)


def show(content: Figure | pd.DataFrame | str, caption: str = "", *, name: str = "") -> None:
    """Put a figure, a table or a sentence on a notebook's page.

    :param content: a Figure, a DataFrame, or text. Labels are shown as text, never as markup.
    :param caption: goes under a figure or a table.
    :param name: a run also saves a figure as `figures/CHAPTER/NAME.svg` and `.pdf`.
    :returns: nothing.

    >>> tonebook.show("Four tones.")
    <IPython.core.display.HTML object>
    """
    if isinstance(content, str):
        say(content)
    elif isinstance(content, pd.DataFrame):
        show_table(content, caption)
    else:
        show_figure(content, caption, name=name)


def _numbers(column: pd.Series) -> pd.Series:
    """As many decimals in every row as give the largest three digits, unless that would hide the smallest."""
    sizes = column[np.isfinite(column) & (column != 0)].abs()
    decimals = 0 if (sizes % 1 == 0).all() else max(3 - math.ceil(math.log10(sizes.max())), 0)
    form = ".3g" if (sizes < 10.0**-decimals).any() else f",.{decimals}f"
    return column.map(lambda value: format(value, form).replace("-", "−"), na_action="ignore")


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """With our own column names as headings."""
    return table.rename(columns=lambda name: name[0].upper() + name[1:].replace("_", " "))


def table_markup(table: pd.DataFrame, caption: str) -> str:
    shown = table.head(_MOST_ROWS).apply(lambda column: _numbers(column) if column.dtype.kind == "f" else column)
    markup = shown.astype(object).fillna("").to_html(index=False, border=0, float_format="{:.3g}".format)
    markup = _INTERVAL.sub(r"(\1&nbsp;to&nbsp;\2)", markup)
    if len(table) > _MOST_ROWS:
        caption += f" The first {_MOST_ROWS} of {len(table)} rows."
    return f'<figure><div class="scrolls">{markup}</div><figcaption>{escape(caption)}</figcaption></figure>'


def show_table(table: pd.DataFrame, caption: str = "") -> None:
    _show(table_markup(table, caption))


def play(clips: Sequence[tuple[str, np.ndarray]], caption: str, *, allowed: bool) -> None:
    """Embed (label, samples) clips. A page travels, so voices go in only where `allowed`."""
    if not allowed:
        say("These recordings are not marked as redistributable, so the page plays none. Set embed_audio to hear them.")
        return
    players = ""
    for label, samples in clips:
        sound = io.BytesIO()
        soundfile.write(sound, samples / max(np.abs(samples).max() / 0.9, 1e-6), RATE, "PCM_16", format="WAV")
        source = _data_url("audio/wav", sound.getvalue())
        players += f'<label>{escape(label)}<audio controls aria-label="{escape(label)}" src="{source}"></audio></label>'
    _show(f'<figure><div class="players">{players}</div><figcaption>{escape(caption)}</figcaption></figure>')


def without_paths(value: Any) -> str:
    """A parameter's value for a page, which may be shared. A path, relative or not, shows only its last part."""
    if isinstance(value, dict):
        return ", ".join(f"{without_paths(key)}: {without_paths(each)}" for key, each in value.items())
    if isinstance(value, list | tuple | set):
        return ", ".join(map(without_paths, value))
    with suppress(OSError, RuntimeError, ValueError):  # Too long for a path, or the home of nobody.
        if (path := Path(str(value)).expanduser()).is_absolute() or (str(value) and path.exists()):
            return path.resolve().name
    return str(value)


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def difference(row: Mapping[str, Any] | pd.Series) -> str:
    return with_interval(row["difference"], row["ci_low"], row["ci_high"], signed=True)


def with_interval(value: float, low: float, high: float, *, signed: bool = False) -> str:
    """'93.1% (91.0 to 95.2)', or for a difference '+2.0 points (-0.3 to +4.1)'."""
    if signed:
        return f"{100 * value:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})".replace("-", "−")
    return f"{percent(value)} ({100 * low:.1f} to {100 * high:.1f})"
