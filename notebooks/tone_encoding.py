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
language: str = ""  # cmn, vie, yue, eng or deu. If empty, the data set's own; failing that, trailing digits or a tone tier are the tone.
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
tier: list = []  # The TextGrid tier of the units, or alternatives where files differ.
unit: str = "syllable"  # syllable, word or phone.
pattern: str = ""  # Fields in the file names, such as {speaker}_{label}.
speakers: str = ""  # A table of speakers, if it is not speakers.csv in the folder.
columns: dict = {}  # Our names for the columns of a table of intervals, mapped to the file's.
tone_map: dict = {}  # Tone labels to rename or merge.
sandhi: bool = False  # Mandarin tones as spoken in context, and not as cited.
vietnamese_tones: int = 8  # 8, with checked syllables apart, or 6.
second_corpus: str = ""  # A name from `tonebook data list`, on which the tone experiment is repeated.
text_corpus: str = ""  # thchs30-text runs the text model on the transcripts of the paper's own corpus.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
seed: int = 0  # For the splits and the untrained network.
out: str = ""  # Tables go to OUT/results/tone_encoding. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
from tonebook.runner.notebook import start

run = start("tone_encoding", globals())

import tonebook
from tonebook.acoustics import contours
from tonebook.corpus import overview
from tonebook.encoders.lineup import line_up
from tonebook.encoders.speech import speech_checkpoint
from tonebook.probing.contrasts import tone_task
from tonebook.probing.maps import held_out_map
from tonebook.probing.study import study
from tonebook.probing.task import make_task
from tonebook.probing.text_baseline import text_baseline
from tonebook.report import corpora, page
from tonebook.report import probe_figures as figures
from tonebook.report import probe_findings as findings
from tonebook.report import tone_encoding as report
from tonebook.runner.results import with_prefix

for model in models:  # A missing one should stop the run before any long work.
    speech_checkpoint(model)
run.show_changed()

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
speech = tonebook.load_corpus(
    corpus, language=language, tier=tier, unit=unit, pattern=pattern,
    speakers=speakers, columns=columns, tone_map=tone_map, sandhi=sandhi,
    vietnamese_tones=vietnamese_tones,
)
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
shapes = contours.mean_contours(contours.task_contours(speech, task.units), by=target)
page.show_figure(
    corpora.contour_figure({speech.name: shapes}, by=target),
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

if second_corpus:
    second = tonebook.load_corpus(
        second_corpus, sandhi=sandhi, vietnamese_tones=vietnamese_tones
    )
    second_task = tone_task(second.syllables, second.language)
    second_lineup = line_up(
        second, models, text_model=text_model, encoding=encoding, seed=seed
    )
    repeated = study(
        second_lineup.features, second_lineup.kinds, second_task, **settings
    )
    repeated |= overview.tables(second)
    repeated["contours"] = contours.mean_contours(
        contours.task_contours(second, second_task.units)
    )
    page.heading("The same experiment on a second corpus")
    report.show_study(repeated)
    tables |= {f"second_{name}": table for name, table in repeated.items()}
    data, origins = data | {second.name: second.digest}, origins + second_lineup.origins

if text_corpus:
    tables |= text_baseline(text_corpus, text_model, seed=seed)
    page.heading("The text baseline on transcripts alone")
    report.show_text_baseline(tables)

run.save(tables, data=data, models=origins)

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

# %% [markdown] tags=["recorded"]
# ## The recorded run: connected Mandarin and Vietnamese
#
# Everything above was computed for this page. What follows was recorded from the `open` profile, and does not
# change with the parameters. It uses read sentences from Common Voice, aligned from their transcripts alone.
# These are small, noisy **stand-ins** for the paper's corpora, and the models are not the paper's either.
#
# ### Mandarin

# %% tags=["remove-input", "recorded"]
record = run.recorded()
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown] tags=["recorded"]
# ### Vietnamese
#
# Vietnamese spelling marks the tone, so there is no text baseline. The tones are ngang (1), huyền (2), hỏi (3),
# ngã (4), sắc (5) and nặng (6). Following the paper, sắc and nặng count as tones 7 and 8 before a stop.

# %% tags=["remove-input", "recorded"]
report.show_study(with_prefix(record.tables, "second_"))

# %% [markdown] tags=["recorded"]
# ### BERT on the paper's own text
#
# The paper's text baseline needs no audio, so here it runs on the transcripts of THCHS-30 itself.

# %% tags=["remove-input", "recorded"]
report.show_text_baseline(record.tables)

# %% [markdown] tags=["recorded"]
# ### What it means
#
# The paper's main finding carries over: models that never needed tone hold it all the same, and their middle layers
# beat even a normalised F0 contour. Their last layers give most of it up. The multilingual Whisper leads clearly on
# Mandarin, and not on Vietnamese.
#
# The paper's two acoustic baselines are weak opponents here. With so many voices and so little speech, both stay within
# a few points of the majority class. BERT does somewhat better than that class without hearing anything, so a small lead
# over it is no proof that a model listens to pitch.
