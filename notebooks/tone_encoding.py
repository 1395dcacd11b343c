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

# %% [markdown] tags=["recorded"]
# ## The answer
#
# They keep it, at best about as well as a phonetician can measure it. We probed four hours of read Mandarin sentences from Common Voice, a
# stand-in for the paper's corpus. The models are wav2vec2-base-960h and three sizes of Whisper, each English-only (*.en*) and multilingual. The opponent is a
# **phonetician's baseline**: pitch (F0) with its neighbours' contours, duration, intensity and voice quality, under a nonlinear classifier.
# Under the paper's linear probe no English model clearly beats it, though each adds something to it. Every Whisper that has heard Mandarin beats it, and beats its own
# twin, the more so the larger it is. All seven were trained to transcribe, where the models behind the paper's finding were only self-supervised.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.tone_encoding import cue_report

cue_report.show_answer(tonebook.recorded("tone_encoding"))

# %% [markdown] tags=["recorded"]
# [The recorded study](../book/studies/tone_encoding) has each layer, what carries the tone, sandhi, and Vietnamese.
# What follows works through the method on a small corpus.

# %% [markdown]
# ## The speech, and how to split it
#
# The parameters point the chapter at other recordings, other models, or another label altogether.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
models: dict = {"facebook/wav2vec2-base-960h": "non-tonal", "openai/whisper-tiny.en": "non-tonal", "openai/whisper-tiny": "tonal"}  # Hub names (or name@revision) or folders, each with its training: tonal or non-tonal. A plain list works too.
untrained: bool = True  # Whether the first model also runs with random weights.
text_model: str = "google-bert/bert-base-chinese"  # The text baseline, used where the corpus has hanzi. Empty for none.
target: str = "tone"  # The column to predict, such as tone, onset, rime, stress or a tier's name.
group_by: str = "segments"  # No value of this column is on both sides of a split. `segments` is the syllable's sounds without its tone.
hold_out: list = []  # More columns to keep apart, such as speaker, sentence or recording.
exclude: list = []  # Labels to leave out.
neutral_tone: bool = False  # Whether Mandarin's neutral tone is one of the tones to predict.
protocol: str = "nested"  # nested: repeated splits, with every choice made on inner folds. published: the paper's single split.
encoding: str = "model"  # model: audio prepared as each model's processor says. published: raw waveforms and proportional frames, as in the paper's code. unpadded: as model, but Whisper hears no padding. trimmed: also without the silence at each end.
precision: str = "float32"  # Of the speech models. bfloat16 is faster and less exact, where the hardware has it.
repeats: int = 3  # How often the groups are dealt into five folds.
alphas: list = [0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0]  # The ridge penalties to choose from. These are the paper's.
nonlinear: bool = False  # Also put the models and the phonetician's baseline under one neural network, and add each model to the baseline.
ablations: list = []  # Any of flatten (the pitch), swap (contours between labels), alone (no context) and convolutions.
third_tone_sandhi: bool = False  # Ask how Mandarin's third tone is read before another. It needs connected speech.
moved_ms: list = []  # Repeat the comparison with the baseline with every boundary moved this far, such as [20, 40].
ablated_models: list = []  # Those of `models` that ablations and moved_ms encode again. If empty, the first.
training_sizes: list = []  # Also train on only so many tokens, such as [100, 300, 1000].
text_corpus: str = ""  # thchs30-text runs the text model on the transcripts of the paper's own corpus.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the splits, the classifiers, the untrained network and the alterations.
out: str = ""  # Tables go to OUT/results/tone_encoding. If empty, OUT is a new folder under _runs.

# %%
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tonebook
from tonebook.chapters.tone_encoding import comparisons, cue_report, lineup, report, rivals, robustness
from tonebook.chapters.tone_encoding.ablations import Subjects, ablate
from tonebook.chapters.tone_encoding.sandhi import probe_sandhi, sandhi_contexts
from tonebook.chapters.tone_encoding.text_baseline import text_baseline

run = tonebook.start("tone_encoding", globals())

# %% tags=["remove-input"]
from tonebook.chapters import confounds, corpora
from tonebook.corpus import overview
from tonebook.networks.architectures import speech_checkpoint

