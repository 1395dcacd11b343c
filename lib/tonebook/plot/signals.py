"""Pictures of sound, for the primer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tonebook.acoustics import spectra
from tonebook.annotations import Tier
from tonebook.audio import RATE, excerpt
from tonebook.intonation.clip import Clip
from tonebook.plot.style import GREY, PALETTE, WIDTH, panels

_MOST_TIERS = 5


def _picture(axis: Any, picture: spectra.Picture, *, top: float, **options: Any) -> None:
    extent = (0, picture.seconds, 0, top)
    axis.imshow(picture.values, origin="lower", aspect="auto", extent=extent, **{"cmap": "Greys"} | options)


def draw_tiers(axis: Any, tiers: Sequence[Tier]) -> None:
    """Intervals as boxes and points as ticks, one row for each tier, as in Praat."""
    points_a_second = 0.85 * 72 * WIDTH / max((end for tier in tiers for _, end, _ in tier.intervals), default=1)
    for row, tier in enumerate(tiers):
        size = 6.5 if len(tier.intervals) > 14 else 8.5
        for start, end, label in tier.intervals:
            axis.vlines([start, end], row - 0.5, row - (0.25 if tier.is_points else -0.5), color=GREY, lw=0.7)
            is_tight = 2 < len(label) < 7 and 0 < (end - start) * points_a_second < 0.52 * size * len(label)
            look = {"fontsize": size, "rotation": 90 * is_tight, "in_layout": False}
            axis.text((start + end) / 2, row, label[:30], ha="center", va="center", **look)
        axis.axhline(row - 0.5, color=GREY, lw=0.4)
    axis.set_yticks(range(len(tiers)), [tier.name for tier in tiers])
    axis.set_ylim(len(tiers) - 0.5, -0.5)
    axis.tick_params(axis="y", length=0)


def stacked(heights: Sequence[float]) -> tuple[Figure, list[Any]]:
    figure, axes = panels(
        len(heights), columns=1, height=(sum(heights) + 0.5) / len(heights), sharex=True, height_ratios=heights
    )
    axes[-1].set_xlabel("Time (s)")
    return figure, axes


def overview_figure(clip: Clip) -> Figure:
    """Waveform, pitch and tiers."""
    tiers = sorted((tier for tier in clip.tiers if tier.intervals), key=lambda tier: not tier.is_points)[:_MOST_TIERS]
    figure, axes = stacked([1.2, 1.3, *([0.3 * len(tiers)] if tiers else [])])
    axes[0].plot(np.arange(len(clip.samples)) / RATE, clip.samples, color=PALETTE[0], lw=0.4)
    axes[0].set(ylabel="Amplitude", xlim=(0, clip.seconds))
    axes[1].plot(*clip.track, ".", color=PALETTE[3], markersize=3)
    axes[1].set_ylabel("F0 (Hz)")
    if tiers:
        draw_tiers(axes[2], tiers)
    return figure


def spectrogram_pair(sounds: Mapping[str, np.ndarray], *, window: float = 0.02) -> Figure:
    figure, axes = panels(len(sounds), height=2.6, sharey=True)
    for axis, (title, samples) in zip(axes, sounds.items(), strict=True):
        _picture(axis, spectra.spectrogram(samples, window=window), top=RATE / 2000)
        axis.set(title=title, xlabel="Time (s)")
    axes[0].set_ylabel("Frequency (kHz)")
    return figure


def vowel_figure(clip: Clip, time: float, formants: np.ndarray) -> Figure:
    """A few periods of the waveform with its samples, and their spectrum."""
    figure, (wave, spectrum) = panels(2, height=2.7)
    periods = excerpt(clip.samples, (time - 0.008, time + 0.008))
    wave.plot(1000 * np.arange(len(periods)) / RATE, periods, ".-", color=PALETTE[0], lw=0.6, markersize=2)
    wave.set(xlabel="Time (ms)", ylabel="Amplitude")
    spectrum.plot(*spectra.spectrum(excerpt(clip.samples, (time - 0.02, time + 0.02))), color=PALETTE[0], lw=0.8)
    for number, frequency in enumerate(formants, 1):
        if frequency > 0:
            spectrum.axvline(frequency, color=PALETTE[3], lw=0.9, ls="--")
            spectrum.text(frequency, 9, f"F{number}", color=PALETTE[3], ha="center")
    spectrum.set(xlabel="Frequency (Hz)", ylabel="Level (dB)", xlim=(0, 4500), ylim=(-75, 8))
    return figure


def spectrogram_figure(clip: Clip, formants: np.ndarray) -> Figure:
    """A short window with the formants at the voiced frames, and a long window."""
    figure, axes = stacked([1.9, 1.9])
    for axis, window in zip(axes, (0.005, 0.04), strict=True):
        _picture(axis, spectra.spectrogram(clip.samples, window=window), top=RATE / 2000)
        axis.set(title=f"A window of {1000 * window:.0f} ms", ylabel="Frequency (kHz)", ylim=(0, 5))
    axes[0].plot(clip.voiced[0], formants.T / 1000, ".", color=PALETTE[3], markersize=2)
    return figure


def tracks_figure(tracks: Mapping[str, tuple[np.ndarray, np.ndarray]], colours: Sequence[str] = PALETTE) -> Figure:
    """Pitch tracks on a logarithmic axis, where an octave is the same height everywhere."""
    figure, (axis,) = panels(1, height=2.7)
    for (name, track), colour, marker in zip(tracks.items(), colours, "os^Dv", strict=False):
        axis.plot(*track, marker, color=colour, markersize=2.5, label=name)
    axis.set(xlabel="Time (s)", ylabel="F0 (Hz)", yscale="log")
    low, high = axis.get_ylim()
    ticks = [tick for tick in (50, 75, 100, 125, 150, 200, 250, 300, 400, 600, 800, 1200) if low <= tick <= high]
    axis.set_yticks(ticks, map(str, ticks))
    axis.minorticks_off()
    axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=2)
    return figure


def scales_figure() -> Figure:
    figure, (left, right) = panels(2, height=2.4)
    low, wide = np.linspace(50, 800, 200), np.linspace(0, 8000, 200)
    left.plot(low, 12 * np.log2(low / 100), color=PALETTE[0])
    left.set(xlabel="Frequency (Hz)", ylabel="Semitones above 100 Hz", yticks=range(-12, 37, 12))
    right.plot(wide, 2595 * np.log10(1 + wide / 700), color=PALETTE[0])
    right.set(xlabel="Frequency (Hz)", ylabel="Mels")
    return figure


def features_figure(bands: spectra.Picture, cepstra: spectra.Picture) -> Figure:
    figure, axes = stacked([1.4, 1.0, 1.4])
    _picture(axes[0], bands, top=len(bands.values))
    limit = np.abs(cepstra.values[1:]).max()
    _picture(
        axes[1],
        cepstra._replace(values=cepstra.values[1:]),
        top=len(cepstra.values) - 1,
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
    )
    _picture(axes[2], spectra.smoothed(cepstra), top=len(bands.values))
    titles = (
        "Log-mel spectrum",
        "MFCCs after the first, which is loudness (red above zero, blue below)",
        "What the MFCCs keep of the spectrum",
    )
    for axis, title, label in zip(axes, titles, ("Mel band", "Coefficient", "Mel band"), strict=True):
        axis.set(title=title, ylabel=label)
    return figure


def tunes_figure(clips: Sequence[Clip]) -> Figure:
    """Each clip's measured pitch, with its point labels."""
    figure, axes = panels(len(clips), height=2.0, sharex=True, sharey=True)
    for axis, clip in zip(axes, clips, strict=True):
        axis.plot(*clip.voiced, ".", color=PALETTE[0], markersize=2.5)
        for number, (time, _, label) in enumerate(clip.tiers[0].intervals):
            axis.axvline(time, color=GREY, lw=0.6, ls=":")
            side = "left" if number else "right"
            axis.text(time, 1, f" {label} ", ha=side, va="top", fontsize=8, transform=axis.get_xaxis_transform())
        axis.set_title(clip.name)
        axis.margins(x=0.2, y=0.2)
    figure.supxlabel("Time (s)", fontsize="medium")
    figure.supylabel("F0 (Hz)", fontsize="medium")
    return figure


