"""Pictures of sound: waveforms, pitch tracks, spectrograms and tiers, against time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tonebook.annotations import Tier
from tonebook.audio import RATE
from tonebook.plot.style import GREY, WIDTH, looks, panels

_MOST_TIERS = 5
_HERTZ_TICKS = (50, 75, 100, 125, 150, 200, 250, 300, 400, 600, 800, 1200)


def _draw_tiers(axis: Any, tiers: Sequence[Tier]) -> None:
    """Intervals as boxes and points as ticks, one row for each tier, as in Praat."""
    points_a_second = 0.85 * 72 * WIDTH / (max(end for tier in tiers for _, end, _ in tier.intervals) or 1)
    for row, tier in enumerate(tiers):
        size, edges = 6.5 if len(tier.intervals) > 14 else 8.5, [time for each in tier.intervals for time in each[:2]]
        axis.vlines(edges, row - 0.5, row - (0.25 if tier.is_points else -0.5), color=GREY, lw=0.7)
        axis.axhline(row - 0.5, color=GREY, lw=0.4)
        for start, end, label in tier.intervals:
            is_tight = 2 < len(label) < 7 and 0 < (end - start) * points_a_second < 0.52 * size * len(label)
            look = {"fontsize": size, "rotation": 90 * is_tight, "in_layout": False}
            axis.text((start + end) / 2, row, label[:30], ha="center", va="center", **look)
    axis.set_yticks(range(len(tiers)), [tier.name for tier in tiers])
    axis.set_ylim(len(tiers) - 0.5, -0.5)
    axis.tick_params(axis="y", length=0)


def _stacked(heights: list[float], tiers: Sequence[Tier]) -> tuple[Figure, list[Any]]:
    """Panels on one time axis, over the tiers. Points, such as ToBI's, come first."""
    tiers = sorted((tier for tier in tiers if tier.intervals), key=lambda tier: not tier.is_points)[:_MOST_TIERS]
    ratios = heights + [0.3 * len(tiers)] * bool(tiers)
    height = (sum(ratios) + 0.5) / len(ratios)
    figure, axes = panels(len(ratios), columns=1, height=height, sharex=True, height_ratios=ratios)
    axes[-1].set_xlabel("Time (s)")
    if tiers:
        _draw_tiers(axes[-1], tiers)
    return figure, axes[: len(heights)]


def _draw_pitch(axis: Any, tracks: Mapping[str, pd.DataFrame]) -> None:
    for name, look in looks(list(tracks)).items():
        times, f0 = tracks[name][["time", "f0"]].to_numpy().T
        sns.scatterplot(x=times, y=f0, s=9, lw=0, label=name, legend=False, ax=axis, **look)
    axis.set(ylabel="F0 (Hz)", yscale="log")
    axis.autoscale(axis="y")
    low, high = axis.get_ylim()
    ticks = [tick for tick in _HERTZ_TICKS if low <= tick <= high]
    ticks = ticks if len(ticks) > 1 else sorted({round(low), round(high)})
    axis.set_yticks(ticks, map(str, ticks))
    axis.minorticks_off()


def pitch_tracks(
    tracks: Mapping[str, pd.DataFrame], *, samples: np.ndarray | None = None, tiers: Sequence[Tier] = ()
) -> Figure:
    """Pitch tracks on a logarithmic axis, where an octave is the same height everywhere.

    :param tracks: by name, tables of `time` in seconds and `f0` in hertz.
    :param samples: a waveform at 16 kHz, to draw above.
    :param tiers: up to five to draw below, such as a clip's.
    :returns: the Figure.

    >>> tonebook.plot.pitch_tracks({"rise": pd.DataFrame({"time": [0, 1], "f0": [100, 200]})}).savefig("f0.pdf")
    """
    figure, axes = _stacked([2.2] if samples is None else [1.2, 1.4], tiers)
    if samples is not None:
        axes[0].plot(np.arange(len(samples)) / RATE, samples, lw=0.4)
        axes[0].set(ylabel="Amplitude", xlim=(0, len(samples) / RATE))
    _draw_pitch(axes[-1], tracks)
    if len(tracks) > 1:
        figure.legend(loc="outside upper center", ncols=4, markerscale=2)
    return figure


