# %% [markdown]
# # The recorded run: Kim Thuong Muong
#
# This is a longer run of [the chapter](../../notebooks/chokri_classifiers), recorded once from the `open` profile. We found no public
# copy of the Chokri data. Muong, a relative of Vietnamese, is a **stand-in** with the same design: five tones,
# in minimal sets, said by five women and ten men, in isolation and in a carrier sentence. It has two level tones where Chokri has four, and its
# F0 (fundamental frequency) comes from the glottal cycles themselves, as measured by Minh-Chau Nguyen.
# T1 is mid and level, T2 falling, T3 rising, T4 low
# and creaky, and T5 high and level.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.chokri_classifiers import description, report

record = tonebook.recorded("chokri_classifiers")
tables = record.tables
tone_counts = tables["cleaning"]["tokens"]
corpora.from_record(record)
tonebook.show(record.describe())
description.show_tokens(tables["corpus"], tables["skip_counts"], tables["cleaning"], tables["left_out"])
description.show_contours(tables["group_contours"], tables["speaker_contours"])
description.show_chao(tables["chao"])

# %% [markdown]
# ## Are the tones distinct?
#
# Two tones count as distinct if their words lie further apart than the same words dealt at random. A token's duration
# is the time that its glottal cycles span.

# %% tags=["remove-input"]
description.show_pairs(tables["pairs"])
description.show_mergers(tables["group_pairs"], tables["mergers"])
description.show_cues(tables["cues"])

# %% [markdown]
# ## Without the labels
#
# Here the contours are clustered by k-means, which is never told their tones.

# %% tags=["remove-input"]
description.show_clusters(tables["cluster_choice"], tables["cluster_contours"], tables["cluster_agreement"])

# %% [markdown]
# ## The classifiers on new speakers
#
# With this many speakers, the classifiers can be tested as intended: on a voice that they never heard. Macro F1
# scores them from 0 to 1, weighing all tones equally. *Direction* is the contour, normalised for each speaker, and
# *height* is the token's mean pitch before that. SVM is a support vector machine, and KNN is k nearest neighbours.
# An ROC (receiver operating characteristic) curve shows how well one tone can be picked from the rest.

# %% tags=["remove-input"]
report.show_scores(tables["metrics"], tone_counts, speakers=tables["corpus"]["speakers"].item())
report.show_beside_published(tables["scores"])
report.show_details(tables["metrics"], **{name: tables[name] for name in ("tone_metrics", "confusions", "roc")})

# %% [markdown]
# ## Does height matter?

# %% tags=["remove-input"]
report.show_shape(tables["shape_scores"], tables["shape_gain"])
report.show_height(tables["height_gain"])

# %% [markdown]
# ## Other splits, and new words

# %% tags=["remove-input"]
report.show_forest(tables["resplits"], tables["forest_lead"], tone_counts)
report.show_new_words(tables["new_words"], tables["scores"], tone_counts)

# %% [markdown]
# ## How much is enough?

# %% tags=["remove-input"]
report.show_points(tables["points"], tone_counts)
report.show_speakers_needed(tables["speakers_needed"], tone_counts)

# %% [markdown]
# ## What it means
#
# Muong's tones are plainly distinct, and remain so in words that the classifiers never met. The forest is among the
# best, but it has no lead over the SVM or the network, and the winner changes with the split. Height within the
# speaker's range matters, since shape alone scores well below the whole contour. Absolute pitch adds no clear gain to that,
# for either sex. Unlike Chokri's, these tones differ in duration too. Clustering alone would not have found them: it
# only parts the low tone from the rest.
#
# Note also that most repairs and clips fall on T4: deleting outliers would have deleted much of the
# creaky tone.
