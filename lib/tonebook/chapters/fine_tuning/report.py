"""The blocks of the fine-tuning chapter, shown alike for a live run and for the recorded one."""

from typing import NamedTuple

import pandas as pd

from tonebook.chapters.fine_tuning.effects import TARGETS
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED, Check
from tonebook.confounds import MAJORITY
from tonebook.plot.learning import layer_changes, training_log
from tonebook.plot.style import GREY, short_name
from tonebook.runner import page
from tonebook.runner.results import recorded

_CAPTION = "Tone accuracy by layer before and after fine-tuning, and the paired difference. Bands are 95% intervals."
_CONCLUSIONS = {
    HOLDS: "So here the need for tone in the output is by itself enough to raise it.",
    FAILS: "So here tone marks lowered it, against the paper's explanation.",
    UNCLEAR: "The interval includes zero, so this run neither supports the paper's explanation nor counts against it.",
    UNTESTED: "But a check above failed, so the paper's explanation is not tested here.",
}


class About(NamedTuple):
    """What a figure says of its data."""

    run_on: str
    guessing: float

    @classmethod
    def of(cls, run_on: str, scores: pd.DataFrame) -> "About":
        return cls(run_on, scores.loc[scores["features"] == MAJORITY, "accuracy"].item())

    @classmethod
    def recorded(cls, run: str) -> "About":
        """These records lack the majority class, so it is taken from that of tone encoding."""
        run_on = f"From the recorded run, on {run.capitalize()} Common Voice."
        return cls.of(run_on, recorded("tone_encoding", run).tables["best_layers"])


def show_runs(runs: pd.DataFrame, check: Check) -> None:
    shown = runs[["model", "seed", "minutes", "steps"]]
    shown[["letters", "tones"]] = runs[["letter_error_rate", "tone_error_rate"]].map(page.percent, na_action="ignore")
    shown.columns = ["Run", "Seed", "Minutes heard", "Steps", "Letter errors", "Tone errors"]
    too_fast = f" Clips left out for having more symbols than frames: {runs['too_fast'].max()}."
    page.show_table(
        shown, "Edits for each letter and tone mark, on held-out speech." + too_fast * any(runs["too_fast"])
    )
    if check.passed:
        page.say(f"The check passes: {check.measured}.")
    else:
        page.say(
            f"The check fails: {check.measured}.", "This fine-tuning never learnt its targets, so it tests nothing."
        )


def show_training(runs: pd.DataFrame, log: pd.DataFrame, design: pd.DataFrame, check: Check, run_on: str) -> None:
    voices = "by speakers whom it never heard" if design["speakers_held_out"].item() else "in voices that it has heard"
    frozen = runs["frozen_layers"].iloc[0]
    page.say(
        "Every layer is trained." if frozen < 0 else f"Layers 0 to {frozen} are frozen.",
        "The probe is tested on "
        f"{design['tested'].item():,} tokens of syllable types that fine-tuning never met, {voices}.",
    )
    losses = log.groupby("step")["loss"].mean()
    reading = f"On average it goes from {losses.iloc[0]:.2f} to {losses.iloc[-1]:.2f}."
    caption = f"The training loss of each run, for each symbol. {reading} {run_on}"
    page.show_figure(training_log(log), caption, name="training_loss")
    show_runs(runs, check)


def show_changes(effects: pd.DataFrame, about: About, name: str = "") -> None:
    arms = effects[effects["kind"] != TARGETS]
    figure, best, most = (
        layer_changes(arms),
        arms.iloc[arms["before"].argmax()],
        arms.iloc[arms["difference"].abs().argmax()],
    )
    figure.axes[0].axhline(about.guessing, color=GREY, lw=1, zorder=0)
    reading = (
        f"Before, accuracy peaks at {page.percent(best['before'])} in layer {best['layer']}. The largest change is "
        f"{page.difference(most)}, in layer {most['layer']}. The solid grey line on the left marks guessing the "
        f"commonest tone ({about.guessing:.0%})."
    )
    page.show_figure(figure, f"{_CAPTION} {reading} {about.run_on}", name=name)


def show_effects(effects: pd.DataFrame, about: About, name: str = "") -> None:
    show_changes(effects, about, name)
    last = effects.groupby("pair").tail(1)
    shown = (
        last[["before", "after"]].map(page.percent).assign(difference=last.apply(page.difference, axis=1).to_numpy())
    )
    shown.insert(0, "pair", last["pair"].map(short_name).to_numpy())
    shown.columns = ["Pair", "Before", "After", "Difference (95% interval)"]
    page.show_table(shown, "Tone accuracy in the last layer.")


def say_outcome(effects: pd.DataFrame, by_seed: pd.DataFrame, frozen: int, outcome: str) -> None:
    seeds = by_seed.loc[by_seed["kind"] == TARGETS, "difference"]
    page.say(
        f"In the last layer, tone marks make a difference of {page.difference(effects.iloc[-1])}.",
        f"Seed by seed it is {', '.join(f'{100 * each:+.1f}' for each in seeds)}.".replace("-", "−") * (len(seeds) > 1),
        _CONCLUSIONS[outcome],
    )
    parent = effects.groupby("layer")["before"].first()
    if frozen > parent.idxmax():
        page.say(
            f"The trained layers are fed by layer {frozen}, where tone reads at {page.percent(parent[frozen])},",
            f"against {page.percent(parent.max())} in layer {parent.idxmax()}. They start from what is left of it.",
        )
