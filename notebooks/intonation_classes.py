# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can intonation be read off the text?
#
# A speech synthesiser gets words and must supply a melody. Labelling melodies by hand is slow, so {cite:author}`reichel`, in
# *Text-based prediction of automatically extracted intonation contour classes*, let the data do it. He cut F0 into
# two layers, a slow one for each phrase and a quick one for each syllable or so, and clustered each into classes.
# He then predicted the phrase's class from its parts of speech, far better than by chance.
#
# This chapter does all of that on any read speech. The paper describes its extraction only in outline, so the
# thresholds and rules here are ours, and the manual lists them.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# **A little, at best: far less well than the paper reports.** We found no public copy of its radio news, so two women
# who read single sentences stand in for it: Kerstin in German and Kathleen in English.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.intonation_classes import report

report.show_answer({name: tonebook.recorded("intonation_classes", name.lower()) for name in ("German", "English")})

# %% [markdown] tags=["recorded"]
# Test phrases that leak into training lift even random labels most of the way to the paper's score. But a leak does not
# give its order of classifiers, and we do not know what its author did.
# [The recorded study](../book/studies/intonation_classes) has every result. The rest of this page works the method
# step by step.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-english"  # A folder of read speech with transcripts or TextGrids, or a name from `tonebook data list`.
pause: float = 0.12  # Seconds of silence that end a phrase.
jump: float = 3.0  # Semitones of discontinuity between words that end a phrase.
order: int = 3  # Of the local polynomials.
global_classes: int = 0  # How many. With 0, the fewest from 3 to 10 whose silhouette is within 0.03 of the best. The paper has 6.
local_classes: int = 0  # The same for local classes. The paper has 9.
splits: int = 30  # Random 80 to 20 splits.
paper_design: bool = False  # Predict again with phrases as short and as few as the paper's, and with random labels.
pos_tier: str = "pos"  # A tier of parts of speech, used instead of the tagger if it tags most words.
text_model: str = "auto"  # A BERT-like model. With auto, a small English one for English and multilingual BERT for the rest. Empty for none.
embed_audio: bool = False  # Put sound and transcripts on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the clustering, the splits and the classifiers.
out: str = ""  # Tables and TextGrids go to OUT/results/intonation_classes. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("intonation_classes", globals())

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.intonation_classes import control, designs, example, experiments, report
from tonebook.corpus import overview

# %% [markdown]
# ## From F0 to classes
#
# Praat measures F0 a hundred times a second. We turn it into semitones, bridge the voiceless sounds with a
# spline, and smooth it lightly. Pauses are never bridged, and each speaker is brought to a common level and range.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
melody = tonebook.measure_melody(speech, pause=pause)

# %% tags=["remove-input"]
about = overview.tables(speech, unvoiced=melody.unvoiced)
run.keep(thin_speakers=melody.thin_speakers, **about)
corpora.from_this_run(speech.name)
report.show_corpus(about["corpus"], about["skip_counts"], melody.thin_speakers)

# %% [markdown]
# A **phrase** ends at a pause, or where F0 steps sharply between two words. Through the low points of each
# phrase runs a straight **baseline**, and k-means sorts the baselines by slope, ignoring their height. Those are
# the *global* classes.
#
# What F0 does above the baseline is *local*. Each syllable's onset, nucleus and coda are stretched to fixed
# lengths, a polynomial is fitted (`tonebook.stylise`), and the shapes are clustered. An accent often spreads over two
# syllables, though. So wherever one class follows another far more often than chance allows, the two neighbours are
# merged, and all is fitted and clustered again, until no merge is called for.

# %%
phrases = tonebook.find_phrases(melody, jump=jump)
slow = tonebook.find_global_classes(phrases, classes=global_classes, seed=seed)
quick = tonebook.find_local_classes(
    melody, phrases, classes=local_classes, order=order, seed=seed
)
phrases, segments = slow.members, quick.members

# %% [markdown]
# k-means will cut even a smooth cloud into classes. The **silhouette** says how far apart they lie, from 0 to 1.
# Unless their number is given, it is the fewest that come within 0.03 of the best silhouette.
# Stability under resampling shows that the cuts are repeatable, which is less than showing that listeners hear
# categories.

# %%
global_stability = slow.clusters.stability(seed=seed)
local_stability = quick.clusters.stability(segments["phrase"], seed=seed)

