"""The blocks of the intonation chapter, drawn alike for a live run and for the recorded one."""

from itertools import product

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.confounds import warning
from tonebook.chapters.intonation_classes.control import FEWEST, PERMUTATIONS, has_passed
from tonebook.chapters.intonation_classes.designs import FEW, RANDOM, REAL, SHORT
from tonebook.chapters.intonation_classes.experiments import (
    EMBEDDING,
    LEAKED,
    LENGTH,
    NETWORK,
    REGRESSION,
    TAGS_AND_LENGTH,
)
from tonebook.confounds import NONE, NOTABLE
from tonebook.errors import listing
from tonebook.intonation.prediction.evaluation import MAJORITY, NO_FEATURES
from tonebook.plot import intonation as figures
from tonebook.plot.scores import intervals
from tonebook.project import ROOT
from tonebook.runner import page
from tonebook.runner.results import Results

Model = tuple[str, str]  # A classifier and its pool of features.
_PUBLISHED = ROOT / "book" / "published"
_KEY = ["classifier", "feature_pool"]
_LARGEST, _WINNER, _LEAKY = (MAJORITY, NO_FEATURES), (NETWORK, TAGS_AND_LENGTH), (NETWORK, LEAKED)
_ANSWERS = {
    "on phrases as short as the paper's": (SHORT, REAL, _WINNER),
    "as short and as few": (FEW, REAL, _WINNER),
    "with a leak, and random labels": (FEW, RANDOM, _LEAKY),
}


def _score(scores: pd.DataFrame, model: Model) -> pd.Series:
    return scores.set_index(_KEY).loc[model, ["accuracy", "ci_low", "ci_high"]]


def _accuracy(scores: pd.DataFrame, model: Model) -> str:
    return page.with_interval(*_score(scores, model))


def _gain(tests: pd.DataFrame, model: Model, rival: Model) -> str:
    return page.difference(tests.set_index([*_KEY, "rival", "rival_pool"]).sort_index().loc[(*model, *rival)])


def _of_the_paper(table: pd.DataFrame, classifier: str = "classifier", pool: str = "feature_pool") -> pd.DataFrame:
    return table[(table[pool] != LEAKED) & (table[classifier] != REGRESSION)]


def _published() -> pd.DataFrame:
    return pd.read_csv(_PUBLISHED / "reichel_accuracy.csv")


def _design(designs: pd.DataFrame, design: str, labels: str) -> pd.DataFrame:
    return designs[(designs["design"] == design) & (designs["labels"] == labels)]


def _at_design(designs: pd.DataFrame, design: str) -> str:
    row = _design(designs, design, REAL).set_index(_KEY).loc[_WINNER]
    accuracy, gain = row[["accuracy", "ci_low", "ci_high"]], row[["gain", "gain_low", "gain_high"]]
    return (
        f"Cut to {row['words']:.1f} words, {row['phrases']:,} phrases give {page.with_interval(*accuracy)}, which is "
        f"{page.with_interval(*gain, signed=True)} against the largest class."
    )


def show_answer(records: dict[str, Results]) -> None:
    paper, rows = _published().set_index(_KEY)["published"].map(page.percent), []
    sentences = [f"The paper's best classifier scores {paper[_WINNER]}, where its largest class is {paper[_LARGEST]}."]
    for language, (tables, _) in records.items():
        scores, phrases = tables["prediction"], tables["global_classes"]["phrases"].sum()
        sentences.append(
            f"On {phrases:,} {language} phrases its network scores {_accuracy(scores, _WINNER)}, which is "
            f"{_gain(tables['significance'], _WINNER, _LARGEST)} against the largest class."
        )
        answers = {"the largest class": _score(scores, _LARGEST), "the paper's network": _score(scores, _WINNER)}
        if (designs := tables.get("designs")) is not None:
            sentences.append(_at_design(designs, SHORT))
            for name, (design, labels, model) in _ANSWERS.items():
                own = _design(designs, design, labels)
                answers[f"{name}\n(largest class: {_score(own, _LARGEST)['accuracy']:.0%})"] = _score(own, model)
        rows += [{"answers": name, "speech": language, **score} for name, score in answers.items()]
    if all(has_passed(record.tables["control"]) for record in records.values()):
        sentences.append("A positive control shows that the classes and the network can find a sentence's end.")
    page.say(*sentences)
    corpora.from_record(*records.values())
    caption = "Predicting a phrase's class from its text, with 95% intervals. The line is the paper's best score."
    best = _published()["published"].max()
    figure = intervals(pd.DataFrame(rows), hue="speech", reference=best)
    figure.set_figheight(3.2)  # Some labels take two lines.
    page.show_figure(figure, caption, name="answer")


