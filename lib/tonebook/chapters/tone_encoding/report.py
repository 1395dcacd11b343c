"""The blocks of the tone-encoding chapter, drawn alike for a live run and for the recorded one."""

from collections.abc import Mapping

import pandas as pd

from tonebook import plot
from tonebook.chapters import corpora
from tonebook.chapters.tone_encoding import sentences as findings
from tonebook.corpus.records import Corpus
from tonebook.encoders.text import has_hanzi, without_hanzi
from tonebook.plot import probing as figures
from tonebook.probing.confounds import MAJORITY
from tonebook.probing.task import Task
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
BEST_LAYER_CAPTIONS = {
    "nested": "Each split chose its layer on inner folds. The table names the layer chosen most often.",
    "published": "As in the paper, the layer was chosen by its test score, which flatters it.",
}


def describe_task(task: Task) -> str:
    apart = " and ".join(
        f"{task.units[name].nunique():,} values of “{name}”" for name in (task.group_by, *task.hold_out)
    )
    return (
        f"The task is to predict “{task.target}”, with {len(task.labels)} labels, for {len(task.units):,} units. "
        f"The splits keep apart {apart}. {corpora.left_out(task.left_out, 'Left out of the task')}"
    )


def show_missing_characters(corpus: Corpus) -> None:
    if 0 < (missing := without_hanzi(corpus)) < len(corpus.syllables):
        outcome = "reads each as a question mark" if has_hanzi(corpus) else "does not take part"
        page.say(f"Units with no character: {missing:,}. A text model {outcome}.")


def contour_caption(contours: pd.DataFrame, target: str) -> str:
    voiceless = contours.groupby("label")["voiceless"].first()
    counts = ", ".join(f"{count} of {target} {label}" for label, count in voiceless.nlargest(8).items() if count)
    bands = " Bands are 95% intervals." if "ci_low" in contours else " Bands hold the middle half of the tokens."
    return f"Mean F0 contour for each {target}.{bands}" + (f" Too little voicing to draw: {counts}." if counts else "")


def show_confounds(tables: Tables) -> None:
    floor = tables["confounds"].set_index("features").loc[MAJORITY, "accuracy"]
    caption = "Accuracy from one fact alone, with 95% intervals. The line marks the majority class."
    page.show_figure(figures.interval_figure(tables["confounds"], reference=floor), caption)
    page.say(findings.confounds(tables["confounds"]))


def show_layers(tables: Tables, target: str) -> None:
    caption = f"Accuracy of the probe for {target} at each layer. Bands are 95% intervals; grey lines are baselines."
    page.show_figure(figures.layer_figure(tables["accuracy"], tables["features"]), caption)
    page.say(findings.leaders(tables["best_layers"], tables["features"]))


def show_claims(tables: Tables, stands_in_for: str, target: str) -> None:
    caption = "The paper's findings, tested on this corpus and these models."
    if stands_in_for:
        caption += " The corpus is a stand-in, so this is no reproduction."
    if target != "tone":
        caption += f" The paper's label was tone, and this run's is {target}."
    page.show_table(findings.claims(tables["comparisons"]), caption)


def show_confusions(tables: Tables) -> None:
    kinds = tables["features"]
    shown = [*kinds.loc[kinds["kind"].isin(figures.TRAINING), "features"], kinds["features"].iloc[-1]]
    confusions = tables["confusions"][tables["confusions"]["features"].isin(shown)]
    page.show_figure(figures.confusion_figure(confusions), "Confusions at the best layer, in percent of each row.")


def show_study(tables: Tables) -> None:
    """A whole study of tone, in brief."""
    summary = tables["corpus"].fillna("").to_dict("records")[0]
    corpora.show_saved(tables)
    if len(tables["left_out"]):
        page.say(corpora.left_out(tables["left_out"], "Left out of the task"))
    figure = plot.contours(tables["contours"])
    page.show_figure(figure, contour_caption(tables["contours"], "tone"))
    show_confounds(tables)
    show_layers(tables, "tone")
    page.show_table(findings.readable(tables["best_layers"]), "Accuracy at the best layer.")
    show_claims(tables, summary["stands_in_for"], "tone")


def show_text_baseline(tables: Tables) -> None:
    sizes = tables["text_corpus"].iloc[0]
    page.say(
        f"The {sizes['utterances']:,} utterances of {sizes['corpus']} hold {sizes['sentences']:,} different sentences, "
        f"with {sizes['units']:,} toned syllables.",
        corpora.left_out(tables["text_skip_counts"], "Left out"),
    )
    table = findings.readable(tables["text_baseline"])
    table.insert(0, "Protocol", tables["text_baseline"]["protocol"])
    page.show_table(table, "Tone from the characters alone, on syllable types that the probe never met.")
