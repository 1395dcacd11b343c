"""The blocks of the chapter on learning trajectories, drawn alike for a live run and for the recorded one."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories.trajectories import BEATS_START, HARD_PAIRS, LAG
from tonebook.chapters.verdicts import verdict
from tonebook.plot import learning as figures
from tonebook.plot.style import short_name
from tonebook.probing.contrasts import HARD_TONE_PAIRS, TONE
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
_COLLAPSED = 0.1
_MEASURES = {
    "loss": "Loss for each hidden frame",
    "contrastive_accuracy": "Right code picked",
    "codebook_use": "Codebooks in use",
}
_MARKED = (*HARD_TONE_PAIRS, "sh-x")


def show_tasks(tables: Tables) -> None:
    filled = tables["tasks"].replace("", None).dropna(axis=1, how="all")
    page.show_table(page.titled(filled), "The tasks, with the tokens that take part and those tested.")


def show_pretraining(tables: Tables) -> None:
    if "pretraining" not in tables:
        page.say("This run trains nothing: `other_corpus` is empty.")
        return
    runs, log = tables["pretraining"], tables["pretraining_log"]
    page.say(*(
        f"The {run.model} miniature takes {run.steps:,} steps on {run.minutes:.1f} minutes of {run.corpus}."
        + f" {corpora.count(run.skipped, 'recording')} could not be used." * bool(run.skipped)
        for run in runs.itertuples()
    ))  # fmt: skip
    figure = figures.log_figure(log, _MEASURES, shares=("contrastive_accuracy", "codebook_use"))
    page.show_figure(figure, "The course of pre-training. Each point is a mean over a stretch of steps.")
    use = log.groupby("model", sort=False)["codebook_use"].last()
    page.say(*(
        f"The {model} run ends with {page.percent(share)} of its codebooks in use"
        + (": it has collapsed, and its results below mean little." if share < _COLLAPSED else ".")
        for model, share in use.items()
    ))  # fmt: skip


def _confounded(tables: Tables) -> str:
    if "pretraining" not in tables or not tables["pretraining"]["hears_probed_voices"].any():
        return ""
    first, second = tables["pretraining"]["model"]
    return (
        f"The {first} miniature was trained on the voices that are probed, and the {second} one was not. "
        "Whatever the numbers say, the comparison between the two is inconclusive."
    )


def _step(row: pd.Series) -> str:
    if pd.isna(row["step"]):
        return "no clear gain"
    return f"{row['step']:z,.0f} ({row['ci_low']:z,.0f} to {row['ci_high']:z,.0f})".replace("-", "−")


def _order(row: pd.Series) -> str:
    if pd.isna(row["step"]):
        return f"For the {row['model']}, the gains are too uncertain to put in order."
    if row["ci_low"] <= 0 <= row["ci_high"]:
        return f"The {row['model']} shows no clear order."
    return f"The {row['model']} learns {'tones first, as infants do' if row['step'] > 0 else 'consonants first'}."


def show_trajectories(tables: Tables) -> None:
    caption = "Accuracy at the best layer through pre-training. Bands are 95% intervals; grey lines are baselines."
    page.show_figure(figures.trajectory_figure(tables["trajectory"], tables["baselines"]), caption)
    gains = tables["gains"][tables["gains"]["claim"] == f"{BEATS_START}: {TONE}"]
    each = (
        f"{page.difference(row)} for the {row['comparison'].removesuffix(' - step 0')}" for _, row in gains.iterrows()
    )
    page.say(f"From step 0 to the end, tone accuracy changes by {', and by '.join(each)}.", _confounded(tables))
    pace = tables["pace"].assign(step=tables["pace"].apply(_step, axis=1))
    steps = pace.pivot(index="model", columns="task", values="step").loc[pace["model"].unique(), pace["task"].unique()]
    steps = (
        steps.reset_index()
        .rename_axis(columns=None)
        .rename(columns=lambda name: name.capitalize().replace("-", "minus"))
    )
    page.show_table(steps, "The step that reaches 90% of the final gain, with a 95% interval.")
    page.say(*(_order(row) for _, row in tables["pace"][tables["pace"]["task"] == LAG].iterrows()))


def show_contrasts(tables: Tables) -> None:
    if tables["contrasts"].empty:
        page.say("The corpus is too small for any contrast to be tested on its own.")
        return
    shaded = " Shaded rows are those on which the paper's English model fell behind." * bool(
        set(_MARKED) & set(tables["contrasts"]["contrast"])
    )
    figure = figures.contrast_figure(
        tables["contrasts"], value="accuracy", hue="model", label="Accuracy at the best layer", marked=_MARKED
    )
    page.show_figure(figure, f"Accuracy on each contrast, with 95% intervals.{shaded}")
    if not tables["gaps"].empty:
        label = "Lead of the model trained with a tone language (points)"
        figure = figures.contrast_figure(
            tables["gaps"], value="difference", hue="comparison", label=label, marked=_MARKED
        )
        page.show_figure(figure, "The paired difference on each contrast, with 95% intervals.")
    for _, row in (pattern := tables["human_pattern"])[pattern["claim"] == HARD_PAIRS].iterrows():
        is_confounded = row["source"] == "scratch" and _confounded(tables)
        outcome = "inconclusive" if is_confounded else verdict(row.to_frame().T)
        page.say(
            f"For {short_name(row['comparison']).replace(' - ', ' against ')}, the lead on T1-T4 and T2-T3 less "
            "the lead "
            f"on the other pairs is {page.difference(row)}. The human pattern "
            f"{outcome.replace('incon', 'is incon')} here."
        )


def show_study(tables: Tables) -> None:
    corpora.show_saved(tables)
    show_tasks(tables)
    show_pretraining(tables)
    show_trajectories(tables)
    show_contrasts(tables)