def posterior_figure(posteriors: pd.DataFrame, clip: Clip) -> Figure:
    """The symbols that ever win a frame, in order of appearance, over the words where they are known."""
    shown, words = list(dict.fromkeys(posteriors.idxmax(axis=1))), clip.intervals("word")
    figure, axes = stacked([0.6 + 0.14 * len(shown), *([0.3] if words else [])])
    extent = (posteriors.index[0] - 0.01, posteriors.index[-1] + 0.01, len(shown) - 0.5, -0.5)
    image = axes[0].imshow(
        posteriors.loc[:, ~posteriors.columns.duplicated()][shown].T,
        aspect="auto",
        cmap="Blues",
        extent=extent,
        vmin=0,
        vmax=1,
        interpolation="nearest",
    )
    axes[0].set_yticks(
        range(len(shown)), [{"·": "blank", "|": "space"}.get(symbol, symbol) for symbol in shown], fontsize=8
    )
    figure.colorbar(image, ax=axes[0], label="Probability", pad=0.01)
    if words:
        draw_tiers(axes[1], [Tier("words", words)])
    return figure


def measures_figure(measures: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    figure, axes = panels(len(labels), height=1.9)
    for axis, (column, label) in zip(axes, labels.items(), strict=True):
        axis.hist(measures[column].dropna(), bins=20, color=PALETTE[0])
        axis.set_xlabel(label)
    figure.supylabel("Files", fontsize="medium")
    return figure
