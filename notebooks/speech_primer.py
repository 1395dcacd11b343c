# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A primer on speech
#
# The later chapters speak of F0, semitones, MFCCs and CTC as if everyone knew them. This one introduces them,
# on a single recording that we look at, listen to and take apart. It can be one of your own: give `corpus` a
# folder or a file. No labels are needed.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-english"  # A folder of recordings, one recording, or a name from `tonebook data list`.
recording: str = ""  # The recording to take apart, without its suffix. If empty, a short one is chosen.
pitch_floor: float = 75.0  # Hertz, for the table of measures. This is Praat's standard.
pitch_ceiling: float = 600.0  # Hertz, for the table of measures. This is Praat's standard.
model: str = "facebook/wav2vec2-base-960h"  # A CTC model.
recognised: int = 12  # How many recordings, drawn at random, the word error rate is measured on.
embed_audio: bool = False  # Put sound on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For that draw.
out: str = ""  # Tables go to OUT/results/speech_primer. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("speech_primer", globals())

from dataclasses import replace

import numpy as np

from tonebook.acoustics import spectra
from tonebook.acoustics.pitch import PitchRange
from tonebook.acoustics.voice import measure_files
from tonebook.chapters.speech_primer import report
from tonebook.corpus import overview
from tonebook.corpus.recordings import load_recordings
from tonebook.encoders.recognition import Recogniser, scorable
from tonebook.intonation import melodies
from tonebook.intonation.clip import choose_clip, syllable_clip
from tonebook.runner import page

recogniser = Recogniser(model)
recordings = load_recordings(corpus, language=run.reading["language"])
measures, unreadable = measure_files(
    recordings.sources, PitchRange(pitch_floor, pitch_ceiling)
)
tables = {"measures": measures} | overview.skip_tables(recordings.skipped + unreadable)

shown = recordings
clip = choose_clip(recordings, measures, wanted=recording)
if clip is None:
    page.say(
        "These recordings have too little voicing to take apart, so the pictures show the embedded English."
    )
    shown = load_recordings("sample-english")
    clip = choose_clip(shown, measure_files(shown.sources[:8])[0])
stage = report.Stage(clip, shown.redistributable or embed_audio, shown.credit)
stage.overview()

# %% [markdown]
# ## Sampling
#
# Sound is air pressure that changes over time. A recording measures that pressure at a steady rate, and the
# list of measurements is the **waveform**. It takes two samples to catch one cycle, so a recording holds only
# frequencies below half its rate. Speech models take 16,000 samples a second, and so hear up to 8 kHz.
#
# What of the frequencies above the limit? If they are not filtered out first, they pose as lower ones. That is
# **aliasing**. Below, the filtered version is merely muffled. In the other, the hiss of the consonants has
# folded down into the vowels' range.

# %%
stage.aliasing({
    "4 kHz, filtered first": spectra.sampled_at(clip.samples, 4000, filtered=True),
    "4 kHz, aliased": spectra.sampled_at(clip.samples, 4000, filtered=False),
})

# %% [markdown]
# ## Spectrum, spectrogram and formants
#
# In a vowel the vocal folds open and close again and again, and the waveform nearly repeats. The rate of
# repetition is the **fundamental frequency**, or F0. The **spectrum** shows how much of each frequency a
# stretch of sound holds: for a vowel, a comb of **harmonics** at the multiples of F0.
#
# The mouth and throat strengthen the harmonics near their own resonances, the **formants**. The two are
# independent, and a formant need not fall on a harmonic. Formants say which vowel it is, and F0 at what pitch,
# which is why one vowel can carry any tone.
#
# A **spectrogram** is a row of spectra. A short window resolves time, and shows formants as broad bands. A long
# one resolves frequency, and shows each harmonic rising and falling with F0.

# %%
stage.vowel()

# %% [markdown]
# ## F0, semitones and mels
#
# We hear F0 as pitch, and we hear ratios. From 100 to 200 Hz is an octave, and so is from 200 to 400 Hz. A
# **semitone** is a twelfth of an octave, so a rise of three semitones sounds alike in any voice. The **mel**
# scale does a similar job for the whole spectrum: nearly linear at the bottom, logarithmic higher up.
# Play the two runs of notes below: the one in equal steps of hertz seems to slow down.

# %%
report.show_scales({
    "equal steps in hertz": np.linspace(110, 880, 10),
    "equal steps in semitones": np.geomspace(110, 880, 10),
})

# %% [markdown]
# A pitch tracker looks for the period at which the wave repeats, and can be fooled. A wave that repeats every
# period also repeats every two, which gives **halving**. A strong second harmonic can pass for F0, which gives
# **doubling**. A wrong pitch range invites both, so this book fits the range to each speaker.

# %%
median = np.median(clip.voiced[1])
stage.trackings({
    "a fitting range": clip.pitch_range,
    "ceiling too low": PitchRange(0.3 * median, 0.75 * median),
    "floor too high": PitchRange(1.3 * median, 4 * median),
})

# %% [markdown]
# ## Log-mel spectra and MFCCs
#
# Many models do not take the waveform. They take a **log-mel spectrum**: the spectrogram pooled into a few
# dozen bands on the mel scale, in decibels. **MFCCs** go one step further, and describe each frame's bands as
# a sum of cosines. The first dozen keep the broad outline, which is the formants, and lose most of the comb,
# which is the pitch. Keep forty, as the next chapter's baseline does, and nothing of the bands is lost.

