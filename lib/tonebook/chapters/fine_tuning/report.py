"""The blocks of the fine-tuning chapter, drawn alike for a live run and for the recorded one."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.fine_tuning.effects import TARGETS
from tonebook.chapters.verdicts import verdict
from tonebook.plot import learning as figures
from tonebook.plot.style import short_name
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
_CONCLUSIONS = {
    "holds": "So here the need for tone in the output is by itself enough to raise it.",
    "does not hold": "So here tone marks lowered it, against the paper's explanation.",
    "inconclusive": "The interval includes zero, so this run neither supports the paper's explanation nor counts "
    "against it.",
}
_CAPTION = "Tone accuracy by layer before and after fine-tuning, and the paired difference. Bands are 95% intervals."


def _effects(tables: Tables, source: str) -> pd.DataFrame:
    return tables["effects"].query("source == @source") if "effects" in tables else pd.DataFrame()


def _show_runs(training: pd.DataFrame) -> None:
    rates = training[["letter_error_rate", "tone_error_rate"]].map(page.percent, na_action="ignore")
    readable = (
        training[["model", "seed"]].assign(minutes=training["minutes"].round(1), steps=training["steps"]).join(rates)
    )
    readable.columns = ["Run", "Seed", "Minutes heard", "Steps", "Letter errors", "Tone errors"]
    too_fast = f" Clips left out for having more symbols than frames: {training['too_fast'].max()}."
    page.show_table(
        readable,
        "Edits for each letter and tone mark, on held-out speech." + too_fast * bool(training["too_fast"].any()),
    )


def show_training(tables: Tables) -> None:
    if "training" not in tables:
        page.say("This run fine-tunes nothing: `model` is empty.")
        return
    design = tables["design"].iloc[0]
    voices = (
        "by speakers whom the model never heard"
        if design["speakers_held_out"]
        else "though in voices that it has heard"
    )
    page.say(
        f"Layers 0 to {tables['training']['frozen_layers'].iloc[0]} are frozen. The probe is tested on "
        f"{design['tested']:,} tokens of syllable types that fine-tuning never met, {voices}."
    )
    page.show_figure(
        figures.log_figure(tables["training_log"], {"loss": "CTC loss for each symbol"}),
        "The training loss of each run.",
    )
    _show_runs(tables["training"])


def _last_layers(effects: pd.DataFrame) -> pd.DataFrame:
    last = effects.groupby("pair", sort=False).tail(1)
    shown = {
        "Pair": last["pair"].map(short_name),
        "Before": last["before"].map(page.percent),
        "After": last["after"].map(page.percent),
    }
    return pd.DataFrame(shown | {"Difference (95% interval)": last.apply(page.difference, axis=1)})


def show_targets(tables: Tables) -> None:
    if (effects := _effects(tables, "trained")).empty:
        return
    page.show_figure(figures.effect_figure(effects[effects["kind"] != TARGETS]), _CAPTION)
    page.show_table(_last_layers(effects), "Tone accuracy in the last layer.")
    contrast, seeds = effects[effects["kind"] == TARGETS].tail(1), tables["by_seed"].query("kind == @TARGETS")
    each = ", ".join(f"{100 * value:+.1f}" for value in seeds["difference"]).replace("-", "−")
    page.say(
        f"In the last layer, tone marks make a difference of {page.difference(contrast.iloc[0])}.",
        f"Seed by seed it is {each}." if len(seeds) > 1 else "",
        _CONCLUSIONS[verdict(contrast)],
    )
    parent = effects[effects["kind"] != TARGETS].groupby("layer")["before"].first()
    if (frozen := tables["training"]["frozen_layers"].iloc[0]) > parent.idxmax():
        page.say(
            f"The trained layers are fed by layer {frozen}, where tone reads at {page.percent(parent[frozen])}, "
            "against "
            f"{page.percent(parent.max())} in layer {parent.idxmax()}. They cannot restore what is lost below them."
        )


def show_pairs(tables: Tables, source: str = "given") -> None:
    if not (effects := _effects(tables, source)).empty:
        page.show_figure(figures.effect_figure(effects), _CAPTION)
        page.show_table(_last_layers(effects), "Tone accuracy in the last layer.")


def show_miniatures(tables: Tables) -> None:
    _show_runs(tables["miniature_training"])
    show_pairs(tables, "scratch")
    if tables["pretraining"]["hears_probed_voices"].any():
        page.say("Only one of the two has heard the probed voices, so the comparison between them is inconclusive.")


def show_study(tables: Tables) -> None:
    corpora.show_saved(tables)
    show_training(tables)
    show_targets(tables)
    show_pairs(tables)
