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
# heard only men, the codes came to resemble the tones. We ask how one could tell, whether it happens again, and what
# it takes to make it happen every time.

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

from tonebook.chapters import corpora
from tonebook.chapters.ciwgan import report
from tonebook.ciwgan import study
from tonebook.corpus import overview
from tonebook.runner.results import RECORDED

# %% [markdown]
# ## Three recipes
#
# | Recipe | What it is |
# |---|---|
# | `paper` | The paper's objective and optimiser. Q hears the waveform, and may settle on any cue at all. |
# | `paper-faster` | The same objective with the optimiser of `pitch`: a higher learning rate, and more generator updates. |
# | `pitch` | Ours. Q hears only the height, slope and curvature of the pitch. Its classes are clusters of the real clips, and the critic asks whether a clip is a real member of its class. |
#
# No recipe sees a tone label, and the last checkpoint is always the one reported. But `pitch` is told to listen to
# pitch. Its success would show that a learner with that bias can find the tones, and not that no bias is needed.
#
# The paper's network makes a second of 16 kHz audio. Ours is by default a **miniature** with a tenth of that sample
# rate, which carries the pitch and little else. Expect a hum, and no words.

# %%
speech = tonebook.load_corpus(corpus, **run.reading)
heard = [speech, *map(tonebook.load_corpus, more_corpora)]
plans = study.plan_models(
    heard, voices=voices, recipes=recipes, seeds=range(seed, seed + seeds),
    settings=network | ({"steps": train_steps} if train_steps else {}),
)
models = study.obtain(
    plans, recorded=None if train_steps else RECORDED / "ciwgan" / "mandarin" / "generators",
    prefer_recorded=not voices,
)
tables = study.examine(
    models, vectors=vectors, value=code_value, f0_range=f0_range, seed=seed
)

# %% tags=["remove-input"]
for each in heard:
    corpora.show_corpus(each, papers_corpus="Tone Perfect")
tables |= overview.tables(speech)
report.show_voices(tables)

# %% [markdown]
# ## What each code says
#
# As in the paper, the same noise vectors are spoken with each code in turn. The code is set higher than in training,
# which exaggerates what it stands for. F0 is tracked where an output is louder than −30 dB, and stretched to 50 points.

# %% tags=["remove-input"]
report.show_contours(tables)
report.play_codes(
    models, tables, value=code_value,
    allowed=embed_audio or all(each.redistributable for each in heard),
    credit="; ".join(each.credit for each in heard if each.credit),
)

# %% [markdown]
# ## Measures that are harder to game
#
# The paper fits a smooth curve to each code's contours, and reports the share of the variance in F0 that the curves
# explain: the adjusted R² of a generalised additive model. But four flat hums at four heights would score nearly 1.
# So would a model whose few voiced outputs happen to differ. We add three measures.
#
# - The **voiced share** counts the outputs that have an F0 at all.
# - For **tone agreement**, a classifier fitted to natural contours names the tone of each output. Codes are matched
#   one to one with tones on half of the outputs, and scored on the other half. An unvoiced output is wrong.
# - **Diversity** is the share of natural contours that have an output close by. Four memorised clips would score about 4%.

# %% tags=["remove-input"]
report.show_scores(tables)

# %% [markdown]
# ## In what order do the tones appear?
#
# Children produce the level tone 1 and the falling tone 4 of Mandarin first, then the rising tone 2, and the dipping
# tone 3 last. The paper reads a model that had learnt only tones 1 and 4 as a stage on that road. With checkpoints,
# we can watch. A tone has *appeared* once more than half of its code's outputs are heard as that tone, and stay so.

# %% tags=["remove-input"]
report.show_learning(tables)

# %% [markdown]
# ## Where in the generator is the pitch?
#
# Averaging a layer over its channels gives a signal whose F0 can be tracked. The paper finds the output's F0 in the
# last two hidden layers, and not in the one before. But each layer back has a quarter of the sample rate, and a signal
# cannot carry a frequency above half its rate, the Nyquist limit. The paper's Conv2 stops at 125 Hz, so its failure
# there was largely settled before training began. Compare layers by their rate, and not by their number.

# %% tags=["remove-input"]
report.show_layers(tables)
study.save_generators(models, run.folder / "generators")
run.keep(**tables)
run.save(data={each.name: each.digest for each in heard}, models=[])

# %% [markdown]
# ## What to try
#
# Add these to `tonebook run ciwgan`. A miniature trains in about a minute.
#
# | Question | Parameters |
# |---|---|
# | Does it happen again? | `-p seed 7 -p voices male -p recipes pitch` |
# | Does it find the tones of my language? | `-p corpus recordings/ -p network '{codes: 6}' -p recipes pitch` |
# | How much is due to the exaggerated code? | `-p code_value 1` |
# | Does the paper's objective just need longer? | `-p recipes paper-faster -p voices male -p train_steps 20000` |
