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
# {cite:t}`shen2024` *probed* models before and after that second stage: a linear classifier had to name each
# syllable's tone from one layer's output. Fine-tuning on English cost tone.
# Fine-tuning on Mandarin or Vietnamese added some. Their explanation is that a model keeps what its output
# needs: English spelling has no use for tone, and choosing the right Chinese character does.
#
# Their models differ in much else, though: in language, speakers, amount of data and recipe. This chapter runs
# the experiment that isolates the explanation. One model is fine-tuned twice on the very same audio, once to
# write *ma3* and once to write *ma*. If the need for tone is what matters, only the first should gain it.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# **Yes: a model keeps tone when its output needs it.** We taught whisper-tiny.en, a small recogniser of English, to spell single Mandarin
# syllables. With tone marks, its last layer gains tone. Without them, on the same audio, it loses some. This is a small **stand-in** for the paper's
# sentences and models: a few minutes of speech, by one man and one woman.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.fine_tuning import report

report.show_answer(tonebook.recorded("fine_tuning"))

# %% [markdown] tags=["recorded"]
# [The recorded study](../book/studies/fine_tuning) has the checks and the control. What follows works through the
# method. It has one seed where the record has three, and so may miss a check that their mean passes.

# %% [markdown]
# ## Keeping the test clean

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # The speech to probe: a folder, a table of intervals, or a name from `tonebook data list`.
model: str = "openai/whisper-tiny.en"  # The Whisper or wav2vec2 to fine-tune with and without tone marks. Empty for none.
own_corpus: str = ""  # Other transcribed speech in the probed language, to fine-tune on. If empty, the part of `corpus` that is not set aside for testing.
other_corpus: str = ""  # Transcribed speech in another language. If given, a third fine-tuning hears as much of that.
transfer_corpus: str = ""  # Speech in another tone language, whose tones are probed too.
fine_tuning: dict = {"steps": 300, "learning_rate": 0.00015, "head_learning_rate": 0.01, "masking": 0, "checkpoints": 6}  # Settings of every fine-tuning. Those given, such as {steps: 1200}, add to these. The manual's page on training lists them.
seeds: int = 1  # How often the experiment is run, each time with another third set aside.
pairs: list = []  # Models to compare as they are: [before, after], or [before, after, tonal or non-tonal] to name the language of the fine-tuning.
protocol: str = "nested"  # For `pairs`. nested: repeated splits. published: the paper's single split.
encoding: str = "model"  # For `pairs`. model: audio prepared as each model's processor says. published: as in the paper's code. unpadded: Whisper without its padding. trimmed: also without the silence at each end.
precision: str = "float32"  # Of all that is encoded. bfloat16 is faster and less exact, where the hardware has it.
repeats: int = 3  # For `pairs`: how often the syllable types are dealt into five folds.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/fine_tuning. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd

import tonebook
from tonebook.chapters import confounds, corpora, lessons, miniatures, shen
from tonebook.chapters.fine_tuning import effects, report
from tonebook.chapters.tasks import battery
from tonebook.corpus import overview

run = tonebook.start("fine_tuning", globals())
effects.check_models(model, pairs)
speech = tonebook.load_corpus(corpus, **run.reading)

# %% tags=["remove-input"]
corpora.show_corpus(speech)
run.keep(**overview.tables(speech))

# %% [markdown]
# Tone marks teach the model the very label that we then probe for. If it were tested on its own lessons, memory would
# pass for hearing. So the probe is tested only on audio that fine-tuning never heard: a third of the speakers, or all of
# them if the lessons come from `own_corpus`. And for a third of the syllable types, the *reserved* ones, the tone is never taught. They
# are heard and spelt, but any mark after them counts as right. A corpus with under six speakers has none to spare, so there
# the reserved types are cut out of the lessons, and they alone are tested.

# %%
syllables, language = speech.syllables, speech.language
planned = lessons.plan_lessons(speech, own_corpus, seeds=seeds if model else 0, seed=seed)
tasks = [  # For each seed, splits as from `tonebook.group_splits`: of tones, and of consonants.
    battery(syllables, language, testable=taught.is_unheard, seed=seed + turn).main
    for turn, taught in enumerate(planned)
]
pooled = {task: tonebook.pool_splits([each[task] for each in tasks]) for task in tasks[0]} if model else {}
if pairs:  # Ready-made models can be tested on every token.
    pooled["pairs"] = tonebook.group_splits(
        syllables, exclude=shen.neutral_tones(language), protocol=protocol,
        repeats=repeats, seed=seed,
    )

