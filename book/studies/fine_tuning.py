# %% [markdown]
# # The recorded study: single Mandarin syllables
#
# This is [the chapter](../../notebooks/fine_tuning) with three seeds, recorded from the `open` profile. The model is the encoder of
# whisper-tiny.en, a small recogniser of English. All of it learns to spell Mandarin, once with tone marks and once without. A *probe*,
# which is a linear classifier, then names each syllable's tone from each layer.
#
# Model and speech are **stand-ins** for the paper's. The speech is the book's own: single syllables, read by one man and one woman from
# Taiwan. Each seed keeps another third of the syllable types out of training, so every token is tested once.
#
# ## Did it learn?

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters import confounds, corpora
from tonebook.chapters.fine_tuning import report

corpora.show_saved(record := tonebook.recorded("fine_tuning"))
tables = record.tables
tonebook.show(confounds.describe(tables["confounds"]))
report.show_training(tables)

# %% [markdown]
# The tones are learnt far better than the letters, since every tested syllable is new and the tones are only four. A single seed's two arms can differ in
# letter errors by more than the check allows their means, in either direction. We also tried these seeds with 200 steps and Whisper's usual learning rates. One seed
# failed the check on tones, so that run tested nothing, though its effect had the same sign.
#
# ## What the tone marks do

# %% tags=["remove-input"]
report.show_changes(tables["effects"], tables["baselines"])
report.show_last_layer(tables["effects"])
report.say_outcome(tables)

# %% [markdown]
# The arms are alike in the first two layers, and part more with each layer after that. The marks do not push the model past its own best layer or past the
# phonetician's baseline, both of which are near the ceiling on single syllables. What they change is whether tone survives to the output.
#
# ## The control: consonants
#
# Both arms have to write the consonants. If the marks only made a better model all round, these would gain too.

# %% tags=["remove-input"]
report.show_changes(tables["control"], tables["baselines"], "consonant")
report.show_last_layer(tables["control"], "Consonant accuracy in the last layer.")

# %% [markdown]
# They do not. If anything, the arm with marks is a little worse at consonants.
#
# ## What has not been run
#
# Tones in sentences are far harder than these, and the paper's evidence is from sentences. The chapter can train on hours of them, test on new
# speakers, add an arm on English, and probe another language. None of that has been recorded, so the paper's claims on English and on
# Vietnamese are not tested. [The manual](../../docs/training.md#on-sentences) gives the commands.
