# %% [markdown]
# # The recorded runs: a search on one man, and a test on two women
#
# What follows was recorded from the `open` profile, and does not change with the parameters. The paper's corpus, Tone Perfect,
# has six speakers. Three **stand in** for them: the man and the woman of the embedded `sample-mandarin`, and the woman
# of `audio-cmn`. All read isolated syllables. The man has 552, where the paper's three men have 4,486.
#
# The networks are **miniatures** at 1,600 Hz or less, against the paper's 16,000. Training them again gives other digits,
# because a GAN magnifies any difference in rounding. Compare a new run with the range of the seeds.

# %% tags=["remove-input"]
import pandas as pd

import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.ciwgan import report

records = [tonebook.recorded("ciwgan", run) for run in ("mandarin", "trials", "women")]
man, trials, women = (each.tables for each in records)
tonebook.show(records[-1].describe())
report.show_devices(pd.concat(each.tables["models"] for each in records))

# %% [markdown]
# ## Can the measures be fooled?
#
# A judge, fitted to natural speech, names the tone of each output or refuses it. **Agreement** is the share of outputs that
# carry their code's tone. The rule was fixed on natural speech and these dummies, before the search below. Flat hums pass
# the paper's R², and fool a judge that never refuses. Straight glides still do well: most Mandarin tones are nearly straight,
# and the judge hears only F0.

# %% tags=["remove-input"]
report.show_controls(pd.concat([man["controls"], women["controls"]]))
report.show_voices(pd.concat([man["natural"], women["natural"]]))

# %% [markdown]
# ## The search, on the man
#
# Each trial takes its codes from Q alone, with no clusters and no labels. [The manual](../../docs/ciwgan.md#recipes) describes
# the recipes. The man's tone labels scored the trials. Each had one seed, so small differences mean nothing, and a recipe that
# fails here might succeed with longer training. One more trial of `guided`, with smaller batches, did no better, and is not recorded.

# %% tags=["remove-input"]
report.show_medians(trials["models"])

# %% [markdown]
# Narrowing what Q hears was not enough, whether by altering the waveform (`altered`) or by giving Q only the pitch
# (`contour`). The codes came near the tones only when Q also sorted the real clips for the critic, and only if Q learnt, and was not
# frozen at its random start. No trial reached 70%. Four tones in the means can come by chance, as the failed trials show.
#
# ## The test, on the women
#
# We froze `guided`, and gave it half as many steps again, since on the man it had only just settled. The two women are one
# training set, and the network is not told who speaks. No other recipe is recorded on them.

# %% tags=["remove-input"]
corpora.from_record(records[2])
report.show_answer(women["models"], women["natural"])
report.show_scores(women["models"], women["natural"], women["controls"], title="The generators of the test")
report.show_contours(women["contours"], women["natural_contours"], women["models"])
report.show_training(women["training"])
report.show_tones(women["tones"], language="cmn")

# %% [markdown]
# ## Four recipes on the man
#
# These are the generators that the chapter analyses by default, and one under the paper's own optimiser. `pitch` is a control:
# it is given k-means clusters of F0, and discovers nothing. The seed is not that of the search.

# %% tags=["remove-input"]
corpora.from_record(records[0])
report.show_contours(man["contours"], man["natural_contours"], man["models"])
report.show_scores(man["models"], man["natural"], man["controls"])
report.show_layers(man["layers"], man["layer_contours"], man["contours"])

# %% [markdown]
# ## What it means
#
# The paper's claims on tone are **not tested** here. That takes its sample rate and far longer training, and a miniature has no layer at
# the rates of its Conv4, Conv3 and Conv2. [The manual](../../docs/ciwgan.md#training-on-a-gpu-and-judging-elsewhere) gives the command.
#
# `guided` shows that categories can arise in the loop between Q and the generator, with nobody to supply them. But it departs
# from ciwGAN in three ways. Q is given a pitch tracker. The critic learns Q's opinion of each real clip. And the codes share
# the real clips equally, which suits these corpora, where the tones are equally common. The loop is in effect a clustering of F0
# that passes through a voice, and it does no better than k-means. Its outputs are caricatures: far less diverse than speech, and
# with a lower agreement than four straight glides.