# %% [markdown]
# Before any model listens, we ask how well tone can be guessed on those test syllables from one fact alone, such as
# the speaker. A probe's score is evidence of tone only where it goes beyond that. We also score the last chapter's
# *phonetician's baseline*: pitch in its context, duration, intensity and voice quality.

# %%
test = pooled["tone" if model else "pairs"]
guessed = tonebook.check_confounds(
    syllables, cv=test, resample=["segments"], guesses=tonebook.segment_guesses(test)
)
baselines = shen.baseline_scores(speech, pooled, seed=seed)

# %% tags=["remove-input"]
confounds.show_confounds(guessed)
run.keep(confounds=guessed, baselines=baselines)
if model:
    miniatures.check_unheard(speech, [test], [model])
if model and transfer_corpus:  # Read now, so that a fault in it stops the run before any training.
    abroad = tonebook.load_corpus(transfer_corpus)
    neutral = shen.neutral_tones(abroad.language)
    folds = tonebook.group_splits(abroad.syllables, exclude=neutral, repeats=1, seed=seed)
    miniatures.check_unheard(abroad, [folds], [model])

# %% [markdown]
# ## One model, two targets
#
# By default the model is the encoder of whisper-tiny.en, a small recogniser of English, and all of it is trained. Both runs, or
# *arms*, learn to spell by connectionist temporal classification (CTC), which the primer explains. After each syllable, one writes a tone
# mark and the other a plain boundary, so the targets are equally long. They start from the same weights and see
# the same batches. [The manual](../docs/training.md#fine-tuning-settings) lists the settings.

# %%
tuned, runs, other = [{} for _ in planned], [], None
for turn, taught in enumerate(planned):
    arms = {
        "without tone marks": (taught, {"tones": False}),
        "with tone marks": (taught, {"withhold": taught.withheld}),
    }
    if other_corpus:
        other = lessons.other_language(other_corpus, taught, model, fine_tuning, seed=seed + turn)
        arms[other.name] = (other, {"batch": other.batch})
    for name, (heard, options) in arms.items():
        tuned[turn][name] = tonebook.fine_tune(
            heard.clips, model, precision=precision, seed=seed + turn,
            name=f"Fine-tuning {name}", **fine_tuning | options,
        )
        runs.append(lessons.run_facts(tuned[turn][name], heard.held_out, name, seed + turn))

# %% [markdown]
# The experiment could show an effect only if the arm with marks has learnt them. **The check** is that it gets at
# most 30% of the tones wrong in held-out Mandarin, or 40% in any other language. The two arms must also spell about
# equally well, or they would differ in more than tone.

# %% tags=["remove-input"]
trained_on = [clip for each in tuned for arm in each.values() for clip in arm.clips]
if model:
    logs = {(name, seed + turn): arm.log for turn, each in enumerate(tuned) for name, arm in each.items()}
    new_voices = all(taught.has_new_voices for taught in planned)
    run.keep(training=pd.concat(runs), training_log=miniatures.stacked_logs(logs, ["model", "seed"], bins=30))
    run.keep(design=pd.DataFrame({"speakers_held_out": [new_voices], "tested": len(set(test.tested))}))
    report.show_training(run.tables)
else:
    tonebook.show("This run skips that experiment: `model` is empty.")

# %% [markdown]
# ## Before and after
#
# The probe is the last chapter's, applied to every layer. Each difference is taken on the same test syllables,
# and its 95% interval comes from resampling syllable types. Consonants are the control: both arms have to write
# them, so tone marks should make little difference there.


# %%
def layers_of(heard: tonebook.Corpus, turn: int) -> dict[str, tonebook.Features]:
    """The parent's layers, and those of one seed's arms."""
    parent = tonebook.encode(heard, model, encoding="unpadded", precision=precision)
    return {"parent": parent} | {
        name: arm.encode_trained_layers(heard) for name, arm in tuned[turn].items()
    }


