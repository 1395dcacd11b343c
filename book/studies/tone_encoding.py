# %% [markdown]
# # The recorded study: connected Mandarin and Vietnamese
#
# This page was recorded from the `open` profile. It uses read sentences from Mozilla's Common Voice, aligned from their
# transcripts alone. These are noisy **stand-ins** for the paper's corpora, whose Mandarin had six times as many syllables.
#
# The models are not the paper's either. wav2vec2-base-960h heard English. The others are the encoders of Whisper, in three sizes: tiny, base and small.
# Each size has a multilingual version, which heard Mandarin and Vietnamese among many languages, and an English-only twin, whose name ends in *.en*.
# **All seven were trained to transcribe, where the paper's were only self-supervised.** That may itself change what they keep.
# They hear each sentence without the silence around it, and the Whispers without their usual padding to 30 s.
#
# ## A phonetician's baseline
#
# The baseline has a syllable's pitch (F0) contour and those of its neighbours, with duration, intensity and voice quality. Each
# model is read at its best layer by a *linear probe*, and by a small neural network, which the baseline gets too.
# Every score is on syllable types that the classifier never met.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import confounds, corpora
from tonebook.chapters.tone_encoding import comparisons, cue_report, report

runs = ("mandarin", "vietnamese", "vietnamese-south", "mandarin-cues", "mandarin-small")
mandarin, north, south, altered, small = (tonebook.recorded("tone_encoding", run) for run in runs)


def show_rivals(tables: dict) -> None:
    cue_report.show_rivals(tables["rivals"], tables["rival_leads"])
    cue_report.show_rival_leads(tables["rivals"], tables["rival_leads"])


def show_layers(tables: dict) -> None:
    report.show_layers(tables["accuracy"], tables["features"])
    report.show_twins(tables["twins"])


def show_findings(tables: dict) -> None:
    verdicts = comparisons.judge_orderings(tables["comparisons"], tables["confounds"], tables["best_layers"])
    report.show_verdicts(verdicts, tables["corpus"]["stands_in_for"].item())


corpora.show_saved(mandarin)
tonebook.show(corpora.left_out(mandarin.tables["left_out"], "Left out of the task"))
tonebook.show(confounds.describe(mandarin.tables["confounds"]))
show_rivals(mandarin.tables)

# %% [markdown]
# No English model clearly beats the baseline, under either classifier: wav2vec2 and whisper-tiny.en lose to it under the linear probe, and the two larger Whispers draw level. Every
# multilingual one wins. The neural network is untuned, and does worse than the linear probe on several models, so it sets no upper limit on what they hold.
#
# Each model adds to the baseline, so each holds something that these measurements lack. That need not be knowledge of tone: a model may follow the pitch where
# our tracker loses it, or know which consonant is bending it. The baseline, for its part, adds next to nothing to the two best models.
#
# ## Does a tone language help?

# %% tags=["remove-input"]
show_layers(mandarin.tables)
tonebook.show(report.losses(comparisons.lost_by_last_layer(mandarin.tables["accuracy"], mandarin.tables["features"])))

# %% [markdown]
# It does, three times over. At each size the model that has heard Mandarin beats its English-only twin, and its lead grows with size. Size helps the English-only
# models too, but about half as much. The twins also differ in how much speech they heard, and in many other languages, so the lead need not all be due to Mandarin.
#
# ## The paper's findings
#
# Its baselines are the linear probe on raw F0, on mel-frequency cepstral coefficients (MFCCs), and on BERT, a model that only reads the characters.
# The table of findings counts every model. For "every layer", the scorecard leaves out wav2vec2-base-960h, since the paper says that of models
# before fine-tuning.

# %% tags=["remove-input"]
report.show_contours(mandarin.tables["contours"])
report.show_scores(mandarin.tables["best_layers"])
show_findings(mandarin.tables)
tonebook.show(report.gaps(comparisons.protocol_gaps(mandarin.tables["protocols"])))

# %% [markdown]
# The paper's picture of depth carries over. The English models peak by the middle and then give tone up, wav2vec2 nearly all of it, while those that have
# heard Mandarin peak late and keep it. Its two acoustic baselines are weak here. With so many voices, raw F0 does no better than a guess, and MFCCs little better.
#
# ## Sandhi
#
# A third tone before another is spoken as a second: *nǐ hǎo* sounds like *ní hǎo*. Does a model hold the tone that is
# spoken, or the one in the dictionary?

# %% tags=["remove-input"]
cue_report.show_sandhi(mandarin.tables["sandhi"], mandarin.tables["sandhi_leads"])

