# %% [markdown]
# # The recorded study: connected Mandarin and Vietnamese
#
# This page was recorded from the `open` profile. It uses read sentences from Common Voice, aligned from their
# transcripts alone. These are small, noisy **stand-ins** for the paper's corpora, and the models are not the
# paper's either. The models run in bfloat16, and are read by a linear probe.
#
# ## Mandarin

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import confounds, corpora
from tonebook.chapters.tone_encoding import comparisons, report


def show_run(tables: dict) -> None:
    accuracy, best, kinds = tables["accuracy"], tables["best_layers"], tables["features"]
    guessed = tables["confounds"]
    corpora.show_saved(tables)
    if len(tables["left_out"]):
        tonebook.show(corpora.left_out(tables["left_out"], "Left out of the task"))
    report.show_contours(tables["contours"])
    confounds.show_confounds(guessed)
    report.show_layers(accuracy, kinds)
    tonebook.show(report.leaders(best, kinds))
    tonebook.show(report.losses(comparisons.lost_by_last_layer(accuracy, kinds)))
    report.show_scores(best)
    report.show_leads(tables["boosted"], tables["boosted_leads"])
    verdicts = comparisons.judge_orderings(tables["comparisons"], guessed)
    report.show_verdicts(verdicts, tables["corpus"]["stands_in_for"].fillna("")[0])
    tonebook.show(report.gaps(comparisons.protocol_gaps(tables["protocols"])))


record = tonebook.recorded("tone_encoding")
tonebook.show(record.describe())
show_run(record.tables)

# %% [markdown]
# ## Vietnamese
#
# Vietnamese spelling marks the tone, so there is no text baseline. The tones are ngang (1), huyền (2), hỏi (3),
# ngã (4), sắc (5) and nặng (6). Following the paper, sắc and nặng count as tones 7 and 8 before a stop.

# %% tags=["remove-input"]
show_run(tonebook.recorded("tone_encoding", "vietnamese").tables)

# %% [markdown]
# ## BERT on the paper's own text
#
# The paper's text baseline needs no audio, so here it runs on the transcripts of THCHS-30 itself.

# %% tags=["remove-input"]
report.show_text_baseline(*(record.tables[name] for name in ("text_baseline", "text_corpus", "text_skip_counts")))

# %% [markdown]
# ## What it means
#
# The paper's main finding carries over: models that never needed tone hold it all the same. The last layer of
# wav2vec2-base-960h gives nearly all of it up, while that of whisper-tiny.en keeps most. The multilingual Whisper leads
# clearly on Mandarin, and not on Vietnamese.
#
# The English models' middle layers beat a normalised F0 contour **under a linear classifier**, and that is all that
# the layer curves show. The contour is of one syllable, while the models hear its neighbours, and a flexible classifier
# gets more from F0 than a linear one: gradient boosting closes much of the gap. We have not yet given it the
# neighbours. So this is no evidence that the models know more of tone than F0 can tell.
#
# The paper's two acoustic baselines are weak here. With so many voices and so little speech, both stay within
# a few points of the majority class. BERT does somewhat better than that class without hearing anything, so a small lead
# over it is no proof that a model listens to pitch.
