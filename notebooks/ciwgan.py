# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a network discover tones by learning to speak?
#
# A child is never told that Mandarin has four tones, yet comes to produce them. A ciwGAN {cite:p}`begus2021` is in
# much the same position. Its **generator** turns random numbers into a waveform, and never hears real speech. A
# **critic** hears both, and scores how real each clip sounds. One of the generator's inputs is a **code**, one of
# four, and a third network, **Q**, must recover that code from the sound. So the generator has to give each code an
# audible meaning. Nothing says which.
#
# {cite:t}`schenck2025` trained three such models on isolated syllables. In one, which
# heard only men, the codes came to resemble the tones. We ask how one could tell, and whether it happens again.

# %% [markdown] tags=["recorded"]
# ## The answer
#
# The paper claims that a ciwGAN learns the four tones of Mandarin from men's speech, with no labels. **We have not tested
# that.** Our networks are miniatures that hum at a tenth of its sample rate, and train for about a twentieth of its steps. Under the
# paper's objective they do not find the tones, which says little about the network at full size.
#
# We can ask what it takes for a miniature to find them. In our recipe `guided`, Q hears only the pitch, and tells the critic which
# real clips belong with each code. It is given no labels and no clusters. We developed it on one man, and then tested it on two
# women. These three **stand in** for the paper's six speakers.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.ciwgan import report

corpora.from_record(women := tonebook.recorded("ciwgan", "women"))
record = women.tables
report.show_answer(record["models"], record["natural"])
tonebook.show(
    tonebook.plot.code_contours(record["contours"].query("seed == 0"), record["natural_contours"]),
    "Mean F0 of the women's four tones, and of the four codes of the first seed's generator, with the code at 2. A code that has found a tone has the shape of that tone, in the same colour.",
)

# %% [markdown] tags=["recorded"]
# So `guided` is built to attend to pitch, which the paper's network is not, and it is told that there are four categories.
# [The recorded study](../book/studies/ciwgan) has every trial and measure. The rest of this page works the method.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
more_corpora: list = []  # Names from `tonebook data list`, whose voices join those of `corpus`.
voices: list = []  # A model for each: all, male, female or a speaker. If empty, the voices with recorded weights; failing that, the first three.
recipes: list = ["paper-faster", "pitch", "guided"]  # Any of paper, paper-faster, altered, contour, guided and pitch.
trials: dict = {}  # Named variants to train in place of `recipes`, such as {slow: {recipe: guided, q_learning_rate: 0.001}}.
train_steps: int = 0  # Batches that the critic sees. 0 takes recorded weights where they fit the audio, and trains the rest for 2,400.
generators: str = ""  # A folder of generators trained elsewhere, such as a GPU run's generators/. Those of the same audio, settings and seed are judged without training.
network: dict = {}  # Settings for every recipe, such as {codes: 5, sample_rate: 2000}. The manual's page on ciwGAN lists them.
seeds: int = 1  # How many models to train for each voice and recipe, from `seed` upwards.
layer_seeds: int = 1  # For how many of the seeds the hidden layers are measured.
vectors: int = 200  # Noise vectors, each spoken with every code.
code_value: float = 2.0  # What a code is set to when the outputs are made. In training it is 1.
f0_range: list = []  # Floor and ceiling in hertz; the paper's are [60, 350]. If empty, they are fitted to the natural voices.
embed_audio: bool = False  # Put clips on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For the training, the noise vectors and the permutations.
out: str = ""  # Tables go to OUT/results/ciwgan. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("ciwgan", globals())

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from tonebook.chapters import corpora
from tonebook.chapters.ciwgan import experiment, listening, report
from tonebook.corpus import overview

# %% [markdown]
# ## Cut the syllables into clips
#
# The paper's network makes a second of 16 kHz audio. Ours is by default a **miniature** with a tenth of that sample
# rate, which carries the pitch and little else. Expect a hum, and no words.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
heard = [speech, *map(tonebook.load_corpus, more_corpora)]
shape = tonebook.CiwganRecipe(**network)
clips = tonebook.cut_waveforms(
    heard, voices=voices, samples=shape.samples, sample_rate=network.get("sample_rate")
)

