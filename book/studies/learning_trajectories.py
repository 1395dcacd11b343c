# %% [markdown]
# # The recorded run: connected Mandarin
#
# What follows was recorded from the `open` profile, and does not change with the parameters. The miniatures train
# for longer, and are tested on speakers that neither heard. Corpora and models are **stand-ins** for the paper's.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.learning_trajectories import report
from tonebook.runner import page

record = tonebook.recorded("learning_trajectories")
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown]
# Both miniatures gain on tone, but in noisy connected speech the gains are small, and the English one's is only just
# clear of zero. Neither shows which of tones and consonants comes first. No pair of models shows the listeners' pattern on
# the tone pairs.
#
# ## The same checkpoints on isolated syllables
#
# Here tones are fully articulated, by a speaker whom neither model heard. We added this corpus after seeing the result
# above, and changed nothing else.

# %% tags=["remove-input"]
isolated = tonebook.recorded("learning_trajectories", "isolated").tables
corpora.show_saved(isolated)
report.show_trajectories(isolated)

# %% [markdown]
# Both clearly beat their own step 0, and English audio does as much for Mandarin tone as Mandarin audio does. Tones level off
# earlier than consonants in both, but the intervals allow for no difference.
