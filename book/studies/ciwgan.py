# %% [markdown]
# # The recorded run: three voices, five seeds
#
# What follows was recorded from the `open` profile, and does not change with the parameters. One man and two women
# **stand in** for Tone Perfect's six speakers, and the networks are **miniatures**. The `pitch` recipe was developed
# on the man, with other seeds than these. It was then frozen, so the women are the real test.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.ciwgan import report
from tonebook.runner import page

record = tonebook.recorded("ciwgan")
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown]
# ## What it means
#
# Under the paper's objective the codes do come to differ in F0, often with an R² as high as the paper's. But in no voice
# do they reliably become the tones. Under `pitch` they do, in every seed, and on the women at least as well as on the man
# for whom the recipe was made. They do not appear in the children's order.
#
# Three cautions. The discovery is made by the clustering, which the generator then learns to pronounce; where plain k-means
# already finds the tones, it does hardly better. The outputs are caricatures, far less diverse than speech, and the classifier
# must name some tone for each, however unnatural, so listen to them as well. And the baselines are small and briefly
# trained, so they say little about the paper's network at full size.