# %%
bands = spectra.log_mel(clip.samples, bands=40)
stage.features(bands, spectra.mfcc(bands, coefficients=13))

# %% [markdown]
# ## Measuring a voice
#
# Phoneticians sum up a recording in a few numbers, and `measures.csv` has them for every file, from Praat's own
# commands. Pitch and **intensity** each get a minimum, maximum, mean and standard deviation. **Jitter** is how
# much neighbouring periods differ in length, and **shimmer** how much in amplitude. The **harmonics-to-noise
# ratio** (HNR) is high in a clear voice and low in a breathy or rough one. **Speaking rate** is estimated by
# counting voiced peaks of intensity.
#
# Two cautions. Jitter, shimmer and HNR were designed for a held vowel, and look worse in running speech.
# And intensity depends on the microphone's gain, so it compares only within one set-up.

# %% tags=["remove-input"]
report.show_measures(tables)

# %% [markdown]
# ## Changing the melody
#
# Because pitch and formants are independent, we can replace one and keep the other. Praat cuts the wave into
# its periods and sets them closer together or further apart. In English this changes what a sentence *does*:
# that is **intonation**.

# %%
question = melodies.as_question(clip)
stage.melodies(
    [replace(clip, name="as recorded"), question],
    "The recording's pitch, and that of a resynthesis with a final rise.",
)

# %% [markdown]
# In Mandarin the same operation changes which *word* is said: that is **tone**. Here is one syllable from the
# embedded sample, given each of the four tones in turn: level, rising, dipping and falling.

# %%
mandarin = tonebook.load_corpus("sample-mandarin")
syllable = syllable_clip(mandarin, "ma1")
tones = [melodies.with_tone(syllable, tone) for tone in "1234"]
report.Stage(syllable, mandarin.redistributable, mandarin.credit).melodies(
    tones, "One recorded “ma”, resynthesised as mother, hemp, horse and scold."
)

# %% [markdown]
# ## Writing intonation down: ToBI
#
# ToBI, for Tones and Break Indices, describes an English melody as a string of high (H) and low (L) targets.
#
# | Mark | Name | Where it sits |
# |---|---|---|
# | `H*`, `L*`, `L+H*`, `L*+H` | Pitch accent | On a prominent syllable. The star marks the tone that lands on it |
# | `H-`, `L-` | Phrase accent | From the last pitch accent to the end of a phrase |
# | `H%`, `L%` | Boundary tone | At the very end of a full intonational phrase |
#
# A plain statement is `H* L-L%`, and a yes-no question `L* H-H%`. `L+H*` suggests contrast, `L-H%` that more is
# to come, `L*+H L-H%` doubt, and `H* H-L%` an item in a list. These tunes are built by rule and imposed on the
# recording. If your TextGrid has ToBI tiers of its own, they are drawn in this chapter's first figure.

# %%
tunes = [melodies.with_tune(clip, tune) for tune in melodies.TUNES]
stage.tunes(tunes, "Six tunes on the same words, as measured after resynthesis.")

# %% [markdown]
# **Break indices** say how firmly two words are separated. 0 is none at all, as in "didja"; 1 is an ordinary
# word boundary; 3 ends a phrase, with a phrase accent; 4 ends a full intonational phrase, with a boundary tone
# too. 2 is for when timing and melody disagree.

# %%
breaks = [melodies.with_break(clip, index) for index in (1, 3, 4)]
stage.tunes(breaks, "Three strengths of break at the same place.")

# %% [markdown]
# ## From sound to text: CTC
#
# wav2vec2 turns the waveform into a frame every 20 ms. Trained for recognition, it gives each frame a
# probability for every letter and for a **blank**, which means "nothing new". Connectionist temporal
# classification (CTC) makes text of these by merging repeats and then dropping the blanks. A blank between two
# equal letters is what lets it spell "too".

# %%
stage.posteriors(recogniser.posteriors(clip.samples))

# %% [markdown]
# The **word error rate** counts the words that must be substituted, deleted or inserted to get from the
# transcript to the model's text, and divides by the transcript's length.

# %% tags=["remove-input"]
seconds = dict(zip(measures["recording"], measures["duration_s"], strict=True))
english = scorable(recordings.sources, seconds) if recordings.language in ("eng", None) else []
drawn = np.sort(np.random.default_rng(seed).permutation(len(english))[:recognised])
tables["word_errors"] = recogniser.error_counts([english[index] for index in drawn])
report.show_word_errors(tables)
run.keep(**tables)
run.save(data={recordings.name: recordings.digest}, models=[recogniser.origin])

# %% [markdown]
# The same probabilities can **align** a text that is already known. Of all the paths through the frames that
# collapse to that text, take the likeliest, and each letter has a time. But a letter is a brief spike that comes
# somewhat after its sound begins, and nothing marks where the sound ends. So `tonebook align` uses the spikes
# only as a first guess. It then learns what each phone's spectrum looks like in your own recordings, and moves
# the boundaries to fit.
#
# ## What to try
#
# Add these to `tonebook run speech_primer`.
#
# | Question | Parameters |
# |---|---|
# | What does my own voice look like? | `-p corpus me.wav -p embed_audio true` |
# | How do my speakers measure? | `-p corpus recordings/` |
# | What does an English model make of Mandarin? | `-p corpus sample-mandarin` |
