# %% [markdown]
# # The recorded run: connected Mandarin and Vietnamese
#
# What follows was recorded from the `open` profile, and does not change with the parameters. The corpora are small
# **stand-ins** for the paper's, and the paper's pairs of models were not run.
#
# ## Mandarin

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.fine_tuning import report
from tonebook.runner import page

record = tonebook.recorded("fine_tuning")
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown]
# ## Vietnamese

# %% tags=["remove-input"]
report.show_study(tonebook.recorded("fine_tuning", "vietnamese").tables)

# %% [markdown]
# In neither language do tone marks make a clear difference. But look at the tone errors: the runs with marks learnt to spell,
# and hardly learnt the tones. The layers that they could change receive little tone to work with. So all this shows is that a brief
# fine-tuning of the top did not bring tone back. It leaves open what a full one would keep, for which
# `-p fine_tuning '{trained_layers: 12, steps: 10000}'` on a GPU is the test.
#
# ## The paper's contrast, in miniature
#
# The next chapter pre-trains two tiny models from scratch, one on Mandarin and one on English. Here each is
# fine-tuned on its own language, and probed for Mandarin tone.

# %% tags=["remove-input"]
report.show_miniatures(record.tables)

# %% [markdown]
# Both are poor recognisers, and neither change is clear of zero. The English one leans the paper's way.