def show_corpus(corpus: pd.DataFrame, skip_counts: pd.DataFrame, thin_speakers: pd.DataFrame) -> None:
    summary = corpus.fillna("").to_dict("records")[0]
    summary["stands_in_for"] = summary["stands_in_for"] and "the paper's radio news"
    thin = f"{corpora.count(len(thin_speakers), 'speaker')} with too little speech to normalise"
    page.say(
        corpora.describe(summary),
        corpora.left_out(skip_counts, "Reported on reading"),
        f"Left out, in stretches with no voicing: {summary['unvoiced']:,} syllables." if summary["unvoiced"] else "",
        f"Left out: {thin} ({listing(thin_speakers['speaker'])})." if len(thin_speakers) else "",
    )


def _trust(level: str, choice: pd.DataFrame, stability: pd.DataFrame) -> str:
    tried, indices = choice[choice["level"] == level], stability.query("level == @level")["adjusted_rand_index"]
    silhouettes = ", ".join(f"{row.silhouette:.2f} for {row.clusters}" for row in tried.itertuples())
    low, middle, high = indices.quantile([0, 0.5, 1])
    return (
        f"The silhouette is {silhouettes} classes. When the phrases are resampled and clustered again, the adjusted "
        f"Rand index is {middle:.2f} ({low:.2f} to {high:.2f} over {len(indices)} resamples)."
    )


def show_global_classes(classes: pd.DataFrame, choice: pd.DataFrame, stability: pd.DataFrame) -> None:
    falling = classes.loc[classes["slope"] < 0, "phrases"].sum() / classes["phrases"].sum()
    reading = f"There are {classes['phrases'].sum():,} phrases, and {page.percent(falling)} are in a falling class."
    caption = f"The global classes, each with its number of phrases. {reading}"
    page.show_figure(figures.shapes(classes), caption, name="global")
    page.say(_trust("global", choice, stability), "An index of 1 means the same classes, and 0 is chance.")


def show_local_classes(
    classes: pd.DataFrame, merging: pd.DataFrame, choice: pd.DataFrame, stability: pd.DataFrame
) -> None:
    rounds, (syllables, segments) = corpora.count(len(merging) - 1, "round"), merging["segments"].iloc[[0, -1]]
    reading = f"After {rounds} of merging, {syllables:,} syllables form {segments:,} segments."
    caption = f"The local classes, each with its number of segments. {reading}"
    page.show_figure(figures.shapes(classes), caption, name="local")
    page.say(_trust("local", choice, stability))


def show_resynthesis(resets: pd.DataFrame, coefficients: pd.DataFrame, errors: pd.DataFrame) -> None:
    published = pd.read_csv(_PUBLISHED / "reichel_resets.csv").set_index("name")["value"]
    if resets.empty:
        page.say("Too few phrases follow another in the same recording to fit the resets. Longer recordings would do.")
    else:
        paper = {"model": "the paper, on its own corpus", "rmse": published["rmse"], "r": published["r"]}
        gains = resets.dropna(subset="gain").apply("{0.gain:.2f} ({0.ci_low:.2f} to {0.ci_high:.2f})".format, axis=1)
        fit = resets[["model", "rmse", "r"]].assign(gain=gains.str.replace("-", "−"))
        names = {"model": "Predicted from", "rmse": "RMSE (semitones)", "gain": "Gain over register alone"}
        caption = (
            f"Predicting {resets['resets'].iloc[0]:,} pitch resets. Ours are held out. Some gain from the following "
            "slope is built in: of two baselines at one height, the one that falls more starts higher."
        )
        page.show_table(pd.concat([fit, pd.DataFrame([paper])]).rename(columns=names), caption)
    if len(coefficients):
        names = coefficients["predictor"]
        weights = {"Predictor": names.str.replace("_", " "), "Here": coefficients["coefficient"]}
        caption = "Ours are for semitones and seconds. The paper does not give its scaling, so compare only the signs."
        page.show_table(pd.DataFrame(weights | {"Paper": names.map(published)}), caption)
    shown = errors.rename(columns={"model": "F0 rebuilt from", "rmse": "RMSE (semitones)"})
    page.show_table(shown, "The root mean square error over all voiced frames. The classes come from this same speech.")