origins = []
if model:
    states = [layers_of(speech, turn) for turn in range(seeds)]
    probes = list(map(tonebook.probe_tasks, states, tasks))
    on_tone = [each["tone"] for each in probes]
    origins.append(states[0]["parent"].origin)
    arms = effects.Arms(origins[0]["name"], other)
    changes = arms.compared(on_tone)  # `tonebook.compare_layers`, for each arm.
    run.keep(effects=changes, by_seed=arms.by_seed(on_tone, seed))
    run.keep(by_type=arms.by_type(on_tone, planned))
    if "consonant" in pooled:
        run.keep(control=arms.compared([each["consonant"] for each in probes]))

# %% tags=["remove-input"]
if model:
    report.show_changes(changes, baselines)
    report.show_last_layer(changes)
    report.say_outcome(run.tables)
    report.show_by_type(run.tables["by_type"])
    if "consonant" in pooled:
        report.show_changes(run.tables["control"], baselines, "consonant")

# %% [markdown]
# ## Does it carry over to another language?
#
# The paper's Mandarin model read Vietnamese tones no better than its English one. With `transfer_corpus`, the
# same fine-tuned models are probed for the tones of a language that they were not taught.

# %%
if model and transfer_corpus:
    lessons.refuse_shared(abroad, trained_on)
    carried = [tonebook.fit_probes(layers_of(abroad, turn), folds) for turn in range(seeds)]
    transfer = arms.compared(carried)

# %% tags=["remove-input"]
data = {speech.name: speech.digest}
if model and transfer_corpus:
    baselines = pd.concat([baselines, shen.baseline_scores(abroad, {"transfer": folds}, seed=seed)])
    corpora.from_this_run(abroad.name)
    report.show_changes(transfer, baselines, "transfer")
    corpora.from_this_run(speech.name)
    report.show_last_layer(transfer)
    data[abroad.name] = abroad.digest
    run.keep(transfer=transfer, baselines=baselines)
else:
    tonebook.show("This run has no `transfer_corpus`.")

# %% [markdown]
# ## The paper's own contrast
#
# The paper compares published models before and after their fine-tuning. Name any such models in `pairs`.

# %%
given = []
for (before, after, kind), name in zip(pairs, effects.pair_names(pairs), strict=True):
    miniatures.check_unheard(speech, [pooled["pairs"]], [before, after])
    pair = {
        stage: tonebook.encode(speech, path, encoding=encoding, precision=precision)
        for stage, path in {"before": before, "after": after}.items()
    }
    change = tonebook.compare_layers(tonebook.fit_probes(pair, pooled["pairs"]), *pair)
    given.append(effects.labelled(change, name, kind, "given"))
    origins += [features.origin for features in pair.values()]

# %% tags=["remove-input"]
if given:
    report.show_changes(pd.concat(given), baselines, "pairs")
    report.show_last_layer(pd.concat(given))
    run.keep(effects=pd.concat([*given, run.tables.get("effects")]))
    if warning := confounds.warning(guessed):
        tonebook.show(warning)
else:
    tonebook.show("This run has no `pairs`.")
run.save(data=data | lessons.digests(trained_on), models=origins)

# %% [markdown]
# ## What this can and cannot show
#
# The paper fine-tunes self-supervised models on hundreds of hours. Here a small model that could already write
# English is trained for minutes. That shows which way the targets push a model, and not how far they would push a large one.
#
# ## What to try
#
# Add these to `tonebook run fine_tuning`. Sentences need more steps than single syllables do.
#
# | Question | Parameters |
# |---|---|
# | Does it hold for my recordings? | `-p corpus recordings/ -p language cmn -p fine_tuning '{steps: 1200}'` |
# | What if the model has tone to lose? | `-p model openai/whisper-tiny` |
# | Is the top layer enough? | `-p fine_tuning '{trained_layers: 1}'` |
# | What does English do to it? | `-p other_corpus sample-english` |
# | Does it carry over to Vietnamese? | `-p transfer_corpus common-voice-vi` |
# | How much does the split matter? | `-p seeds 3` |
# | What did my own fine-tuning do? | `-p model '' -p pairs '[[base/, tuned/]]'` |
