"""What a ciwGAN's codes say, and how they score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tonebook.plot.style import GREY, in_percent, looks, panels, shared_legend

# Tones have the palette's colours.
_RECIPE_COLOURS = {"paper": "#888888", "paper-faster": "#AA4499", "pitch": "#332288", "guided": "#117733"}
_TITLES = {
    "tone_agreement": "Tone agreement",
    "agreement_at_one": "With the code at 1",
    "adjusted_r2": "Adjusted R²",
    "heard_share": "Heard as any tone",
    "voiced_share": "Voiced share",
    "diversity": "Diversity",
}
_TIME, _SHARES = "Voiced span (%)", (-0.03, 1.03)


def _recipe_looks(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    found = looks(list(dict.fromkeys([*_RECIPE_COLOURS, *table["recipe"]])))
    return {name: look | {"color": _RECIPE_COLOURS.get(name, look["color"])} for name, look in found.items()}


def _lines(axis: Axes, rows: pd.DataFrame, x: str, y: str, **look: Any) -> None:
    if rows[y].notna().any():  # A model that voices nothing has no F0 to measure.
        sns.lineplot(rows, x=x, y=y, ax=axis, legend=False, errorbar=None, mew=0, **{"estimator": None} | look)
    axis.set(xlabel="", ylabel="")


def draw_contours(axis: Axes, contours: pd.DataFrame, styles: dict[str, dict[str, Any]], *, by: str) -> None:
    for (tone, *_), line in contours.assign(time=100 * contours["position"]).groupby(list(dict.fromkeys(["tone", by]))):
        _lines(axis, line, "time", "f0", label=f"tone {tone}", markevery=7, **styles.get(str(tone), {"color": GREY}))
    if contours.empty:
        axis.text(0.5, 0.5, "nothing voiced", color=GREY, ha="center", transform=axis.transAxes)


def code_contours(contours: pd.DataFrame, natural: pd.DataFrame | None = None, *, panel: str = "recipe") -> Figure:
    """Draw each code's mean F0 in the colour of its tone, with a row of panels for each voice.

    :param contours: `model`, `code`, `tone`, `position` (0 to 1) and `f0` (hertz), for one seed.
    :param natural: `model`, `label`, `position` and `f0`, for a first panel of natural tones.
    :param panel: the column of `contours` with a panel for each value. If categorical, for each category.
    :returns: the Figure.

    >>> figure = tonebook.plot.code_contours(tonebook.recorded("ciwgan").tables["contours"].head(200))
    """
    names = list(contours[panel].cat.categories if contours[panel].dtype == "category" else contours[panel].unique())
    if natural is not None:
        tones = natural.assign(tone=natural["label"], code=0, **{panel: "natural"})
        contours, names = pd.concat([tones, contours.astype({panel: str})]), ["natural", *names]
    models, styles = contours["model"].unique(), looks(sorted(set(contours["tone"]) - {"none"}))
    height = 2.9 if len(models) == 1 else 1.9
    figure, axes = panels(len(models) * len(names), columns=len(names), height=height, sharex=True, sharey="row")
    for row, model in zip(np.reshape(axes, (len(models), -1)), models, strict=True):
        for axis, name in zip(row, names, strict=True):
            draw_contours(axis, contours[(contours["model"] == model) & (contours[panel] == name)], styles, by="code")
            axis.set(title=name, xlabel=_TIME * (model == models[-1]))
        row[0].set(title=f"{model}: {names[0]}", ylabel="F0 (Hz)")
    shared_legend(figure, columns=8)
    return figure


def code_scores(
    scores: pd.DataFrame,
    baselines: pd.DataFrame | None = None,
    *,
    controls: pd.DataFrame | None = None,
    measures: Sequence[str] = ("tone_agreement", "adjusted_r2", "voiced_share", "diversity"),
    ax: Axes | None = None,
) -> Figure:
    """Draw a panel for each measure, with a dot for every model.

    :param scores: from `score_codes`.
    :param baselines: from `ToneJudge.baselines`. Lines mark what clusters and natural speech score.
    :param controls: from `ToneJudge.controls`. Lines then mark flat hums and natural speech, in place of the clusters.
    :param measures: columns of `scores`.
    :param ax: where to draw, if there is one measure.
    :returns: the Figure.

    >>> figure = tonebook.plot.code_scores(tonebook.recorded("ciwgan").tables["models"], measures=["diversity"])
    """
    names, styles, recipes = list(scores["model"].unique()), _recipe_looks(scores), scores.groupby("recipe", sort=False)
    figure, axes = panels(len(measures), columns=4, height=1.5 + 0.6 * len(names), ax=ax, sharey=True)
    marks = [("kmeans_agreement", ":", "k-means on F0"), ("pitch_q_agreement", "--", "the clusters of pitch")]
    own = pd.DataFrame() if baselines is None else baselines.set_index("model")
    if controls is not None:
        own = own.join(controls.pivot(index="model", columns="control", values="tone_agreement"), how="outer")
        marks = [("flat", ":", "flat hums"), ("natural", "-", "natural speech")]
    lines = {
        "tone_agreement": marks,
        "agreement_at_one": marks,
        "adjusted_r2": [("adjusted_r2", "-", "natural speech")],
    }
    for axis, measure in zip(axes, measures, strict=True):
        for number, (recipe, rows) in enumerate(recipes):
            heights = rows["model"].map(names.index).to_numpy(float) + 0.24 * (number - (len(recipes) - 1) / 2)
            look = styles[str(recipe)] | {"label": recipe, "alpha": 0.75, "lw": 0, "s": 30}
            sns.scatterplot(x=rows[measure].to_numpy(), y=heights, ax=axis, legend=False, clip_on=False, **look)
        for column, dashes, label in (line for line in lines.get(measure, []) if line[0] in own):
            places = np.arange(len(names))
            axis.vlines(own[column][names], places - 0.4, places + 0.4, color="black", lw=1, ls=dashes, label=label)
        axis.set(title=_TITLES.get(measure, measure), xlim=_SHARES, xticks=[0, 0.5, 1], ylim=(len(names) - 0.5, -0.5))
        axis.set_yticks(range(len(names)), names)
        axis.hlines(np.arange(len(names) - 1) + 0.5, 0, 1, color="#eeeeee")
    shared_legend(figure, columns=6)
    return figure


def code_training(
    scores: pd.DataFrame, *, measures: Sequence[str] = ("tone_agreement", "adjusted_r2", "diversity")
) -> Figure:
    """Draw each measure through training, with a line for every model.

    :param scores: from `score_codes`, on the outputs of several steps.
    :param measures: columns of `scores`.
    :returns: the Figure.

    >>> figure = tonebook.plot.code_training(tonebook.recorded("ciwgan").tables["training"].head(12))
    """
    models, styles = scores.groupby("model", sort=False), _recipe_looks(scores)
    columns, height = (len(measures), 2.9) if len(models) == 1 else (len(models), 1.9)
    figure, axes = panels(len(measures) * len(models), columns=columns, height=height, sharex=True, sharey=True)
    for row, measure in zip(np.reshape(axes, (len(measures), -1)), measures, strict=True):
        for axis, (model, runs) in zip(row, models, strict=True):
            for recipe, rows in runs.groupby("recipe", sort=False):
                _lines(axis, rows, "step", measure, units="seed", lw=1, ms=2.5, label=recipe, **styles[str(recipe)])
            axis.set(ylim=_SHARES, title=model if axis in axes[:columns] else "")
            axis.set_xlabel("Step" * (axis in axes[-columns:]))
        row[0].set_ylabel(_TITLES.get(measure, measure), visible=True)
    shared_legend(figure)
    return figure


def tone_figure(tones: pd.DataFrame) -> Figure:
    """A panel for each model of one recipe. Thick lines are medians over the seeds."""
    figure, axes = panels(tones["model"].nunique(), columns=5, height=2.9, sharey=True)
    styles = looks(sorted(tones["tone"].unique()))
    for axis, (model, rows) in zip(axes, tones.groupby("model", sort=False), strict=True):
        for tone, its in rows.groupby("tone"):
            _lines(axis, its, "step", "share", units="seed", color=styles[str(tone)]["color"], lw=0.5, alpha=0.3)
            _lines(axis, its, "step", "share", estimator="median", label=f"tone {tone}", ms=4, **styles[str(tone)])
        axis.set(title=model, xlabel="Step", ylim=_SHARES)
    axes[0].set_ylabel("Outputs heard as the code's tone")
    in_percent(axes[0].yaxis)
    shared_legend(figure, columns=8)
    return figure
