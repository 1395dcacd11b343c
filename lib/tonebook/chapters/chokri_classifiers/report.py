"""The blocks of the classifiers chapter, drawn alike for a live run and for the recorded one."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters import corpora
from tonebook.classifiers.models import FOREST
from tonebook.classifiers.tokens import EVERYONE, HEIGHT_AND_DIRECTION
from tonebook.plot import classifiers as figures
from tonebook.plot.scores import confusions as confusion_figure
from tonebook.project import ROOT
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
_NOTABLE_LOSS, _FEW_SPEAKERS, _SUSPECTS = 0.1, 5, 12


def _fullest(table: pd.DataFrame, group: str | None = EVERYONE) -> pd.DataFrame:
    table = table[table["feature_set"] == HEIGHT_AND_DIRECTION]
    return table[table["group"] == group] if group else table


def _score(row: pd.Series) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*row[["macro_f1", "ci_low", "ci_high"]])


def _signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def _p(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def show_tokens(tables: Tables) -> None:
    facts, cleaning = tables["corpus"].fillna("").to_dict("records")[0], tables["cleaning"]
    page.say(
        f"The corpus “{facts['corpus']}” has {facts['tokens']:,} tokens from "
        f"{corpora.count(facts['speakers'], 'speaker')}.",
        "It is a stand-in for Chokri." if facts["stands_in_for"] else "",
        corpora.left_out(tables["skip_counts"], "Reported on reading"),
    )
    page.show_table(
        page.titled(cleaning), "Tokens by tone. Unvoiced ones are left out; repaired and clipped ones stay."
    )
    for row in cleaning[cleaning["unvoiced"] > _NOTABLE_LOSS * cleaning["tokens"]].itertuples():
        page.say(
            f"Tone {row.tone} lost {page.percent(row.unvoiced / row.tokens)} of its tokens. If it is creaky, that "
            "is a cue which F0 misses."
        )
    if len(tables["left_out"]):
        page.show_table(page.titled(tables["left_out"]), "Tones that are left out.")


def show_contours(tables: Tables) -> None:
    page.show_figure(
        figures.contour_panels(tables["group_contours"], height=3.0), "Mean contour of each tone, for each group."
    )
    speakers = tables["speaker_contours"]["panel"].nunique()
    cut = f" The first {figures.MOST_PANELS} of {speakers} are shown." if speakers > figures.MOST_PANELS else ""
    if speakers > tables["group_contours"]["panel"].nunique() - 1 and speakers > 1:
        figure = figures.contour_panels(tables["speaker_contours"], height=1.7 if speakers > 5 else 2.8)
        page.show_figure(figure, f"Mean contour of each tone, for each speaker.{cut}")


def show_distinctness(tables: Tables) -> None:
    pairs, unit = tables["pairs"], tables["pairs"]["permuted"].iloc[0]
    shown = {
        "Tones": pairs["first"] + " and " + pairs["second"],
        f"{unit.capitalize()}s": pairs["items"],
        "Distance (SD)": pairs["distance"],
        "p, corrected": pairs["p_holm"].map(_p),
        "Verdict": pairs["verdict"],
    }
    page.show_table(pd.DataFrame(shown), f"Each pair's mean contours, tested by permuting whole {unit}s.")
    page.say(
        f"{(pairs['verdict'] == 'distinct').sum()} of {corpora.count(len(pairs), 'pair')} can be called distinct.",
        "The words are not known, so a difference between words would pass for one of tone." if unit == "token" else "",
    )
    for cue, rows in tables["cues"].groupby("cue"):
        first, means = rows.iloc[0], rows.set_index("tone")["relative_mean"]
        verdict = "differ" if first["p"] < 0.05 else "are not shown to differ"
        p = _p(first["p"])
        page.say(
            f"The tones {verdict} in {cue}{f' (p {p})' if '<' in p else f' (p = {p})' if p else ''}.",
            f"The widest gap is {means.max() - means.min():.1f} {first['unit']}, by which tone {means.idxmax()} "
            f"exceeds tone {means.idxmin()}.",
            f"Tone accounts for {page.percent(first['explained'])} of the variance between {first['permuted']}s.",
        )


def show_scores(tables: Tables) -> None:
    metrics = _fullest(tables["metrics"], None)
    page.show_figure(
        figures.score_figure(tables["scores"], hue="feature_set"), "Macro F1 of each classifier, with 95% intervals."
    )
    best, notes = _fullest(metrics).sort_values("macro_f1").iloc[-1], []
    for unit, groups in metrics[metrics["held_out"] != "speaker"].groupby("held_out")["group"]:
        names = " and ".join(f"“{group}”" for group in groups.unique())
        notes.append(f"A group of one speaker has its {unit}s held out instead, which applies to {names}.")
    if (speakers := tables["corpus"]["speakers"].item()) == 2:
        notes.append("With two speakers, “all” learns from one voice and is tested on the other, which is hard.")
    if speakers < _FEW_SPEAKERS:
        notes.append("With so few speakers, the intervals say little about a new one.")
    page.say(f"Over all tokens, with height, the highest score is {_score(best)}: {best['classifier']}.", *notes)
    gains = [
        (group, _signed(rows["difference"].mean()), (rows["ci_low"] > 0).sum(), (rows["ci_high"] < 0).sum())
        for group, rows in tables["height_gain"].groupby("group", sort=False)
    ]
    columns = ["Group", "Mean change in F1", "Classifiers clearly helped", "Clearly harmed"]
    page.show_table(pd.DataFrame(gains, columns=columns), "What adding height to direction does.")


def show_beside_published(tables: Tables) -> None:
    published = pd.read_csv(ROOT / "book" / "published" / "chokri_f1.csv")
    both = pd.concat({"paper": published, "here": tables["scores"]}, names=["source"]).reset_index("source")
    order = tables["scores"]["classifier"].unique()
    for feature_set, rows in both.groupby("feature_set", sort=False):
        columns = [(group, source) for group in ("women", "men", EVERYONE) for source in ("paper", "here")]
        wide = rows.pivot(index="classifier", columns=["group", "source"], values="macro_f1").reindex(order)
        wide = wide[[column for column in columns if column in wide]].map("{:.3f}".format, na_action="ignore")
        wide.columns = [f"{group}, {source}" for group, source in wide.columns]
        gaps = " Empty cells are figures that we could not confirm." if wide.isna().any(axis=None) else ""
        page.show_table(
            page.titled(wide.reset_index()), f"F1 from {feature_set}: the paper's on Chokri, ours on this corpus.{gaps}"
        )


def show_details(tables: Tables) -> None:
    names = {
        "accuracy": "accuracy",
        "macro_precision": "precision",
        "macro_recall": "recall",
        "micro_f1": "micro F1",
        "macro_f1": "macro F1",
    }
    shown = _fullest(tables["metrics"]).set_index("classifier")[list(names)].rename(columns=names)
    tested = f"Each token comes from a {_fullest(tables['metrics'])['held_out'].iloc[0]} that was left out of training."
    shown["AUC"] = _fullest(tables["tone_metrics"]).groupby("classifier")["auc"].mean()
    page.show_table(
        page.titled(shown.map("{:.3f}".format).reset_index()),
        "All tokens, height and direction. Precision, recall and AUC are means over tones.",
    )
    page.show_figure(
        confusion_figure(_fullest(tables["confusions"]), by="classifier"),
        f"Confusions over all tokens, in percent of each row. {tested}",
    )
    if len(curves := _fullest(tables["roc"])):
        page.show_figure(figures.roc_figure(curves), f"ROC curves of each tone against the rest. {tested}")
    page.show_figure(
        figures.learning_figure(_fullest(tables["learning_curves"])),
        "The network's learning curves on its first fold. It is validated within its training data.",
    )


def show_forest(tables: Tables) -> None:
    page.show_figure(
        figures.resplit_figure(tables["resplits"]),
        "Scores on different 70 to 30 splits. Each line is a split, and a dot marks its winner.",
    )
    rows = []
    for group, leads in _fullest(tables["forest_lead"], None).groupby("group", sort=False):
        rival, splits = leads.sort_values("difference").iloc[0], tables["resplits"].query("group == @group")
        verdict = (
            "leads" if (leads["ci_low"] > 0).all() else "trails" if (leads["ci_high"] < 0).any() else "within the noise"
        )
        wins = splits.groupby("classifier")["win"].sum()
        won = f"{wins[FOREST]:.2g} of {splits['split'].nunique()}" if len(splits) else ""
        rows.append(
            (
                group,
                won,
                rival["classifier"],
                "{} ({} to {})".format(*map(_signed, rival[["difference", "ci_low", "ci_high"]])),
                verdict,
            )
        )
    columns = ["Group", "Splits won by the forest", "Strongest rival", "Forest minus rival", "The forest"]
    page.show_table(
        pd.DataFrame(rows, columns=columns),
        "A tie shares its win. The difference in macro F1 is from the main evaluation, on the same tokens.",
    )


def show_new_words(tables: Tables) -> None:
    if tables["new_words"].empty:
        page.say(
            "Holding out speakers and words together needs several speakers, and several known words for each tone."
        )
        return
    parts = {"new speakers": _fullest(tables["scores"]), "new speakers and new words": tables["new_words"]}
    both = pd.concat(parts, names=["tested on"]).reset_index("tested on")
    page.show_figure(
        figures.score_figure(both, hue="tested on", panel=None),
        "Macro F1 over all tokens, with and without the words held out too.",
    )
    means = [part["macro_f1"].mean() for part in parts.values()]
    page.say(f"Over the seven classifiers, the mean goes from {means[0]:.3f} to {means[1]:.3f}.")


def show_points(tables: Tables) -> None:
    points = tables["points"]
    page.show_figure(
        figures.points_figure(points),
        f"Logistic regression on parts of the contour, tested on new {points['held_out'].iloc[0]}s.",
    )
    alone = points[points["features"] == "this point alone"].sort_values("macro_f1").iloc[-1]
    whole = points.groupby("features").last()
    page.say(
        f"The most telling single point lies {100 * alone['position']:.0f}% of the way through, and scores "
        f"{alone['macro_f1']:.2f}. The contour's level alone scores {whole.loc['level alone', 'macro_f1']:.2f}, "
        "its shape "
        f"alone {whole.loc['shape alone', 'macro_f1']:.2f}, and both "
        f"{whole.loc['all points up to here', 'macro_f1']:.2f}."
    )


def show_speakers_needed(tables: Tables) -> None:
    means = tables["speakers_needed"].groupby("speakers")["accuracy"].mean()
    if len(means) < 2:
        page.say("A curve over the number of speakers needs at least three of them.")
        return
    page.show_figure(
        figures.speakers_figure(tables["speakers_needed"]),
        "The forest's accuracy against the number of speakers that it was trained on.",
    )
    page.say(
        f"Accuracy is {page.percent(means.iloc[0])} with {corpora.count(means.index[0], 'speaker')}, and "
        f"{page.percent(means.iloc[-1])} with {means.index[-1]}."
    )


def show_suspects(tables: Tables) -> None:
    suspects = tables["suspects"]
    if suspects.empty:
        page.say("The classifiers agree on another tone for no token.")
        return
    shown = suspects.head(_SUSPECTS).drop(columns=["end", "table"] if "file" in suspects else "end", errors="ignore")
    # A table may name its files by their whole path, which does not belong on a page.
    shown = shown.assign(
        **{"file": shown["file"].str.replace(r"^(?:/|\w:).*[/\\]", "", regex=True)} if "file" in shown else {}
    )
    rounded = shown.map(lambda value: f"{value:.2f}" if isinstance(value, float) else value, na_action="ignore")
    page.show_table(
        page.titled(rounded.rename(columns={"start": "start (s)"} if "file" in shown else {})),
        f"The most doubtful of {corpora.count(len(suspects), 'token')}, all listed in suspects.csv. Belief is the "
        "mean probability of the given label.",
    )