# %% tags=["remove-input"]
stability, choice = (
    pd.concat(pair, keys=["global", "local"], names=["level"]).reset_index("level")
    for pair in ((global_stability, local_stability), (slow.clusters.choice, quick.clusters.choice))
)
run.keep(global_classes=slow.summary, local_classes=quick.summary, merging=quick.merging)
run.keep(class_choice=choice, stability=stability)
report.show_global_classes(slow.summary, choice, stability)
report.show_local_classes(quick.summary, quick.merging, choice, stability)

# %% [markdown]
# The classes go into TextGrids, to open in Praat beside the recordings.

# %%
tiers = {"global class": phrases, "local class": segments}
tiers["syllables"] = melody.syllables
tonebook.write_tiers(tiers, speech, run.folder / "textgrids")

# %% [markdown]
# ## Putting the melody back
#
# If the classes capture the melody, they should be enough to rebuild it. One thing is missing: how high each
# phrase begins. The paper predicts that **reset** from the slopes on either side of the boundary, the length of
# the pause, and the register in which the last phrase ended. That register is itself part of the reset, so
# what counts is the gain over register alone.

# %%
from sklearn.linear_model import LinearRegression

resets = tonebook.predict_resets(phrases, estimator=LinearRegression())
curves = tonebook.rebuild_melody(melody, phrases, segments, resets=resets)
errors = melody.errors(curves)

# %% tags=["remove-input"]
run.keep(resets=resets.fit, reset_coefficients=resets.coefficients, resynthesis=errors)
report.show_resynthesis(resets.fit, resets.coefficients, errors)
example.show_example(speech, melody, curves, tiers, embed_audio=embed_audio)

# %% [markdown]
# ## Predicting the class from text
#
# Each global class gets a model of the sequences of parts of speech (POS) in its phrases: interpolated unigrams,
# bigrams and trigrams, smoothed by Good-Turing. Bayes' rule then gives each class a probability for a new phrase.
#
# The paper measures how different these models are by relative entropy. A small model always favours the phrases
# that it was fitted to, so we give that figure twice: as the paper does, and on phrases held out.

# %%
words = tonebook.tag_words(melody, phrases, language=speech.language, tier=pos_tier)
phrases["tags"] = words.groupby("phrase")["tag"].agg(tuple)
entropies = tonebook.relative_entropies(phrases["tags"], phrases["label"])

# %% tags=["remove-input"]
text = experiments.text_facts(words, melody.syllables)
run.keep(relative_entropy=entropies)
report.show_text(text, slow.summary, entropies)

# %% [markdown]
# *Bayes* answers the likeliest class. The other classifiers take all the classes' probabilities as features, with
# or without the phrase's length in words: a perceptron, two networks of saturating linear units, and a C4.5
# decision tree. Any scikit-learn classifier can join them. The n-grams are fitted inside each training split, and
# the second classifier learns from probabilities that were themselves held out.

# %%
from sklearn.linear_model import Perceptron
from sklearn.model_selection import ShuffleSplit
from sklearn.pipeline import make_pipeline

cv = ShuffleSplit(splits, test_size=0.2, random_state=seed)
ngrams = tonebook.NgramBayes(tagset=words["tag"].nunique())
second = {
    "perceptron": Perceptron(max_iter=100, tol=None, random_state=seed),
    "network": tonebook.SaturatingNetwork(random_state=seed),
    "network with hidden layer": tonebook.SaturatingNetwork(True, random_state=seed),
    "C4.5": tonebook.C45(),
}
stacked = {name: make_pipeline(ngrams, each) for name, each in second.items()}
labels, tags, both = phrases["label"], phrases[["tags"]], phrases[["tags", "words"]]
pools = {"POS": tags, "POS and length": both}

bayes = tonebook.predict_classes({"POS": tags}, labels, {"Bayes": ngrams}, cv=cv)
scores = pd.concat([bayes, tonebook.predict_classes(pools, labels, stacked, cv=cv)])
prediction, significance = tonebook.compare_predictions(scores)

# %% [markdown]
# A low score would mean little if the classes were noise, or the classifiers broken. So first comes a **positive
# control**. A sentence's last phrase is known to differ from the others, in melody and in its parts of speech. The
# classes must tell the two apart, and so must the n-grams and network, better than with any of 99 permutations of
# the labels.

# %%
phrases["final"] = control.is_final(phrases)
checks = control.positive_control(phrases, stacked["network"], seed=seed)

# %% tags=["remove-input"]
run.keep(control=checks)
report.show_control(checks)

# %% [markdown]
# The paper's baseline guesses in proportion to the classes. Always answering the largest class is harder to beat.

