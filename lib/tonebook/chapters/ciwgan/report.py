"""The blocks of the ciwGAN chapter, shown alike for a live run and for the recorded one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tonebook.chapters import confounds as confound_checks
from tonebook.chapters.ciwgan import claims, order
from tonebook.chapters.corpora import count
from tonebook.ciwgan.training import Ciwgan
from tonebook.errors import listing
from tonebook.plot import ciwgan as figures
from tonebook.runner import page

_TARGET = 0.7
_SHARE, _PLAIN, _WHOLE = "{:.0%}", "{:.2f}", "{:,.0f}"
_COLUMNS = {
    "speakers": ("Speakers", _WHOLE),
    "tokens": ("Syllables", _WHOLE),
    "cut_short": ("Cut short", _WHOLE),
    "without_tone": ("No tone label", _WHOLE),
    "sample_rate": ("Sample rate (Hz)", _WHOLE),
    "nyquist": ("Nyquist limit (Hz)", _WHOLE),
    "pitch_floor": ("F0 from (Hz)", _WHOLE),
    "pitch_ceiling": ("To (Hz)", _WHOLE),
    "judge_accuracy": ("The judge", _SHARE),
    "kmeans_agreement": ("k-means on F0", _SHARE),
    "pitch_q_agreement": ("The clusters of “pitch”", _SHARE),
    "voiced_share": ("Voiced", _SHARE),
    "adjusted_r2": ("R²", _PLAIN),
    "tone_agreement": ("Agreement", _SHARE),
    "shape_agreement": ("By shape alone", _SHARE),
    "lenient_agreement": ("Never refusing", _SHARE),
    "heard_share": ("Heard as any tone", _SHARE),
    "tones_in_means": ("Tones in the means", "{:g}"),
    "steps": ("Steps", _WHOLE),
    "chance": ("By chance", _SHARE),
    "agreement_at_one": ("With the code at 1", _SHARE),
}


def _shown(table: pd.DataFrame, names: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    shown = {name.capitalize(): table[name] for name in names}
    for column in filter(table.__contains__, columns):
        title, form = _COLUMNS[column]
        shown[title] = table[column].map(form.format).where(table[column].notna(), "not measured")
    return pd.DataFrame(shown)


def _featured(table: pd.DataFrame, of: pd.DataFrame) -> pd.DataFrame:
    """The rows of the first model and seed of `of`, under its last recipe: fixed by the parameters, not by scores."""
    return table.merge(of[["model", "seed"]].head(1).assign(recipe=of["recipe"].iloc[-1]))


def show_answer(women: pd.DataFrame, natural: pd.DataFrame) -> None:
    """For the recorded test of the recipe "guided"."""

    def over_seeds(shares: pd.Series) -> str:
        return f"{shares.median():.0%} ({shares.min():.0%} to {shares.max():.0%})"

    doubled, as_trained = women["tone_agreement"], women["agreement_at_one"]
    met = ["meets" if each.median() >= _TARGET else "misses" for each in (doubled, as_trained)]
    page.say(
        f"With the code at 2, as in the paper, a median {over_seeds(doubled)} of the outputs carry their code's tone, "
        f"over {len(women)} seeds. That {met[0]} the target of {_TARGET:.0%} that we set beforehand. With the code at "
        f"1, as in training, it is {over_seeds(as_trained)}, which {met[1]} it. Chance is at most a quarter. A judge "
        f"that never refuses an output gives {women['lenient_agreement'].median():.0%} at 2, but flat hums can "
        f"fool it. Plain k-means on F0, which need not speak, sorts {natural['kmeans_agreement'].item():.0%} of the "
        "natural syllables into their tones."
    )


def show_voices(natural: pd.DataFrame) -> None:
    sizes = ["speakers", "tokens", "cut_short", "without_tone", "sample_rate", "pitch_floor", "pitch_ceiling"]
    page.show_table(
        _shown(natural, ["model"], sizes),
        "What each model hears. A syllable longer than the network's output is cut short.",
    )
    page.show_table(
        _shown(natural, ["model"], ["judge_accuracy", "kmeans_agreement", "pitch_q_agreement", "adjusted_r2"]),
        "Natural speech, with no generator: how often the judge names the right tone, how well two clusterings "
        "agree with the tones, and the R² of the tones themselves. A generator's R² above that is no virtue: it "
        "means less varied than real speech.",
    )


def show_controls(controls: pd.DataFrame) -> None:
    columns = ["tone_agreement", "shape_agreement", "lenient_agreement", "adjusted_r2", "tones_in_means"]
    page.show_table(
        _shown(controls, ["model", "control"], columns),
        "The measures on flat sine waves at several heights, on straight glides along each tone, on bands of noise, "
        f"and on natural clips that the judge never saw. Flat may have an agreement of {claims.MOST_FOR_FLAT:.0%} at "
        f"most, and natural needs {claims.LEAST_FOR_NATURAL:.0%}. “Never refusing” is the first classifier alone.",
    )
    if failed := claims.failed_controls(controls):
        page.say(f"The judge fails that check for {listing(failed)}, so its agreement settles no claim there.")


def show_checks(confounds: pd.DataFrame, thin: pd.DataFrame) -> None:
    for model, rows in confounds.groupby("model", sort=False):
        page.say(f"For “{model}”:", confound_checks.describe(rows))
    for model, rows in thin.groupby("model", sort=False):
        page.say(
            f"The clusters and the training of “pitch” for “{model}” leave out {count(len(rows), 'speaker')} with too "
            f"few syllables to normalise: {listing(rows['speaker'])}."
        )


def show_devices(models: pd.DataFrame) -> None:
    sizes = models.groupby(["device", "precision"]).size().reset_index(name="models")
    places = (f"{count(row.models, 'model')} on {row.device} in {row.precision}" for row in sizes.itertuples())
    page.say(f"Trained: {'; '.join(places)}.")


def show_origins(gans: Sequence[Ciwgan]) -> None:
    trained = [gan.settings.precision for gan in gans if len(gan.log)]
    stored = (
        f"Stored weights, trained earlier on this very audio, serve for {count(len(gans) - len(trained), 'model')}. "
        "The measurements are made afresh. Set train_steps, and no generators, to train anew."
    )
    fresh = f"{count(len(trained), 'model')} trained for this run, in {trained[0]}." if trained else ""
    page.say(stored * (len(trained) < len(gans)), fresh)


def show_contours(contours: pd.DataFrame, natural_contours: pd.DataFrame, models: pd.DataFrame) -> None:
    seed, recipes = models["seed"].iloc[0], pd.CategoricalDtype(models["recipe"].unique())
    page.show_figure(
        figures.code_contours(contours[contours["seed"] == seed].astype({"recipe": recipes}), natural_contours),
        f"Mean F0 of each natural tone, and of each code's voiced outputs (seed {seed}). A code takes the colour of "
        "the tone that it is matched with, however poor the match. It has found the tone if it has its shape too.",
        name="contours",
    )


def show_medians(models: pd.DataFrame) -> None:
    columns = ["tone_agreement", "chance", "agreement_at_one", "adjusted_r2", "tones_in_means", "voiced_share"]
    medians = models.groupby(["model", "recipe"], sort=False).median(numeric_only=True).reset_index()
    seeds = models["seed"].nunique()
    page.show_table(
        _shown(medians, ["model", "recipe"], [*columns, "heard_share", "shape_agreement", "steps"]),
        f"Medians over {seeds} seeds. " * (seeds > 1) + "R² and the tones in the means are the paper's criteria, and "
        "the rest are ours. Chance is the agreement with the codes shuffled.",
    )


def show_scores(
    models: pd.DataFrame,
    natural: pd.DataFrame,
    controls: pd.DataFrame,
    confounds: pd.DataFrame | None = None,
    *,
    title: str = "Four measures of each model",
) -> None:
    measures = ["tone_agreement", "agreement_at_one", "adjusted_r2", "diversity"]
    figure = figures.code_scores(models, natural, controls=controls, measures=measures)
    agreement = models["tone_agreement"]
    extent = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (agreement.min(), agreement.max())))
    reading = f"Agreement is {extent}, where chance is about {models['chance'].median():.0%}."
    page.show_figure(figure, f"{title}. Every seed is a dot. {reading}", name="scores")
    show_medians(models)
    if fooled := int(((models["adjusted_r2"] >= claims.LEARNT_R2) & (models["tone_agreement"] < 0.5)).sum()):
        page.say(
            f"In {fooled} of these {len(models)} models, R² reaches the paper's best, {claims.LEARNT_R2}, while fewer "
            "than half of the outputs carry their code's tone."
        )
    for model, rows in [] if confounds is None else confounds.groupby("model", sort=False):
        if warning := confound_checks.warning(rows):
            page.say(f"For “{model}”:", warning)


def show_training(training: pd.DataFrame) -> None:
    ends = training.groupby(["model", "recipe", "seed"])["tone_agreement"].agg(["first", "last"]).median()
    caption = "The measures through training. Each line is a seed. The median agreement goes from "
    caption += f"{ends['first']:.0%} at the first checkpoint to {ends['last']:.0%} at the last."
    page.show_figure(figures.code_training(training), caption, name="training")


def show_tones(tones: pd.DataFrame, *, language: str | None) -> None:
    tones = tones[tones["recipe"] == (recipe := tones["recipe"].iloc[-1])]
    ends = tones.groupby(["model", "seed", "tone"]).tail(1).groupby("tone")["share"].median()
    caption = (
        f"Each tone through training, under the {recipe} recipe. At the end, the share of its code's outputs that are "
        f"heard as it runs from {ends.min():.0%} for tone {ends.idxmin()} to {ends.max():.0%} for tone {ends.idxmax()}."
    )
    page.show_figure(figures.tone_figure(tones), caption, name="tones")
    appeared = order.appearances(tones)
    steps = appeared.pivot_table(index="model", columns="tone", values="step", aggfunc="median", sort=False)
    shown = steps.sort_index(axis=1).map(lambda step: f"{step:,.0f}" if np.isfinite(step) else "never")
    shown = shown.add_prefix("Tone ").rename_axis(index="Model", columns=None).reset_index()
    page.show_table(shown, "The median step at which each tone appears.")
    if language == "cmn":
        follows = order.as_children(appeared)
        runs = f"{follows.sum()} of {count(len(follows), 'run')}"
        page.say(f"The children's order, 1 and 4 before 2 before 3, holds in {runs}.")


def show_layers(layers: pd.DataFrame, layer_contours: pd.DataFrame, matches: pd.DataFrame) -> None:
    """`matches` gives the `tone` of each `code`."""
    tones = _featured(matches, layers)[["code", "tone"]].drop_duplicates()
    shapes, first = _featured(layer_contours, layers).merge(tones), _featured(layers, layers)
    if len(shapes):
        shapes["layer"] = pd.Categorical(shapes["layer"], ["output", *first["layer"]])
        caption = f"Mean F0 of each code in the output and the hidden layers, under the {first['recipe'][0]} recipe."
        caption += " A layer that carries the pitch has curves like the output's."
        page.show_figure(figures.code_contours(shapes, panel="layer"), caption, name="layers")
    layers = layers.merge(first[["model", "recipe"]].head(1))
    shown = _shown(layers, ["seed", "layer"], ["sample_rate", "nyquist", "voiced_share"])
    shown["r with the output's F0"] = [
        "too few voiced" if pd.isna(row.r) else f"{row.r:.2f} ({row.ci_low:.2f} to {row.ci_high:.2f})".replace("-", "−")
        for row in layers.itertuples()
    ]
    page.show_table(
        shown,
        "Intervals are 95%, from resampling whole outputs. The paper has r = 0.26 at 4,000 Hz (its Conv4), 0.078 at "
        "1,000 Hz (Conv3) and −0.004 at 250 Hz (Conv2).",
    )
