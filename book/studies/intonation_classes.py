# %% [markdown]
# # The recorded run: German and English read speech
#
# What follows was recorded from the `open` profile, and does not change with the parameters. We found no public
# copy of the paper's radio news, so these are **stand-ins**, with the paper's numbers of classes.
#
# ## German sentences

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.intonation_classes import report
from tonebook.runner import page

record = tonebook.recorded("intonation_classes")
page.say(record.describe())
report.show_in_brief(record.tables)

# %% [markdown]
# ## An English audiobook

# %% tags=["remove-input"]
report.show_in_brief(tonebook.recorded("intonation_classes", "english").tables)

# %% [markdown]
# ## What it means
#
# In German no classifier beats the largest class. In English the networks do, by a few points. Both are far below the
# paper's figures, and leaking the test phrases into the n-grams lifts both to their level and beyond. That does not
# show that the paper leaked: its speaker, its phrases and its classes are not ours. It shows that a score like the
# paper's can come from the leak alone.