# %% tags=["remove-input"]
report.show_prediction(prediction, significance, slow.summary)

# %% [markdown]
# The paper compares classifiers by a paired t test over the splits. But the splits share most of their phrases,
# and with enough of them any difference becomes significant. The corrected test allows for the overlap.

# %% tags=["remove-input"]
report.show_significance(significance)

# %% [markdown]
# Those splits also put phrases of one recording on both sides. If a speaker or a recording favours one class, a
# classifier could score by recognising its text. So we guess the class from those **confounds** alone.

# %%
facts = [name for name in ("speaker", "recording") if phrases[name].nunique() > 1]
confounds = tonebook.check_confounds(phrases, target="label", facts=facts, cv=cv)

# %% tags=["remove-input"]
run.keep(confounds=confounds)
report.show_confounds(confounds, "global")

# %% [markdown]
# ## Beyond the paper
#
# The paper does not say whether its n-grams saw the test phrases. To show what that would do, we fit them once, to
# all the phrases, before splitting. This is a **leak**: never do it for a result of your own.

# %%
leaked = experiments.leaked_scores(both, labels, ngrams, second, cv=cv)

# %% [markdown]
# We also ask what is really being used. A long phrase has more time to fall, so length may be all there is; and a
# pre-trained text model, which reads the words themselves, may find more than parts of speech can.
# The chapter's `experiments` give each to one logistic regression.

# %%
embeddings, models = experiments.embed_phrases(words, text_model, speech.language)
rivals = experiments.rival_features(phrases, ngrams, embeddings, cv=cv, seed=seed)
everything = pd.concat([scores, leaked, rivals])
prediction, significance = tonebook.compare_predictions(everything)

# %% tags=["remove-input"]
text = text.assign(text_model=models[0]["name"] if models else "", splits=splits)
run.keep(prediction=prediction, significance=significance, text=text)
report.show_beyond(prediction, significance, text)

# %% [markdown]
# The paper has 708 phrases of 2.6 words, and a leak does more for a small corpus. With `paper_design`, the speech is
# cut that finely, and then that many phrases are drawn. They also get random labels, from which only a leak can score.

# %%
if paper_design:
    again = designs.at_the_papers_design(melody, words, ngrams, second, cv=cv, seed=seed)
    run.keep(**again)
    report.show_designs(**again)

# %% [markdown]
# Last, the step that the paper leaves open: the local classes. We predict each from its first syllable's stress,
# its place in the word and phrase, and the parts of speech around it, holding out whole phrases. The segment's
# length is left out, since it came from the F0.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupShuffleSplit
from sklearn.preprocessing import OneHotEncoder

contexts = tonebook.syllable_contexts(melody, words).iloc[segments["opening"]]
pools = {
    "position": OneHotEncoder().fit_transform(contexts.filter(regex="word|phrase")),
    "position and stress": OneHotEncoder().fit_transform(contexts.filter(regex="^(?!tag)")),
    "position, stress and POS": OneHotEncoder().fit_transform(contexts),
}
by_phrase = GroupShuffleSplit(splits, test_size=0.2, random_state=seed)
regression = {"logistic regression": LogisticRegression(alpha=10, max_iter=1000)}

local_scores = tonebook.predict_classes(
    pools, segments["label"], regression, cv=by_phrase, groups=segments["phrase"]
)
local_prediction, local_significance = tonebook.compare_predictions(local_scores)
local_splits = by_phrase.split(segments, groups=segments["phrase"])
local_confounds = tonebook.check_confounds(
    segments, target="label", facts=facts, cv=local_splits, resample=["phrase"]
)

# %% tags=["remove-input"]
run.keep(local_prediction=local_prediction, local_significance=local_significance, local_confounds=local_confounds)
report.show_local_prediction(local_prediction, local_significance, text)
report.show_confounds(local_confounds, "local")
run.save(data={speech.name: speech.digest}, models=models)

# %% [markdown]
# ## What to try
#
# The TextGrids are in the results' `textgrids` folder. Add these to `tonebook run intonation_classes`.
#
# | Question | Parameters |
# |---|---|
# | What are my speaker's classes? | `-p corpus recordings/ -p language deu` |
# | What if there are as many as in the paper? | `-p global_classes 6 -p local_classes 9` |
# | What would the paper's design show on my speech? | `-p paper_design true` |
# | What if only pauses end a phrase? | `-p jump 99` |
#
# In a copy of the notebook, give `find_local_classes` an `estimator=GaussianMixture()`, or add a random forest to
# `second`.
