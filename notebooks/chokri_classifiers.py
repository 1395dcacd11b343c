# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Are these tones distinct, and by what?
#
# A field linguist hears five tones, draws five mean contours, and then has to show that the five are real.
# {cite:t}`gope2024` did so for Chokri, a Tibeto-Burman language of Nagaland, by
# training seven classifiers to tell its tones from F0, the voice's fundamental frequency. If a classifier can label the tokens of a speaker
# whom it has never heard, the contrast is in the signal. They report that a random forest did best, and that
# pitch height helped for the women and added nothing for the men.
#
# This chapter runs their method on any language, from a folder of recordings or a table of F0 values. It gives
# contours and figures for a paper, tests each pair of tones, and labels new recordings.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# **The tones are distinct, and the forest is not special.** We found no public copy of the Chokri data, so Kim Thuong
# Muong stands in for it: a relative of Vietnamese with five tones, as said by five women and ten men.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.chokri_classifiers import report

corpora.from_record(record := tonebook.recorded("chokri_classifiers"))
report.show_answer(record.tables)

# %% [markdown] tags=["recorded"]
# [The recorded study](../book/studies/chokri_classifiers) has every result. The rest of this page works the method on
# the Mandarin that comes with the book: single syllables by one man and one woman from Taiwan. With only two voices,
# its numbers illustrate the method and are no finding.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, an F0 table or a folder of them, or a name from `tonebook data list`.
to_label: str = ""  # A second folder or table, without tones, for the best classifier to label.
classifiers: list = ["all"]  # Any of: logistic regression, decision tree, random forest, SVM, KNN, naive Bayes, Bernoulli naive Bayes, network. With [], the tones are only described.
compare_by: str = "sex"  # The column whose groups are compared, such as age, village or style. Empty for none.
where: dict = {}  # Speakers and tokens to keep or drop, such as {village: [A, B], speaker: not s3, age: < 40}.
scale: str = "z"  # Of the figures: z, semitones, chao or hertz.
f0_unit: str = ""  # Of an F0 table that is not in hertz: semitones, cents or z.
protocol: str = "nested"  # nested: one speaker left out at a time, and a small SVM grid. published: the paper's one 70 to 30 split, and its full grid.
points: int = 11  # F0 values in each contour.
fewest_tokens: int = 10  # A tone with fewer voiced tokens is listed and left out.
resplits: int = 6  # How many 70 to 30 splits to compare, in each group.
clusters: int = 0  # How many clusters of contours. With 0, the fewest from 2 to 8 whose silhouette is within 0.03 of the best.
exclude: list = []  # Tones to leave out.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits, the permutations and the classifiers.
out: str = ""  # Tables go to OUT/results/chokri_classifiers. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupShuffleSplit
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import tonebook
from tonebook.chapters.chokri_classifiers import experiments, sources
from tonebook.chapters.chokri_classifiers.experiments import among, everyone, fullest

run = tonebook.start("chokri_classifiers", globals())

# %% tags=["remove-input"]
from tonebook.chapters import corpora
from tonebook.chapters.chokri_classifiers import description, report, token_files

# %% [markdown]
# ## The tokens
#
# Each token becomes a contour: F0 at equal steps in time. From audio, `tonebook.measure_contours` tracks pitch within a
# range fitted to each speaker, over the voiced span. [A table of F0 values](../docs/f0-tables.md) is read by
# `tonebook.read_contours`. Each contour is then put in its speaker's own standard deviations, so that a man's high tone and a woman's are alike.
#
# Cleaning is where a tone can vanish. Creaky voice looks like a tracking error, so deleting outlying tokens may
# delete the low tone. We keep them. A track that jumps is *repaired*: the piece beyond the jump is moved by an
# octave if that joins it on, and otherwise dropped. Extreme values are *clipped*. Both are counted by tone.

# %%
reading = {"points": points, "f0_unit": f0_unit, **run.reading}
source = sources.load(corpus, **reading)
new = sources.load_unlabelled(to_label, **reading) if to_label else None

cleaned = tonebook.clean_contours(tonebook.select_tokens(source.tokens, where=where))
tokens = tonebook.normalise(cleaned, scale="z")
groups, left_out = tonebook.group_tokens(
    tokens, by=compare_by, fewest_tokens=fewest_tokens, exclude=exclude
)