# A missing model should stop the run before any long work.
checkpoints = [speech_checkpoint(model) for model in models]
lineup.check_ablated(ablated_models, models)

# %% [markdown]
# A corpus is a table with a row for each syllable: where it lies, who said it, and its labels.
#
# How it is split matters. In running text some syllables nearly always carry one tone, so a probe that
# recognised the syllable could score well while deaf to pitch. We therefore test only on syllable types that
# the probe has never met, in any tone. By default the types are dealt into five folds, several times over, and
# each fold is tested once. Mandarin's neutral tone is left out by default, as in the paper.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
drops_neutral = speech.language == "cmn" and target == "tone" and not neutral_tone
design = {
    "target": target,
    "group_by": group_by,
    "hold_out": hold_out,
    "exclude": [*exclude, "5"] if drops_neutral else exclude,
    "repeats": repeats,
    "seed": seed,
}
splits = tonebook.group_splits(speech.syllables, protocol=protocol, **design)

# %% [markdown]
# Here is what pitch alone shows: the mean F0 contour of each label, relative to each speaker's own voice.

# %%
labels = splits.task.units[target]
tokens = tonebook.normalise(tonebook.measure_contours(speech))
contours = tonebook.mean_contours(tokens.assign(**{target: labels}), by=target)

# %% tags=["remove-input"]
lineup.check_unheard(speech, checkpoints)
if third_tone_sandhi:
    sandhi_contexts(speech.syllables)  # Too few should stop the run now.
report.show_task(speech, splits.task)
report.show_contours(contours, target, tokens.attrs["thin_speakers"])
corpora.play_examples(speech, splits.task.units, by=target, embed_audio=embed_audio)
run.keep(contours=contours, splits=splits.sizes(), left_out=splits.task.left_out)
run.keep(**overview.tables(speech))

# %% [markdown]
# ## Could it be guessed without listening?
#
# First a check on the corpus. If one speaker said all the falling tones, a probe that recognised voices would
# seem to know tone. So we guess the label from each of several facts alone, on the probe's own splits.
# "Segments" are the syllable's onset and rime. Every interval is 95%, from resampling what was held out.

# %%
guessed = tonebook.check_confounds(
    speech.syllables,
    target=target,
    cv=splits,
    resample=[group_by, *hold_out],
    guesses=tonebook.segment_guesses(splits),
)

# %% tags=["remove-input"]
confounds.show_confounds(guessed, target)
run.keep(confounds=guessed)

# %% [markdown]
# ## The features
#
# Each model hears whole utterances. Every layer is then averaged over the frames of each syllable; layer 0
# is what enters the first transformer block. A score means little alone, so the models have baselines:
#
# - **F0** and **MFCC** (mel-frequency cepstral coefficients) are the paper's: 21 frames around the syllable's
#   centre. Its F0 is in raw hertz, which mostly says who is speaking.
# - **Normalised F0** is the contour over the voiced span, relative to the
#   speaker's own range.
# - The **untrained** network has the first model's architecture and random weights. It shows what training adds.
# - A **text** model reads the characters and hears nothing. It takes part where the corpus has hanzi.

# %%
how = {"encoding": encoding, "precision": precision}
encoded = [(tonebook.encode(speech, model, **how), models[model]) for model in models]

if untrained:
    blank = tonebook.encode(speech, list(models)[0], untrained=True, seed=seed, **how)
    encoded.append((blank, "untrained"))
if text_model and tonebook.has_hanzi(speech):
    encoded.append((tonebook.encode_text(speech, text_model), "text"))

features, kinds = lineup.by_name(encoded, tonebook.acoustic_baselines(speech))

# %% [markdown]
# ## Layer by layer
#
# `features` now maps each name to an array with a row for each syllable. The probe is a ridge classifier, fitted
# to every layer on every split, with its penalty chosen inside the training data. Pass any scikit-learn
# classifier as `estimator=` to use that instead.

# %%
probes = tonebook.fit_probes(features, splits, alphas=alphas)
accuracy, best = probes.by_layer(), probes.best_layers()

# %% tags=["remove-input"]
report.show_layers(accuracy, kinds, target)
tonebook.show(confounds.warning(guessed, target) or report.leaders(best, kinds))
report.show_scores(best, protocol)
run.keep(accuracy=accuracy, best_layers=best, features=kinds)