def spectrograms(
    tables: Mapping[str, pd.DataFrame], *, tracks: pd.DataFrame | None = None, tiers: Sequence[Tier] = ()
) -> Figure:
    """Frames of anything against time: spectra, mel bands, cepstra or a recogniser's probabilities. Darker is more.

    :param tables: by title, tables indexed by time in seconds. The columns go up the side.
    :param tracks: columns to draw as dots over the first, indexed by time, such as formants.
    :param tiers: up to five to draw below, such as a clip's.
    :returns: the Figure.

    >>> noise = np.random.default_rng(0).normal(size=4000)
    >>> tonebook.plot.spectrograms({"noise": tonebook.log_mel(noise)}).savefig("noise.pdf")
    """
    are_named = [table.columns.dtype.kind not in "iuf" for table in tables.values()]
    heights = [
        0.6 + 0.14 * each.shape[1] if named else 1.6 for each, named in zip(tables.values(), are_named, strict=True)
    ]
    figure, axes = _stacked(heights, tiers)
    for axis, (title, table), is_named in zip(axes, tables.items(), are_named, strict=True):
        side = np.arange(table.shape[1]) if is_named else table.columns.to_numpy()
        reach = [(along[-1] - along[0]) / max(len(along) - 1, 1) / 2 or 0.5 for along in (table.index, side)]
        extent = table.index[0] - reach[0], table.index[-1] + reach[0], side[0] - reach[1], side[-1] + reach[1]
        scale = {"vmin": 0, "vmax": 1} if 0 <= table.min(axis=None) <= table.max(axis=None) <= 1 else {}
        axis.imshow(table.T, origin="lower", aspect="auto", extent=extent, cmap="Greys", **scale)
        label = str(table.columns.name or "")
        axis.set(title=title, ylabel=label[:1].upper() + label[1:], ylim=extent[2:])
        if is_named:
            axis.set_yticks(side, table.columns)
            axis.invert_yaxis()
        else:
            axis.locator_params("y", integer=True)
    if tracks is not None:
        axes[0].plot(tracks, ".", color="C3", markersize=4.5, markeredgewidth=0)
    return figure


def vowel(periods: np.ndarray, spectrum: pd.Series, formants: pd.Series) -> Figure:
    """A few periods of a waveform with their samples, beside a spectrum with its formants.

    :param periods: samples at 16 kHz.
    :param spectrum: decibels by hertz: a row of `spectrogram`.
    :param formants: hertz by name: a row of `track_formants`.
    :returns: the Figure.

    >>> wave = np.sin(np.arange(2000) / 5)
    >>> figure = tonebook.plot.vowel(wave[:200], tonebook.spectrogram(wave).iloc[20], pd.Series({"F1": 500}))
    """
    figure, (left, right) = panels(2, height=2.7)
    sns.lineplot(x=1000 * np.arange(len(periods)) / RATE, y=periods, lw=0.6, marker=".", ms=3, mew=0, ax=left)
    sns.lineplot(x=spectrum.index, y=spectrum.to_numpy(), lw=0.8, estimator=None, ax=right)
    for name, frequency in formants.dropna().items():
        right.axvline(frequency, color="C3", lw=0.9, ls="--")
        right.text(frequency, 1.02, name, color="C3", ha="center", transform=right.get_xaxis_transform())
    left.set(xlabel="Time (ms)", ylabel="Amplitude")
    right.set(xlabel="Frequency (Hz)", ylabel="Level (dB)")
    return figure


def tunes(tracks: Mapping[str, pd.DataFrame], marks: Mapping[str, Tier]) -> Figure:
    """A small panel for each pitch track, with its marks, such as ToBI's.

    :param tracks: by title, tables of `time` in seconds and `f0` in hertz.
    :param marks: by the same titles, tiers of points.
    :returns: the Figure.

    >>> figure = tonebook.plot.tunes({"rise": pd.DataFrame({"time": [0, 1], "f0": [100, 200]})}, {})
    """
    figure, axes = panels(len(tracks), height=2.0, sharex=True, sharey=True)
    for axis, (title, track) in zip(axes, tracks.items(), strict=True):
        sns.scatterplot(track, x="time", y="f0", s=6, lw=0, ax=axis)
        for number, (time, _, label) in enumerate(marks[title].intervals if title in marks else ()):
            axis.axvline(time, color=GREY, lw=0.6, ls=":")
            side = "left" if number else "right"
            axis.text(time, 1, f" {label} ", ha=side, va="top", fontsize=8, transform=axis.get_xaxis_transform())
        axis.set(title=title, xlabel="", ylabel="")
        axis.margins(x=0.2, y=0.2)
    figure.supxlabel("Time (s)", fontsize="medium")
    figure.supylabel("F0 (Hz)", fontsize="medium")
    return figure
