# %% [markdown]
# # The recorded run: many voices
#
# One voice shows no variation, so here are the same measures for a sample of LibriSpeech, a corpus of English audiobooks.
# [The primer](../../notebooks/speech_primer) explains each: jitter and shimmer are unevenness between the voice's periods, and
# HNR is the harmonics-to-noise ratio. They were recorded once, from the `open` profile. The speech recogniser,
# wav2vec2-base-960h, was trained on these very recordings, so its word error rate is far better than it would be on new speech.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.speech_primer import report

record = tonebook.recorded("speech_primer")
tonebook.show(record.describe())
corpora.from_record(record)
report.show_measures(record.tables["measures"], record.tables["skip_counts"])
report.show_word_errors(record.tables["word_errors"])

# %% [markdown]
# Mean pitch spans about an octave across these readers, far more than most tones move within one voice. That is why
# the later chapters measure F0 against each speaker's own range, and why raw hertz make so poor a baseline in the next.
