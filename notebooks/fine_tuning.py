# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does fine-tuning do to tone?
#
# A speech model is first trained on audio alone, and then *fine-tuned* to write down what it hears.
# {cite:t}`shen2024` probed models before and after that second stage. Fine-tuning on English cost tone.
# Fine-tuning on Mandarin or Vietnamese added some. Their explanation is that a model keeps what its output
# needs: English spelling has no use for tone, and choosing the right Chinese character does.
#
# Their models differ in much else, though: in language, speakers, amount of data and recipe. This chapter runs
# the experiment that isolates the explanation. One model is fine-tuned twice on the very same audio, once to
# write *ma3* and once to write *ma*. If the need for tone is what matters, only the first should gain it.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
model: str = "facebook/wav2vec2-base-960h"  # The wav2vec2 to fine-tune with and without tone marks. Empty for none.
fine_tuning: dict = {"steps": 100, "batch": 1}  # Its settings, such as {steps: 450, trained_layers: 6}. The manual's page on training lists them.
seeds: int = 1  # How often that experiment is run, each time on another third of the syllables and speakers.
pairs: list = []  # Models to compare as they are: [before, after], or [before, after, tonal or non-tonal] to name the language of the fine-tuning.
protocol: str = "nested"  # For `pairs`. nested: repeated splits. published: the paper's single split.
encoding: str = "model"  # For `pairs`. model: audio prepared as each model's processor says. published: as in the paper's code.
repeats: int = 3  # For `pairs`: how often the syllable types are dealt into five folds.
other_corpus: str = ""  # Transcribed speech in another language. If given, a miniature is pre-trained and fine-tuned on each language.
pretraining: dict = {}  # The miniatures' pre-training settings.
miniature_fine_tuning: dict = {"steps": 1200, "batch": 4, "learning_rate": 0.002}  # The miniatures' fine-tuning settings.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/fine_tuning. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("fine_tuning", globals())

from tonebook.chapters import corpora
from tonebook.chapters import miniatures as scratch
from tonebook.chapters.fine_tuning import effects, report
from tonebook.corpus import overview
from tonebook.probing.contrasts import tone_task
from tonebook.runner import page
from tonebook.training.fine_tuning import FineTuning
from tonebook.training.pretraining import Pretraining

origins = effects.checked_models(model, pairs, has_miniatures=bool(other_corpus))

# %% [markdown]
# ## Keeping the test clean
#
# Tone marks teach the model the very label that we then probe for. If it were tested on syllables from its own
# lessons, memory would pass for hearing. So a third of the syllable types are set aside, and a third of the
# speakers where there are six or more. Their audio is cut out of everything that fine-tuning hears, and the
# probe is tested on them alone.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)

# %% tags=["remove-input"]
corpora.show_corpus(speech)

# %% [markdown]
# ## One model, two targets
#
# Both runs learn to spell with the CTC loss, which the primer explains. After each syllable, one writes a tone
# mark and the other a plain boundary, so the targets are equally long. They start from the same weights and see
# the same batches. Only the top layers are trained. The output of the others is computed once and kept, which
# is what brings the experiment within reach of a laptop.


# %%
def experiments(speech: tonebook.Corpus) -> effects.Tables:
    task = tone_task(speech.syllables, speech.language)
    tables = effects.compare_pairs(
        speech, task, pairs, protocol=protocol, encoding=encoding, repeats=repeats,
        seed=seed,
    )
    if model:
        tables += effects.with_and_without_tones(
            speech, task, model, FineTuning.of(fine_tuning), seeds=seeds, seed=seed
        )
    return tables


results = experiments(speech)

# %% tags=["remove-input"]
report.show_training(effects.joined(results))

# %% [markdown]
# ## Before and after
#
# The probe is the last chapter's, applied to every layer. Each difference is taken on the same test syllables,
# and its 95% interval comes from resampling whatever was held out. Frozen layers cannot change, so there the
# difference is exactly zero.

# %% tags=["remove-input"]
report.show_targets(effects.joined(results))
report.show_pairs(effects.joined(results))

# %% tags=["remove-input"]
data, about = {speech.name: speech.digest}, overview.tables(speech)
if other_corpus:
    miniatures = scratch.pretrain_pair(
        speech, own_corpus="", other_corpus=other_corpus,
        recipe=Pretraining.of(pretraining), seed=seed,
    )
    results += effects.each_on_its_own_language(
        speech, tone_task(speech.syllables, speech.language), miniatures,
        FineTuning.of(miniature_fine_tuning), seed=seed,
    )
    about |= scratch.pretraining_tables(miniatures, speech)
    data |= scratch.digests(miniatures)
tables = effects.joined(results) | about
if other_corpus:
    page.heading("Two miniatures, each on its own language")
    report.show_miniatures(tables)
run.keep(**tables)
run.save(data=data, models=origins)

# %% [markdown]
# ## What this can and cannot show
#
# The paper fine-tunes whole models on hundreds of hours. A few layers trained on minutes of speech can show
# which way the targets push a model, and not how far a full fine-tuning would take it. A parent that already
# spells English has also lost much of its tone at the top, so it has little left to lose there.
#
# ## What to try
#
# Add these to `tonebook run fine_tuning`.
#
# | Question | Parameters |
# |---|---|
# | Does it hold for my recordings? | `-p corpus recordings/ -p language vie` |
# | Do more layers gain more? | `-p fine_tuning '{trained_layers: 6, steps: 200}'` |
# | How much does the split matter? | `-p seeds 3` |
# | What did my own fine-tuning do? | `-p model '' -p pairs '[[base/, tuned/]]'` |
