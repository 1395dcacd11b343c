# %% [markdown]
# # The recorded run: connected Mandarin
#
# What follows was recorded from the `open` profile, and does not change with the parameters. The miniatures train
# for longer, and are tested on speakers that neither heard. Corpora and models are **stand-ins** for the paper's.
# The check on confounds for tone in this corpus is in [the study of tone encoding](tone_encoding).
#
# The figures draw the majority class for tones only. For consonants and for each contrast, this record answers with
# the largest class of each training fold, which can score well below the largest class of the tested tokens.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import claims, report


def show_trajectories(tables: dict) -> None:
    floors = tables["baselines"].query("features != 'majority class' or task == 'tone'")
    tonebook.show(tonebook.plot.trajectories(tables["trajectory"], floors), report.CAPTION)
    tonebook.show(report.describe_gains(tables["gains"]))
    report.show_pace(tables["pace"])
    tonebook.show(report.describe_orders(claims.tones_first(tables)))


record = tonebook.recorded("learning_trajectories")
tables = record.tables
tonebook.show(record.describe())
corpora.show_saved(tables)
report.show_tasks(tables["tasks"])

# %% [markdown]
# ## Which is learnt first?

# %% tags=["remove-input"]
report.show_pretraining(tables["pretraining"], tables["pretraining_log"])
show_trajectories(tables)

# %% [markdown]
# Both miniatures gain on tone, but they end only a few points above the majority class, and the English one's gain is
# only just clear of zero. Neither shows which of tones and consonants comes first.
#
# ## Which contrasts are hard?

# %% tags=["remove-input"]
judged = claims.with_verdicts(tables)
report.show_contrasts(tables["contrasts"], tables["gaps"], judged)

# %% [markdown]
# No pair of models shows the listeners' pattern on the tone pairs.
#
# ## The same checkpoints on isolated syllables
#
# Here tones are fully articulated, by a speaker whom neither model heard. We added this corpus after seeing the result
# above, and changed nothing else.

# %% tags=["remove-input"]
isolated = tonebook.recorded("learning_trajectories", "isolated").tables
corpora.show_saved(isolated)
show_trajectories(isolated)

# %% [markdown]
# On tone both clearly beat their own step 0, though not MFCCs. English audio does as much for Mandarin tone as Mandarin
# audio does. Tones level off earlier than consonants in both, but the intervals allow for no difference.