# %% [markdown]
# As a control, the same probe should learn nothing from labels that were dealt out at random.

# %%
first = next(iter(features))
one, dealt = {first: features[first]}, splits.shuffled(seed)
control = tonebook.fit_probes(one, dealt, alphas=alphas).best_layers()
shuffled = control.head(1).assign(chance=control["accuracy"].iloc[-1])

# %% tags=["remove-input"]
tonebook.show(report.control(shuffled))
run.keep(shuffled=shuffled)

# %% [markdown]
# ## The paper's findings
#
# The paper reports orderings, so orderings are what we can test. Each comparison is a difference in accuracy
# on the same syllables, with its own interval. A finding *holds* if every interval lies on the paper's side of
# zero, and *does not hold* if any lies wholly on the other. The intervals are not corrected for their number. A multilingual
# Whisper is compared only with the English-only one of its own size, if that takes part.

# %%
differences = comparisons.papers_orderings(probes, kinds)
verdicts = comparisons.judge_orderings(differences, guessed, best)
twins = comparisons.twin_leads(probes, kinds)

# %% tags=["remove-input"]
report.show_verdicts(verdicts, speech.stands_in_for, target)
report.show_twins(twins)
run.keep(comparisons=differences, twins=twins)

# %% [markdown]
# ## A phonetician's baseline
#
# Those baselines are easy to beat. A model hears the neighbouring syllables, and has put them through many nonlinear
# steps, while the contour has had neither. So here is what a phonetician would build: the contour with those of its
# neighbours, duration, intensity and voice quality, under gradient boosting. That is slow, so it gets the first five splits.

# %%
cues = tonebook.phonetic_cues(speech)
boosting = HistGradientBoostingClassifier(random_state=seed)
once = probes.first_repeat()
rival = tonebook.fit_probes({rivals.BASELINE: cues}, once.splits, estimator=boosting)

trained = {name: features[name] for name in kinds["features"][: len(models)]}
leads = (once | rival).differences([(name, rivals.BASELINE) for name in trained])

# %% tags=["remove-input"]
report.show_leads(boosted := rival.best_layers(), leads)
run.keep(boosted=boosted, boosted_leads=leads)

# %% [markdown]
# Now the models have the weaker classifier. With `nonlinear` set, both sides get the same one: a small neural
# network, since trees suit a few meaningful columns and not hundreds of dense ones. And each model is added to the
# baseline, for it may know something else even where it does not know more.

# %%
if nonlinear:
    hidden_layer = MLPClassifier([256], alpha=1, early_stopping=True, random_state=seed)
    network = make_pipeline(StandardScaler(), hidden_layer)
    measured = {"normalised F0": features["normalised F0"], rivals.BASELINE: cues}
    fitted = {"linear": probes | tonebook.fit_probes(measured, splits, alphas=alphas)}
    for name, estimator in {"gradient boosting": boosting, "neural network": network}.items():
        alone = tonebook.fit_probes(measured, splits, estimator=estimator)
        added = tonebook.refit_probes(probes, trained, estimator=estimator, beside=cues)
        fitted[name] = alone | added
    fitted["neural network"] |= tonebook.refit_probes(probes, trained, estimator=network)

# %% tags=["remove-input"]
if nonlinear:
    standings, margins = rivals.scores(fitted), rivals.leads(fitted, trained)
    cue_report.show_rivals(standings, margins)
    cue_report.show_rival_leads(standings, margins)
    run.keep(rivals=standings, rival_leads=margins)

# %% [markdown]
# ## What carries the tone?
#
# To find out what a model listens to, take something away. `flatten_pitch`, `swap_contours`, `isolate_units` and
# `move_boundaries` each turn a corpus into another with the same rows, so the probe and its splits stay as they are.
# This is how the first three sound.

# %% tags=["remove-input"]
cue_report.play_alterations(speech, splits.task, embed_audio=embed_audio, seed=seed)

# %% [markdown]
# Each alteration costs another pass through a model, so it runs only where `ablations` or `moved_ms` asks for it.
# `third_tone_sandhi` and `training_sizes` turn on two more analyses, which reuse the features.

