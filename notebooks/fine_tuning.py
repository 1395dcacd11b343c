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
# **The explanation is not tested yet.** The recorded fine-tuning learnt to spell, but it never learnt its tone
# marks. It trained only the top layers of wav2vec2-base-960h, an English speech recogniser, and those layers receive
# little tone from below. The speech was read sentences from Common Voice, a collection of volunteers' recordings. A model that
# has not learnt tones cannot show what learning them does, so the small differences in this figure are no evidence
# either way.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.fine_tuning import check, report

record = tonebook.recorded("fine_tuning").tables
arms = record["effects"].query("source == 'trained'")
measured = check.check_learning(record["training"], "cmn").measured
tonebook.show(f"On Mandarin sentences from Common Voice, {measured}.")
report.show_changes(arms, report.About.recorded("mandarin"))

# %% [markdown] tags=["recorded"]
# [The recorded study](../book/studies/fine_tuning) has the rest, with Vietnamese. What follows works through the
# method. Its default corpus is the Mandarin that comes with the book: single syllables by one man and one woman from
# Taiwan. That corpus and the default training are small enough for a laptop, and too small to learn the tone marks.

# %% [markdown]
# ## Keeping the test clean

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
model: str = "facebook/wav2vec2-base-960h"  # The wav2vec2 or Whisper to fine-tune with and without tone marks. Empty for none.
fine_tuning: dict = {"steps": 100, "batch": 1}  # Its settings. Those given, such as {steps: 450}, add to these. The manual's page on training lists them.
seeds: int = 1  # How often that experiment is run, each time on another third of the syllables and speakers.
pairs: list = []  # Models to compare as they are: [before, after], or [before, after, tonal or non-tonal] to name the language of the fine-tuning.
protocol: str = "nested"  # For `pairs`. nested: repeated splits. published: the paper's single split.
encoding: str = "model"  # For `pairs`. model: audio prepared as each model's processor says. published: as in the paper's code. unpadded: Whisper without its padding.
precision: str = "float32"  # Of all that is encoded. bfloat16 is faster and less exact, where the hardware has it.
repeats: int = 3  # For `pairs`: how often the syllable types are dealt into five folds.
other_corpus: str = ""  # Transcribed speech in another language. If given, a miniature is pre-trained and fine-tuned on each language.
pretraining: dict = {}  # The miniatures' pre-training settings.
miniature_fine_tuning: dict = {"steps": 1200, "batch": 4, "learning_rate": 0.002}  # The miniatures' fine-tuning settings.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/fine_tuning. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd

import tonebook
from tonebook.chapters import confounds, corpora, miniatures, shen
from tonebook.chapters.fine_tuning import check, effects, report
from tonebook.corpus import overview

run = tonebook.start("fine_tuning", globals())
effects.check_models(model, pairs, has_miniatures=bool(other_corpus))
speech = tonebook.load_corpus(corpus, **run.reading)

# %% tags=["remove-input"]
corpora.show_corpus(speech)
run.keep(**overview.tables(speech))

# %% [markdown]
# Tone marks teach the model the very label that we then probe for. If it were tested on syllables from its own
# lessons, memory would pass for hearing. So a third of the syllable types are set aside, and a third of the
# speakers where six or more have ten tokens each. Their audio is cut out of everything that fine-tuning hears, and the
# probe is tested on them alone. Each seed sets aside another third.

# %%
syllables = speech.syllables
neutral = shen.neutral_tones(speech.language)  # Left out, as in the paper.
turns = range(seeds if model else 0)
reserves = [tonebook.reserve(syllables, turn=turn, seed=seed) for turn in turns]
splits = [reserved.splits(exclude=neutral) for reserved in reserves]
if model:
    miniatures.check_unheard(speech, splits, [model])
if pairs or not model:  # Ready-made models can be tested on every type in turn.
    folds = tonebook.group_splits(
        syllables, exclude=neutral, protocol=protocol, repeats=repeats, seed=seed
    )

# %% [markdown]
# Before any model listens, we ask how well tone can be guessed on those test syllables from one fact alone, such as
# the speaker. A probe's score is evidence of tone only where it goes beyond that.

# %%
test = tonebook.pool_splits(splits) if model else folds
guessed = tonebook.check_confounds(
    syllables, cv=test, resample=["segments"], guesses=tonebook.segment_guesses(test)
)

# %% tags=["remove-input"]
about = report.About.of(corpora.this_run(speech.name), guessed)
confounds.show_confounds(guessed, run_on=about.run_on)
run.keep(confounds=guessed)

# %% [markdown]
# ## One model, two targets
#
# Both runs learn to spell by connectionist temporal classification (CTC), which the primer explains.
# After each syllable, one writes a tone
# mark and the other a plain boundary, so the targets are equally long. They start from the same weights and see
# the same batches. By default only the top layers are trained. The output of the others is computed once and kept, which
# is what brings the experiment within reach of a laptop. [The manual](../docs/training.md#fine-tuning-settings) lists the settings.

# %%
targets = {"without tone marks": False, "with tone marks": True}
states, runs, logs = [{} for _ in turns], [], {}
for turn, reserved in enumerate(reserves):
    lessons = tonebook.cut_clips(speech, reserved.for_fine_tuning)
    unheard = tonebook.cut_clips(speech, ~reserved.for_pretraining, trim=False)
    for name, tones in targets.items():
        tuned = tonebook.fine_tune(
            lessons, model, tones=tones, precision=precision, seed=seed + turn,
            name=f"Fine-tuning {name}", **fine_tuning,
        )
        states[turn][name] = tuned.encode_trained_layers(speech)
        errors = tuned.error_rates(unheard)
        runs.append(effects.run_facts(tuned, name, seed + turn).join(errors))
        logs[name, seed + turn] = tuned.log

