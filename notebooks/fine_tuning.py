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
language: str = ""  # cmn, vie or yue. If empty, the data set's own; failing that, trailing digits or a tone tier are the tone.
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
second_corpus: str = ""  # A name from `tonebook data list`, on which `model` and `pairs` are tested again.
tier: list = []  # The TextGrid tier of the syllables, or alternatives where files differ.
pattern: str = ""  # Fields in the file names, such as {speaker}_{label}.
speakers: str = ""  # A table of speakers, if it is not speakers.csv in the folder.
tone_map: dict = {}  # Tone labels to rename or merge.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/fine_tuning. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
from tonebook.runner.notebook import start

run = start("fine_tuning", globals())

import tonebook
from tonebook.corpus import overview
from tonebook.learning import effects, scratch
from tonebook.probing.contrasts import tone_task
from tonebook.report import corpora, page
from tonebook.report import fine_tuning as report
from tonebook.runner.results import with_prefix
from tonebook.training.fine_tuning import FineTuning
from tonebook.training.pretraining import Pretraining

origins = effects.checked_models(model, pairs, has_miniatures=bool(other_corpus))
run.show_changed()

# %% [markdown]
# ## Keeping the test clean
#
# Tone marks teach the model the very label that we then probe for. If it were tested on syllables from its own
# lessons, memory would pass for hearing. So a third of the syllable types are set aside, and a third of the
# speakers where there are six or more. Their audio is cut out of everything that fine-tuning hears, and the
# probe is tested on them alone.

# %%
speech = tonebook.load_corpus(
    corpus, language=language, tier=tier, pattern=pattern, speakers=speakers,
    tone_map=tone_map,
)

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
if second_corpus:
    second = tonebook.load_corpus(second_corpus)
    repeated = effects.joined(experiments(second)) | overview.tables(second)
    page.heading("The same experiment on a second corpus")
    report.show_study(repeated)
    tables |= {f"second_{name}": table for name, table in repeated.items()}
    data[second.name] = second.digest
run.save(tables, data=data, models=origins)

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

# %% [markdown] tags=["recorded"]
# ## The recorded run: connected Mandarin and Vietnamese
#
# What follows was recorded from the `open` profile, and does not change with the parameters. The corpora are small
# **stand-ins** for the paper's, and the paper's pairs of models were not run.
#
# ### Mandarin

# %% tags=["remove-input", "recorded"]
record = run.recorded()
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown] tags=["recorded"]
# ### Vietnamese

# %% tags=["remove-input", "recorded"]
report.show_study(with_prefix(record.tables, "second_"))

# %% [markdown] tags=["recorded"]
# In neither language do tone marks make a clear difference. But look at the tone errors: the runs with marks learnt to spell,
# and hardly learnt the tones. The layers that they could change receive little tone to work with. So all this shows is that a brief
# fine-tuning of the top did not bring tone back. It leaves open what a full one would keep, for which
# `-p fine_tuning '{trained_layers: 12, steps: 10000}'` on a GPU is the test.
#
# ### The paper's contrast, in miniature
#
# The next chapter pre-trains two tiny models from scratch, one on Mandarin and one on English. Here each is
# fine-tuned on its own language, and probed for Mandarin tone.

# %% tags=["remove-input", "recorded"]
report.show_miniatures(record.tables)

# %% [markdown] tags=["recorded"]
# Both are poor recognisers, and neither change is clear of zero. The English one leans the paper's way.
