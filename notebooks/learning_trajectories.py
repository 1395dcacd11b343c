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
# more than others. {cite:t}`shen2024` looked for both patterns in wav2vec2, a model that learns from audio alone.
# They trained one on Mandarin and one on English, and *probed* them as they learnt: a linear classifier had to name
# tones and consonants from each layer's output. They saw no head start for tone. But the English model did fall
# furthest behind on the tone pairs that English listeners find hardest.
#
# Each of their models took eight large GPUs four days. This chapter puts the same questions to three cheaper kinds of model: an English
# listener that is taught Mandarin, finished models that have or have not heard Mandarin, and **miniatures** of the paper's own
# networks. It takes published checkpoints too.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# **Models find the same pair of tones hardest as listeners do, but not for want of Mandarin.** We probed three sizes of Whisper, a speech
# recogniser, on read Mandarin sentences. Each size has a version that has heard Mandarin, and an English-only twin. Tone 2 against tone 3 is the hardest pair for all six.
# The English-only models trail on every contrast, and not clearly more on the listeners' hard pairs of tones than on the rest. All six are **stand-ins**: they were
# taught to write, where the paper's learnt from audio alone.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.learning_trajectories import report

report.show_answer(tonebook.recorded("learning_trajectories", "listeners"))

# %% [markdown] tags=["recorded"]
# **The order of learning is not tested.** Our miniatures learn too little from audio alone to beat plain acoustic measures.
# [The recorded study](../book/studies/learning_trajectories) has them, and the rest. What follows works through the method, by default on the
# speech that comes with the book: single Mandarin syllables by one man and one woman from Taiwan.

# %% [markdown]
# ## The tasks

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # The speech to probe: a folder, a table of intervals, or a name from `tonebook data list`.
model: str = "openai/whisper-tiny.en"  # The Whisper or wav2vec2 that is taught the probed language, with tone marks. Empty for none.
fine_tuning: dict = {"steps": 300, "learning_rate": 0.00015, "head_learning_rate": 0.01, "masking": 0, "checkpoints": 6}  # Its settings, as in the chapter on fine-tuning. Those given add to these.
own_corpus: str = ""  # Other speech in the probed language to train on, with transcripts if there is a `model`. If empty, the part of `corpus` that is not set aside for testing.
other_corpus: str = ""  # Speech in another language. If given, a miniature is pre-trained on each of the two languages.
reserve_own: bool = False  # The miniature does not hear the part of `own_corpus` that a run on it sets aside for testing. Its checkpoints are then that run's own.
pretraining: dict = {}  # Settings of both miniatures, such as {steps: 4000, layers: 6}. The manual's page on training lists them.
series: dict = {}  # Checkpoints to probe as they are, as {name: {step: folder or hub name@revision}}.
series_training: dict = {}  # For each name in `series`, tonal or non-tonal.
reference_models: dict = {"openai/whisper-tiny.en": "non-tonal", "openai/whisper-tiny": "tonal"}  # Finished models to test on the contrasts, each with its training.
protocol: str = "nested"  # nested: repeated splits, with every choice made on inner folds. published: the paper's single split.
encoding: str = "model"  # model: audio prepared as each model's processor says. published: as in the paper's code. unpadded: Whisper without its padding. trimmed: also without the silence at each end.
precision: str = "float32"  # Of all that is encoded. bfloat16 is faster and less exact, where the hardware has it.
repeats: int = 1  # How often the groups are dealt into five folds.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/learning_trajectories. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd

import tonebook
from tonebook.chapters import confounds, corpora, lessons, miniatures, shen
from tonebook.chapters.learning_trajectories import report, trajectories
from tonebook.chapters.tasks import battery
from tonebook.corpus import overview

run = tonebook.start("learning_trajectories", globals())
trajectories.check_models(run.parameters)
speech = tonebook.load_corpus(corpus, **run.reading)

# %% [markdown]
# There is one probe for all the tones, and one for consonants. For Mandarin these are the paper's ten: the
# fricatives and affricates *r, sh, ch, s, z, j, zh, q, c* and *x*. A tone probe is tested on syllable types that it
# never met, and a consonant probe on rimes (what follows a syllable's first consonant) that it never met.
# Each pair of tones, and each group of consonants that
# English listeners hear as one, gets a probe of its own. No probe is tested on audio that a model was trained on.

# %%
unheard = None
if (model or other_corpus) and not own_corpus:  # Training will hear the rest.
    unheard = ~tonebook.reserve(speech.syllables, seed=seed).for_pretraining
