"""The blocks of the chapter on learning trajectories, shown alike for a live run and for the recorded one."""

import re

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import claims
from tonebook.chapters.learning_trajectories.trajectories import BEATS_START, HARD_PAIRS, LEARNER
from tonebook.chapters.learnt import check_tones
from tonebook.chapters.tasks import CONSONANT_GROUPS, HARD_TONE_PAIRS
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED, Tables
from tonebook.plot.learning import training_log, trajectories
from tonebook.plot.scores import intervals
from tonebook.plot.style import short_name
from tonebook.runner import page
from tonebook.runner.results import Results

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


def show_pretraining(runs: pd.DataFrame, log: pd.DataFrame) -> None:
    right = log.groupby("step")["contrastive_accuracy"].mean()
    caption = (
        "The course of pre-training. Each point is a mean over a stretch of steps. The share of right codes picked "
        f"goes from {right.iloc[0]:.0%} to {right.iloc[-1]:.0%}."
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


def say_marks(tables: Tables) -> None:
    run, check = tables["training"].iloc[0], check_tones(tables["training"], tables["corpus"]["language"].item())
    page.say(
        f"The learner takes {run['steps']:,} steps on {run['minutes']:.1f} minutes of speech.",
        f"It has {'' if check.passed else 'not '}learnt its tone marks: {check.measured}.",
    )


def show_curves(tables: Tables) -> None:
    """From `trajectory`, `baselines` and `gains`."""
    models = set(tables["trajectory"]["model"])
    whose = "the miniatures" if all(model.endswith(" miniature") for model in models) else "each model"
    where = f"{whose} at the best layer" + f" (the last, for the {LEARNER})" * (LEARNER in models)
    caption = (
        f"Accuracy of {f'the {LEARNER} in its last layer' if models == {LEARNER} else where}, through training. "
        f"{describe_gains(tables['gains'])} Bands are 95% intervals. Grey lines are baselines, of which the majority "
        "class is guessing."
    )
    page.show_figure(trajectories(tables["trajectory"], tables["baselines"]), caption, name="trajectories")


def describe_gains(gains: pd.DataFrame) -> str:
    rows = gains[gains["claim"].str.startswith(BEATS_START)]
    sentences = []
    for task, own in rows.groupby(rows["claim"].str.rpartition(": ")[2], sort=False):
        names = own["comparison"].str.removesuffix(" - step 0")
        each = (f"{page.difference(row)} for the {name}" for name, (_, row) in zip(names, own.iterrows(), strict=True))
        sentences.append(f"{task} accuracy changes by {' and '.join(each)}")
    return f"From step 0 to the end, {', and '.join(sentences)}."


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


def _show_by_contrast(table: pd.DataFrame, hue: str, label: str, caption: str, name: str) -> None:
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
    page.show_figure(figure, f"{caption}{shaded}", name=name)


def _hardest(scores: pd.DataFrame, by: str) -> pd.Series:
    """For each value of `by`, the pair of tones with the lowest score."""
    pairs = scores[~scores["contrast"].isin(CONSONANT_GROUPS)].set_index("contrast")
    return pairs.groupby(by, sort=False)["accuracy"].idxmin()


def _in_words(pair: str) -> str:
    return re.sub(r"\bT(?=\d)", "tone ", pair).replace("-", " against ")


def name_hardest(contrasts: pd.DataFrame) -> str:
    hardest = _hardest(contrasts, "model").rename(short_name)
    named = [f"{_in_words(str(pair))} for {', '.join(own.index)}" for pair, own in hardest.groupby(hardest, sort=False)]
    return f"The hardest pair of tones is {'; and '.join(named)}." if named else ""


def show_learners_contrasts(scores: pd.DataFrame, baselines: pd.DataFrame) -> None:
    """`baselines` are the rows of `contrasts`."""
    if (hardest := _hardest(scores, "step")).empty:
        return
    pairs = scores[~scores["contrast"].isin(CONSONANT_GROUPS)].assign(task="pairs of tones")
    worst = hardest.mode().iloc[0]
    level = baselines.query("source == 'baseline' and contrast == @worst")["accuracy"].item()
    floors = pd.DataFrame({"features": [f"phonetician's baseline on {worst}"], "accuracy": level})
    figure = trajectories(pairs.rename(columns={"contrast": "model"}), floors.assign(task="pairs of tones"))
    figure.axes[0].set(title="", ylabel="Balanced accuracy in the last layer")
    caption = (
        f"Each pair of tones as the {LEARNER} learns. The hardest pair is {_in_words(worst)} at "
        f"{(hardest == worst).sum()} of {len(hardest)} checkpoints. Guessing gives 50%. Bands are 95% intervals."
    )
    page.show_figure(figure, caption, name="learners_contrasts")


def _show_gaps(gaps: pd.DataFrame) -> None:
    points = gaps.assign(**100 * gaps[["difference", "ci_low", "ci_high"]])
    caption = (
        "The paired difference on each contrast, in balanced accuracy, with 95% intervals. The model trained with a "
        f"tone language is clearly ahead in {(gaps['ci_low'] > 0).sum()} of {len(gaps)}, and clearly behind in "
        f"{(gaps['ci_high'] < 0).sum()}."
    )
    _show_by_contrast(points, "comparison", "Lead of the model trained with a tone language (points)", caption, "gaps")


def _show_pattern(tables: Tables) -> None:
    judged = claims.with_verdicts(tables)
    if len(rows := judged[judged["claim"] == HARD_PAIRS]):
        shown = {"Models": rows["comparison"].map(short_name).str.replace(" - ", " against ")}
        shown |= {"The listeners' pattern": rows["verdict"], "Extra lead": rows.apply(page.difference, axis=1)}
        caption = "The lead on T1-T4 and T2-T3, less that on the other four pairs of tones, with a 95% interval."
        page.show_table(pd.DataFrame(shown), caption)


def show_answer(listeners: Results) -> None:
    corpora.from_record(listeners)
    _show_gaps(listeners.tables["gaps"])
    page.say(name_hardest(listeners.tables["contrasts"].query("source == 'model'")))
    _show_pattern(listeners.tables)


def show_contrasts(tables: Tables) -> None:
    """From `contrasts`, `gaps` and `human_pattern`, and the tables that their checks need."""
    contrasts, gaps = tables["contrasts"], tables["gaps"]
    if contrasts.empty:
        page.say("The corpus is too small for any contrast to be tested on its own.")
        return
    caption = (
        "Balanced accuracy on each contrast, with 95% intervals. Black bars mark guessing, and "
        f"{(contrasts['ci_low'] > claims.guessing(contrasts)).sum()} of the {len(contrasts)} scores are clearly better."
    )
    _show_by_contrast(contrasts, "model", "Balanced accuracy", caption, "contrasts")
    page.say(name_hardest(contrasts))
    if not gaps.empty:
        _show_gaps(gaps)
        _show_pattern(tables)