def show_text(facts: pd.DataFrame, classes: pd.DataFrame, entropies: pd.DataFrame) -> None:
    text = facts.iloc[0]
    page.say(
        f"The {text['words']:,} words have {text['tags']} different tags, from {text['tag_source']}.",
        f"The tier of tags covers {text['words_in_tier']:,} of them." * bool(0 < text["words_in_tier"] < text["words"]),
        f"{page.percent(text['repeated_phrases'])} of the phrases have the same words as another, and so may have a "
        "twin in training.",
    )
    lengths = page.titled(classes.rename(columns={"label": "class", "slope": "slope (semitones)"}))
    page.show_table(lengths.astype({"Class": str}), "Each class's size, and its phrases' mean length.")
    bits = entropies.assign(bits=entropies["bits"].map("{:z.1f}".format).str.replace("-", "−"))
    cells = bits.pivot_table("bits", "sequences", "model", aggfunc="\u00a0/\u00a0".join, sort=False)
    caption = "Relative entropy, in sample / held out: extra bits for a row's phrase under a column's model."
    page.show_table(cells.rename_axis(index="Class", columns=None).reset_index(), caption)


def show_control(control: pd.DataFrame) -> None:
    if control.empty:
        page.say(f"The positive control needs {FEWEST} final phrases and {FEWEST} others, and cannot be run here.")
    else:
        shown = {"Phrases of": control["design"]} if "design" in control else {}
        shown |= {"Told from": control["evidence"], "Balanced accuracy": control["balanced_accuracy"].map(page.percent)}
        shown[f"Best of {PERMUTATIONS} permutations"] = control["permuted_best"].map(page.percent)
        shown["Passed"] = control["passed"].map({True: "yes", False: "no"})
        caption = "The positive control: telling a sentence's final phrase from the others. Chance is 50%."
        page.show_table(pd.DataFrame(shown), caption)
    if not has_passed(control):
        page.say("Where the control is not passed, a low score says nothing: prediction from text is not tested.")


def _extent(scores: pd.DataFrame) -> str:
    return f"{scores['accuracy'].min():.0%} to {scores['accuracy'].max():.0%}"


def show_prediction(scores: pd.DataFrame, tests: pd.DataFrame, classes: pd.DataFrame) -> None:
    scores, floor = _of_the_paper(scores), _score(scores, _LARGEST)["accuracy"]
    caption = "Accuracy of each classifier, with corrected 95% intervals. The line is the largest class."
    learners = scores[scores["feature_pool"] != NO_FEATURES]
    caption += f" It has {floor:.0%}, and the classifiers have {_extent(learners)}."
    page.show_figure(intervals(learners, hue="feature_pool", reference=floor), caption, name="accuracy")
    gains = tests[tests["rival"] == MAJORITY].merge(learners[_KEY])
    both = scores.merge(_published(), how="left").merge(
        gains[_KEY].assign(gain=gains.apply(page.difference, axis=1)), how="left"
    )
    shown = {"Classifier": both["classifier"], "Features": both["feature_pool"]}
    shown["Here"] = [page.with_interval(*row) for row in both[["accuracy", "ci_low", "ci_high"]].to_numpy()]
    shown |= {"Over the largest class": both["gain"], "Paper": both["published"].map(page.percent, na_action="ignore")}
    caption = "Beside the paper's Table 4" + f", which is for 6 classes and not {len(classes)}" * (len(classes) != 6)
    page.show_table(pd.DataFrame(shown), f"{caption}. The paper's majority is worked out from its class sizes.")
    page.say(
        f"The largest class holds {page.percent(classes['phrases'].max() / classes['phrases'].sum())} of all phrases, "
        f"and the largest among those tested holds {page.percent(floor)}.",
        f"Of the {len(gains)} classifiers, {(gains['p'] < 0.05).sum() or 'none'} beat that by the paper's test, and "
        f"{(gains['ci_low'] > 0).sum() or 'none'} by the corrected interval.",
        f"The intervals leave room for a gain of up to {100 * max(gains['ci_high'].max(), 0):.1f} points.",
    )


def show_significance(tests: pd.DataFrame) -> None:
    tests = _of_the_paper(_of_the_paper(tests), "rival", "rival_pool")
    reading = f"By the paper's test {(tests['p'] < 0.05).sum()} cells have a star, and by the corrected one "
    caption = f"Where the row beats the column: * for a one-tailed p below 0.05, ** for 0.01. {reading}"
    page.show_figure(
        figures.significance(tests), f"{caption}{(tests['p_corrected'] < 0.05).sum()}.", name="significance"
    )


