# %% [markdown]
# # The recorded run: connected Mandarin
#
# **The miniatures fail their check, so the order of learning is not tested.** Only the finished models say anything here.
#
# This is a longer run of [the chapter](../../notebooks/learning_trajectories), recorded once from the `open` profile. The two
# *miniatures* are tiny networks of wav2vec2's kind. One is pre-trained on Mandarin sentences from Common Voice, a collection of
# volunteers' recordings, and one on LibriSpeech's English audiobooks. A *probe*, which is a linear classifier, then names
# Mandarin tones and consonants from their layers, for speakers whom neither heard. Its baselines are the same classifier on pitch
# (F0), and on mel-frequency cepstral coefficients (MFCCs). Corpora and models are **stand-ins** for the paper's,
# which trains on the Mandarin corpus MAGICDATA and tests on another, THCHS-30.
# The check on confounds for tone in Common Voice is in [the study of tone encoding](tone_encoding).
#
# For consonants and for each contrast, the guessing level is drawn too low. This record guesses the largest class of each
# training fold, which can score well below the largest class of the tested tokens. For a contrast, we draw an even guess
# where that is higher.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import report


def show_trajectories(tables: dict, run_on: str) -> None:
    tonebook.show(tonebook.plot.trajectories(tables["trajectory"], tables["baselines"]), f"{report.CAPTION} {run_on}")
    tonebook.show(report.describe_gains(tables["gains"]))
    report.show_pace(tables["pace"])
    tonebook.show(report.describe_orders(tables))


record = tonebook.recorded("learning_trajectories")
tables, run_on = record.tables, "From the recorded run, on Mandarin Common Voice."
tonebook.show(record.describe())
corpora.show_saved(tables)
report.show_tasks(tables["tasks"])

# %% [markdown]
# ## Which is learnt first?

# %% tags=["remove-input"]
report.show_pretraining(tables["pretraining"], tables["pretraining_log"], "From the recorded run, on Common Voice and LibriSpeech.")
show_trajectories(tables, run_on)

# %% [markdown]
# Both miniatures gain on tone, but they end only a few points above the majority class. The English one's gain is so close
# to zero that the step at which it comes cannot be placed.
#
# ## Which contrasts are hard?
#
# T1 to T4 are the four tones. Three finished speech recognisers join the miniatures: whisper-tiny, which heard Mandarin among
# many languages; its English-only twin, whisper-tiny.en; and wav2vec2-base-960h, an English model of another design.
# The scorecard judges the twins, since they differ least in other ways.

# %% tags=["remove-input"]
report.show_contrasts(tables, run_on)

# %% [markdown]
# whisper-tiny leads its twin by about as much on the listeners' hard pairs of tones as on the others, though the interval
# leaves room for a small difference. It leads on *sh* against *x*, as the paper's Mandarin model does, but also on the two groups
# where the paper found a match. Unlike the paper's models it was taught to write Mandarin, which may explain that.
#
# ## The same checkpoints on isolated syllables
#
# Here tones are fully articulated, by Wang Chen, a woman whom neither model heard. The corpus, audio-cmn, has each syllable in
# all four tones, like the larger Tone Perfect. We added it after seeing the result above, and changed nothing else.

# %% tags=["remove-input"]
isolated = tonebook.recorded("learning_trajectories", "isolated").tables | {"pretraining": tables["pretraining"]}
corpora.show_saved(isolated)
show_trajectories(isolated, "From the recorded run, on the isolated syllables of audio-cmn.")

# %% [markdown]
# On tone both clearly beat their own step 0, and English audio does as much for it as Mandarin audio does. But MFCCs beat
# both, so the check fails here too.
