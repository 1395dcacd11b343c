"""Figures of the ciwGAN chapter. They take the tables as saved."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tonebook.plot.style import GREY, MARKERS, in_percent, looks, panels, shared_legend

# Tones have the palette's colours, so recipes take others.
_RECIPE_LOOKS = {"paper": "#888888", "paper-faster": "#AA4499", "pitch": "#332288"}
_TIME = "Voiced span (%)"


def _recipe_look(recipe: str) -> dict[str, Any]:
    return {"color": _RECIPE_LOOKS[recipe], "marker": MARKERS[list(_RECIPE_LOOKS).index(recipe)]}


def draw_contours(axis: Any, contours: pd.DataFrame, styles: dict[str, dict[str, Any]], *, by: str) -> None:
    for _, line in contours.groupby(["tone", by] if by != "tone" else by):
        look = styles.get(tone := line["tone"].iloc[0], {"color": GREY})
        axis.plot(100 * line["position"], line["f0"], label=f"tone {tone}", markevery=7, markersize=4, **look)
    if contours.empty:
        axis.text(0.5, 0.5, "nothing voiced", color=GREY, ha="center", transform=axis.transAxes)


def contour_figure(natural: pd.DataFrame, contours: pd.DataFrame, recipes: list[str]) -> Figure:
    """A row for each model: natural speech, then each recipe. A code has the colour of the tone matched with it."""
    models, columns = list(natural["model"].unique()), len(recipes) + 1
    height = 2.9 if len(models) == 1 else 1.9
    figure, axes = panels(len(models) * columns, columns=columns, height=height, sharex=True, sharey="row")
    styles = looks(sorted(natural["label"].unique()))
    for row, model in zip(np.reshape(axes, (-1, columns)), models, strict=True):
        draw_contours(row[0], natural[natural["model"] == model].rename(columns={"label": "tone"}), styles, by="tone")
        row[0].set(ylabel="F0 (Hz)", title=f"{model}: natural")
        for axis, recipe in zip(row[1:], recipes, strict=True):
            draw_contours(
                axis, contours[(contours["model"] == model) & (contours["recipe"] == recipe)], styles, by="code"
            )
            axis.set_title(recipe)
    for axis in axes[-columns:]:
        axis.set_xlabel(_TIME)
    shared_legend(figure, columns=8)
    return figure


def score_figure(models: pd.DataFrame, natural: pd.DataFrame) -> Figure:
    """A dot for every seed."""
    names, recipes = list(natural["model"]), list(models["recipe"].unique())
    measures = {
        "tone_agreement": "Tone agreement",
        "adjusted_r2": "Adjusted R²",
        "voiced_share": "Voiced share",
        "diversity": "Diversity",
    }
    figure, axes = panels(4, columns=4, height=1.5 + 0.7 * len(names), sharey=True)
    for axis, (measure, title) in zip(axes, measures.items(), strict=True):
        for number, recipe in enumerate(recipes):
            rows = models[models["recipe"] == recipe]
            heights = rows["model"].map(names.index) + 0.24 * (number - (len(recipes) - 1) / 2)
            axis.scatter(
                rows[measure], heights, s=30, alpha=0.75, lw=0, label=recipe, clip_on=False, **_recipe_look(recipe)
            )
        axis.set(title=title, xlim=(-0.03, 1.03), xticks=[0, 0.5, 1], ylim=(len(names) - 0.5, -0.5))
        axis.set_yticks(range(len(names)), names)
        axis.hlines(np.arange(len(names) - 1) + 0.5, 0, 1, color="#eeeeee")
    places = np.arange(len(names))
    axes[0].vlines(
        natural["kmeans_agreement"],
        places - 0.4,
        places + 0.4,
        color="black",
        lw=1,
        ls=":",
        label="k-means on natural F0",
    )
    axes[1].vlines(natural["adjusted_r2"], places - 0.4, places + 0.4, color="black", lw=1, label="natural speech")
    shared_legend(figure, columns=5)
    return figure


def training_figure(training: pd.DataFrame) -> Figure:
    """A column for each model, and a line for every seed."""
    measures = {"tone_agreement": "Tone agreement", "adjusted_r2": "Adjusted R²", "diversity": "Diversity"}
    models = list(training["model"].unique())
    is_single = len(models) == 1
    figure, axes = panels(
        3 * len(models),
        columns=3 if is_single else len(models),
        height=2.9 if is_single else 1.9,
        sharex=True,
        sharey=True,
    )
    for row, (measure, title) in zip(np.reshape(axes, (3, -1)), measures.items(), strict=True):
        for axis, model in zip(row, models, strict=True):
            for (recipe, _), line in training[training["model"] == model].groupby(["recipe", "seed"], sort=False):
                axis.plot(line["step"], line[measure], lw=1, markersize=2.5, label=recipe, **_recipe_look(recipe))
            axis.set(ylim=(-0.03, 1.03), title=model if is_single or measure == "tone_agreement" else "")
        row[0].set_ylabel(title)
    for axis in axes if is_single else axes[-len(models) :]:
        axis.set_xlabel("Step")
    shared_legend(figure)
    return figure


def tone_figure(tones: pd.DataFrame) -> Figure:
    """A panel for each model of one recipe. Thick lines are medians over the seeds."""
    figure, axes = panels(tones["model"].nunique(), columns=5, height=2.9, sharey=True)
    styles = looks(sorted(tones["tone"].unique()))
    for axis, (model, rows) in zip(axes, tones.groupby("model", sort=False), strict=True):
        for tone, its in rows.groupby("tone"):
            seeds = its.pivot(index="step", columns="seed", values="share")
            axis.plot(seeds, color=styles[tone]["color"], lw=0.5, alpha=0.3)
            axis.plot(seeds.median(axis=1), label=f"tone {tone}", markersize=3.5, **styles[tone])
        axis.set(title=model, xlabel="Step", ylim=(-0.03, 1.03))
    axes[0].set_ylabel("Outputs heard as the code's tone")
    in_percent(axes[0].yaxis)
    shared_legend(figure, columns=8)
    return figure


def layer_figure(shapes: pd.DataFrame, layers: list[str], tones: list[str]) -> Figure:
    figure, axes = panels(len(layers), columns=4, height=2.9, sharex=True, sharey=True)
    for axis, layer in zip(axes, layers, strict=True):
        draw_contours(axis, shapes[shapes["layer"] == layer], looks(tones), by="code")
        axis.set(title=layer, xlabel=_TIME)
    axes[0].set_ylabel("F0 (Hz)")
    shared_legend(figure, columns=8)
    return figure
