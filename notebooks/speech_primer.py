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

# %% [markdown] tags=["recorded"]
# The primer re-runs no paper. [The recorded run](../book/studies/speech_primer) takes its measures of many voices.

# %% tags=["parameters", "hide-input"]
corpus: str = "sample-english"  # A folder of recordings, one recording, or a name from `tonebook data list`.
recording: str = ""  # The recording to take apart, without its suffix. If empty, a short one is chosen.
pitch_floor: float = 75.0  # Hertz, for the table of measures. This is Praat's standard.
pitch_ceiling: float = 600.0  # Hertz, for the table of measures. This is Praat's standard.
model: str = "facebook/wav2vec2-base-960h"  # A CTC model.
recognised: int = 12  # How many recordings, drawn at random, the word error rate is measured on.
embed_audio: bool = False  # Put sound and transcripts on the page even if the corpus is not marked as redistributable.
# The corpus parameters, which every chapter shares.
seed: int = 0  # For that draw.
out: str = ""  # Tables go to OUT/results/speech_primer. If empty, OUT is a new folder under _runs.

# %% tags=["remove-input"]
import tonebook

run = tonebook.start("speech_primer", globals())

import numpy as np
import pandas as pd

from tonebook.acoustics.spectra import sound_of
from tonebook.chapters import corpora, listening
from tonebook.chapters.speech_primer import report
from tonebook.corpus import overview

# %% [markdown]
# ## A recording
#
# We load the folder, and take a few seconds from one of its files. By default that is the English that
# comes with the book: telephone prompts read by Allison Smith. It also stands in if none of your files has enough voicing.
#
# Two names will recur. **Praat** is the phoneticians' standard program for measuring speech, and makes most of the
# measurements here. A **TextGrid** is its file of labels: each row, or *tier*, marks where words or other units begin and end.

# %%
recordings = tonebook.load_recordings(corpus, **run.reading)
own = tonebook.choose_clip(recordings, recording=recording)
clip = own or tonebook.choose_clip(tonebook.load_recordings("sample-english"))


# %% tags=["remove-input"]
def play(sounds: dict, caption: str = "") -> None:
    listening.play(clip, sounds, caption, embed_audio=embed_audio)


if not own:
    tonebook.show("These recordings have too little voicing to take apart, so the pictures show the embedded English.")
corpora.from_this_run(pictured := recordings.name if own else "sample-english")
report.show_clip(clip, embed_audio=embed_audio)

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
from soxr import resample

filtered = resample(clip.samples, 16_000, 4_000)
aliased = clip.samples[::4].copy()  # Every fourth sample, with no filter.
sounds = {
    "as recorded": clip.samples,
    "4 kHz, filtered first": resample(filtered, 4_000, 16_000),
    "4 kHz, aliased": resample(aliased, 4_000, 16_000),
}
figure = tonebook.plot.spectrograms(
    {name: tonebook.spectrogram(each, window=0.02) for name, each in sounds.items()}
)

# %% tags=["remove-input"]
tonebook.show(figure, "The recording and two sparser samplings of it. Darker is louder. Both are empty above 2 kHz, and the aliased one has gained sound below.", name="aliasing")
play(sounds)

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

# %%
median = clip.pitch["f0"].median()
ceiling = 5500 if median > 165 else 5000  # Praat's advice for women, and for men.
formants = tonebook.track_formants(clip.samples, clip.pitch["time"], ceiling=ceiling)
broad = tonebook.spectrogram(clip.samples, window=0.005).loc[:, :5000]
narrow = tonebook.spectrogram(clip.samples, window=0.04).loc[:, :5000]

time = clip.loudest()
periods = clip.samples[round(16_000 * time) :][:320]  # 20 ms.
figure = tonebook.plot.vowel(periods, narrow.asof(time), formants.loc[time])

# %% tags=["remove-input"]
tonebook.show(figure, f"The loudest vowel, at {time:.2f} s: its samples, and its spectrum.", name="vowel")
tonebook.show(report.describe_vowel(clip.pitch.set_index("time")["f0"][time], formants.loc[time]))
play({"that vowel": clip.samples[max(round(16_000 * (time - 0.08)), 0) :][:2560]})

# %% [markdown]
# A **spectrogram** is a row of spectra, one for each **frame**: a short slice of the sound, taken every few
# milliseconds through a *window* of some length. A short window resolves time, and shows formants as broad bands. A long
# one resolves frequency, and shows each harmonic rising and falling with F0.

# %%
windows = {"A window of 5 ms": broad, "A window of 40 ms": narrow}
figure = tonebook.plot.spectrograms(windows, tracks=formants)

# %% tags=["remove-input"]
tonebook.show(figure, "Two spectrograms of the recording. The dots are the first three formants. They follow the broad bands of the short window, while the thin stripes of the long one are harmonics.", name="spectrograms")

