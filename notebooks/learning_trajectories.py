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
# Each of their models took eight large GPUs four days. This chapter trains two **miniatures**, tiny networks with the
# same objective, and puts the same questions to them. It takes published checkpoints too.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# **The miniatures cannot say.** We probed them on Mandarin sentences from Common Voice, a collection of volunteers'
# recordings. A miniature counts only if it beats two plain descriptions of the sound: its pitch (F0), and its
# mel-frequency cepstral coefficients (MFCCs). Both fall short, and end only a few points above a guess of the commonest
# tone. That does not contradict the paper, and it does not confirm it.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.learning_trajectories import report

record = tonebook.recorded("learning_trajectories").tables
caption = f"{report.CAPTION} From the recorded run, on Mandarin Common Voice."
tonebook.show(tonebook.plot.trajectories(record["trajectory"], record["baselines"]), caption)
tonebook.show(f"{report.describe_gains(record['gains'])} {report.describe_orders(record)}")

# %% [markdown] tags=["recorded"]
# [The recorded study](../book/studies/learning_trajectories) has the rest, with the contrasts that listeners find hard.
# What follows works through the method, by default on the speech that comes with the book: Mandarin syllables by one man
# and one woman from Taiwan, and one woman's English telephone prompts. Its numbers illustrate the method and are no finding.

# %% [markdown]
# ## The tasks

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # The speech to probe: a folder, a table of intervals, or a name from `tonebook data list`.
own_corpus: str = ""  # Speech in the probed language to pre-train on. If empty, the part of `corpus` that is not set aside for testing.
reserve_own: bool = False  # Leave out the part of `own_corpus` that a run on it sets aside for testing. The checkpoints are then that run's own.
other_corpus: str = "sample-english"  # Speech in another language to pre-train on. If empty, nothing is trained.
pretraining: dict = {}  # Settings of both runs, such as {steps: 4000, layers: 6}. The manual's page on training lists them.
series: dict = {}  # Checkpoints to probe as they are, as {name: {step: folder or hub name@revision}}.
series_training: dict = {}  # For each name in `series`, tonal or non-tonal.
reference_models: dict = {"openai/whisper-tiny.en": "non-tonal", "openai/whisper-tiny": "tonal"}  # Finished models to test on the contrasts, each with its training.
protocol: str = "nested"  # nested: repeated splits, with every choice made on inner folds. published: the paper's single split.
encoding: str = "model"  # model: audio prepared as each model's processor says. published: as in the paper's code. unpadded: Whisper without its padding.
precision: str = "float32"  # Of all that is encoded. bfloat16 is faster and less exact, where the hardware has it.
repeats: int = 1  # How often the groups are dealt into five folds.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits and the training.
out: str = ""  # Tables go to OUT/results/learning_trajectories. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd

import tonebook
from tonebook.chapters import confounds, corpora, miniatures
from tonebook.chapters.learning_trajectories import report, trajectories
from tonebook.chapters.learning_trajectories.tasks import battery
from tonebook.corpus import overview

run = tonebook.start("learning_trajectories", globals())
trajectories.check_series(series, will_train=bool(other_corpus))
speech = tonebook.load_corpus(corpus, **run.reading)

# %% [markdown]
# There is one probe for all the tones, and one for consonants. For Mandarin these are the paper's ten: the
# fricatives and affricates *r, sh, ch, s, z, j, zh, q, c* and *x*. A tone probe is tested on syllable types that it
# never met, and a consonant probe on rimes (what follows a syllable's first consonant) that it never met.
# Each pair of tones, and each group of consonants that
# English listeners hear as one, gets a probe of its own. No probe is tested on audio that a model was trained on.

# %%
unheard = None
if other_corpus and not own_corpus:  # A miniature will hear the rest of this corpus.
    unheard = ~tonebook.reserve(speech.syllables, seed=seed).for_pretraining
tasks = battery(  # Splits as from `tonebook.group_splits`, for each task.
    speech.syllables, speech.language, testable=unheard, protocol=protocol,
    repeats=repeats, seed=seed,
)
ready_made = [path for steps in series.values() for path in steps.values()]
all_splits = tasks.experiments.values()
miniatures.check_unheard(speech, all_splits, [*ready_made, *reference_models])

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
run_on = corpora.this_run(speech.name)
caption = f"Accuracy from one fact alone, with 95% intervals. The majority class is guessing. {run_on}"
tonebook.show(tonebook.plot.intervals(guessed, hue="task"), caption, name="confounds")
for task, rows in guessed.groupby("task", sort=False):
    tonebook.show(f"{task.capitalize()}s. {confounds.describe(rows, f'the {task}')}")
run.keep(confounds=guessed)

# %% [markdown]
# ## Learning from audio alone
#
# wav2vec2 plays a guessing game with itself. It turns each *frame*, or 20 ms of speech, into a pair of codes from two
# codebooks that it is also learning. Stretches of its input are then hidden, and for each hidden frame it must pick
# the right code from among distractors. The game can be won by cheating: if every frame gets the same code, there
# is nothing to get wrong. So watch the share of the codebooks in use. In a collapsed run it sinks towards zero.
# [The manual](../docs/training.md#pre-training-settings) lists the settings.

