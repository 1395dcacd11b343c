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
# The paper claims that a ciwGAN learns the four tones of Mandarin from men's speech, with no labels. We trained
# miniatures of it on one man and two women, who stand in for the paper's six speakers.

# %% tags=["recorded", "remove-input"]
import tonebook
from tonebook.chapters.ciwgan import report

record = tonebook.recorded("ciwgan").tables
report.show_answer(record["models"], record["natural"])
tonebook.show(
    tonebook.plot.code_scores(
        record["models"], record["natural"], measures=["tone_agreement", "agreement_at_one"]
    ),
    "The share of outputs that carry their code's tone, with the code at 2 (left) and as trained (right). "
    "Every seed is a dot. The lines need no generator.",
)

# %% [markdown] tags=["recorded"]
# Miniatures this briefly trained say little about the paper's network at full size.
# [The recorded study](../book/studies/ciwgan) has every voice and measure. The rest of this page works the method.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-mandarin"  # A folder of recordings, a table of intervals, or a name from `tonebook data list`.
more_corpora: list = []  # Names from `tonebook data list`, whose voices join those of `corpus`.
voices: list = []  # A model for each: all, male, female or a speaker. If empty, the voices with recorded weights; failing that, the first three.
recipes: list = ["paper", "paper-faster", "pitch"]  # Any of these three.
train_steps: int = 0  # Batches that the critic sees. 0 takes recorded weights where they fit the audio, and trains the rest for 2,400.
network: dict = {}  # Settings for every recipe, such as {codes: 5, sample_rate: 2000}. The manual's page on ciwGAN lists them.
seeds: int = 1  # How many models to train for each voice and recipe, from `seed` upwards.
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
from tonebook.chapters.ciwgan import experiment, report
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
stored = None if train_steps else experiment.RECORDED_GENERATORS
plan = experiment.plan(  # A (voice, recipe, seed) for each model.
    clips, recipes, range(seed, seed + seeds), settings,
    prefer=None if voices else stored,
)
clips = {voice: clips[voice] for voice, _, _ in plan}

# %% [markdown]
# ## Fit a judge to natural speech
#
# A classifier learns to name the tone of a natural clip from its F0. It will judge what the generators say, and it
# alone sees the labels. We also ask how far k-means gets with no generator, and whether the tone can be guessed without
# listening. If each speaker said one tone, the judge would be judging voices.

# %%
forest = RandomForestClassifier(oob_score=True, random_state=seed)
judges = {
    voice: tonebook.ToneJudge(each, estimator=forest, f0_range=f0_range, seed=seed)
    for voice, each in clips.items()
}
natural = pd.concat([each.natural for each in judges.values()], ignore_index=True)
baselines = pd.concat([each.baselines(codes=shape.codes) for each in judges.values()])
confounds = pd.concat(
    tonebook.check_confounds(judge.natural).assign(model=voice)
    for voice, judge in judges.items()
)

# %% tags=["remove-input"]
for each in heard:
    corpora.show_corpus(each, papers_corpus="Tone Perfect")
thin_speakers = experiment.thin_speakers(clips)
run.keep(natural=baselines, confounds=confounds, thin_speakers=thin_speakers, **overview.tables(speech))
report.show_voices(baselines)
report.show_checks(confounds, thin_speakers)

# %% [markdown]
# ## Train
#
# | Recipe | What it is |
# |---|---|
# | `paper` | The paper's objective and optimiser. Q hears the waveform, and may settle on any cue at all. |
# | `paper-faster` | The same objective, with a higher learning rate and more generator updates. |
# | `pitch` | A control, with that faster optimiser. k-means first clusters the real clips by the height, slope and curvature of their F0. The generator is then taught to speak those clusters. |
#
# No recipe sees a tone label, and the last checkpoint is always the one reported. But under `pitch` the categories are
# fixed before training starts, so its generator discovers nothing. It shows what success would look like.

# %%
gans = [  # Add generator=, critic= or q= to train a torch module of your own.
    tonebook.train_ciwgan(
        clips[voice], recipe=recipe, seed=its_seed, stored=stored, **settings
    )
    for voice, recipe, its_seed in plan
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
report.play_codes(gans, matches, heard, code_value=code_value, embed_audio=embed_audio)

# %% [markdown]
# ## Measures that are harder to game
#
# The paper fits a smooth curve to each code's contours, and reports the share of the variance in F0 that the curves
# explain: the adjusted R² of a generalised additive model. But four flat hums at four heights would score nearly 1.
# So would a model whose few voiced outputs happen to differ. We add three measures.
#
# - The **voiced share** counts the outputs that have an F0 at all.
# - For **tone agreement**, the judge names the tone of each output, however unnatural. Codes are matched
#   one to one with tones on half of the outputs, and scored on the other half. An unvoiced output is wrong.
# - **Diversity** is the share of natural contours that have an output close by. Four memorised clips would score about 4%.

# %%
scores = tonebook.score_codes(outputs, natural, seed=seed)
as_trained = pd.concat(listen(gan, code_value=1) for gan in gans)
at_one = tonebook.score_codes(
    as_trained, natural, measures=["tone_agreement", "diversity"], seed=seed
)
models = experiment.model_table(gans, scores, at_one, baselines)

# %% tags=["remove-input"]
run.keep(models=models)
report.show_scores(models, baselines, confounds)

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
tonebook.show(
    tonebook.plot.code_training(training),
    "The measures through training. Each line is a seed, and ends at the figure given above.",
    name="training",
)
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
    if gan.seed == seed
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
# | Does it happen again? | `-p seed 7 -p voices male -p recipes pitch` |
# | Does it find the tones of my language? | `-p corpus recordings/ -p network '{codes: 6}' -p recipes pitch` |
# | How much is due to the exaggerated code? | `-p code_value 1` |
# | Does the paper's objective just need longer? | `-p recipes paper-faster -p voices male -p train_steps 20000` |