# %% [markdown]
# ## F0, semitones and mels
#
# We hear F0 as pitch, and we hear ratios. From 100 to 200 Hz is an octave, and so is from 200 to 400 Hz. A
# **semitone** is a twelfth of an octave, so a rise of three semitones sounds alike in any voice. The **mel**
# scale does a similar job for the whole spectrum: nearly linear at the bottom, logarithmic higher up.
# Play the two runs of notes below: the one in equal steps of hertz seems to slow down.

# %%
low, wide = np.arange(50, 800), np.arange(8000, step=10)
semitones = pd.Series(12 * np.log2(low / 100), low, name="Semitones above 100 Hz")
mels = pd.Series(2595 * np.log10(1 + wide / 700), wide, name="Mels")
notes = {
    "equal steps in hertz": np.linspace(110, 880, 10),
    "equal steps in semitones": np.geomspace(110, 880, 10),
}

# %% tags=["remove-input"]
corpora.from_this_run()
report.show_scales([semitones, mels], notes)
corpora.from_this_run(pictured)

# %% [markdown]
# A pitch tracker looks for the period at which the wave repeats, and can be fooled. A wave that repeats every
# period also repeats every two, which gives **halving**. A strong second harmonic can pass for F0, which gives
# **doubling**. A wrong pitch range invites both, so this book fits the range to each speaker.

# %%
ranges = {
    "a fitting range": clip.pitch_range,
    "ceiling too low": (0.3 * median, 0.75 * median),
    "floor too high": (1.3 * median, 4 * median),
}
tracks = {
    name: tonebook.track_pitch(clip.samples, floor=lowest, ceiling=highest)
    for name, (lowest, highest) in ranges.items()
}
figure = tonebook.plot.pitch_tracks(tracks)

# %% tags=["remove-input"]
tonebook.show(figure, "One recording, tracked with different pitch ranges.", name="pitch_ranges")
medians = [f"{name}, {track['f0'].median():.0f} Hz" for name, track in tracks.items() if track["f0"].any()]
tonebook.show(f"The median F0 is: {'; '.join(medians)}.")
play({name: report.hum(track) for name, track in tracks.items()}, "Each track, hummed by a synthetic voice.")

# %% [markdown]
# ## Log-mel spectra and MFCCs
#
# Many models do not take the waveform. They take a **log-mel spectrum**: the spectrogram pooled into a few
# dozen bands on the mel scale, in decibels. **MFCCs**, mel-frequency cepstral coefficients, go one step
# further, and describe each frame's bands as a sum of cosines. The first dozen keep the broad outline, which is the formants, and lose most of the comb,
# which is the pitch. Keep forty, as the next chapter's baseline does, and nothing of the bands is lost.

# %%
from scipy.fft import dct, idct

bands = tonebook.log_mel(clip.samples, bands=40)
mfccs = pd.DataFrame(dct(bands, norm="ortho")[:, :13], bands.index)
mfccs.columns.name = "coefficient"
outline = idct(mfccs, n=bands.shape[1], norm="ortho")
outline = pd.DataFrame(outline, bands.index, bands.columns)
views = {
    "Log-mel spectrum": bands,
    "MFCCs after the first, which is loudness": mfccs.loc[:, 1:],
    "What the MFCCs keep of the spectrum": outline,
}
figure = tonebook.plot.spectrograms(views)

# %% tags=["remove-input"]
tonebook.show(figure, "Two compact descriptions of the recording. Darker is more. The last panel is the first with its fine stripes smoothed away.", name="mfccs")
sounds = {f"from {bands.shape[1]} mel bands": sound_of(bands), f"from {mfccs.shape[1]} MFCCs": sound_of(outline)}
play(sounds, "Sound rebuilt from each description alone.")

# %% [markdown]
# ## Measuring a voice
#
# Phoneticians sum up a recording in a few numbers, and `measures.csv` has them for every file, from Praat's own
# commands, which [the manual](../docs/voice-measures.md) lists. Pitch and **intensity** each get a minimum, maximum, mean and standard deviation. **Jitter** is how
# much neighbouring periods differ in length, and **shimmer** how much in amplitude. The **harmonics-to-noise
# ratio** (HNR) is high in a clear voice and low in a breathy or rough one. **Speaking rate** is estimated by
# counting voiced peaks of intensity.
#
# Two cautions. Jitter, shimmer and HNR were designed for a held vowel, and look worse in running speech.
# And intensity depends on the microphone's gain, so it compares only within one set-up.

# %%
measures = tonebook.measure_voices(
    recordings, floor=pitch_floor, ceiling=pitch_ceiling
)

# %% tags=["remove-input"]
skips = overview.skip_tables(measures.attrs["skipped"])
run.keep(measures=measures, **skips)
corpora.from_this_run(recordings.name)
report.show_measures(measures, skips["skip_counts"])
corpora.from_this_run(pictured)

