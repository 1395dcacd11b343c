# %% [markdown]
# # The recorded run: three voices, five seeds
#
# What follows was recorded from the `open` profile, and does not change with the parameters. One man and two women
# **stand in** for Tone Perfect's six speakers, and the networks are **miniatures**. The `pitch` recipe was developed
# on the man, with other seeds than these, and then frozen.
#
# These models are trained in float32. Training them again gives other digits, because a GAN magnifies any difference in
# rounding, and `tonebook run ciwgan` trains in bfloat16 where the hardware has it. Compare a new run with the range of the seeds.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.ciwgan import report

record = tonebook.recorded("ciwgan")
models, natural, contours = (record.tables[name] for name in ("models", "natural", "contours"))
tonebook.show(record.describe())
report.show_answer(models, natural)

# %% [markdown]
# ## Natural speech

# %% tags=["remove-input"]
report.show_voices(natural)

# %% [markdown]
# ## What the codes say

# %% tags=["remove-input"]
report.show_contours(contours, record.tables["natural_contours"], models)
# The record's `chance` and its diversity through training are not shown: docs/ciwgan.md says why.
report.show_scores(models.drop(columns="chance"), natural)

# %% [markdown]
# ## Through training

# %% tags=["remove-input"]
tonebook.show(
    tonebook.plot.code_training(record.tables["training"], measures=["tone_agreement", "adjusted_r2", "voiced_share"]),
    "The measures through training, on a quarter of the outputs. Each line is a seed.",
)
report.show_tones(record.tables["tones"], language="cmn")

# %% [markdown]
# ## The hidden layers

# %% tags=["remove-input"]
report.show_layers(record.tables["layers"], record.tables["layer_contours"], contours)

# %% [markdown]
# ## What it means
#
# Under the paper's objective the codes do come to differ in F0, often with an R² as high as the paper's. But in no voice
# do they reliably become the tones. These networks are small and briefly trained, so that says little about the paper's
# at full size.
#
# Under `pitch` the codes are the tones, but no generator discovered them. k-means found them in F0 before training began,
# and the generator learnt to pronounce its clusters. With the code at 2 it scores about as well as they do, and as trained
# it scores less. The order in which its tones appear is an order of learning to pronounce them, and is not the children's.
#
# The outputs are caricatures, far less diverse than speech. The judge must name some tone for each, however unnatural,
# so listen to them as well.