# %% [markdown]
# If each speaker said one tone, a classifier could score by knowing the voice. So we first guess the tone from the
# speaker or the recording alone. Where that succeeds, nothing further would be evidence of tone, and nothing is tested.

# %%
confounds = experiments.confounds_of(tokens, groups, seed=seed)
tested = groups.head(0) if tonebook.is_confounded(confounds) else groups

# %% tags=["remove-input"]
facts, cleaning = source.tables(), token_files.cleaning_counts(cleaned)
omitted, token_table = token_files.omitted(tokens), token_files.token_table(cleaned, tokens, left_out)
run.keep(**facts, tokens=token_table, cleaning=cleaning, left_out=left_out, omitted=omitted, confounds=confounds)
description.show_tokens(facts["corpus"], facts["skip_counts"], cleaning, left_out)
description.show_design(omitted, confounds, is_tested=len(tested) > 0)

# %% [markdown]
# ## The contours
#
# These are the figures for a paper, and a run saves each as SVG and PDF. `tokens.csv` has every contour, for your own.

# %%
scaled = cleaned if scale == "hertz" else tonebook.normalise(cleaned, scale=scale)
shown = experiments.in_groups(scaled, groups)
group_contours = tonebook.mean_contours(shown, panel="group")
speaker_contours = tonebook.mean_contours(everyone(shown), panel="speaker")

levels = experiments.in_groups(tonebook.normalise(cleaned, scale="chao"), groups)
chao = tonebook.chao_numbers(levels, panel="group")

# %% tags=["remove-input"]
run.keep(group_contours=group_contours, speaker_contours=speaker_contours, chao=chao)
corpora.from_this_run(source.name)
tone_counts = everyone(tested)["tone"].value_counts()
description.show_contours(group_contours, speaker_contours)
description.show_chao(chao)
if source.speech and len(groups):
    corpora.play_examples(source.speech, everyone(groups).reset_index(drop=True), by="tone", embed_audio=embed_audio)

# %% [markdown]
# ## Is each pair distinct?
#
# Every word has a pitch of its own, from its consonants and its vowel. Take one tone, divide its words into two
# lists, and a classifier may well tell the lists apart, even in new speakers. A good score is thus no proof
# of two tones.
#
# The fair test treats the word as the observation. We average each word's tokens, measure how far apart two
# tones' words lie, and compare that with what happens when the same words are dealt to the two tones at random.
# With too few words for that, minimal sets are compared within each speaker. Duration and intensity get the same
# test where they are known; the paper found neither to matter in Chokri.

# %%
pairs = tonebook.pair_tests(tested, by="group", seed=seed)
mergers = experiments.possible_mergers(pairs)
cues = tonebook.cue_tests(everyone(tested), seed=seed)

# %% tags=["remove-input"]
run.keep(pairs=everyone(pairs), group_pairs=pairs, mergers=mergers, cues=cues)
description.show_pairs(everyone(pairs))
description.show_mergers(pairs, mergers)
description.show_cues(cues)

# %% [markdown]
# ## Without the labels
#
# Would the contours fall into the same kinds by themselves? We cluster them by k-means, which is also where to start
# with a language whose tones are not yet known. Clusters follow the largest differences, so tones that lie close may
# share one. For recordings, a run writes the clusters as TextGrids, the label files of the phonetics program Praat.