# %% [markdown]
# ## Changing the melody
#
# Because pitch and formants are independent, we can replace one and keep the other. Praat cuts the wave into
# its periods and sets them closer together or further apart. In English this changes what a sentence *does*:
# that is **intonation**.

# %%
accent, end = clip.last_accent(), clip.pitch["time"].max()
kept = clip.pitch[clip.pitch["time"] < accent - 0.25].to_numpy()
rise = [(accent, 0.8 * median), (end, 1.8 * median)]  # Seconds and hertz.
question = tonebook.resynthesise(clip, [*kept, *rise])

# %% tags=["remove-input"]
caption = "The recording's pitch, and that of a resynthesis with a final rise. They part shortly before the last accent."
report.show_melodies({"as recorded": clip, "question": question}, caption, name="question", embed_audio=embed_audio)

# %% [markdown]
# In Mandarin the same operation changes which *word* is said: that is **tone**. Here is one syllable from the
# Taiwan Mandarin that comes with the book, given each of the four tones in turn: level, rising, dipping and falling. Chao's numbers
# write their shapes, from 1 at the bottom of the voice to 5 at the top.

# %%
ma = tonebook.choose_clip(tonebook.load_recordings("sample-mandarin"), label="ma1")
chao = {"tone 1": "55", "tone 2": "335", "tone 3": "214", "tone 4": "51"}
tones = {name: tonebook.impose_tone(ma, levels) for name, levels in chao.items()}

# %% tags=["remove-input"]
caption = "One recorded “ma”, resynthesised as mother, hemp, horse and scold. Only the pitch differs."
corpora.from_this_run("sample-mandarin")
report.show_melodies(tones, caption, name="tones", embed_audio=embed_audio)
corpora.from_this_run(pictured)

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
# recording. If your TextGrid has ToBI tiers of its own, they are drawn in this chapter's first figure, with
# their labels if you set `embed_audio`.

# %%
marks = ["H* L-L%", "L* H-H%", "L+H* L-H%", "L*+H L-H%", "H* H-L%", "L+H* L-L%"]
tunes = {tune: tonebook.impose_tune(clip, tune) for tune in marks}

# %% tags=["remove-input"]
caption = "Tunes on the same words, as measured after resynthesis. Compare the ends: H-H% rises, and L-L% falls."
report.show_melodies(tunes, caption, name="tunes", embed_audio=embed_audio, apart=True)

# %% [markdown]
# **Break indices** say how firmly two words are separated. 0 is none at all, as in "didja"; 1 is an ordinary
# word boundary; 3 ends a phrase, with a phrase accent; 4 ends a full intonational phrase, with a boundary tone
# too. 2 is for when timing and melody disagree.

# %%
breaks = {f"break {n}": tonebook.impose_break(clip, n) for n in (1, 3, 4)}

# %% tags=["remove-input"]
caption = "Breaks of different strengths at the same place. The stronger the break, the more the melody marks it."
report.show_melodies(breaks, caption, name="breaks", embed_audio=embed_audio, apart=True)

# %% [markdown]
# ## From sound to text: CTC
#
# wav2vec2 is a neural network that turns the waveform into a frame every 20 ms. The default, wav2vec2-base-960h, was
# trained to recognise English on 960 hours of audiobooks. It gives each frame a
# probability for every letter and for a **blank**, which means "nothing new". Connectionist temporal
# classification (CTC) makes text of these by merging repeats and then dropping the blanks. A blank between two
# equal letters is what lets it spell "too".

# %%
recogniser = tonebook.Recogniser(model)
posteriors = recogniser.posteriors(clip.samples)

best = posteriors.idxmax(axis=1)
merged = best[best != best.shift()]
heard = "".join(merged[merged != "·"]).replace("|", " ")

# %% tags=["remove-input"]
report.show_recognition(clip, posteriors, heard, embed_audio=embed_audio)

# %% [markdown]
# The **word error rate** counts the words that must be substituted, deleted or inserted to get from the
# transcript to the model's text, and divides by the transcript's length.

# %%
word_errors = recogniser.word_errors(recordings, sample=recognised, seed=seed)

# %% tags=["remove-input"]
run.keep(word_errors=word_errors)
report.show_word_errors(word_errors)
run.save(data={recordings.name: recordings.digest}, models=[recogniser.origin])

# %% [markdown]
# The same probabilities can **align** a text that is already known. Of all the paths through the frames that
# collapse to that text, take the likeliest, and each letter has a time. But a letter is a brief spike that comes
# somewhat after its sound begins, and nothing marks where the sound ends. So
# [`tonebook align`](../docs/aligner.md) uses the spikes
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
# | How do my speakers measure? | `-p corpus recordings/ -p pattern '{speaker}_*'` |
# | What does an English model make of Mandarin? | `-p corpus sample-mandarin` |
