# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do models learn tone as children do?
#
# Infants tell tones apart before they tell consonants apart. Adults who grew up without tones confuse some pairs
# more than others. {cite:t}`shen2024` looked for both patterns in wav2vec2. They trained one model on Mandarin and
# one on English, and probed them as they learnt. They saw no head start for tone. But the English model did fall
# furthest behind on the tone pairs that English listeners find hardest.
#
# Each of their models took eight large GPUs four days. This chapter trains two **miniatures** with the same
# objective, and puts the same questions to them. It takes published checkpoints too.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # The speech to probe: a folder, a table of intervals, or a name from `tonebook data list`.
own_corpus: str = ""  # Speech in the probed language to pre-train on. If empty, the part of `corpus` that is not set aside for testing.
other_corpus: str = "sample-english"  # Speech in another language to pre-train on. If empty, nothing is trained.
pretraining: dict = {}  # Settings of both runs, such as {steps: 4000, layers: 6}. The manual's page on training lists them.
series: dict = {}  # Checkpoints to probe as they are, as {name: {step: folder or hub name@revision}}.
series_training: dict = {}  # For each name in `series`, tonal or non-tonal.
reference_models: dict = {"openai/whisper-tiny.en": "non-tonal", "openai/whisper-tiny": "tonal"}  # Finished models to test on the contrasts, each with its training.
protocol: str = "nested"  # nested: repeated splits, with every choice made on inner folds. published: the paper's single split.
encoding: str = "model"  # model: audio prepared as each model's processor says. published: as in the paper's code.
repeats: int = 1  # How often the groups are dealt into five folds.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/learning_trajectories. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("learning_trajectories", globals())

from tonebook.chapters import corpora
from tonebook.chapters import miniatures as scratch
from tonebook.chapters.learning_trajectories import report, trajectories
from tonebook.corpus import overview
from tonebook.probing.contrasts import battery
from tonebook.training.pretraining import Pretraining

given = trajectories.given_series(
    series, series_training, will_train=bool(other_corpus)
)

# %% [markdown]
# ## The tasks
#
# There is one probe for all the tones, and one for consonants. For Mandarin these are the paper's ten: the
# fricatives and affricates *r, sh, ch, s, z, j, zh, q, c* and *x*. A tone probe is tested on syllable types that it
# never met, and a consonant probe on rimes that it never met. Each pair of tones, and each group of consonants that
# English listeners hear as one, gets a probe of its own. No probe is tested on audio that a model was trained on.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
tasks = battery(
    speech.syllables, speech.language, protocol=protocol, repeats=repeats, seed=seed,
    testable=scratch.unheard_rows(
        speech, is_trained_on=bool(other_corpus) and not own_corpus, seed=seed
    ),
)
study = trajectories.Study(speech, tasks, encoding=encoding, seed=seed)

# %% tags=["remove-input"]
study.refuse_heard(
    [*reference_models, *(m for each in given.values() for m in each.checkpoints.values())]
)
tables = overview.tables(speech) | {"tasks": tasks.tasks}
corpora.show_corpus(speech)
report.show_tasks(tables)

# %% [markdown]
# ## Learning from audio alone
#
# wav2vec2 plays a guessing game with itself. It turns each 20 ms of speech into a pair of codes from two
# codebooks that it is also learning. Stretches of its input are then hidden, and for each hidden frame it must pick
# the right code from among distractors. The game can be won by cheating: if every frame gets the same code, there
# is nothing to get wrong. So watch the share of the codebooks in use. In a collapsed run it sinks towards zero.

# %%
miniatures = []
if other_corpus:
    miniatures = scratch.pretrain_pair(
        speech, own_corpus=own_corpus, other_corpus=other_corpus,
        recipe=Pretraining.of(pretraining), seed=seed,
    )

# %% tags=["remove-input"]
tables |= scratch.pretraining_tables(miniatures, speech)
report.show_pretraining(tables)

# %% [markdown]
# ## Which is learnt first?
#
# Each checkpoint is probed at its best layer. Step 0 is the untrained network, which is no blank slate: random
# filters already separate many sounds. To compare two curves that start and end at different heights, we take the
# step at which each reaches 90% of its final gain.

# %%
everything = trajectories.with_miniatures(given, miniatures)
tables |= study.trajectories(everything)

# %% tags=["remove-input"]
report.show_trajectories(tables)

# %% [markdown]
# ## Which contrasts are hard?
#
# English listeners most often confuse tone 2 with tone 3, and tone 1 with tone 4. They also tend to hear *sh* and *x*
# as one sound, and likewise *ch, zh, q* and *s, z, c*. The paper found the Mandarin model furthest ahead on those
# two tone pairs. Among the consonants it was ahead only on *sh* against *x*.

# %%
tables |= study.contrasts(everything, reference_models)

# %% tags=["remove-input"]
report.show_contrasts(tables)
data = {speech.name: speech.digest} | scratch.digests(miniatures)
run.keep(**tables)
run.save(data=data, models=study.origins)

# %% [markdown]
# ## What a miniature can and cannot show
#
# By default a miniature has under a hundredth of the paper's parameters, and hears minutes where the paper's models
# heard 700 hours. It can show that the objective alone brings tone to the surface. It is too small to acquire a language's
# categories, so a gap between two miniatures may reflect their microphones and speakers as much as their languages.
# The intervals cover the choice of test syllables, and not the luck of one training run: change `seed` to see that.
#
# ## What to try
#
# Add these to `tonebook run learning_trajectories`.
#
# | Question | Parameters |
# |---|---|
# | Does longer training change the order? | `-p pretraining '{steps: 4000, checkpoints: 7}'` |
# | What does a collapse look like? | `-p pretraining '{diversity_weight: 0, learning_rate: 0.02}'` |
# | Does it hold for my recordings? | `-p corpus recordings/ -p language cmn` |
# | What about my own checkpoints? | `-p other_corpus '' -p series '{mine: {1000: a/, 2000: b/}}'` |
