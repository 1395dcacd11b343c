"""The blocks of the chapter on learning trajectories, shown alike for a live run and for the recorded one."""

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import claims
from tonebook.chapters.learning_trajectories.tasks import HARD_TONE_PAIRS, TONE
from tonebook.chapters.learning_trajectories.trajectories import BEATS_START, HARD_PAIRS
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED, Tables
from tonebook.plot.learning import training_log
from tonebook.plot.scores import intervals
from tonebook.plot.style import short_name
from tonebook.runner import page

CAPTION = (
    "Accuracy at the best layer through pre-training. Bands are 95% intervals. Grey lines are baselines, of which the "
    "majority class is guessing."
)
_COLLAPSED = 0.1
_MARKED = (*HARD_TONE_PAIRS, "sh-x")
_ORDERS = {
    HOLDS: "learns tones first, as infants do",
    FAILS: "learns consonants first",
    UNCLEAR: "shows no clear order",
    UNTESTED: "learns too little to put tones and consonants in order",
}


def show_tasks(sizes: pd.DataFrame) -> None:
    filled = sizes.replace("", None).dropna(axis=1, how="all")
    page.show_table(page.titled(filled), "The tasks, with the tokens that take part and those tested.")


def show_pretraining(runs: pd.DataFrame, log: pd.DataFrame, run_on: str) -> None:
    right = log.groupby("step")["contrastive_accuracy"].mean()
    caption = (
        "The course of pre-training. Each point is a mean over a stretch of steps. The share of right codes picked "
        f"goes from {right.iloc[0]:.0%} to {right.iloc[-1]:.0%}. {run_on}"
    )
    page.show_figure(training_log(log), caption, name="pretraining")
    for run in runs.to_dict("records"):
        use = log.loc[log["model"] == run["model"], "codebook_use"].iloc[-1]
        page.say(
            f"The {run['model']} miniature takes {run['steps']:,} steps on {run['minutes']:.1f} minutes of",
            f"{run['corpus']}, and ends with {page.percent(use)} of its codebooks in use.",
            "It has collapsed, and its results below mean little." * bool(use < _COLLAPSED),
            f"{corpora.count(run['skipped'], 'recording')} could not be used." * bool(run["skipped"]),
            "It alone has heard the probed voices, so whatever the numbers say, the comparison between the two "
            "tests nothing." * run["hears_probed_voices"],
        )


def describe_gains(gains: pd.DataFrame) -> str:
    rows = gains[gains["claim"] == f"{BEATS_START}: {TONE}"].iterrows()
    each = (f"{page.difference(row)} for the {row['comparison'].removesuffix(' - step 0')}" for _, row in rows)
    return f"From step 0 to the end, tone accuracy changes by {', and by '.join(each)}."


def describe_orders(tables: Tables) -> str:
    sentences = []
    for model, order in claims.tones_first(tables).items():
        check = claims.check_learning(model, tables)
        sentences += [f"The check {'passes' if check.passed else 'fails'}: {check.measured}.", f"It {_ORDERS[order]}."]
    return " ".join(sentences)


def _step(row: pd.Series) -> str:
    if pd.isna(row["step"]):
        return "too uncertain to place"
    return f"{row['step']:z,.0f} ({row['ci_low']:z,.0f} to {row['ci_high']:z,.0f})".replace("-", "−")


def show_pace(pace: pd.DataFrame) -> None:
    shown = pace.assign(step=[_step(row) for _, row in pace.iterrows()], task=pace["task"].str.replace("-", "minus"))
    steps = shown.pivot_table("step", "model", "task", aggfunc="first", sort=False).rename_axis(columns=None)
    gaps = " A step cannot be placed if more than 2.5% of this table's own resamples show no gain." * bool(
        pace["step"].isna().any()
    )
    page.show_table(
        page.titled(steps.reset_index()), "The step that reaches 90% of the final gain, with a 95% interval." + gaps
    )


def _show_by_contrast(table: pd.DataFrame, hue: str, label: str, caption: str, name: str, run_on: str) -> None:
    names = table[hue].map(short_name).str.replace(" - ", " minus\n")
    figure = intervals(
        table.assign(**{hue: names}), y="contrast", hue=hue, reference=0 if "difference" in table else None
    )
    marked = [place for place, contrast in enumerate(table["contrast"].unique()) if contrast in _MARKED]
    for place in marked:
        figure.axes[0].axhspan(place - 0.5, place + 0.5, color="#f0f0f0", zorder=-1, lw=0)
    if "majority" in table:
        for place, level in enumerate(claims.guessing(table.drop_duplicates("contrast"))):
            figure.axes[0].vlines(level, place - 0.45, place + 0.45, color="black", lw=1)
    figure.axes[0].set_xlabel(label)
    figure.axes[0].autoscale(axis="x")
    shaded = " Shaded rows are those on which the paper's English model fell behind." * bool(marked)
    page.show_figure(figure, f"{caption}{shaded} {run_on}", name=name)


def show_contrasts(tables: Tables, run_on: str) -> None:
    """From `contrasts`, `gaps` and `human_pattern`, and the tables that their checks need."""
    contrasts, gaps = tables["contrasts"], tables["gaps"]
    if contrasts.empty:
        page.say("The corpus is too small for any contrast to be tested on its own.")
        return
    clear = (
        (contrasts["ci_low"] > claims.guessing(contrasts)).groupby(contrasts["model"].map(short_name), sort=False).sum()
    )
    caption = (
        "Accuracy on each contrast, with 95% intervals. Black bars mark guessing. Of "
        f"{corpora.count(contrasts['contrast'].nunique(), 'contrast')}, the number clearly above that is "
        f"{', '.join(f'{count} for {model}' for model, count in clear.items())}."
    )
    _show_by_contrast(contrasts, "model", "Accuracy at the best layer", caption, "contrasts", run_on)
    if not gaps.empty:
        points = gaps.assign(**100 * gaps[["difference", "ci_low", "ci_high"]])
        caption = (
            "The paired difference on each contrast, with 95% intervals. The model trained with a tone language is "
            f"clearly ahead in {(gaps['ci_low'] > 0).sum()} of {len(gaps)}, "
            f"and clearly behind in {(gaps['ci_high'] < 0).sum()}."
        )
        label = "Lead of the model trained with a tone language (points)"
        _show_by_contrast(points, "comparison", label, caption, "gaps", run_on)
    judged = claims.with_verdicts(tables)
    for _, row in judged[judged["claim"] == HARD_PAIRS].iterrows():
        page.say(
            f"For {short_name(row['comparison']).replace(' - ', ' against ')}, the lead on T1-T4 and T2-T3 less the",
            f"lead on the other pairs is {page.difference(row)}. The listeners' pattern: {row['verdict']}.",
        )