def show_confounds(confounds: pd.DataFrame, level: str) -> None:
    facts = [
        f"the {row.features} alone scores {page.with_interval(row.accuracy, row.ci_low, row.ci_high)}"
        for row in confounds.iloc[1:].itertuples()
    ]
    if not facts:
        page.say("With one speaker and one recording, neither can be a confound.")
        return
    verdict = f"That is not clearly {100 * NOTABLE:.0f} points above the largest class."
    if (confounds["confound"] != NONE).any():
        verdict = "Text that gives those away could get as far, and say nothing of intonation."
    page.say(f"With no text at all, {', and '.join(facts)}.", verdict, warning(confounds, f"the {level} class"))


def show_beyond(scores: pd.DataFrame, tests: pd.DataFrame, facts: pd.DataFrame) -> None:
    page.say(
        f"With the test phrases leaked into the n-grams, the network scores {_accuracy(scores, _LEAKY)}.",
        f"Without the leak it scores {_accuracy(scores, _WINNER)}.",
    )
    rivals, floor = scores[scores["classifier"] == REGRESSION], _score(scores, _LARGEST)["accuracy"]
    caption = "Logistic regression on each kind of evidence. The line is the largest class."
    caption += f" It has {floor:.0%}, and the regressions have {_extent(rivals)}."
    page.show_figure(intervals(rivals, y="feature_pool", reference=floor), caption, name="evidence")
    length, tags, embedding = ((REGRESSION, pool) for pool in (LENGTH, TAGS_AND_LENGTH, EMBEDDING))
    model = facts["text_model"].fillna("").item()
    page.say(
        f"Length alone is {_gain(tests, length, _LARGEST)} against the largest class.",
        f"Parts of speech add {_gain(tests, tags, length)} to that.",
        f"The text model, {model}, is {_gain(tests, embedding, tags)} against parts of speech." if model else "",
    )


def show_designs(designs: pd.DataFrame, design_controls: pd.DataFrame) -> None:
    page.say("The paper's network again, at the paper's design.", *(_at_design(designs, each) for each in (SHORT, FEW)))
    show_control(design_controls)
    paper = _published().drop_duplicates("classifier", keep="last").set_index("classifier")["published"]
    columns = {"Paper": paper.drop("chance").sort_values(ascending=False)}
    for labels, (pool, suffix) in product((REAL, RANDOM), {TAGS_AND_LENGTH: "", LEAKED: ", leaked"}.items()):
        scores = _design(designs, FEW, labels).set_index("classifier")
        own = scores["feature_pool"].isin([pool, NO_FEATURES])
        columns[f"{labels.capitalize()} labels{suffix}"] = scores.loc[own, "accuracy"]
    table = pd.DataFrame(columns, index=columns["Paper"].index).map(page.percent, na_action="ignore")
    page.show_table(
        table.rename_axis("Classifier").reset_index(),
        "Accuracy on the smaller set of short phrases, in the order of the paper's scores. The random labels are "
        "dealt out in the paper's class sizes, so there is nothing to learn from them. An empty cell was not run.",
    )


def show_local_prediction(scores: pd.DataFrame, tests: pd.DataFrame, facts: pd.DataFrame) -> None:
    position, stress, everything = scores[_KEY].head(3).itertuples(index=False, name=None)
    stressed = facts["with_stress"].item()
    page.say(
        f"From the text, the local class is predicted with {_accuracy(scores, everything)}.",
        f"That is {_gain(tests, everything, _LARGEST)} against the largest class, at "
        f"{page.percent(_score(scores, _LARGEST)['accuracy'])}.",
        f"Stress adds {_gain(tests, stress, position)} to position alone." * bool(stressed),
        f"Parts of speech add {_gain(tests, everything, stress)}.",
        f"Stress is known for only {page.percent(stressed)} of the words." * bool(0 < stressed < 0.9),
        "This corpus marks no stress, so that could play no part." * (not stressed),
    )


def show_record(record: Results) -> None:
    kept = record.tables
    trust = kept["class_choice"], kept["stability"]
    page.say(record.describe())
    corpora.from_record(record)
    show_corpus(kept["corpus"], kept["skip_counts"], kept["thin_speakers"])
    show_global_classes(kept["global_classes"], *trust)
    show_local_classes(kept["local_classes"], kept["merging"], *trust)
    show_resynthesis(kept["resets"], kept["reset_coefficients"], kept["resynthesis"])
    show_control(kept["control"])
    show_prediction(kept["prediction"], kept["significance"], kept["global_classes"])
    show_confounds(kept["confounds"], "global")
    show_beyond(kept["prediction"], kept["significance"], kept["text"])
    if "designs" in kept:
        show_designs(kept["designs"], kept["design_controls"])
    show_local_prediction(kept["local_prediction"], kept["local_significance"], kept["text"])
    show_confounds(kept["local_confounds"], "local")
