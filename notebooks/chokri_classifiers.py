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
# training seven classifiers to tell its tones from F0 alone. If a classifier can label the tokens of a speaker
# whom it has never heard, the contrast is in the signal. They report that a random forest did best, and that
# pitch height helped for the women and added nothing for the men.
#
# This chapter runs their method on any language. Give it a folder of recordings or a table of F0 values. It also
# asks what the paper leaves open: whether the winner is luck, and whether the classifiers learn tones or words.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, an F0 table or a folder of them, or a name from `tonebook data list`.
protocol: str = "nested"  # nested: one speaker left out at a time, and a small SVM grid. published: the paper's one 70 to 30 split, and its full grid.
points: int = 11  # F0 values in each contour.
fewest_tokens: int = 10  # A tone with fewer voiced tokens is listed and left out.
resplits: int = 6  # How many 70 to 30 splits to compare, in each group.
exclude: list = []  # Tones to leave out.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits, the permutations and the classifiers.
out: str = ""  # Tables go to OUT/results/chokri_classifiers. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("chokri_classifiers", globals())

import pandas as pd

from tonebook.chapters import corpora
from tonebook.chapters.chokri_classifiers import report
from tonebook.classifiers import comparison, distinctness, fieldwork
from tonebook.classifiers.sources import load_contours
from tonebook.classifiers.tokens import prepare

# %% [markdown]
# ## The tokens
#
# Each token becomes a contour: F0 at equal steps in time, expressed in its speaker's own standard deviations,
# so that a man's high tone and a woman's are alike. From audio, pitch is tracked within a range fitted to
# each speaker, and the contour covers the voiced span.
#
# Cleaning is where a tone can vanish. Creaky voice looks like a tracking error, so deleting outliers may delete
# the low tone. We therefore delete none. Octave jumps are *repaired*, extreme values are *clipped*, and both are
# counted by tone. Only a token with next to no voicing is left out.

# %%
reading = run.reading
audio_options = {name: reading.pop(name) for name in ("tier", "unit", "sandhi", "vietnamese_tones", "channel", "dictionary")}
data = load_contours(corpus, points=points, audio_options=audio_options, **reading)
groups, cleaning, left_out = prepare(
    data.table, fewest_tokens=fewest_tokens, exclude=exclude
)
tokens = groups["all"]

# %% tags=["remove-input"]
tables = data.tables() | {"cleaning": cleaning, "left_out": left_out}
tables["group_contours"] = tonebook.mean_contours(pd.concat(groups, names=["group"]).reset_index("group").reset_index(drop=True), panel="group")
tables["speaker_contours"] = tonebook.mean_contours(tokens, panel="speaker")
report.show_tokens(tables)
report.show_contours(tables)
if data.speech:
    corpora.play_examples(data.speech, tokens, by="tone", embed_audio=embed_audio)

# %% [markdown]
# ## Is each pair distinct?
#
# Every word has a pitch of its own, from its consonants and its vowel. Take one tone, divide its words into two
# lists, and a classifier may well tell the lists apart, even in new speakers. A good score is thus no proof
# of two tones.
#
# The fair test treats the word as the observation. We average each word's tokens, measure how far apart two
# tones' words lie, and compare that with what happens when the same words are dealt to the two tones at random.
# Where there is audio, duration and intensity get the same test; the paper found neither to matter in Chokri.

# %%
tables["pairs"] = distinctness.pair_tests(tokens, seed=seed)
tables["cues"] = distinctness.cue_tests(tokens, seed=seed)

# %% tags=["remove-input"]
report.show_distinctness(tables)

# %% [markdown]
# ## Seven classifiers
#
# The classifiers have the paper's settings, and see one of two feature sets. *Direction* is the paper's name
# for the normalised contour, which still shows how high a token lies in its speaker's range. *Height* we read as
# the token's mean pitch before normalisation, since we found no definition of it.
#
# By default each speaker is left out in turn, and the SVM's kernel is chosen among the remaining speakers. The
# score is macro F1, which weighs all tones equally. Its intervals resample speakers and words.

# %%
outcomes = comparison.classify(groups, protocol=protocol, seed=seed)
tables |= comparison.score_tables(outcomes)

# %% tags=["remove-input"]
report.show_scores(tables)
report.show_beside_published(tables)

# %% [markdown]
# One number hides which tones are hard. A confusion matrix shows where each tone's tokens went. An ROC curve
# shows how well one tone can be picked from the rest at any threshold: the nearer the top left corner, the
# better. The network's learning curves show whether it stopped in time.

# %% tags=["remove-input"]
report.show_details(tables)

# %% [markdown]
# ## Does the forest really win?
#
# The paper ranks its classifiers on one split of seven speakers. Would another split have crowned another?
# We draw several, and also ask whether the forest's lead over its strongest rival is larger than the noise.

# %%
tables["resplits"] = comparison.resplit(groups, splits=resplits, seed=seed)

# %% tags=["remove-input"]
report.show_forest(tables)

# %% [markdown]
# ## New words too
#
# A new speaker still reads the old word list. Here the classifiers meet neither the speaker nor the word in
# training. They also have fewer tokens to learn from, so a small fall is to be expected. A large one means that
# they had learnt the words.

# %%
tables["new_words"] = comparison.new_words(tokens, seed=seed)

# %% tags=["remove-input"]
report.show_new_words(tables)

# %% [markdown]
# ## For the next field trip
#
# Three practical questions. Where in the token does the contrast lie? Would more speakers help? And which
# labels deserve a second listen?

# %%
tables["points"] = fieldwork.points_that_matter(tokens, seed=seed)
tables["speakers_needed"] = fieldwork.speakers_needed(tokens, seed=seed)
tables["suspects"] = fieldwork.suspects(tokens, seed=seed)

# %% tags=["remove-input"]
report.show_points(tables)
report.show_speakers_needed(tables)
report.show_suspects(tables)
run.keep(**tables)
run.save(data={data.name: data.digest}, models=[])

# %% [markdown]
# A suspect may be mislabelled, mispronounced or mistracked. Open its file in Praat at that time, and listen.
#
# ## What to try
#
# Add these to `tonebook run chokri_classifiers`.
#
# | Question | Parameters |
# |---|---|
# | Are my tones distinct? | `-p corpus recordings/` |
# | And from my F0 table? | `-p corpus f0.csv -p columns '{"f0": "Pitch"}'` |
# | What if two tones are really one? | `-p tone_map '{"3": "2"}'` |
# | What does the paper's own protocol give? | `-p protocol published` |