settings = network | ({"steps": train_steps} if train_steps else {})
plan = experiment.plan(  # A model for each voice, recipe and seed.
    clips, trials or {name: {"recipe": name} for name in recipes},
    range(seed, seed + seeds), settings,
    generators=generators, every_voice=bool(voices),
)
clips = {voice: clips[voice] for voice, _, _ in plan}

# %% [markdown]
# ## Fit a judge to natural speech
#
# A classifier learns to name the tone of a natural clip from its F0. It will judge what the generators say, and it
# alone sees the labels. Left to itself it would name a tone for anything, and four flat hums at the right heights
# would pass for the four tones. So it hears a tone only if a second classifier, which gets the contour's shape without
# its height, names the same one, and some natural token of that tone lies near. The **controls** try that rule on dummies.
#
# We also ask how far k-means gets with no generator, and whether the tone can be guessed without listening. If each
# speaker said one tone, the judge would be judging voices.

# %%
forest = RandomForestClassifier(random_state=seed)
judges = {
    voice: tonebook.ToneJudge(each, estimator=forest, f0_range=f0_range, seed=seed)
    for voice, each in clips.items()
}
natural = pd.concat([each.natural for each in judges.values()], ignore_index=True)
controls = pd.concat([each.controls() for each in judges.values()])
baselines = pd.concat([each.baselines(codes=shape.codes) for each in judges.values()])
confounds = pd.concat(
    tonebook.check_confounds(judge.natural).assign(model=voice)
    for voice, judge in judges.items()
)

# %% tags=["remove-input"]
for each in heard:
    corpora.show_corpus(each, papers_corpus="Tone Perfect")
corpora.from_this_run(*(each.name for each in heard))
thin_speakers = experiment.thin_speakers(clips)
run.keep(natural=baselines, controls=controls, confounds=confounds, thin_speakers=thin_speakers, **overview.tables(speech))
report.show_voices(baselines)
report.show_controls(controls)
report.show_checks(confounds, thin_speakers)

# %% [markdown]
# ## Train
#
# | Recipe | What it is |
# |---|---|
# | `paper` | The paper's objective and optimiser. Q hears the waveform, and may settle on any cue at all. |
# | `paper-faster` | The same objective, with a higher learning rate and more generator updates. |
# | `pitch` | A control, with that faster optimiser. k-means first clusters the real clips by the height, slope and curvature of their F0. The generator is then taught to speak those clusters. |
# | `guided` | Ours. Q hears only those three properties of F0. It starts at random, and learns from generated clips alone. It also sorts the real clips, and the critic holds each code to the ones that Q puts under it. |
#
# No recipe sees a tone label, and the last checkpoint is always the one reported. But under `pitch` the categories are
# fixed before training starts, so its generator discovers nothing. It shows what success would look like.
# [The manual](../docs/ciwgan.md#recipes) has two more recipes.

# %%
gans = [  # Add generator=, critic= or q= to train a torch module of your own.
    tonebook.train_ciwgan(clips[voice], **options)._replace(recipe=name)
    for voice, name, options in plan
]

# %% tags=["remove-input"]
report.show_origins(gans)

# %% [markdown]
# ## What each code says
#
# As in the paper, the same noise vectors are spoken with each code in turn. The code is set higher than in training,
# which exaggerates what it stands for. F0 is tracked where an output is louder than −30 dB, and stretched to 50 points.

# %%
def listen(gan: tonebook.Ciwgan, **changes: object) -> pd.DataFrame:
    """A row for each output: its code, its F0, and the tone that the judge hears."""
    options = {"vectors": vectors, "code_value": code_value, "seed": seed} | changes
    said = tonebook.generate(gan, **options)
    return judges[gan.voice].label(said)


outputs = pd.concat([listen(gan) for gan in gans], ignore_index=True)
matches = tonebook.match_codes(outputs, natural)
natural_contours, contours = experiment.contour_tables(natural, outputs, matches)

# %% tags=["remove-input"]
run.keep(contours=contours, natural_contours=natural_contours)
report.show_contours(contours, natural_contours, matches)

# %% [markdown]
# Each player has three clips of the first voice, and none was chosen for how it sounds. The natural ones are as the network heard them.
# Listen to the melody alone: do a code's three clips share one, and is it the natural one? A code that has not learnt a tone changes
# its melody from clip to clip. Headphones help with a low voice.

# %% tags=["remove-input"]
listening.play_codes(gans, matches, clips, heard, code_value=code_value, embed_audio=embed_audio)