# %%
sets = miniatures.training_sets(  # Equally many minutes of each language.
    speech, other_corpus, own_corpus=own_corpus, reserve_own=reserve_own, seed=seed
)
trained = {
    each.name: tonebook.pretrain(each.clips, seed=seed, **pretraining) for each in sets
}

# %% tags=["remove-input"]
tables = {"confounds": guessed}
if sets:
    runs, log = miniatures.pretraining_tables(sets, trained)
    tables["pretraining"] = runs
    report.show_pretraining(runs, log, corpora.this_run("” and “".join(runs["corpus"])))
    run.keep(pretraining=runs, pretraining_log=log)
else:
    tonebook.show("This run trains nothing: `other_corpus` is empty.")

# %% [markdown]
# ## Which is learnt first?
#
# Each checkpoint is probed at its best layer, beside the paper's two acoustic baselines: the same classifier on
# F0, and on mel-frequency cepstral coefficients (MFCCs), which sum up the spectrum. Step 0 is the untrained
# network, which is no blank slate: random filters already separate many sounds.

# %%
checkpoints = trajectories.list_checkpoints(series, series_training, sets, trained)
miniatures.check_unheard(speech, all_splits, checkpoints["path"])
how = {"encoding": encoding, "precision": precision, "seed": seed}
states = {
    row.features: tonebook.encode(speech, row.path, untrained=row.untrained, **how)
    for row in checkpoints.itertuples()
}
measured = tonebook.acoustic_baselines(speech)
acoustic = {name: measured[name] for name in ("F0", "MFCC")}
probes = tonebook.probe_tasks(states | acoustic, tasks.main)
trajectory, baselines = trajectories.curves(probes, checkpoints)
gains = trajectories.gains(probes, checkpoints, list(acoustic))
figure = tonebook.plot.trajectories(trajectory, baselines)

# %% tags=["remove-input"]
tonebook.show(figure, f"{report.CAPTION} {run_on}", name="trajectories")
warning = confounds.warning(guessed, "the label")
tonebook.show(f"{report.describe_gains(gains)} {warning}")
run.keep(trajectory=trajectory, baselines=baselines, gains=gains)

# %% [markdown]
# To compare two curves that start and end at different heights, we take the step at which each reaches 90% of its
# final gain. **The check** is that both curves end clearly above step 0 and the majority class, and that a
# miniature's end clearly above F0 and MFCCs too.

# %%
paces = {
    name: tonebook.learning_pace(probes, rows.set_index("features")["step"].to_dict())
    for name, rows in checkpoints.groupby("model", sort=False)
}
pace = pd.concat(paces, names=["model"]).reset_index("model")

# %% tags=["remove-input"]
tables |= {"trajectory": trajectory, "baselines": baselines, "gains": gains, "pace": pace}
report.show_pace(pace)
tonebook.show(warning or report.describe_orders(tables))
run.keep(pace=pace)

# %% [markdown]
# ## Which contrasts are hard?
#
# English listeners most often confuse tone 2 with tone 3, and tone 1 with tone 4. They also tend to hear *sh* and *x*
# as one sound, and likewise *ch, zh, q* and *s, z, c*. The paper found the Mandarin model furthest ahead on those
# two tone pairs. Among the consonants it was ahead only on *sh* against *x*.
#
# Finished models join in here. By default they are two speech recognisers of the same design: whisper-tiny, which heard
# Mandarin among many languages, and its English-only twin whisper-tiny.en. T1 to T4 are the four tones.

# %%
finished = trajectories.list_finished(checkpoints, reference_models)
last_states = {
    row.model: tonebook.encode(speech, row.path, **how) for row in finished.itertuples()
}
by_contrast = tonebook.probe_tasks(last_states, tasks.contrasts)
contrasts = trajectories.contrast_scores(by_contrast, finished)
gaps = trajectories.gaps(by_contrast, finished)  # Tonal less non-tonal, paired.
leads = trajectories.human_pattern(by_contrast, finished, speech.language)

# %% tags=["remove-input"]
report.show_contrasts(tables | {"contrasts": contrasts, "gaps": gaps, "human_pattern": leads}, run_on)
run.keep(contrasts=contrasts, gaps=gaps, human_pattern=leads)
run.save(
    data={speech.name: speech.digest} | miniatures.digests(sets),
    models=[each.origin | {"name": name} for name, each in (states | last_states).items()],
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
# | Does longer training change the order? | `-p pretraining '{steps: 4000, checkpoints: 7}'` |
# | What does a collapse look like? | `-p pretraining '{diversity_weight: 0, learning_rate: 0.02}'` |
# | Does it hold for my recordings? | `-p corpus recordings/ -p language cmn` |
# | What about my own checkpoints? | `-p other_corpus '' -p series '{mine: {1000: a/, 2000: b/}}'` |
