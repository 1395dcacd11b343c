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

report.show_record(tonebook.recorded("intonation_classes", "german"))

# %% [markdown]
# ## An English audiobook

# %% tags=["remove-input"]
report.show_record(tonebook.recorded("intonation_classes", "english"))

# %% [markdown]
# ## What it means
#
# On these two voices every classifier falls far short of the paper's best, and none clearly beats the largest class.
# That does not show that intonation cannot be predicted from text. The intervals leave room for a gain of several
# points, each corpus has fewer phrases than the paper's 708, and we have not checked that these classes and features
# find an effect that is known to be there.
#
# Leaking the test phrases into the n-grams lifts both voices to the paper's level and beyond. That does not show that
# the paper leaked: its speaker, its phrases and its classes are not ours. It shows that a score like the paper's can
# come from the leak alone.
