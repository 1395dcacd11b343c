"""The chapter's figures and sentences, made from its tables so that they hold for any corpus, live or recorded."""

import pandas as pd

from tonebook import plot
from tonebook.chapters import corpora
from tonebook.chapters.tone_encoding.comparisons import peak_depths
from tonebook.chapters.tone_encoding.lineup import MODEL_KINDS, of_kind
from tonebook.corpus.records import Corpus
from tonebook.encoders.text import has_hanzi, without_hanzi
from tonebook.plot.style import short_name
from tonebook.probing.task import Task
from tonebook.runner import page

_PANELS = dict(
    zip(MODEL_KINDS, ("Trained without a tone language", "Trained with a tone language", "Models"), strict=True)
)
_BEST_LAYER_CAPTIONS = {
    "nested": "Each split chose its layer on inner folds. The table names the layer chosen most often.",
    "published": "As in the paper, the layer was chosen by its test score, which flatters it.",
}


def accuracy_of(row: pd.Series) -> str:
    return page.with_interval(row["accuracy"], row["ci_low"], row["ci_high"])


def show_task(corpus: Corpus, task: Task) -> None:
    corpora.show_corpus(corpus)
    apart = (f"{task.units[name].nunique():,} values of “{name}”" for name in (task.group_by, *task.hold_out))
    page.say(
        f"The task is to predict “{task.target}”, with {len(task.labels)} labels, for {len(task.units):,} units.",
        f"The splits keep apart {' and '.join(apart)}.",
        corpora.left_out(task.left_out, "Left out of the task"),
    )
    if 0 < (missing := without_hanzi(corpus)) < len(corpus.syllables):
        outcome = "reads each as a question mark" if has_hanzi(corpus) else "does not take part"
        page.say(f"Units with no character: {missing:,}. A text model {outcome}.")


def show_contours(contours: pd.DataFrame, target: str = "tone", thin_speakers: list[str] | None = None) -> None:
    voiceless = contours.groupby("label")["voiceless"].first()
    counts = ", ".join(f"{count} of {target} {label}" for label, count in voiceless.nlargest(8).items() if count)
    bands = "are 95% intervals" if "ci_low" in contours else "hold the middle half of the tokens"
    caption = f"Mean F0 contour for each {target}. The further apart two lie, the better pitch tells them apart."
    caption += f" Bands {bands}." + f" No contour to draw: {counts}." * bool(counts)
    page.show_figure(plot.contours(contours, by=target), caption, name="contours")
    if thin_speakers:
        page.say(f"Speakers with too few voiced tokens to normalise, and so no contours: {', '.join(thin_speakers)}.")


def show_layers(accuracy: pd.DataFrame, kinds: pd.DataFrame, target: str = "tone") -> None:
    """A panel for each kind of training. Controls and baselines appear in every panel."""
    table = accuracy.assign(training=accuracy["features"].map(kinds.set_index("features")["kind"]).map(_PANELS))
    caption = (
        f"Accuracy of the probe for {target} at each layer. {_peaks(peak_depths(accuracy, kinds))} Bands are 95% "
        "intervals. Grey lines are baselines, of which the majority class is guessing. Depth runs from the input of a "
        "model's first transformer block to the output of its last."
    )
    page.show_figure(plot.layers(table, col="training", relative=True), caption, name="layers")


def leaders(best: pd.DataFrame, kinds: pd.DataFrame) -> str:
    def highest(*wanted: str) -> pd.Series:
        return of_kind(best, kinds, *wanted).nlargest(1, "accuracy").iloc[0]

    model, baseline = highest(*MODEL_KINDS), highest("acoustic")
    return (
        f"The highest score of a model is {accuracy_of(model)}, from {short_name(model['features'])}, most often at "
        f"layer {model['layer']:.0f}. The strongest acoustic baseline under the same probe is {baseline['features']}, "
        f"at {accuracy_of(baseline)}."
    )


def _peaks(depths: pd.Series) -> str:
    shares = ", ".join(f"{share:.0%} for {short_name(str(name))}" for name, share in depths.items())
    return f"As a share of the network's depth, accuracy peaks at {shares}."


