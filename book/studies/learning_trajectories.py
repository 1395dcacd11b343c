# %% [markdown]
# # The recorded study: hard contrasts, and the order of learning
#
# These are longer runs of [the chapter](../../notebooks/learning_trajectories), recorded from the `open` profile. A *probe*, which is a
# linear classifier, names Mandarin tones and consonants from a model's layers. Corpora and models are **stand-ins** for the paper's,
# which trains wav2vec2 on the Mandarin corpus MAGICDATA and tests it on another, THCHS-30.
#
# ## Which contrasts are hard?
#
# The speech is read Mandarin sentences from Common Voice, a collection of volunteers' recordings. The models are three sizes of Whisper, a
# speech recogniser. Each size has a multilingual version, which has heard Mandarin, and an English-only twin, whose name ends in *.en*. Unlike the
# paper's models, all were taught to write. T1 to T4 are the four tones, and the *phonetician's baseline* is pitch in its context, duration,
# intensity and voice quality, under gradient boosting.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import report


def show_trajectories(tables: dict) -> None:
    report.show_curves(tables)
    report.show_pace(tables["pace"])
    tonebook.show(report.describe_orders(tables))


corpora.show_saved(listeners := tonebook.recorded("learning_trajectories", "listeners"))
report.show_tasks(listeners.tables["tasks"])
report.show_contrasts(listeners.tables)

# %% [markdown]
# Tone 2 against tone 3 is hardest for every model, and for the phonetician's baseline too, so much of that difficulty lies in the signal. Part of it
# is in our labels, which count a third tone as such even where [sandhi](tone_encoding) makes it sound like a second.
#
# Having heard Mandarin helps on every contrast. But the paper's finding was that it helps *most* on T1-T4 and T2-T3, and none of the three pairs shows
# that clearly. Their intervals leave room for two points at most. The multilingual models lead on *sh* against *x*, as the paper's Mandarin model
# does, but also on the two groups where the paper found a match. They were taught to write Mandarin, which may explain that.
#
# ## An English listener learns Mandarin
#
# Here whisper-tiny.en is taught to write Mandarin with its tones. **This learner is supervised, and the paper's was not**, so it settles none of the
# paper's claims. The speech is the book's own: single syllables, by one man and one woman from Taiwan. We first probed its best layer, as the paper
# does. That was at the ceiling on tone before any lesson, so we follow its last layer, from which it answers.

# %% tags=["remove-input"]
corpora.show_saved(learner := tonebook.recorded("learning_trajectories", "learner"))
report.say_marks(learner.tables)
show_trajectories(learner.tables)
report.show_learners_contrasts(learner.tables["learners_contrasts"], learner.tables["contrasts"])

# %% [markdown]
# The last layer gains tone, though not steadily: it rises, falls back, and rises for good only late. Its consonants show no clear gain from so few
# syllables, so the two cannot be put in order. On single syllables the hardest pair is not the listeners' one. This is one seed, and the learner has not been run on sentences.
#
# ## From audio alone
#
# **The miniatures fail their check, so the paper's claims on the order of learning are not tested.** They are tiny networks of wav2vec2's kind.
# One is pre-trained on Mandarin Common Voice, and one on LibriSpeech's English audiobooks. They are probed on speakers whom neither heard. The
# baselines are the same probe on pitch (F0), and on mel-frequency cepstral coefficients (MFCCs).
#
# These two records lack the phonetician's baseline. On consonants their guessing level is drawn too
# low, since it is the largest class of each training fold, and not of the tested tokens.

# %% tags=["remove-input"]
corpora.show_saved(record := tonebook.recorded("learning_trajectories"))
report.show_pretraining(record.tables["pretraining"], record.tables["pretraining_log"])
show_trajectories(record.tables)

# %% [markdown]
# Both miniatures gain on tone, but they end only a few points above the majority class. The English one's gain is so close
# to zero that the step at which it comes cannot be placed.
#
# Next, the same checkpoints hear isolated syllables, fully articulated by Wang Chen, a woman whom neither model heard. The corpus, audio-cmn, has
# each syllable in all four tones. We added it after seeing the result above, and changed nothing else.

# %% tags=["remove-input"]
corpora.show_saved(isolated := tonebook.recorded("learning_trajectories", "isolated"))
show_trajectories(isolated.tables | {"pretraining": record.tables["pretraining"]})

# %% [markdown]
# On tone both clearly beat their own step 0, and English audio does as much for it as Mandarin audio does. But MFCCs beat
# both, so the check fails here too.
#
# A fair test takes a model that beats F0 and MFCCs on both tasks. The paper's did so after 10,000 steps on eight GPUs, with 700 hours of speech,
# where these have under half an hour. The `paper` profile probes its published checkpoints. Pre-training on the five hours each of `common-voice-zh-train` and
# `librispeech-5h` would lie between the two, and has not been tried.