tasks = battery(  # Splits as from `tonebook.group_splits`, for each task.
    speech.syllables, speech.language, testable=unheard, protocol=protocol,
    repeats=repeats, seed=seed,
)
ready_made = [path for steps in series.values() for path in steps.values()]
all_splits = tasks.experiments.values()
miniatures.check_unheard(speech, all_splits, filter(None, [model, *ready_made, *reference_models]))

# %% tags=["remove-input"]
corpora.show_corpus(speech)
report.show_tasks(tasks.sizes)
run.keep(tasks=tasks.sizes, **overview.tables(speech))

# %% [markdown]
# Before any model listens, we ask how well each label can be guessed from one fact alone, such as the speaker. A
# probe's score is evidence about sound only where it goes beyond that.

# %%
guessed = pd.concat(
    tonebook.check_confounds(
        speech.syllables, target=splits.task.target, cv=splits,
        resample=[splits.task.group_by], guesses=tonebook.segment_guesses(splits),
    ).assign(task=task)
    for task, splits in tasks.main.items()
)

# %% tags=["remove-input"]
caption = "Accuracy from one fact alone, with 95% intervals. The majority class is guessing."
tonebook.show(tonebook.plot.intervals(guessed, hue="task"), caption, name="confounds")
for task, rows in guessed.groupby("task", sort=False):
    tonebook.show(f"{task.capitalize()}s. {confounds.describe(rows, f'the {task}')}")
run.keep(confounds=guessed)

# %% [markdown]
# ## An English listener learns Mandarin
#
# The paper's evidence on hard contrasts comes from English speakers who learn Mandarin as adults. The nearest thing
# here is the last chapter's arm with tone marks: a recogniser of English that is taught to write the probed language. We keep
# its checkpoints, closely spaced at first. **This learner is supervised, and the paper's models were not.** It is told the
# tones, as a student is and an infant is not.

# %%
if model:
    (taught,) = lessons.plan_lessons(speech, own_corpus, seed=seed)
    learner = tonebook.fine_tune(
        taught.clips, model, withhold=taught.withheld, precision=precision, seed=seed,
        **fine_tuning,
    )

# %% tags=["remove-input"]
if model:
    run.keep(training=lessons.run_facts(learner, taught.held_out, trajectories.LEARNER, seed))
    report.say_marks(run.tables)
else:
    tonebook.show("This run has no such learner: `model` is empty.")

# %% [markdown]
# ## Learning from audio alone
#
# wav2vec2 plays a guessing game with itself. It turns each *frame*, or 20 ms of speech, into a pair of codes from two
# codebooks that it is also learning. Stretches of its input are then hidden, and for each hidden frame it must pick
# the right code from among distractors. The game can be won by cheating: if every frame gets the same code, there
# is nothing to get wrong. So watch the share of the codebooks in use. In a collapsed run it sinks towards zero.
# With `other_corpus`, a miniature plays it on each language. [The manual](../docs/training.md#pre-training-settings) lists the settings.

# %%
sets = miniatures.training_sets(  # Equally many minutes of each language.
    speech, other_corpus, own_corpus=own_corpus, reserve_own=reserve_own, seed=seed
)
trained = {
    each.name: tonebook.pretrain(each.clips, seed=seed, **pretraining) for each in sets
}

# %% tags=["remove-input"]
if sets:
    runs, log = miniatures.pretraining_tables(sets, trained)
    corpora.from_this_run(*runs["corpus"])
    report.show_pretraining(runs, log)
    corpora.from_this_run(speech.name)
    run.keep(pretraining=runs, pretraining_log=log)
else:
    tonebook.show("This run pre-trains nothing: `other_corpus` is empty.")

# %% [markdown]
# ## Which is learnt first?
#
# Each checkpoint is probed at its best layer, as in the paper. The supervised learner alone is followed in its last layer, from which it
# answers: its middle layers hear the tones before any lesson. The paper's two baselines are the same classifier on pitch (F0), and on
# mel-frequency cepstral coefficients (MFCCs), which sum up the spectrum. On tone we add the *phonetician's baseline*:
# pitch in its context, duration, intensity and voice quality, under gradient boosting. A miniature's step 0 is the
# untrained network, which is no blank slate: random filters already separate many sounds.

# %%
checkpoints = trajectories.list_checkpoints(series, series_training, sets, trained)
miniatures.check_unheard(speech, all_splits, checkpoints["path"])
how = {"encoding": encoding, "precision": precision, "seed": seed}
states = {
    row.features: tonebook.encode(speech, row.path, untrained=row.untrained, **how)
    for row in checkpoints.itertuples()
}
learning = {
    f"{trajectories.LEARNER} at step {step}": learner.at(step).encode_trained_layers(speech)[:, -1]
    for step in (learner.checkpoints if model else ())
}
checkpoints = trajectories.with_learner(checkpoints, learner.checkpoints if model else ())
states |= learning

