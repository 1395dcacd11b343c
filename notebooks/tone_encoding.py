# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do speech models encode tone?
#
# In Mandarin, *mā* is "mother" and *mǎ* is "horse". The two differ in tone, which is mostly pitch. A model
# trained on English never needs that distinction. Does it keep it all the same?
#
# {cite:t}`shen2024` asked this with a **probe**. They averaged each layer
# of a model over each syllable, and trained a linear classifier to read the tone from that average. Where so
# simple a classifier succeeds, the layer holds tone in an accessible form. They found that every layer of
# every model beat plain acoustic features, that models trained on tone languages did best, and that the
# others lost much of the tone in their last layers.
#
# This chapter runs that experiment, and tests each of those findings. The parameters below point it at other
# recordings, other models, or another label altogether.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
models: dict = {"facebook/wav2vec2-base-960h": "non-tonal", "openai/whisper-tiny.en": "non-tonal", "openai/whisper-tiny": "tonal"}  # Hub names (or name@revision) or folders, each with its training: tonal or non-tonal. A plain list works too. The first also runs untrained.
text_model: str = "google-bert/bert-base-chinese"  # The text baseline, used where the corpus has hanzi. Empty for none.
target: str = "tone"  # The column to predict, such as tone, onset, rime, stress or a tier's name.
group_by: str = "segments"  # No value of this column is on both sides of a split. `segments` is the syllable's sounds without its tone.
hold_out: list = []  # More columns to keep apart, such as speaker, sentence or recording.
exclude: list = []  # Labels to leave out.
neutral_tone: bool = False  # Whether Mandarin's neutral tone is one of the tones to predict.
protocol: str = "nested"  # nested: repeated splits, with every choice made on inner folds. published: the paper's single split.
encoding: str = "model"  # model: audio prepared as each model's processor says. published: raw waveforms and proportional frames, as in the paper's code.
repeats: int = 3  # How often the groups are dealt into five folds.
alphas: list = [0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0]  # The ridge penalties to choose from. These are the paper's.
text_corpus: str = ""  # thchs30-text runs the text model on the transcripts of the paper's own corpus.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the untrained network.
out: str = ""  # Tables go to OUT/results/tone_encoding. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("tone_encoding", globals())

from tonebook.acoustics import contours
from tonebook.chapters import corpora
from tonebook.chapters.tone_encoding import report
from tonebook.chapters.tone_encoding import sentences as findings
from tonebook.chapters.tone_encoding.lineup import line_up
from tonebook.chapters.tone_encoding.study import study
from tonebook.chapters.tone_encoding.text_baseline import text_baseline
from tonebook.corpus import overview
from tonebook.networks.architectures import speech_checkpoint
from tonebook.plot import probing as figures
from tonebook.probing.maps import held_out_map
from tonebook.probing.task import make_task
from tonebook.runner import page

for model in models:  # A missing one should stop the run before any long work.
    speech_checkpoint(model)

# %% [markdown]
# ## The speech
#
# A corpus is a table with a row for each syllable: where it lies, who said it, and its labels. From it we
# make a *task*: which label to predict, and what to keep apart between training and test.
#
# Keeping things apart matters. In running text some syllables nearly always carry one tone, so a probe that
# recognised the syllable could score well while deaf to pitch. We therefore test only on syllable types that
# the probe has never met, in any tone. Mandarin's neutral tone is left out by default, as in the paper.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
if speech.language == "cmn" and target == "tone" and not neutral_tone:
    exclude = [*exclude, "5"]
task = make_task(
    speech.syllables, target=target, group_by=group_by, hold_out=hold_out,
    exclude=exclude,
)

# %% tags=["remove-input"]
corpora.show_corpus(speech)
page.say(report.describe_task(task))
report.show_missing_characters(speech)
shapes = tonebook.mean_contours(contours.task_contours(speech, task.units), by=target)
page.show_figure(
    tonebook.plot.contours(shapes, by=target),
    report.contour_caption(shapes, target),
)
corpora.play_examples(speech, task.units, by=target, embed_audio=embed_audio)

