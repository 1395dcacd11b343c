# %% [markdown]
# # The recorded study: connected Mandarin and Vietnamese
#
# This page was recorded from the `open` profile. It uses read sentences from Mozilla's Common Voice, aligned from their
# transcripts alone. These are small, noisy **stand-ins** for the paper's corpora: its Mandarin had some thirty times as
# many syllables.
#
# The models are not the paper's either. wav2vec2-base-960h and whisper-tiny.en heard English, and whisper-tiny, of the
# same size as the second, heard many languages, Mandarin and Vietnamese among them. **All three were trained to transcribe,
# where the paper's were only self-supervised.** That may itself change what they keep. And with one matched pair of
# Whispers, "a tone language helps" has no replication here, and no trend with size.
#
# ## A phonetician's baseline
#
# The baseline has a syllable's F0 contour and those of its neighbours, with duration, intensity and voice quality. Each
# model is read at its best layer by a *linear probe*, and by a small neural network, which the baseline gets too.
# Every score is on syllable types that the classifier never met.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import confounds, corpora
from tonebook.chapters.tone_encoding import comparisons, cue_report, report

further = tonebook.recorded("tone_encoding", "mandarin-cues")
cues = further.tables
tonebook.show(further.describe())
corpora.show_saved(cues)
cue_report.show_rivals(cues["rivals"], cues["rival_leads"])
tonebook.show(cue_report.standing(cues["rivals"], cues["rival_leads"]))
cue_report.show_rival_leads(cues["rival_leads"])

# %% [markdown]
# The English models lose to the baseline, and the neural network does not rescue them. The multilingual one wins.
# Each adds to the baseline, so each holds something that these measurements lack. That need not be knowledge of
# tone: a model may follow the pitch where our tracker loses it, or know which consonant is bending it.
#
# ## What carries the tone?
#
# We altered the speech, and put it through whisper-tiny.en again. The Common Voice clips may not be played here, so
# this is what the alterations do to the book's embedded speech. Resynthesis with the pitch unchanged is the control.

# %% tags=["remove-input"]
embedded = tonebook.load_corpus("sample-mandarin")
cue_report.play_alterations(embedded, tonebook.group_splits(embedded.syllables).task)
cue_report.show_ablations(cues["ablations"], cues["ablation_effects"])

# %% [markdown]
# It is mostly pitch. Resynthesis itself costs nothing, and a monotone takes away three quarters of the lead over the
# majority class. The context is worth far less. When pitch and syllable disagree, the middle layers follow the pitch,
# though less than the F0 contour does, and the last layer is nearly torn between the two.
#
# ## Sandhi
#
# A third tone before another is spoken as a second: *nǐ hǎo* sounds like *ní hǎo*. Does a model hold the tone that is
# spoken, or the one in the dictionary?

# %% tags=["remove-input"]
cue_report.show_sandhi(cues["sandhi"], cues["sandhi_leads"])

# %% [markdown]
# It is read as the spoken second tone far more often than as a third, even in the model that has heard Mandarin. The
# context helps that along, since the probe never met a third tone before another. True
# second tones are recognised more often still. That may be a trace of the third tone, or only our labels: we infer
# sandhi from the transcript, and a speaker may not apply it across a phrase boundary.
#
# ## Boundaries, and the amount of speech
#
# Our boundaries differ from [the Montreal Forced Aligner's](../../docs/aligner.md#against-the-montreal-forced-aligner)
# by a median of 10 ms on this corpus. Here they are moved further than that.

# %% tags=["remove-input"]
cue_report.show_boundaries(cues["boundaries"])
cue_report.show_training_sizes(cues["training_sizes"])

# %% [markdown]
# The baseline's lead survives errors of 20 ms, and is gone at 40 ms: it needs good boundaries more than the model does.
#
# For a fieldworker, the F0 contour gives most of what it can with a few hundred labelled syllables. The baseline and
# the models still gain at several thousand, and the English models are closing in, so a larger corpus could change
# their order. The paper's raw F0 does not recover with data. Its MFCCs are still rising, but only to the majority class.
#
# ## Mandarin
#
# The rest of the page repeats the paper's own experiment, with the linear probe. These runs are separate ones: the models
# ran in bfloat16, Whisper's input was padded, and the syllable types were dealt into folds three times, not once. So
# their scores differ a little from those above. The tables of the paper's findings count every model. For "every layer",
# the scorecard leaves out wav2vec2-base-960h, since the paper says that of models before fine-tuning.

# %% tags=["remove-input"]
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
    tonebook.show(report.peaks(comparisons.peak_depths(accuracy, kinds)))
    tonebook.show(report.losses(comparisons.lost_by_last_layer(accuracy, kinds)))
    report.show_scores(best)
    report.show_leads(tables["boosted"], tables["boosted_leads"])
    verdicts = comparisons.judge_orderings(tables["comparisons"], guessed, tables["best_layers"])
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
# the layer curves show. On Mandarin, a phonetician's baseline beats them. It has not been recorded on Vietnamese, where
# gradient boosting had only the syllable's own contour.
#
# The paper's two acoustic baselines are weak here. With so many voices and so little speech, both stay within
# a few points of the majority class. BERT does somewhat better than that class without hearing anything, so a small lead
# over it is no proof that a model listens to pitch.
