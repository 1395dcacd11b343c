"""The page's account of the classifiers, alike for a live run and for the recorded one."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tonebook import plot
from tonebook.chapters import corpora
from tonebook.chapters.chokri_classifiers.experiments import best_of, everyone, fullest
from tonebook.chapters.chokri_classifiers.token_files import DOUBTFUL
from tonebook.classifiers.distinctness import DISTINCT
from tonebook.classifiers.groups import EVERYONE
from tonebook.plot import classifiers as figures
from tonebook.plot.style import GREY
from tonebook.project import ROOT
from tonebook.runner import page

SHOWN_TOKENS, _FEW_SPEAKERS = 12, 5
_NOT_RUN = "The classifiers that this needs were not run."


def _show_above_guessing(
    figure: Figure, caption: str, tones: pd.Series, name: str, *, along: str = "x", is_accuracy: bool = False
) -> None:
    """`tones` counts the tokens of each."""
    level = tones.max() / tones.sum() if is_accuracy else 1 / len(tones)
    for axis in figure.axes:
        (axis.axvline if along == "x" else axis.axhline)(level, color=GREY, lw=1, zorder=0)
    guess = f"the commonest tone ({level:.0%})" if is_accuracy else f"at random ({level:.2f})"
    page.show(figure, f"{caption} The solid grey line marks guessing {guess}.", name=name)


def _interval(row: pd.Series, value: str, form: str = ".3f") -> str:
    numbers = (format(row[name], form).replace("-", "−") for name in (value, "ci_low", "ci_high"))
    return "{} ({} to {})".format(*numbers)


def show_answer(tables: Mapping[str, pd.DataFrame]) -> None:
    pairs, scores, splits = tables["pairs"], fullest(tables["scores"]), tables["resplits"]
    best, wins = scores.sort_values("macro_f1").iloc[-1], splits.groupby("classifier")["win"].sum()
    page.say(
        f"Of Muong's {len(pairs)} pairs of tones, {(pairs['verdict'] == DISTINCT).sum()} are distinct. On a speaker "
        f"whom it never heard, the best classifier ({best['classifier']}) has a macro F1 of "
        f"{_interval(best, 'macro_f1')}, "
        "a score that weighs all tones equally and is 1 when perfect. Over "
        f"{wins.sum():.0f} random splits of the speakers, the random forest is best on {wins['random forest']:.0f}, "
        f"and the most frequent winner ({wins.idxmax()}) on {wins.max():.0f}."
    )
    caption = (
        "Macro F1 on new speakers of Muong, with 95% intervals. SVM is a support vector machine, and KNN is k nearest "
        f"neighbours. The scores run from {scores['macro_f1'].min():.2f} to {best['macro_f1']:.2f}."
    )
    _show_above_guessing(
        plot.intervals(scores, x="macro_f1", y="classifier"), caption, tables["cleaning"]["tokens"], ""
    )


def show_scores(metrics: pd.DataFrame, tones: pd.Series, *, speakers: int) -> None:
    if metrics.empty:
        page.say("No classifier was run.")
        return
    caption = "Macro F1 of each classifier, with 95% intervals."
    _show_above_guessing(figures.score_panels(metrics, hue="feature_set", panel="group"), caption, tones, "scores")
    best, notes = best_of(metrics).iloc[0], []
    for unit, groups in metrics[metrics["held_out"] != "speaker"].groupby("held_out")["group"]:
        names = ", ".join(f"“{group}”" for group in groups.unique())
        notes.append(f"A group of too few speakers has its {unit}s held out instead: {names}.")
    page.say(
        f"Over all tokens, the best on {best['feature_set']} is {best['classifier']}, "
        f"with {_interval(best, 'macro_f1')}.",
        "Absolute height may score more here, but is untried on new voices." * (best["held_out"] != "speaker"),
        *notes,
        "With so few speakers, the intervals say little about a new one." * (speakers < _FEW_SPEAKERS),
    )


def show_height(gains: pd.DataFrame) -> None:
    rows = [
        (group, f"{own['difference'].mean():+z.3f}".replace("-", "−"), sum(own["ci_low"] > 0), sum(own["ci_high"] < 0))
        for group, own in gains.groupby("group", sort=False)
    ]
    if rows:
        shown = pd.DataFrame(
            rows, columns=["Group", "Mean change in F1", "Classifiers clearly helped", "Clearly harmed"]
        )
        page.show(shown, "What absolute height adds to direction, which holds height in the speaker's range.")


def show_shape(scores: pd.DataFrame, gains: pd.DataFrame) -> None:
    if len(scores):
        wide = scores.pivot(index=["group", "classifier"], columns="feature_set", values="macro_f1")
        shown = gains.join(wide, on=["group", "classifier"])[["group", "classifier", "shape", "direction"]]
        shown["gain"] = [_interval(row, "difference", "+z.3f") for _, row in gains.iterrows()]
        shown = shown.rename(columns={"shape": "shape alone", "direction": "with height in the speaker's range"})
        page.show(page.titled(shown), "Macro F1 from the contour's shape, without and with its height.")


def show_beside_published(scores: pd.DataFrame) -> None:
    published = pd.read_csv(ROOT / "book" / "published" / "chokri_f1.csv")
    both = pd.concat({"paper": published, "here": scores}, names=["source"]).reset_index("source")
    for feature_set, rows in both.groupby("feature_set", sort=False) if {"women", "men"} & set(scores["group"]) else ():
        columns = [(group, source) for group in ("women", "men", EVERYONE) for source in ("paper", "here")]
        wide = rows.pivot(index="classifier", columns=["group", "source"], values="macro_f1")
        wide = wide.reindex(scores["classifier"].unique())[[column for column in columns if column in wide]]
        wide.columns = [f"{group}, {source}" for group, source in wide.columns]
        gaps = " Empty cells are figures that we could not confirm." * bool(wide.isna().any(axis=None))
        shown = page.titled(wide.map("{:.3f}".format, na_action="ignore").reset_index())
        page.show(shown, f"F1 from {feature_set}: the paper's on Chokri, ours on this corpus.{gaps}")


def show_details(
    metrics: pd.DataFrame, *, tone_metrics: pd.DataFrame, confusions: pd.DataFrame, roc: pd.DataFrame
) -> None:
    if metrics.empty:
        return
    names = {"accuracy": "accuracy", "macro_precision": "precision", "macro_recall": "recall", "macro_f1": "macro F1"}
    shown = fullest(metrics).set_index("classifier")[list(names)].rename(columns=names)
    shown["AUC"] = fullest(tone_metrics).groupby("classifier")["auc"].mean()
    caption = "All tokens, height and direction. Precision, recall and area under the ROC curve (AUC) are means "
    caption += "over tones."
    page.show(page.titled(shown.astype(float).map("{:.3f}".format).reset_index()), caption)
    tested = f"Each token comes from a {everyone(metrics)['held_out'].iloc[0]} that was left out of training."
    errors = fullest(confusions).query("actual != predicted").groupby(["actual", "predicted"])["share"].mean()
    reading = "No token is confused."
    if errors.max() > 0:
        actual, heard = errors.idxmax()
        reading = (
            f"Over all classifiers, the commonest error takes {errors.max():.0%} of tone {actual} for tone {heard}."
        )
    caption = f"Confusions over all tokens, in percent of each row. {reading} {tested}"
    page.show(plot.confusions(fullest(confusions)), caption, name="confusions")
    if len(curves := fullest(roc)):
        areas = fullest(tone_metrics).groupby("tone")["auc"].mean().sort_values()
        reading = (
            f"Tone {areas.index[0]} has the lowest mean AUC, {areas.iloc[0]:.3f}. The dotted line is guessing (0.5)."
        )
        page.show(plot.roc(curves), f"ROC curves of each tone against the rest. {reading} {tested}", name="roc")


def show_learning(history: pd.DataFrame, tones: pd.Series) -> None:
    if len(curves := fullest(history)):
        figure, best = (
            figures.learning_curves(curves),
            curves.sort_values(["part", "loss"], ascending=[False, True]).iloc[0],
        )
        figure.axes[1].axhline(tones.max() / tones.sum(), color=GREY, lw=1)
        page.show(
            figure,
            "The network's learning curves on its first fold. It is validated within its training data. The "
            f"{best['part']} loss is lowest at epoch {best['epoch']} of {curves['epoch'].max()}. The grey line marks "
            f"guessing the commonest tone.",
            name="learning_curves",
        )


def show_forest(resplits: pd.DataFrame, forest_lead: pd.DataFrame, tones: pd.Series) -> None:
    if resplits.empty:
        page.say(_NOT_RUN)
        return
    wins = resplits.groupby("classifier")["win"].sum()
    caption = (
        "Scores on different 70 to 30 splits. Each line is a split, and a dot marks its winner. The most wins, "
        f"{wins.max():.3g} of {wins.sum():.0f}, go to: {', '.join(wins.index[wins == wins.max()])}. "
        f"Guessing would score {1 / len(tones):.2f}."
    )
    page.show(figures.split_lines(resplits), caption, name="resplits")
    rows = []
    for group, leads in forest_lead[forest_lead["feature_set"] != "direction"].groupby("group", sort=False):
        rival, splits = leads.sort_values("difference").iloc[0], resplits[resplits["group"] == group]
        won = f"{splits.loc[splits['classifier'] == 'random forest', 'win'].sum():.2g} of {splits['split'].nunique()}"
        rows.append((group, won, rival["classifier"], _interval(rival, "difference", "+z.3f")))
    if rows:
        page.show(
            pd.DataFrame(rows, columns=["Group", "Splits won by the forest", "Strongest rival", "Forest minus rival"]),
            "A tie shares its win. The difference in macro F1 is from the main evaluation, on the same tokens. "
            "An interval that includes 0 is no lead.",
        )


def show_new_words(new_words: pd.DataFrame, scores: pd.DataFrame, tones: pd.Series) -> None:
    if new_words.empty:
        page.say("This needs a classifier, three speakers, and several known words for each tone.")
        return
    parts = {"new speakers": fullest(scores), "new speakers and new words": new_words}
    both, means = pd.concat(parts, names=["tested on"]), [part["macro_f1"].mean() for part in parts.values()]
    _show_above_guessing(
        plot.intervals(both.reset_index("tested on"), x="macro_f1", y="classifier", hue="tested on"),
        f"Macro F1 over all tokens, with and without the words held out too. "
        f"The mean goes from {means[0]:.3f} to {means[1]:.3f}.",
        tones,
        "new_words",
    )


def show_points(points: pd.DataFrame, tones: pd.Series) -> None:
    if points.empty:
        page.say(_NOT_RUN)
        return
    caption = f"Logistic regression on parts of the contour, tested on new {points['held_out'].iloc[0]}s."
    _show_above_guessing(figures.point_scores(points), caption, tones, "points", along="y")
    alone = points[points["features"] == "this point alone"].sort_values("macro_f1").iloc[-1]
    whole = points.groupby("features")["macro_f1"].last()
    page.say(
        f"The most telling single point lies {100 * alone['position']:.0f}% of the way through, and scores "
        f"{alone['macro_f1']:.2f}. The contour's level alone scores {whole['level alone']:.2f}, its shape alone "
        f"{whole['shape alone']:.2f}, and both {whole['all points up to here']:.2f}."
    )


def show_speakers_needed(draws: pd.DataFrame, tones: pd.Series) -> None:
    if draws["speakers"].nunique() < 2:
        page.say("A curve over the number of speakers needs the forest, and at least three speakers.")
        return
    tested = draws["tested"]
    means = (draws["accuracy"] * tested).groupby(draws["speakers"]).sum() / tested.groupby(draws["speakers"]).sum()
    _show_above_guessing(
        figures.speaker_curve(draws, means),
        f"The forest's accuracy against the number of speakers that it was trained on: {page.percent(means.iloc[0])} "
        f"with {means.index[0]}, and {page.percent(means.iloc[-1])} with {means.index[-1]}.",
        tones,
        "speakers_needed",
        along="y",
        is_accuracy=True,
    )


def _placed(tokens: pd.DataFrame) -> pd.DataFrame:
    """The first rows, with neither what was said nor a whole path, which do not belong on a page."""
    hidden = ["token", "word", "end", "doubtful", *["table"] * ("file" in tokens)]
    shown = tokens.head(SHOWN_TOKENS).drop(columns=hidden, errors="ignore")
    if "file" in shown:
        shown["file"] = shown["file"].str.replace(r"^(?:[/\\~]|\w:).*[/\\]", "", regex=True)
    return page.titled(
        shown.map(lambda value: f"{value:.2f}" if isinstance(value, float) else value, na_action="ignore")
    )


def show_suspects(suspects: pd.DataFrame, tracks: pd.DataFrame) -> None:
    if suspects.empty:
        page.say("No token is suspect: none was heard as another tone by most of the classifiers that judged it.")
        return
    shown = _placed(suspects)
    shown.insert(0, "Panel", range(1, len(shown) + 1))
    count = corpora.count(len(suspects), "token")
    page.show(
        shown, f"The most doubtful of {count}, all in suspects.csv. Belief is the mean probability of the given label."
    )
    page.show(
        figures.raw_tracks(tracks),
        "Each suspect's raw F0, and the cleaned contour that was classified. Dots that jump away from the line "
        "suggest a tracking error.",
        name="suspects",
    )


def show_labels(labels: pd.DataFrame, expected: Mapping[str, Any], classifier: str, skips: pd.DataFrame) -> None:
    accuracy = page.with_interval(expected["accuracy"], expected["ci_low"], expected["ci_high"])
    unlabelled, doubtful = labels["predicted_tone"].isna().sum(), labels[labels["doubtful"]]
    page.say(
        f"The best classifier ({classifier}) labelled {corpora.count(len(labels) - unlabelled, 'token')}, "
        "in labelled.csv.",
        f"On a new speaker, expect an accuracy of about {accuracy}."
        if expected["held_out"] == "speaker"
        else f"On this speaker's new {expected['held_out']}s its accuracy is {accuracy}. "
        "One voice cannot show what to expect on another.",
        "That figure is a little hopeful, since the same tokens chose the classifier.",
        f"Another {unlabelled:,} have too little voicing, or a speaker with too few tokens." * bool(unlabelled),
        corpora.left_out(skips, "Reported on reading"),
    )
    if len(doubtful):
        count = corpora.count(len(doubtful), "token")
        caption = f"The most doubtful of {count} with a probability under {DOUBTFUL}, or with none."
        page.show(_placed(doubtful.sort_values("probability")), caption)