# %% [markdown]
# ## The probe and its opponents
#
# Each model hears whole utterances. Every layer is then averaged over the frames of each syllable; layer 0
# is what enters the first transformer block. A score means little alone, so the models have opponents:
#
# - **F0** and **MFCC** are the paper's: 21 frames around the syllable's centre. Its F0 is in raw hertz, which
#   mostly says who is speaking.
# - **Normalised F0** is what a phonetician would use: the contour over the voiced span, relative to the
#   speaker's own range.
# - The **untrained** network has the first model's architecture and random weights. It shows what training adds.
# - A **text** model reads the characters and hears nothing. It takes part where the corpus has hanzi.
#
# The probe is a ridge classifier. By default the syllable types are dealt into five folds, several times over,
# and each fold is tested once. The penalty and the best layer are chosen inside the other four. Intervals are
# 95%, from resampling whole syllable types.

# %%
lineup = line_up(speech, models, text_model=text_model, encoding=encoding, seed=seed)
settings = {"protocol": protocol, "repeats": repeats, "seed": seed, "alphas": alphas}
tables = study(lineup.features, lineup.kinds, task, **settings)

# %% [markdown]
# ## Could it be guessed without listening?
#
# First a check on the corpus. If one speaker said all the falling tones, a probe that recognised voices would
# seem to know tone. So we guess the label from each of several facts alone, on the probe's own splits.
# "Segments" are the syllable's onset and rime.

# %% tags=["remove-input"]
report.show_confounds(tables)
page.say(findings.shuffled(tables["shuffled"]))

# %% [markdown]
# ## Layer by layer

# %% tags=["remove-input"]
report.show_layers(tables, target)
page.show_table(
    findings.readable(tables["best_layers"]), report.BEST_LAYER_CAPTIONS[protocol]
)

# %% [markdown]
# The paper reports orderings, so orderings are what we can test. Each comparison is a difference in accuracy
# on the same syllables, with its own interval. A finding *holds* if every interval lies on the paper's side of
# zero, and *does not hold* if any lies wholly on the other. The intervals are not corrected for their number.

# %% tags=["remove-input"]
report.show_claims(tables, speech.stands_in_for, target)

# %% [markdown]
# ## What the errors look like
#
# Accuracy hides which labels are mixed up. In the matrices, each row is an actual label and shows where its
# tokens went. The maps then look inside the first model, early and late. Their axes are the directions that
# best separate the labels among the training syllables, and the points are syllables that played no part in
# choosing them, so any clusters are real.

# %% tags=["remove-input"]
report.show_confusions(tables)
first_model, states = next(iter(lineup.features.items()))
points = held_out_map(states, task, layers=[1, states.shape[1] - 1], seed=seed)
page.show_figure(
    figures.map_figure(points, title=first_model, by=target),
    f"Held-out syllables at an early and the last layer, coloured by {target}.",
)

# %% [markdown]
# ## How much does the protocol matter?
#
# The paper draws one split, lets syllable types cross its inner folds, and picks the best layer by its test
# score. Here both protocols run on the same features. The intervals that we add to its
# protocol show how much one test set leaves open.

# %% tags=["remove-input"]
page.show_figure(
    figures.interval_figure(tables["protocols"], hue="protocol"),
    "Accuracy at the best layer under the two protocols, with 95% intervals.",
)
page.say(findings.protocols(tables["protocols"]))

# %% tags=["remove-input"]
tables |= overview.tables(speech) | {"contours": shapes}
data, origins = {speech.name: speech.digest}, lineup.origins


if text_corpus:
    tables |= text_baseline(text_corpus, text_model, seed=seed)
    page.heading("The text baseline on transcripts alone")
    report.show_text_baseline(tables)

run.keep(**tables)
run.save(data=data, models=origins)

# %% [markdown]
# ## What to try
#
# Add these to `tonebook run tone_encoding`. Changing only the probe's settings reuses the stored features.
#
# | Question | Parameters |
# |---|---|
# | Does it hold for my recordings? | `-p corpus recordings/ -p language cmn` |
# | Does it carry over to a new voice? | `-p hold_out speaker` |
# | Do consonants fade in the same layers? | `-p target onset -p group_by rime -p exclude '[g, k, n, z]'` |
# | Is English stress encoded too? | `-p corpus sample-english -p target stress -p group_by word` |
# | What about another model? | `-p models openai/whisper-base` |
