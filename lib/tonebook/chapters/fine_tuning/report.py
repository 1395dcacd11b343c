"""The blocks of the fine-tuning chapter, shown alike for a live run and for a recorded one."""

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.fine_tuning import claims
from tonebook.chapters.fine_tuning.effects import GIVEN, OTHER, TARGETS, TRAINED
from tonebook.chapters.shen import BASELINE
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED, Tables
from tonebook.plot.learning import layer_changes, training_log
from tonebook.plot.style import short_name
from tonebook.runner import page
from tonebook.runner.results import Results

_CONCLUSIONS = {
    HOLDS: "So here the need for tone in the output is by itself enough to raise it.",
    FAILS: "So here tone marks lowered it, against the paper's explanation.",
    UNCLEAR: "The interval includes zero, so this run neither supports the paper's explanation nor counts against it.",
    UNTESTED: "But a check failed, so the paper's explanation is not tested here.",
}
_MEASURES = {"consonant": "Consonant accuracy", "transfer": "Accuracy on the other language's tones"}


def say_checks(tables: Tables) -> None:
    checks = [*claims.checks_of(TRAINED, tables), *claims.checks_of(OTHER, tables)]
    page.say(*(f"{'Passed' if each.passed else 'Failed'}: {each.measured}." for each in checks))


def show_training(tables: Tables) -> None:
    """From `training`, `training_log`, `design` and `corpus`."""
    runs, log, design = tables["training"], tables["training_log"], tables["design"].iloc[0]
    voices = "by speakers whom it never heard" if design["speakers_held_out"] else "in voices that it has heard"
    frozen, losses = runs["frozen_layers"].iloc[0], log.groupby("step")["loss"].mean()
    page.say(
        "Every layer is trained." if frozen < 0 else f"Layers 0 to {frozen} are frozen.",
        f"The probe is tested on {design['tested']:,} tokens that fine-tuning never heard, {voices}.",
    )
    reading = f"On average it goes from {losses.iloc[0]:.2f} to {losses.iloc[-1]:.2f}."
    caption = f"The training loss of each run, for each symbol. {reading}"
    page.show_figure(training_log(log), caption, name="training_loss")
    shown = runs[["model", "tone_error_rate", "letter_error_rate", "seed", "minutes", "steps"]]
    shown = shown.assign(**shown.filter(like="rate").map(page.percent, na_action="ignore"))
    shown.columns = ["Run", "Tone errors", "Letter errors", "Seed", "Minutes heard", "Steps"]
    too_fast = f" Clips left out for having more symbols than frames: {runs['too_fast'].max()}."
    caption = "Edits for each tone mark and letter, on held-out speech."
    page.show_table(shown, caption + too_fast * any(runs["too_fast"]))
    say_checks(tables)


def show_changes(effects: pd.DataFrame, baselines: pd.DataFrame, task: str = "tone") -> None:
    arms, floors = effects[effects["kind"] != TARGETS], baselines[baselines["task"] == task]
    last = arms.groupby("pair", sort=False).tail(1)
    ends = [f"{page.percent(row['after'])} {row['pair'].rpartition(' → ')[2]}" for _, row in last.iterrows()]
    reading = f"In the last layer it goes from {page.percent(last['before'].iloc[0])} to {', '.join(ends)}."
    if (arms["source"] == GIVEN).any():
        most = arms.iloc[arms["difference"].abs().argmax()]
        reading = f"The largest change is {page.difference(most)}, in layer {most['layer']}."
    caption = (
        f"{_MEASURES.get(task, 'Tone accuracy')} by layer before and after fine-tuning, and the paired difference. "
        f"{reading} Bands are 95% intervals. Grey lines are baselines, of which the majority class is guessing."
    )
    name = "targets" if task == "tone" else task
    page.show_figure(layer_changes(arms, floors), caption, name=name)


def show_last_layer(effects: pd.DataFrame, caption: str = "Tone accuracy in the last layer.") -> None:
    keys = [column for column in ("types", "pair") if column in effects]
    last = effects.groupby(keys, sort=False).tail(1)
    shown = page.titled(last[keys].map(short_name))
    shown["Difference (95% interval)"] = last.apply(page.difference, axis=1).to_numpy()
    shown[["Before", "After"]] = last[["before", "after"]].map(page.percent).to_numpy()
    page.show_table(shown, caption)


def say_outcome(tables: Tables) -> None:
    """From `effects`, `by_seed`, `baselines`, any `control`, and the tables of the checks."""
    effects, by_seed = tables["effects"], tables["by_seed"]
    seeds, last = by_seed.loc[by_seed["kind"] == TARGETS, "difference"], effects[effects["kind"] == TARGETS].iloc[-1]
    found, baseline = claims.fine_tuned(TARGETS, tables), tables["baselines"].set_index(["task", "features"])
    page.say(
        f"In the last layer, tone marks make a difference of {page.difference(last)} to tone.",
        f"Seed by seed it is {', '.join(f'{100 * each:+.1f}' for each in seeds)}.".replace("-", "−") * (len(seeds) > 1),
        f"To consonants they make one of {page.difference(tables['control'].iloc[-1])}." if "control" in tables else "",
        _CONCLUSIONS[found.verdict if found else UNTESTED],
        f"With marks that layer scores {page.percent(last['after'])}, where the {BASELINE} has",
        f"{page.percent(baseline['accuracy']['tone', BASELINE])}.",
    )
    frozen = tables["training"]["frozen_layers"].iloc[0]
    parent = effects[effects["source"] == TRAINED].groupby("layer")["before"].first()
    if frozen > parent.idxmax():
        page.say(
            f"The trained layers are fed by layer {frozen}, where tone reads at {page.percent(parent[frozen])},",
            f"against {page.percent(parent.max())} in layer {parent.idxmax()}. They start from what is left of it.",
        )


def show_answer(record: Results) -> None:
    corpora.from_record(record)
    show_changes(record.tables["effects"], record.tables["baselines"])
    say_outcome(record.tables)


def show_by_type(by_type: pd.DataFrame) -> None:
    caption = "Tone accuracy in the last layer, on syllable types whose tones were never taught (reserved)"
    has_taught = by_type["types"].nunique() > 1
    caption += ", and on the others." if has_taught else ". With so few speakers, only those can be tested."
    show_last_layer(by_type[by_type["kind"].isin(["tonal", TARGETS])], caption)
