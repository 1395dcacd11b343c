"""The blocks of the ciwGAN chapter, shown alike for a live run and for the recorded one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import soxr

from tonebook.audio import RATE
from tonebook.chapters import confounds as confound_checks
from tonebook.chapters.ciwgan import claims, order
from tonebook.chapters.corpora import count
from tonebook.ciwgan.outputs import generate
from tonebook.ciwgan.training import Ciwgan
from tonebook.corpus.records import Corpus
from tonebook.errors import listing
from tonebook.plot import ciwgan as figures
from tonebook.runner import page

_EXAMPLES, _SWEEP = 4, (0, 0.5, 1, 1.5, 2, 3, 4)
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
    "share_of_natural_r2": ("Share of natural R²", _SHARE),
    "tone_agreement": ("Agreement", _SHARE),
    "chance": ("By chance", _SHARE),
    "agreement_at_one": ("With the code at 1", _SHARE),
    "diversity": ("Diversity", _SHARE),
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


def show_answer(models: pd.DataFrame, natural: pd.DataFrame) -> None:
    """For the recorded run, which has every recipe, and a model of the women."""
    medians = models.groupby(["recipe", "model"])[["tone_agreement", "agreement_at_one"]].median()
    theirs, women = medians.loc["paper-faster", "tone_agreement"], medians.loc["pitch"].loc["female"]
    clusters = natural.set_index("model")["pitch_q_agreement"]
    page.say(
        f"No generator here discovered the tones. Under the paper's objective with a faster optimiser, "
        f"{theirs.min():.0%} to {theirs.max():.0%} of the outputs carry their code's tone, where chance is a "
        f"quarter. Our control, “pitch”, reaches {women['tone_agreement']:.0%} on two women's voices. But it is "
        "k-means on F0, and then a GAN conditioned on those clusters. The clusters alone score "
        f"{clusters['female']:.0%} there, and {clusters.min():.0%} to {clusters.max():.0%} over all the voices. "
        f"The generator also needs its code at 2: at 1, as it was trained, it scores {women['agreement_at_one']:.0%}."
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


def show_checks(confounds: pd.DataFrame, thin: pd.DataFrame) -> None:
    for model, rows in confounds.groupby("model", sort=False):
        page.say(f"For “{model}”:", confound_checks.describe(rows))
    for model, rows in thin.groupby("model", sort=False):
        page.say(
            f"The clusters and the training of “pitch” for “{model}” leave out {count(len(rows), 'speaker')} with too "
            f"few syllables to normalise: {listing(rows['speaker'])}."
        )


def show_origins(gans: Sequence[Ciwgan]) -> None:
    trained = [gan.settings.precision for gan in gans if len(gan.log)]
    stored = (
        f"Recorded weights, trained earlier on this very audio, serve for {count(len(gans) - len(trained), 'model')}. "
        "The measurements are made afresh. Set train_steps to train anew."
    )
    fresh = f"{count(len(trained), 'model')} trained for this run, in {trained[0]}." if trained else ""
    page.say(stored * (len(trained) < len(gans)), fresh)


def show_contours(contours: pd.DataFrame, natural_contours: pd.DataFrame, models: pd.DataFrame) -> None:
    seed, recipes = models["seed"].iloc[0], pd.CategoricalDtype(models["recipe"].unique())
    page.show_figure(
        figures.code_contours(contours[contours["seed"] == seed].astype({"recipe": recipes}), natural_contours),
        f"Mean F0 of each natural tone, and of each code's voiced outputs (seed {seed}). A code takes the colour of "
        "the tone that it is matched with, however poor the match.",
        name="contours",
    )


def play_codes(
    gans: Sequence[Ciwgan], matches: pd.DataFrame, corpora: Sequence[Corpus], *, code_value: float, embed_audio: bool
) -> None:
    own = _featured(matches, matches)
    gan = next(each for each in gans if each.keys == own.iloc[0][list(each.keys)].to_dict())

    def said(vectors: int, value: float, code: int) -> np.ndarray:
        waveforms = generate(gan, vectors=vectors, code_value=value, seed=gan.seed).waveforms[code :: len(own)]
        return soxr.resample(waveforms.ravel(), gan.settings.sample_rate, RATE)

    clips = [
        (f"Code {code + 1}" + f", matched with tone {tone}" * (tone != "none"), said(_EXAMPLES, code_value, code))
        for code, tone in enumerate(own["tone"])
    ]
    swept = np.concatenate([said(1, value, len(own) - 1) for value in _SWEEP])
    credit = "; ".join(each.credit for each in corpora if each.credit)
    page.play(
        [*clips, (f"Code {len(own)} at {', '.join(map(str, _SWEEP))}", swept)],
        f"Generated by the {gan.recipe} model of “{gan.voice}”. Each code says the same {_EXAMPLES} noise vectors. "
        "The last player turns one code up, step by step." + f" Trained on {credit}." * bool(credit),
        allowed=embed_audio or all(each.redistributable for each in corpora),
    )


def show_scores(models: pd.DataFrame, natural: pd.DataFrame, confounds: pd.DataFrame | None = None) -> None:
    caption, seeds = "Four measures of each model. Every seed is a dot.", models["seed"].nunique()
    page.show_figure(figures.code_scores(models, natural), caption, name="scores")
    columns = ["voiced_share", "adjusted_r2", "share_of_natural_r2", "tone_agreement", "chance", "agreement_at_one"]
    medians = models.groupby(["model", "recipe"], sort=False).median(numeric_only=True).reset_index()
    chance = "the agreement with the codes shuffled" if "chance" in models else "about a quarter of the voiced share"
    page.show_table(
        _shown(medians, ["model", "recipe"], [*columns, "diversity"]),
        f"Medians over {seeds} seeds. " * (seeds > 1) + f"Chance is {chance}.",
    )
    if fooled := int(((models["adjusted_r2"] >= claims.LEARNT_R2) & (models["tone_agreement"] < 0.5)).sum()):
        page.say(
            f"In {fooled} of these {len(models)} models, R² reaches the paper's best, {claims.LEARNT_R2}, while fewer "
            "than half of the outputs carry their code's tone."
        )
    for model, rows in [] if confounds is None else confounds.groupby("model", sort=False):
        if warning := confound_checks.warning(rows):
            page.say(f"For “{model}”:", warning)


def show_tones(tones: pd.DataFrame, *, language: str | None) -> None:
    tones = tones[tones["recipe"] == (recipe := tones["recipe"].iloc[-1])]
    caption = f"Each tone through training, under the {recipe} recipe."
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
    shapes, layers = _featured(layer_contours, layers).merge(tones), _featured(layers, layers)
    if len(shapes):
        shapes["layer"] = pd.Categorical(shapes["layer"], ["output", *layers["layer"]])
        caption = f"Mean F0 of each code in the output and the hidden layers, under the {layers['recipe'][0]} recipe."
        page.show_figure(figures.code_contours(shapes, panel="layer"), caption, name="layers")
    shown = _shown(layers, ["layer"], ["sample_rate", "nyquist", "voiced_share"])
    shown["r with the output's F0"] = [
        "too few voiced" if pd.isna(row.r) else f"{row.r:.2f} ({row.ci_low:.2f} to {row.ci_high:.2f})".replace("-", "−")
        for row in layers.itertuples()
    ]
    page.show_table(
        shown,
        "Intervals are 95%, from resampling whole outputs. The paper has r = 0.26 at 4,000 Hz (its Conv4), 0.078 at "
        "1,000 Hz (Conv3) and −0.004 at 250 Hz (Conv2).",
    )
