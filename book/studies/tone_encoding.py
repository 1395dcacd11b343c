# %% [markdown]
# # The recorded run: connected Mandarin and Vietnamese
#
# Everything above was computed for this page. What follows was recorded from the `open` profile, and does not
# change with the parameters. It uses read sentences from Common Voice, aligned from their transcripts alone.
# These are small, noisy **stand-ins** for the paper's corpora, and the models are not the paper's either.
#
# ## Mandarin

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.tone_encoding import report
from tonebook.runner import page

record = tonebook.recorded("tone_encoding")
page.say(record.describe())
report.show_study(record.tables)

# %% [markdown]
# ## Vietnamese
#
# Vietnamese spelling marks the tone, so there is no text baseline. The tones are ngang (1), huyền (2), hỏi (3),
# ngã (4), sắc (5) and nặng (6). Following the paper, sắc and nặng count as tones 7 and 8 before a stop.

# %% tags=["remove-input"]
report.show_study(tonebook.recorded("tone_encoding", "vietnamese").tables)

# %% [markdown]
# ## BERT on the paper's own text
#
# The paper's text baseline needs no audio, so here it runs on the transcripts of THCHS-30 itself.

# %% tags=["remove-input"]
report.show_text_baseline(record.tables)

# %% [markdown]
# ## What it means
#
# The paper's main finding carries over: models that never needed tone hold it all the same, and their middle layers
# beat even a normalised F0 contour. Their last layers give most of it up. The multilingual Whisper leads clearly on
# Mandarin, and not on Vietnamese.
#
# The paper's two acoustic baselines are weak opponents here. With so many voices and so little speech, both stay within
# a few points of the majority class. BERT does somewhat better than that class without hearing anything, so a small lead
# over it is no proof that a model listens to pitch.
