"""The blocks of the intonation chapter, drawn alike for a live run and for the recorded one."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters import corpora
from tonebook.intonation.example import Example
from tonebook.intonation.prediction import experiment as names
from tonebook.plot import intonation as figures
from tonebook.project import ROOT
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
_PUBLISHED = ROOT / "book" / "published"


def _accuracy(scores: pd.DataFrame, classifier: str, pool: str) -> str:
    row = scores.set_index(["classifier", "feature_pool"]).loc[classifier, pool]
    return page.with_interval(*row[["accuracy", "ci_low", "ci_high"]])


def _majority(scores: pd.DataFrame) -> float:
    return float(scores.loc[scores["classifier"] == names.MAJORITY, "accuracy"].item())


def _beats(tests: pd.DataFrame, first: tuple[str, str], second: tuple[str, str]) -> str:
    row = tests.set_index(["classifier", "feature_pool", "rival", "rival_pool"]).sort_index().loc[(*first, *second)]
    p = row["p_corrected"]
    return "clearly better than" if p < 0.05 else "clearly worse than" if p > 0.95 else "not clearly different from"


def _of_the_paper(table: pd.DataFrame, classifier: str = "classifier", pool: str = "feature_pool") -> pd.DataFrame:
    return table[table[pool].isin([*names.PAPER_POOLS, names.NOTHING]) & (table[classifier] != names.REGRESSION)]


def show_corpus(tables: Tables) -> None:
    summary = tables["corpus"].fillna("").to_dict("records")[0]
    summary["stands_in_for"] = summary["stands_in_for"] and "the paper's radio news"
    page.say(
        corpora.describe(summary),
        corpora.left_out(tables["skip_counts"], "Reported on reading"),
        f"Left out, in stretches with no voicing: {summary['unvoiced']:,} syllables." if summary["unvoiced"] else "",
    )


def _stability(tables: Tables, level: str) -> str:
    indices = tables["stability"].query("level == @level")["adjusted_rand_index"]
    low, middle, high = indices.quantile([0, 0.5, 1])
    return (
        f"When the phrases are resampled and clustered again, the adjusted Rand index is {middle:.2f} ({low:.2f} to "
        f"{high:.2f} over {len(indices)} resamples)."
    ) + " An index of 1 means the same classes, and 0 is chance." * (level == "global")


def show_global_classes(tables: Tables) -> None:
    classes = tables["global_classes"]
    page.show_figure(figures.global_figure(classes), "The global classes, each with its number of phrases.")
    falling = classes.loc[classes["slope"] < 0, "phrases"].sum() / classes["phrases"].sum()
    opening = f"There are {classes['phrases'].sum():,} phrases, and {page.percent(falling)} are in a falling class."
    page.say(opening, _stability(tables, "global"))


def show_local_classes(tables: Tables) -> None:
    page.show_figure(
        figures.local_figure(tables["local_classes"]), "The local classes, each with its number of segments."
    )
    rounds, segments = len(tables["merging"]) - 1, tables["merging"]["segments"]
    opening = f"After {corpora.count(rounds, 'round')} of merging, {segments.iloc[0]:,} syllables"
    opening += f" form {segments.iloc[-1]:,} segments."
    page.say(opening, _stability(tables, "local"))


def show_resets(tables: Tables) -> None:
    if tables["resets"].empty:
        page.say("Too few phrases follow another in the same recording to fit the resets. Longer recordings would do.")
        return
    published = pd.read_csv(_PUBLISHED / "reichel_resets.csv").set_index("name")["value"]
    paper = {"model": "the paper, on its own corpus", "rmse": published["rmse"], "r": published["r"]}
    fit = pd.concat([tables["resets"].drop(columns="resets"), pd.DataFrame([paper])])
    caption = f"Predicting {tables['resets']['resets'].iloc[0]:,} pitch resets. Ours are held out."
    page.show_table(fit.rename(columns={"model": "Predicted from", "rmse": "RMSE (semitones)"}), caption)
    weights = tables["reset_coefficients"]
    weights = weights.assign(
        paper=weights["predictor"].map(published), predictor=weights["predictor"].str.replace("_", " ")
    )
    caption = "Ours are for semitones and seconds. The paper does not give its scaling, so compare only the signs."
    page.show_table(page.titled(weights.rename(columns={"coefficient": "here"})), caption)


def show_errors(tables: Tables) -> None:
    shown = tables["resynthesis"].rename(columns={"model": "F0 rebuilt from", "rmse": "RMSE (semitones)"})
    page.show_table(shown, "The error over all voiced frames. The classes were found on this same speech.")


def show_example(example: Example, *, may_play: bool, credit: str) -> None:
    model = list(example.curves)[-2]  # The poorest that is more than a monotone.
    error = example.errors.set_index("model")["rmse"]
    caption = f"“{example.clip.name}” rebuilt from its classes, with an error of {error[model]:.1f} semitones."
    page.show_figure(figures.example_figure(example, model), caption)
    sounds = [(f"{name} ({error[name]:.1f} semitones off)", sound) for name, sound in example.sounds.items()]
    page.play([("as recorded", example.clip.samples), *sounds], f"Voice: {credit}." if credit else "", allowed=may_play)


def show_text(tables: Tables) -> None:
    text = tables["text"].iloc[0]
    page.say(
        f"The {text['words']:,} words have {text['tags']} different tags, from {text['tag_source']}.",
        f"{page.percent(text['repeated_phrases'])} of the phrases have the same words as another, so some test "
        "phrases have a twin in training.",
    )
    lengths = tables["global_classes"].rename(columns={"label": "class", "slope": "slope (semitones)"})
    page.show_table(
        page.titled(lengths), "Each class's size, and the mean length of its phrases in syllables and words."
    )
    order = list(lengths["class"])
    wide = tables["relative_entropy"].pivot(index="sequences", columns=["estimate", "model"], values="bits").loc[order]
    cells = (
        wide["in sample"][order].map("{:z.1f}".format) + "\u00a0/\u00a0" + wide["held out"][order].map("{:z.1f}".format)
    ).replace("-", "−", regex=True)
    caption = "Relative entropy, in sample / held out: extra bits for a row's phrase under a column's model."
    page.show_table(cells.rename_axis(index="Class", columns=None).reset_index(), caption)


def show_prediction(tables: Tables) -> None:
    scores, tests = (
        _of_the_paper(tables["prediction"]),
        _of_the_paper(_of_the_paper(tables["significance"]), "rival", "rival_pool"),
    )
    learners = scores[scores["feature_pool"] != names.NOTHING]
    caption = "Accuracy of each classifier, with corrected 95% intervals. The line is the largest class."
    page.show_figure(figures.accuracy_figure(learners, floor=_majority(scores)), caption)
    both = scores.merge(pd.read_csv(_PUBLISHED / "reichel_accuracy.csv"), how="left", on=["classifier", "feature_pool"])
    shown = {"Classifier": both["classifier"], "Features": both["feature_pool"]}
    shown["Here"] = [page.with_interval(*row) for row in both[["accuracy", "ci_low", "ci_high"]].to_numpy()]
    shown["Paper"] = both["published"].map(page.percent, na_action="ignore")
    classes = len(tables["global_classes"])
    caption = "Beside the paper's Table 4" + f", which is for six classes where this run has {classes}" * (classes != 6)
    page.show_table(pd.DataFrame(shown), f"{caption}. The paper's majority is worked out from its class sizes.")
    against = tests[(tests["rival"] == names.MAJORITY) & (tests["feature_pool"] != names.NOTHING)]
    page.say(
        f"Of the {len(against)} classifiers, {(against['p'] < 0.05).sum() or 'none'} beat the largest class by "
        f"the paper's test, and {(against['p_corrected'] < 0.05).sum() or 'none'} by the corrected one."
    )


def show_significance(tables: Tables) -> None:
    tests = _of_the_paper(_of_the_paper(tables["significance"]), "rival", "rival_pool")

    def label(classifier: str, pool: str) -> pd.Series:
        return tests[classifier].str.replace(" with hidden layer", ", hidden") + (
            tests[pool] == names.TAGS_AND_LENGTH
        ).map({True: " + length", False: ""})

    labelled = tests.assign(first=label("classifier", "feature_pool"), second=label("rival", "rival_pool"))
    page.show_figure(
        figures.significance_figure(labelled), "Where the row beats the column: * for p below 0.05, ** below 0.01."
    )


def show_beyond(tables: Tables) -> None:
    scores, tests, model = tables["prediction"], tables["significance"], tables["text"]["text_model"].fillna("").item()
    page.say(
        "With the test phrases leaked into the n-grams, the network scores "
        f"{_accuracy(scores, names.NETWORK, names.LEAKED)}.",
        f"Without the leak it scores {_accuracy(scores, names.NETWORK, names.TAGS_AND_LENGTH)}.",
    )
    rivals = scores[scores["classifier"] == names.REGRESSION]
    caption = "Logistic regression on three kinds of evidence. The line is the largest class."
    page.show_figure(figures.accuracy_figure(rivals, floor=_majority(scores), hue=None, row="feature_pool"), caption)
    length, tags, embedding = (
        (names.REGRESSION, pool) for pool in (names.LENGTH, names.TAGS_AND_LENGTH, names.EMBEDDING)
    )
    page.say(
        f"Length alone is {_beats(tests, length, (names.MAJORITY, names.NOTHING))} the largest class.",
        f"Adding parts of speech is {_beats(tests, tags, length)} length alone.",
        f"The text model, {model}, is {_beats(tests, embedding, tags)} parts of speech." if model else "",
    )


def show_local_prediction(tables: Tables) -> None:
    scores, tests = tables["local_prediction"], tables["local_significance"]
    position, everything = ((names.REGRESSION, pool) for pool in scores["feature_pool"][:2])
    page.say(
        "From position, stress and parts of speech, the local class is predicted with "
        f"{_accuracy(scores, *everything)}.",
        f"That is {_beats(tests, everything, (names.MAJORITY, names.NOTHING))} the largest class, at "
        f"{page.percent(_majority(scores))},",
        f"and {_beats(tests, everything, position)} position alone, at {_accuracy(scores, *position)}.",
    )


def show_in_brief(tables: Tables) -> None:
    for show in (show_corpus, show_global_classes, show_local_classes, show_resets, show_errors, show_prediction):
        show(tables)
    show_beyond(tables)
    show_local_prediction(tables)
