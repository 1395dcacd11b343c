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

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-english"  # A folder of read speech with transcripts or TextGrids, or a name from `tonebook data list`.
pause: float = 0.12  # Seconds of silence that end a phrase.
jump: float = 3.0  # Semitones of discontinuity between words that end a phrase.
order: int = 3  # Of the local polynomials.
global_classes: int = 0  # How many. With 0, the fewest from 3 to 10 whose silhouette is within 0.03 of the best. The paper has 6.
local_classes: int = 0  # The same for local classes. The paper has 9.
splits: int = 30  # Random 80 to 20 splits.
pos_tier: str = "pos"  # A tier of parts of speech, used instead of the tagger if the TextGrids have it.
text_model: str = "auto"  # A BERT-like model. With auto, a small English one for English and multilingual BERT for the rest. Empty for none.
embed_audio: bool = False  # Put sound on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the clustering, the splits and the classifiers.
out: str = ""  # Tables and TextGrids go to OUT/results/intonation_classes. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("intonation_classes", globals())

from tonebook.chapters.intonation_classes import report
from tonebook.corpus import overview
from tonebook.intonation import superposition
from tonebook.intonation.example import example
from tonebook.intonation.inventory import class_tables, find_classes
from tonebook.intonation.melody import melody_of, track_corpus
from tonebook.intonation.prediction.study import predict_from_text
from tonebook.intonation.tiers import write_class_tiers

# %% [markdown]
# ## From F0 to classes
#
# Praat measures F0 a hundred times a second. We turn it into semitones, bridge the voiceless sounds with a
# spline, and smooth it lightly. Pauses are never bridged, and each speaker is brought to a common level and range.
#
# A **phrase** ends at a pause, or where F0 steps sharply between two words. Through the low points of each
# phrase runs a straight **baseline**, and k-means sorts the baselines by slope, ignoring their height. Those are
# the *global* classes.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
melody = melody_of(speech.syllables, track_corpus(speech), pause=pause)
counts = {"global_count": global_classes, "local_count": local_classes}
inventory = find_classes(melody, jump=jump, order=order, seed=seed, **counts)

# %% tags=["remove-input"]
tables = overview.tables(speech, unvoiced=melody.unvoiced_syllables) | class_tables(inventory, seed=seed)
report.show_corpus(tables)
report.show_global_classes(tables)

# %% [markdown]
# What F0 does above the baseline is *local*. Each syllable's onset, nucleus and coda are stretched to fixed
# lengths, a polynomial is fitted, and the shapes are clustered. An accent often spreads over two syllables, though.
# So wherever one class follows another far more often than chance allows, the two neighbours are merged, and all
# is fitted and clustered again, until no merge is called for.
#
# k-means will cut even a smooth cloud into classes. Stability under resampling shows that the cuts are repeatable,
# which is less than showing that listeners hear categories.

# %% tags=["remove-input"]
report.show_local_classes(tables)

# %% [markdown]
# ## Putting the melody back
#
# If the classes capture the melody, they should be enough to rebuild it. One thing is missing: how high each
# phrase begins. The paper predicts that **reset** from the slopes on either side of the boundary, the length of
# the pause, and the register in which the last phrase ended. That register is itself part of the reset, so we
# also show how far it gets alone.

# %%
resets = superposition.fit_resets(superposition.boundaries(inventory.phrases))
curves = superposition.rebuild(inventory, resets)

# %% tags=["remove-input"]
tables |= superposition.tables(inventory, resets, curves)
report.show_resets(tables)
report.show_errors(tables)
report.show_example(example(speech, inventory, curves), may_play=speech.redistributable or embed_audio, credit=speech.credit)

# %% [markdown]
# ## Predicting the class from text
#
# Each global class gets a model of the sequences of parts of speech in its phrases: interpolated unigrams, bigrams
# and trigrams, smoothed by Good-Turing. Bayes' rule then gives each class a probability for a new phrase.
#
# The paper measures how different these models are by relative entropy. A small model always favours the phrases
# that it was fitted to, so we give that figure twice: as the paper does, and on phrases held out.

# %%
text = {"pos_tier": pos_tier, "text_model": text_model, "splits": splits, "seed": seed}
predicted, origins = predict_from_text(inventory, speech.language, **text)

# %% tags=["remove-input"]
tables |= predicted
report.show_text(tables)

# %% [markdown]
# *Bayes* answers the likeliest class. The other classifiers take all the classes' probabilities as features, with
# or without the phrase's length in words: a C4.5 decision tree, a perceptron, and two networks of saturating
# linear units. The n-grams are fitted inside each training split, and the second classifier learns from
# probabilities that were themselves held out.
#
# The paper's baseline guesses in proportion to the classes. Always answering the largest class is harder to beat.

# %% tags=["remove-input"]
report.show_prediction(tables)

# %% [markdown]
# The paper compares classifiers by a paired t test over the splits. But the splits share most of their phrases,
# and with enough of them any difference becomes significant. The corrected test allows for the overlap.

# %% tags=["remove-input"]
report.show_significance(tables)

# %% [markdown]
# ## Beyond the paper
#
# The paper does not say whether its n-grams saw the test phrases, so we show what that would do. We also ask what
# is really being used. A long phrase has more time to fall, so length may be all there is; and a pre-trained text
# model, which reads the words themselves, may find more than parts of speech can.

# %% tags=["remove-input"]
report.show_beyond(tables)

# %% [markdown]
# Last, the step that the paper leaves open: the local classes. We predict each from its first syllable's stress,
# its place in the word and phrase, and the parts of speech around it, holding out whole phrases.

# %% tags=["remove-input"]
report.show_local_prediction(tables)
data = {speech.name: speech.digest}


write_class_tiers(inventory, speech.recordings["duration"], run.folder / "textgrids")
run.keep(**tables)
run.save(data=data, models=origins)

# %% [markdown]
# ## What to try
#
# The classes are written as TextGrids, in the results' `textgrids` folder, to open in Praat beside the recordings.
# Add these to `tonebook run intonation_classes`.
#
# | Question | Parameters |
# |---|---|
# | What are my speaker's classes? | `-p corpus recordings/ -p language deu` |
# | What if there are as many as in the paper? | `-p global_classes 6 -p local_classes 9` |
# | What if only pauses end a phrase? | `-p jump 99` |