# %% [markdown]
# At every model's best layer, a changed third tone is read as the spoken second tone far more often than as a third. The context helps that along, since the probe never met a third
# tone before another. In the last layers of the two larger multilingual Whispers, about a fifth are read as the dictionary's tone, which is more than in any English model.
# True second tones are recognised more often than changed ones. That may be a trace of the third tone, or only our labels: we infer sandhi from the transcript, and a
# speaker may not apply it across a phrase boundary. A probe that is trained to tell the two apart does no better than a guess on new syllables, from any model.
#
# ## How much speech does it take?

# %% tags=["remove-input"]
cue_report.show_training_sizes(mandarin.tables["training_sizes"])

# %% [markdown]
# For a fieldworker, the F0 contour gives most of what it can with a hundred labelled syllables, and the phonetician's baseline with ten thousand. A model that has
# heard the language needs far fewer than one that has not: with a hundred, the two larger multilingual Whispers match the baseline with all its data. That is one sample, at layers
# that were chosen on all the data, which a fieldworker would not have. The paper's raw F0 does not
# recover with data. Its MFCCs are still rising, and have only just left the majority class.
#
# ## What carries the tone?
#
# We altered the speech, and put it through a model again. Each alteration costs another pass, so **this and the next section are of whisper-tiny.en
# alone, on a fifth of the Mandarin.** The Common Voice clips may not be played here, so these are the alterations of the book's embedded speech.
# Resynthesis with the pitch unchanged is the control.

# %% tags=["remove-input"]
embedded = tonebook.load_corpus("sample-mandarin")
cue_report.play_alterations(embedded, tonebook.group_splits(embedded.syllables).task)
corpora.show_saved(altered)
cue_report.show_ablations(altered.tables["ablations"], altered.tables["ablation_effects"])

# %% [markdown]
# It is mostly pitch. Resynthesis itself costs nothing, and a monotone takes away three quarters of the lead over the
# majority class. The context is worth far less. When pitch and syllable disagree, the middle layers follow the pitch,
# though less than the F0 contour does, and the last layer is nearly torn between the two.
#
# ## Do the boundaries matter?
#
# Ours differ from [the Montreal Forced Aligner's](../../docs/aligner.md#against-the-montreal-forced-aligner)
# by a median of 10 ms on this corpus. Here they are moved further than that.

# %% tags=["remove-input"]
cue_report.show_boundaries(altered.tables["boundaries"])

# %% [markdown]
# The baseline's lead survives errors of 20 ms, and is gone at 40 ms: it needs good boundaries more than the model does.
#
# ## Vietnamese
#
# The tones are ngang (1), huyền (2), hỏi (3), ngã (4), sắc (5) and nặng (6). Following the paper, sắc and nặng count as tones 7 and 8 before a
# stop. The spelling marks the tone, so there is no text baseline. First the sentences that are marked as northern.

# %% tags=["remove-input"]
corpora.show_saved(north)
tonebook.show(confounds.describe(north.tables["confounds"]))
report.show_contours(north.tables["contours"])
show_rivals(north.tables)
show_layers(north.tables)
show_findings(north.tables)

# %% [markdown]
# Southern and central dialects merge hỏi and ngã, so in their sentences both are tone 3. This run has the linear probe and the boosted baseline alone.

# %% tags=["remove-input"]
corpora.show_saved(south)
tonebook.show(confounds.describe(south.tables["confounds"]))
report.show_contours(south.tables["contours"])
report.show_leads(south.tables["boosted"], south.tables["boosted_leads"])
show_layers(south.tables)

# %% [markdown]
# In both sets only the largest multilingual Whisper clearly beats its twin, and in the south the smallest is clearly behind. So on Vietnamese "a tone language
# helps" replicates in one pair of three, and the lead again grows with size. Whisper heard far less Vietnamese than Mandarin. In the south no linear probe clearly beats the
# phonetician's baseline. That set is the smallest and mixes dialects, which may be why. In the north, unlike in Mandarin, the two larger English
# Whispers do beat the baseline when both have the neural network.
#
# ## Two more controls
#
# A separate run, on a fifth of the Mandarin, has wav2vec2 with random weights, and gives the Whispers their usual padding.

# %% tags=["remove-input"]
corpora.show_saved(small)
report.show_scores(small.tables["best_layers"])

# %% [markdown]
# So it is training that brings tone to the surface. The paper's text baseline needs no audio, so that run also tried it on the transcripts of the
# paper's own corpus, THCHS-30.

# %% tags=["remove-input"]
report.show_text_baseline(*(small.tables[name] for name in ("text_baseline", "text_corpus", "text_skip_counts")))

# %% [markdown]
# BERT does somewhat better than the majority class without hearing anything, so a small lead over that class is no proof that a model listens to pitch.