# %% [markdown]
# ## Measures that are harder to game
#
# The paper has two criteria. It looks for the four tones in the codes' mean contours, which we count as **tones in the
# means**. And it fits a smooth curve to each code's contours, and reports the share of the variance in F0 that the curves
# explain: the adjusted R² of a generalised additive model. But four flat hums at four heights score nearly 1.
# So would a model whose few voiced outputs happen to differ. We add three measures.
#
# - The **heard share** counts the outputs in which the judge hears any tone at all.
# - For **tone agreement**, codes are matched one to one with tones on half of the outputs, and scored on the other half.
#   An output that is unvoiced, or that the judge refuses, is wrong.
# - **Diversity** is the share of natural contours that have an output close by. Four memorised clips would score about 4%.

# %%
scores = tonebook.score_codes(outputs, natural, seed=seed)
as_trained = pd.concat(listen(gan, code_value=1) for gan in gans)
measures = ["tone_agreement", "heard_share", "diversity"]
at_one = tonebook.score_codes(as_trained, natural, measures=measures, seed=seed)
models = experiment.model_table(gans, scores, at_one, baselines)

# %% tags=["remove-input"]
run.keep(models=models)
report.show_scores(models, baselines, controls, confounds)

# %% [markdown]
# ## In what order do the tones appear?
#
# Children produce the level tone 1 and the falling tone 4 of Mandarin first, then the rising tone 2, and the dipping
# tone 3 last. The paper reads a model that had learnt only tones 1 and 4 as a stage on that road. With checkpoints,
# we can watch. A tone has *appeared* once more than half of its code's outputs are heard as that tone, and stay so.

# %%
enough = experiment.enough_vectors(vectors, shape.codes)
earlier = [
    listen(gan, vectors=enough, step=step)
    for gan in gans
    for step in list(gan.checkpoints)[:-1]
]
measures = ["voiced_share", "adjusted_r2", "tone_agreement", "diversity"]
progress = [
    tonebook.score_codes(each, natural, measures=measures, seed=seed)
    for each in earlier
]
training = experiment.training_table(scores, progress)
tones = experiment.tone_table([*earlier, outputs], matches)

# %% tags=["remove-input"]
run.keep(training=training, tones=tones)
report.show_training(training)
report.show_tones(tones, language=speech.language)

# %% [markdown]
# ## Where in the generator is the pitch?
#
# Averaging a layer over its channels gives a signal whose F0 can be tracked. The paper finds the output's F0 in the
# last two hidden layers, and not in the one before. But each layer back has a quarter of the sample rate, and a signal
# cannot carry a frequency above half its rate, the Nyquist limit. The paper's Conv2 stops at 125 Hz, so its failure
# there was largely settled before training began. Compare layers by their rate, and not by their number.

# %%
signals = [
    listen(gan, layer=layer)
    for gan in gans
    for layer in list(tonebook.hidden_layers(gan.generator))[::-1][:3]
    if gan.seed < seed + layer_seeds
]
if signals:  # A generator of your own may have no hidden convolution.
    hidden = pd.concat(signals)
    layers = tonebook.correlate_layers(hidden, outputs)
    layer_contours = experiment.layer_table(outputs, hidden)

# %% tags=["remove-input"]
if signals:
    run.keep(layers=layers, layer_contours=layer_contours)
    report.show_layers(layers, layer_contours, matches)
origins = experiment.save_generators(gans, run.folder / "generators")
run.save(data={each.name: each.digest for each in heard}, models=origins)

# %% [markdown]
# ## What to try
#
# Add these to `tonebook run ciwgan`. To train a network of your own, see [the manual](../docs/ciwgan.md#your-own-networks).
#
# | Question | Parameters |
# |---|---|
# | Does it happen again? | `-p seed 7 -p voices male -p recipes guided -p train_steps 3600` |
# | Does it find the tones of my language? | `-p corpus recordings/ -p network '{codes: 6}' -p recipes guided -p train_steps 3600` |
# | Does Q need to learn? | `-p voices male -p trials '{frozen: {recipe: guided, q_learning_rate: 1e-9}}'` |
# | Does the paper's objective just need longer? | `-p recipes paper-faster -p voices male -p train_steps 20000` |
# | Can I judge here what I trained on a GPU? | That run's parameters, and `-p generators OUT/results/ciwgan/generators` |