def losses(lost: pd.Series) -> str:
    shares = ", ".join(f"{share:.0%} for {short_name(str(name))}" for name, share in lost.items())
    return f"Of a model's highest lead over the majority class, the share that is gone by its last layer is {shares}."


def show_scores(best: pd.DataFrame, protocol: str = "nested", lead: str = "Accuracy at the best layer.") -> None:
    table = page.titled(best.filter(["protocol"])).assign(Features=best["features"].map(short_name))
    table["Accuracy (95% interval)"] = best.apply(accuracy_of, axis=1)
    table["Best layer"] = best["layer"].astype("Int64")
    page.show_table(table, f"{lead} {_BEST_LAYER_CAPTIONS.get(protocol, '')}")


def _show_comparisons(leads: pd.DataFrame, caption: str) -> None:
    table = pd.DataFrame({"Comparison": leads["comparison"].map(short_name).str.replace(" - ", " minus ")})
    page.show_table(table.assign(**{"Difference (95% interval)": leads.apply(page.difference, axis=1)}), caption)


def show_leads(boosted: pd.DataFrame, leads: pd.DataFrame) -> None:
    """`boosted` has the score of the flexible classifier in its first row."""
    page.say(f"The {boosted['features'].iloc[0]} scores {accuracy_of(boosted.iloc[0])}.")
    _show_comparisons(leads, "Each model's lead over it, at the model's best layer and on the same syllables.")


def show_twins(leads: pd.DataFrame) -> None:
    if len(leads):
        caption = "Each multilingual Whisper against the English-only one of its size, at their best layers."
        _show_comparisons(leads, caption + " The last three rows show what size changes." * (len(leads) > 1))


def show_verdicts(judged: pd.DataFrame, stands_in_for: str, target: str = "tone") -> None:
    """From `comparisons.judge_orderings`."""
    rows = []
    for (claim, verdict), its in judged.groupby(["claim", "verdict"], sort=False):
        above, below = int((its["ci_low"] > 0).sum()), int((its["ci_high"] < 0).sum())
        sides = {"for": above, "against": below, "unclear": len(its) - above - below}
        extent = f"{100 * its['difference'].min():+.1f} to {100 * its['difference'].max():+.1f} points"
        extent = page.difference(its.iloc[0]) if len(its) == 1 else extent.replace("-", "−")
        rows.append((claim, verdict, ", ".join(f"{count} {side}" for side, count in sides.items() if count), extent))
    caption = "The paper's findings, tested on this corpus and these models."
    caption += " The corpus is a stand-in, so this is no reproduction." * bool(stands_in_for)
    caption += f" The paper's label was tone, and this run's is {target}." * (target != "tone")
    page.show_table(pd.DataFrame(rows, columns=["The paper finds", "Here", "Comparisons", "Differences"]), caption)


def gaps(by_features: pd.Series) -> str:
    mean, widest = by_features.mean(), by_features.abs().idxmax()
    return (
        f"The paper's protocol scores the probes {abs(100 * mean):.1f} points {'higher' if mean > 0 else 'lower'} on "
        f"average. The widest gap is {abs(100 * by_features[widest]):.1f} points, for {short_name(str(widest))}."
    )


def control(shuffled: pd.DataFrame) -> str:
    probe = shuffled.iloc[0]
    return (
        f"With the labels shuffled, the best layer of {short_name(probe['features'])} scores {accuracy_of(probe)}. "
        f"The largest class is {page.percent(probe['chance'])} of the tested tokens, and the interval should not lie "
        "above that."
    )


def show_text_baseline(scores: pd.DataFrame, text_corpus: pd.DataFrame, skip_counts: pd.DataFrame) -> None:
    sizes = text_corpus.iloc[0]
    page.say(
        f"The {sizes['utterances']:,} utterances of {sizes['corpus']} hold {sizes['sentences']:,} different sentences, "
        f"with {sizes['units']:,} toned syllables.",
        corpora.left_out(skip_counts, "Left out"),
    )
    show_scores(scores, "", "Tone from the characters alone, on syllable types that the probe never met.")
