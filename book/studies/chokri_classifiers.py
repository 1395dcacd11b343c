# %% [markdown]
# # The recorded run: Kim Thuong Muong
#
# What follows was recorded from the `open` profile, and does not change with the parameters. We found no public
# copy of the Chokri data. Muong, a relative of Vietnamese, is a **stand-in** with the same design: five tones,
# in minimal sets, in isolation and in a carrier sentence. It has two level tones where Chokri has four, and its
# F0 comes from the glottal cycles themselves, as measured by Minh-Chau Nguyen.
# T1 is mid and level, T2 falling, T3 rising, T4 low
# and creaky, and T5 high and level.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.chokri_classifiers import report
from tonebook.runner import page

record = tonebook.recorded("chokri_classifiers")
page.say(record.describe())
report.show_tokens(record.tables)
report.show_contours(record.tables)
report.show_distinctness(record.tables)

# %% [markdown]
# ## The classifiers on new speakers
#
# With this many speakers, the classifiers can be tested as intended: on a voice that they never heard.

# %% tags=["remove-input"]
report.show_scores(record.tables)
report.show_beside_published(record.tables)

# %% [markdown]
# ## Other splits, and new words

# %% tags=["remove-input"]
report.show_forest(record.tables)
report.show_new_words(record.tables)

# %% [markdown]
# ## How much is enough?

# %% tags=["remove-input"]
report.show_points(record.tables)
report.show_speakers_needed(record.tables)

# %% [markdown]
# ## What it means
#
# Muong's tones are plainly distinct, and remain so in words that the classifiers never met. The forest is among the
# best, but it has no lead over the SVM or the network, and the winner changes with the split. Height adds nothing for
# either sex. Note also that most repairs and clips fall on T4: deleting outliers would have deleted much of the creaky tone.