# %% [markdown]
# The experiment could show an effect only if the run with marks has learnt them. **The check** is that it gets at
# most 30% of the tones wrong in held-out Mandarin, or 40% in any other language.

# %%
if model:
    training = pd.concat(runs, ignore_index=True)
    learnt = check.check_learning(training, speech.language)

# %% tags=["remove-input"]
if model:
    training_log = miniatures.stacked_logs(logs, ["model", "seed"], bins=30)
    design = pd.DataFrame({"speakers_held_out": [reserved.speakers is not None], "tested": len(test.tested)})
    report.show_training(training, training_log, design, learnt, about.run_on)
    run.keep(training=training, training_log=training_log, design=design)
else:
    tonebook.show("This run skips that experiment: `model` is empty.")

# %% [markdown]
# ## Before and after
#
# The probe is the last chapter's, applied to every layer. Each difference is taken on the same test syllables,
# and its 95% interval comes from resampling syllable types. Frozen layers are the parent's own, so there the
# difference is exactly zero.

# %%
changes, origins = [], []
if model:
    parent = tonebook.encode(speech, model, encoding="unpadded", precision=precision)
    probes = [
        tonebook.fit_probes({"parent": parent, **states[turn]}, splits[turn])
        for turn in turns
    ]
    changes.append(effects.of_targets(probes, model))  # `compare_layers`, thrice.
    by_seed = effects.by_seed(probes, model, seed)
    outcome = check.outcome(changes[0], learnt, guessed)
    origins.append(parent.origin)

# %% tags=["remove-input"]
if model:
    report.show_effects(changes[0], about, "targets")
    report.say_outcome(changes[0], by_seed, tuned.frozen, outcome)
    run.keep(by_seed=by_seed, effects=changes[0])

# %% [markdown]
# ## The paper's own contrast
#
# The paper compares published models before and after their fine-tuning. Name any such models in `pairs`.

# %%
given = []
for (before, after, kind), name in zip(pairs, effects.pair_names(pairs), strict=True):
    miniatures.check_unheard(speech, [folds], [before, after])
    pair = {
        stage: tonebook.encode(speech, path, encoding=encoding, precision=precision)
        for stage, path in {"before": before, "after": after}.items()
    }
    change = tonebook.compare_layers(tonebook.fit_probes(pair, folds), *pair)
    given.append(effects.labelled(change, name, kind, "given"))
    origins += [features.origin for features in pair.values()]

# %% tags=["remove-input"]
if given:
    report.show_effects(pd.concat(given), about, "pairs")
    run.keep(effects=pd.concat(given + changes))

# %% [markdown]
# With `other_corpus`, two *miniatures*, tiny models of wav2vec2's kind, are pre-trained as in the next chapter.
# Each is fine-tuned on its own language.

# %%
sets = miniatures.training_sets(speech, other_corpus, seed=seed)
trained = {
    each.name: tonebook.pretrain(each.clips, seed=seed, **pretraining) for each in sets
}
if sets:
    from_scratch, their_runs, their_log = effects.each_on_its_own_language(
        speech, other_corpus, sets, trained, precision=precision, seed=seed,
        **miniature_fine_tuning,
    )
    they_learnt = check.check_learning(their_runs, speech.language, letters=True)

# %% tags=["remove-input"]
if sets:
    first_runs, first_log = miniatures.pretraining_tables(sets, trained)
    report.show_runs(their_runs, they_learnt)
    report.show_effects(from_scratch, about, "miniatures")
    if sets[0].hears_probed_voices:
        tonebook.show("Only one of the two has heard the probed voices, so the comparison between them tests nothing.")
    run.keep(miniature_training=their_runs, miniature_training_log=their_log)
    run.keep(pretraining=first_runs, pretraining_log=first_log)
    run.keep(effects=pd.concat([*given, *changes, from_scratch]))
if not (pairs or sets):
    tonebook.show("This run has neither `pairs` nor `other_corpus`.")
elif warning := confounds.warning(guessed):
    tonebook.show(warning)
run.save(data={speech.name: speech.digest} | miniatures.digests(sets), models=origins)

# %% [markdown]
# ## What this can and cannot show
#
# The paper fine-tunes whole models on hundreds of hours. A few layers trained on minutes of speech can at best
# show which way the targets push a model, and only if they pass the check. A parent that already spells English
# has also lost much of its tone at the top, so it has little left to lose there.
#
# ## What to try
#
# Add these to `tonebook run fine_tuning`.
#
# | Question | Parameters |
# |---|---|
# | Does it hold for my recordings? | `-p corpus recordings/ -p language vie` |
# | Do more layers gain more? | `-p fine_tuning '{trained_layers: 6}'` |
# | What if a whole model is trained? | `-p model openai/whisper-tiny.en -p fine_tuning '{steps: 1200}'` |
# | Does longer training pass the check? | `-p fine_tuning '{steps: 2000}'` |
# | How much does the split matter? | `-p seeds 3` |
# | What did my own fine-tuning do? | `-p model '' -p pairs '[[base/, tuned/]]'` |