# %%
contours = tokens.filter(regex=r"^f0_\d+$").dropna()
counts, fewest = clusters or range(2, 9), min(5, 1 + len(contours) // 50)
found = tonebook.cluster(contours, clusters=counts, fewest=fewest, seed=seed)
names = pd.Series([f"c{label + 1}" for label in found.labels], contours.index)
clustered = scaled.assign(cluster=names)
cluster_contours = tonebook.mean_contours(clustered, by="cluster")
agreement = experiments.cluster_agreement(clustered)

# %% tags=["remove-input"]
token_table = token_table.assign(cluster=names)
run.keep(tokens=token_table, cluster_choice=found.choice, cluster_contours=cluster_contours, cluster_agreement=agreement)
token_files.write_columns(clustered, source.speech, run.folder / "clusters", {"cluster": "cluster"})
description.show_clusters(found.choice, cluster_contours, agreement)

# %% [markdown]
# ## The classifiers
#
# These have the paper's settings, which [the manual](../docs/classifiers.md#classifiers) lists. SVM is a support vector
# machine, KNN is k nearest neighbours, and the network is a small convolutional one. The paper tried Bernoulli naive
# Bayes too, and dropped it. Add any scikit-learn classifier, and it joins every table.

# %%
estimators = {
    "logistic regression": LogisticRegression(solver="newton-cg"),
    "decision tree": DecisionTreeClassifier(criterion="entropy", random_state=seed),
    "random forest": RandomForestClassifier(criterion="entropy", random_state=seed),
    "SVM": tonebook.TunedSVM(random_state=seed),
    "KNN": KNeighborsClassifier(5, weights="distance"),
    "naive Bayes": GaussianNB(),
    "Bernoulli naive Bayes": BernoulliNB(),
    "network": tonebook.ContourNetwork(random_state=seed),
}
chosen = experiments.choose(estimators, classifiers if len(tested) else [])

# %% [markdown]
# By default each speaker is left out in turn, and the SVM's kernel is chosen among the remaining speakers. With one or
# two speakers, a fifth of the words is left out at a time. The paper instead drew one split, and searched a larger grid.

# %%
split, fitted = {"hold_out": "auto", "seed": seed}, dict(chosen)
if protocol == "published":
    cv = GroupShuffleSplit(1, test_size=0.3, random_state=seed)
    split, penalties = {"hold_out": "speaker", "cv": cv}, [1, 10, 100, 1000]
    grid = [
        {"kernel": ["linear"], "C": penalties},
        {"kernel": ["poly", "rbf"], "gamma": [1, 0.001, 0.0001], "C": penalties},
    ]
    if "SVM" in fitted:
        fitted["SVM"] = tonebook.TunedSVM(grid, by_group=False, random_state=seed)

# %% [markdown]
# Each classifier sees one of two feature sets. *Direction* is the paper's name for the normalised contour. *Height* we
# read as the token's mean pitch before normalisation, since we found no definition of it. The score is macro F1: each
# tone's balance of precision and recall, from 0 to 1, averaged so that all tones weigh the same. Its intervals resample speakers and words.

# %%
predictions = tonebook.predict_tones(
    tested,
    classifiers=fitted,
    features=["direction", "height and direction"],
    by="group",
    **split,
)
metrics = tonebook.score_predictions(predictions)

# %% tags=["remove-input"]
scores = metrics.loc[:, :"ci_high"]
run.keep(scores=scores, metrics=metrics, tokens=token_files.with_predictions(token_table, predictions, metrics))
report.show_scores(metrics, tone_counts, speakers=tokens["speaker"].nunique())
report.show_beside_published(scores)

# %% [markdown]
# One number hides which tones are hard. A confusion matrix shows where each tone's tokens went. An ROC (receiver
# operating characteristic) curve shows how well one tone can be picked from the rest at any threshold: the nearer the
# top left corner, the better. The area under the curve (AUC) sums that up. The network's learning curves show whether it stopped in time.

# %%
details = tonebook.score_tones(predictions)

# %% tags=["remove-input"]
headings = ["group", "feature_set", "classifier", "epoch", "part", "loss", "accuracy"]
history = pd.DataFrame(predictions.attrs["history"], columns=headings).query("feature_set != 'direction'")
run.keep(tone_metrics=details["tone_metrics"], confusions=details["confusions"], roc=details["roc"].query("feature_set != 'direction'"), learning_curves=history)
report.show_details(metrics, **details)
report.show_learning(history, tone_counts)

# %% [markdown]
# ## Does height matter?
#
# That is two questions. Direction already shows how high a token lies in its speaker's range, so adding absolute
# pitch asks only whether it helps to know the voice. To ask whether the tones differ in height at all, we take each
# token's own mean away, which leaves its *shape*, and set that against the whole contour.

# %%
height_gain = tonebook.compare_classifiers(
    predictions, by="feature_set", second="direction"
)
shapes = tonebook.predict_tones(
    tested,
    classifiers=among(chosen, "logistic regression", "KNN"),
    features=["shape", "direction"],
    by="group",
    **split,
)
shape_scores = tonebook.score_predictions(shapes)
shape_gain = tonebook.compare_classifiers(shapes, by="feature_set", second="shape")

# %% tags=["remove-input"]
run.keep(height_gain=height_gain, shape_scores=shape_scores, shape_gain=shape_gain)
report.show_height(height_gain)
report.show_shape(shape_scores, shape_gain)

# %% [markdown]
# ## Labelling new recordings
#
# This is what the paper's classifiers are for. Give `to_label` a folder or a table without tones, and the best of them
# labels it, into `labelled.csv` and, for recordings, TextGrids. Each label comes with the probability that it is right,
# as calibrated on held-out speakers. A new speaker should say a mix of tones, as normalisation assumes.

# %%
if new:
    best = experiments.labeller(metrics)
    labelled = tonebook.label_tokens(
        everyone(tested),
        sources.normalise_new(new.tokens, cleaned),
        classifier=fitted[best["classifier"]],
        features=best["feature_set"],
        seed=seed,
    )

# %% tags=["remove-input"]
if new:
    labels, expected = token_files.label_table(labelled), labelled.attrs["expected"]
    labelling = pd.DataFrame([{**best[["classifier", "feature_set"]], **expected}])
    run.keep(labelled=labels, labelling=labelling, skipped=pd.concat([source.skipped, new.skipped]))
    token_files.write_columns(labelled, new.speech, run.folder / "labelled", {"tone": "predicted_tone", "probability": "probability"})
    report.show_labels(labels, expected, best["classifier"], new.tables()["skip_counts"])

# %% [markdown]
# ## Does the forest really win?
#
# The paper ranks its classifiers on one split of seven speakers. Would another split have crowned another?
# We draw several, and also ask whether the forest's lead over its strongest rival is larger than the noise.

# %%
splits = experiments.resplit(tested, chosen, splits=resplits, seed=seed)
rivals = predictions if "random forest" in chosen else predictions.head(0)
forest_lead = tonebook.compare_classifiers(rivals, first="random forest")

# %% tags=["remove-input"]
run.keep(resplits=splits, forest_lead=forest_lead)
report.show_forest(splits, forest_lead, tone_counts)

# %% [markdown]
# ## New words too
#
# A new speaker still reads the old word list. Here the classifiers meet neither the speaker nor the word in
# training. They also have fewer tokens to learn from, so a small fall is to be expected. A large one means that
# they had learnt the words.

# %%
new_words = experiments.new_words(everyone(tested), chosen, seed=seed)

# %% tags=["remove-input"]
run.keep(new_words=new_words)
report.show_new_words(new_words, scores, tone_counts)

# %% [markdown]
# ## For the next field trip
#
# Three practical questions. Where in the token does the contrast lie? Would more speakers help? And which
# labels deserve a second listen?

# %%
regression, forest = chosen.get("logistic regression"), chosen.get("random forest")
by_point = experiments.points_that_matter(everyone(tested), regression, seed=seed)

full = fullest(predictions).query("classifier == 'random forest'")
draws = experiments.speakers_needed(everyone(tested), forest, full, seed=seed)

judges = among(chosen, "random forest", "logistic regression", "KNN")
suspects = tonebook.find_suspects(
    everyone(tested), classifiers=judges, features="height and direction", seed=seed
)

# %% tags=["remove-input"]
run.keep(points=by_point, speakers_needed=draws, suspects=suspects)
report.show_points(by_point, tone_counts)
report.show_speakers_needed(draws, tone_counts)
if judges:
    report.show_suspects(suspects, source.tracks(cleaned.loc[suspects.index[: report.SHOWN_TOKENS]]))
run.save(data={source.name: source.digest} | ({f"{new.name} (to label)": new.digest} if new else {}))

# %% [markdown]
# A suspect may be mislabelled, mispronounced or mistracked. If its raw F0 looks sound, open its file in Praat at that
# time, and listen.
#
# ## What to try
#
# Add these to `tonebook run chokri_classifiers`. [The manual](../docs/field-study.md) walks through a whole field study.
#
# | Question | Parameters |
# |---|---|
# | Are my tones distinct? | `-p corpus recordings/` |
# | And from my F0 table? | `-p corpus f0.csv -p columns '{"f0": "Pitch"}'` |
# | Only the contours, in semitones? | `-p classifiers '[]' -p scale semitones` |
# | Are the young merging two tones? | `-p compare_by age` |
# | Which tones are in my new recordings? | `-p corpus recordings/ -p to_label new/` |
# | What if two tones are really one? | `-p tone_map '{"3": "2"}'` |
# | What does the paper's own protocol give? | `-p protocol published` |