if states:
    measured = tonebook.acoustic_baselines(speech)
    acoustic = {name: measured[name] for name in ("F0", "MFCC")}
    probes = tonebook.probe_tasks(states | acoustic, tasks.main)
    rival = shen.phoneticians_baseline(speech, tasks.main, seed=seed)
    trajectory, baselines = trajectories.curves(trajectories.joined(probes, rival), checkpoints)
    gains = trajectories.gains(probes, checkpoints, list(acoustic))

# %% tags=["remove-input"]
warning = confounds.warning(guessed, "the label")
if states:
    run.keep(trajectory=trajectory, baselines=baselines, gains=gains)
    report.show_curves(run.tables)
else:
    tonebook.show("This run has no checkpoints, and goes straight to finished models.")

# %% [markdown]
# To compare two curves that start and end at different heights, we take the step at which each reaches 90% of its
# final gain. **The check** is that both curves end clearly above step 0 and the majority class, and that a
# miniature's end clearly above F0 and MFCCs too. The supervised learner must have learnt its tone marks.

# %%
paces = {
    name: tonebook.learning_pace(probes, rows.set_index("features")["step"].to_dict())
    for name, rows in checkpoints.groupby("model", sort=False)
}

# %% tags=["remove-input"]
if paces:
    run.keep(pace=pd.concat(paces, names=["model"]).reset_index("model"))
    report.show_pace(run.tables["pace"])
    tonebook.show(warning or report.describe_orders(run.tables))

# %% [markdown]
# ## Which contrasts are hard?
#
# English listeners most often confuse tone 2 with tone 3, and tone 1 with tone 4. They also tend to hear *sh* and *x*
# as one sound, and likewise *ch, zh, q* and *s, z, c*. The paper found the Mandarin model furthest ahead on those
# two tone pairs. Among the consonants it was ahead only on *sh* against *x*.
#
# Finished models join in here. By default they are two speech recognisers of the same design: whisper-tiny, which heard
# Mandarin among many languages, and its English-only twin whisper-tiny.en. T1 to T4 are the four tones. Some are much commoner
# than others, so each contrast is scored by **balanced accuracy**, the mean of its labels' own accuracies. Guessing between two then gives 50%.

# %%
finished = trajectories.list_finished(checkpoints, reference_models)
last_states = {
    row.model: states[row.features] if row.features else tonebook.encode(speech, row.path, **how)
    for row in finished.itertuples()
}
by_contrast = trajectories.joined(
    tonebook.probe_tasks(last_states | learning, tasks.contrasts),
    shen.phoneticians_baseline(speech, tasks.contrasts, seed=seed),
)
contrasts = trajectories.contrast_scores(by_contrast, finished)  # `tonebook.balanced_accuracy`.
gaps = trajectories.gaps(by_contrast, finished)  # Tonal less non-tonal, paired.
leads = trajectories.human_pattern(by_contrast, finished, speech.language)

# %% tags=["remove-input"]
run.keep(contrasts=contrasts, gaps=gaps, human_pattern=leads)
report.show_contrasts(run.tables)
if model:
    run.keep(learners_contrasts=trajectories.learners_contrasts(by_contrast, checkpoints))
    report.show_learners_contrasts(run.tables["learners_contrasts"], contrasts)
run.save(
    data={speech.name: speech.digest} | miniatures.digests(sets) | lessons.digests(learner.clips if model else []),
    models=[each.origin | {"name": name} for name, each in (states | last_states).items() if hasattr(each, "origin")]
    + ([learner.parent.origin] if model else []),
)

# %% [markdown]
# ## What a miniature can and cannot show
#
# By default a miniature has under a hundredth of the paper's parameters, and hears minutes where the paper's models
# heard 700 hours. At most it shows that the objective alone brings some tone to the surface. It is too small to acquire a language's
# categories, so a gap between two miniatures may reflect their microphones and speakers as much as their languages.
# The intervals cover the choice of test syllables, and not the luck of one training run: change `seed` to see that.
#
# ## What to try
#
# Add these to `tonebook run learning_trajectories`.
#
# | Question | Parameters |
# |---|---|
# | What if the learner has heard Mandarin before? | `-p model openai/whisper-tiny` |
# | What is learnt from audio alone? | `-p other_corpus sample-english -p pretraining '{steps: 4000, checkpoints: 7}'` |
# | What does a collapse look like? | `-p other_corpus sample-english -p pretraining '{diversity_weight: 0, learning_rate: 0.02}'` |
# | Does it hold for my recordings? | `-p corpus recordings/ -p language cmn` |
# | What about my own checkpoints? | `-p model '' -p series '{mine: {1000: a/, 2000: b/}}'` |
