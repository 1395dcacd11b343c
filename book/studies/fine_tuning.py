# %% [markdown]
# # The recorded run: connected Mandarin and Vietnamese
#
# **This fine-tuning never learnt its tone marks, so it tests nothing.** It could show an effect only with at most
# 30% of held-out tones wrong in Mandarin, and 40% in Vietnamese. Every run misses that by far, and the scorecard
# lists the claims that rest on it as not tested.
#
# This is a longer run of [the chapter](../../notebooks/fine_tuning), recorded once from the `open` profile. The model is
# wav2vec2-base-960h, an English speech recogniser. Its top layers learn to spell another language, once with tone marks
# and once without. A *probe*, which is a linear classifier, then names each syllable's tone from each layer.
#
# The corpora are read sentences from Common Voice, a collection of volunteers' recordings. They are small **stand-ins** for
# the paper's (THCHS-30 and MAGICDATA for Mandarin, VIVOS for Vietnamese), and the paper's pairs of models were not run. This record has no check on confounds and no guessing level of
# its own. [The study of tone encoding](tone_encoding) has both for Common Voice, and the figures borrow its level.
#
# ## Mandarin

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import corpora
from tonebook.chapters.fine_tuning import check, report


def show_run(run: str) -> None:
    tables, about = tonebook.recorded("fine_tuning", run).tables, report.About.recorded(run)
    training, arms = tables["training"], tables["effects"].query("source == 'trained'")
    learnt = check.check_learning(training, tables["corpus"]["language"].item())
    outcome = check.outcome(arms, learnt, tables.get("confounds"))
    corpora.show_saved(tables)
    report.show_training(training, tables["training_log"], tables["design"], learnt, about.run_on)
    report.show_effects(arms, about)
    report.say_outcome(arms, tables["by_seed"], training["frozen_layers"].iloc[0], outcome)


record = tonebook.recorded("fine_tuning")
tonebook.show(record.describe())
show_run("mandarin")

# %% [markdown]
# ## Vietnamese

# %% tags=["remove-input"]
show_run("vietnamese")

# %% [markdown]
# In both languages the runs with marks spell as well as those without, and get most tones wrong. The layers that
# they could change receive little tone to work with. A fair test has to train the layers that still receive it, as
# `-p fine_tuning '{trained_layers: 12, steps: 10000}'` would on a GPU. That has not been run.
#
# ## The paper's contrast, in miniature
#
# The next chapter pre-trains two *miniatures*, tiny models of wav2vec2's kind: one on Mandarin Common Voice, and one on
# LibriSpeech's English audiobooks. Here each is
# fine-tuned on its own language, and probed for Mandarin tone. English has no tone marks, so its check is on letters.

# %% tags=["remove-input"]
runs = record.tables["miniature_training"]
report.show_runs(runs, check.check_learning(runs, "cmn", letters=True))
report.show_effects(record.tables["effects"].query("source == 'scratch'"), report.About.recorded("mandarin"))

# %% [markdown]
# Neither learnt to transcribe, so neither change says anything about the paper's claims.