# %% tags=["hide-input"]
chosen = ablated_models or list(models)[:1]
named = {name: model for name, model in zip(trained, models, strict=True) if model in chosen}
subjects = Subjects(named, splits, alphas, **how)
settings = {"estimator": boosting, "alphas": alphas, "seed": seed}

if ablations:
    ablated, effects = ablate(speech, subjects, ablations, seed=seed)
    cue_report.show_ablations(ablated, effects)
    run.keep(ablations=ablated, ablation_effects=effects)
if third_tone_sandhi:
    splitting = {"hold_out": hold_out, "protocol": protocol, "repeats": repeats}
    read, told = probe_sandhi(speech.syllables, trained, cues, **settings, **splitting)
    cue_report.show_sandhi(read, told)
    run.keep(sandhi=read, sandhi_leads=told)
if moved_ms:
    moved = robustness.with_moved_boundaries(speech, subjects, moved_ms, estimator=boosting, seed=seed)
    cue_report.show_boundaries(moved)
    run.keep(boundaries=moved)
if training_sizes:
    heard = {name: features[name] for name in [*trained, "MFCC", "F0", "normalised F0"]}
    by_size = robustness.by_training_size(probes, heard, cues, training_sizes, **settings)
    cue_report.show_training_sizes(by_size)
    run.keep(training_sizes=by_size)

# %% [markdown]
# ## What the errors look like
#
# Accuracy hides which labels are mixed up. In the matrices, each row is an actual label and shows where its
# tokens went. The maps then look inside the first model, early and late. Their axes are the directions that
# best separate the labels among the training syllables, and the points are syllables that played no part in
# choosing them, so any clusters are real.

# %%
confusions = probes.confusions()
shown = confusions[confusions["features"].isin([*trained, "normalised F0"])]
caption = "Confusions at the best layer, in percent of each row. A dark cell off the diagonal is a common mistake."
tonebook.show(tonebook.plot.confusions(shown), caption, name="confusions")

points = tonebook.project_layers(features[first], splits, layers=[1, -1], seed=seed)
caption = f"Held-out syllables inside {first}, coloured by {target}. The less the colours mix, the better the layer holds it."
tonebook.show(tonebook.plot.projection(points), caption, name="projection")

# %% [markdown]
# ## How much does the protocol matter?
#
# The paper draws one split, lets syllable types cross its inner folds, and picks the best layer by its test
# score. Ours, `nested`, makes every choice on inner folds that keep the types apart. Here the other protocol
# runs on the same features. The intervals that we add to the paper's show how much one test set leaves open.

# %%
other = "published" if protocol == "nested" else "nested"
resplit = tonebook.group_splits(speech.syllables, protocol=other, **design)
again = tonebook.fit_probes(features, resplit, alphas=alphas).best_layers()
both = pd.concat({protocol: best, other: again}, names=["protocol"])
protocols = both.sort_index().reset_index("protocol")
gaps = comparisons.protocol_gaps(protocols)

# %% tags=["remove-input"]
caption = "Accuracy at the best layer under the two protocols, with 95% intervals."
figure = tonebook.plot.intervals(protocols, hue="protocol")
tonebook.show(figure, f"{caption} {report.gaps(gaps)}", name="protocols")
run.keep(confusions=confusions, protocols=protocols)

# %% [markdown]
# The paper's text baseline needs no audio. With `text_corpus` set, it also runs on transcripts alone.

# %%
if text_corpus:
    scores, sizes, skips = text_baseline(text_corpus, text_model, seed=seed)
    report.show_text_baseline(scores, sizes, skips)
    run.keep(text_baseline=scores, text_corpus=sizes, text_skip_counts=skips)

# %% tags=["remove-input"]
run.save(data={speech.name: speech.digest}, models=[each.origin for each, _ in encoded])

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
# | Do the models know more than a phonetician measures? | `-p nonlinear true` |
# | Is it the pitch that they hear? | `-p ablations '[flatten, swap, alone, convolutions]'` |
# | Is a changed third tone a second? | `-p corpus common-voice-zh -p third_tone_sandhi true` |
# | Are my boundaries good enough? | `-p moved_ms '[20, 40]'` |
# | How much must I record? | `-p training_sizes '[100, 300]'` |
# | Can it go faster? | `-p precision bfloat16 -p encoding trimmed` |
