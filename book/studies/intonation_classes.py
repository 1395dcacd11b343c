# %% [markdown]
# # The recorded run: German and English read speech
#
# What follows was recorded from the `open` profile, and does not change with the parameters. We found no public
# copy of the paper's radio news, so these are **stand-ins**, with the paper's numbers of classes.
#
# ## German sentences
#
# Kerstin is one woman who reads unconnected sentences. Only this run is repeated at the paper's own design, and it
# has no text model.

# %% tags=["remove-input"]
import tonebook
from tonebook.chapters.intonation_classes import report

report.show_record(tonebook.recorded("intonation_classes", "german"))

# %% [markdown]
# ## English sentences
#
# Kathleen is one American woman who reads the CMU Arctic sentences, which come from novels.

# %% tags=["remove-input"]
report.show_record(tonebook.recorded("intonation_classes", "english"))

# %% [markdown]
# ## What it means
#
# **Text tells little of the class.** On the phrases as we cut them, no classifier clearly beats the largest class. The
# intervals leave room for about two points in German, and three in English. The method does find what is known to be
# there: the classes and the parts of speech each tell a sentence's last phrase from the others, though the English classes
# do so only weakly.
#
# **Short phrases do better.** With German cut to the paper's length, the network beats the largest class by about seven points, with
# less than half the paper's accuracy. We did not separate what the tags add there from what length does. With only the
# paper's 708 phrases that gain cannot be seen.
#
# **A leak scores without any signal.** At the paper's design, with labels dealt out at random, the leaked network comes
# within about eight points of the paper's best, and leaked Bayes matches the paper's Bayes. With the real English
# labels the leak passes the paper's best. So a high score alone does not show that text predicts intonation.
#
# **That does not show that the paper leaked.** A leak does not give its order of classifiers. The perceptron is last in both,
# but the paper's C4.5 beats Bayes, its network leads Bayes by ten points, and its perceptron is no better than the largest
# class. With a leak, C4.5 falls below Bayes, the network is within about two points of Bayes, and the perceptron is far
# above the largest class. We do not know what its author did, and a newsreader may be more predictable than these voices.
#
# **Resets are mostly arithmetic.** Register alone passes the paper's r, because a reset is measured from it. The other
# predictors do add to it, but most of that comes from the following slope, whose line also sets the reset.
