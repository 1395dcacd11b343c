"""A recording and its words, cut at pauses into passages that are aligned one by one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tonebook.alignment.evidence import STEP, Evidence, is_loud
from tonebook.alignment.letters import letter_scores, spikes
from tonebook.languages.records import Word
from tonebook.pauses import LONGEST, cut


@dataclass(frozen=True, eq=False)
class Passage:
    first_frame: int
    evidence: Evidence
    words: list[Word]
    inventory: dict[str, int]  # Every phone of the corpus, numbered.
    is_romanised: bool  # Its phones may be the letters of a spelling, and not IPA.

    @cached_property
    def syllables(self) -> list[np.ndarray]:
        """Each syllable's phones, by number."""
        every = [syllable for word in self.words for syllable in word.syllables]
        return [np.array([self.inventory[phone] for phone in syllable.phones]) for syllable in every]

    @cached_property
    def phones(self) -> np.ndarray:
        return np.concatenate(self.syllables)

    @cached_property
    def word_ends(self) -> np.ndarray:
        """How many phones have been said at the end of each word."""
        return np.cumsum([sum(len(syllable.phones) for syllable in word.syllables) for word in self.words])

    @cached_property
    def letter_scores(self) -> np.ndarray:
        return letter_scores(self.evidence.letters, list(self.inventory), is_romanised=self.is_romanised)

    @cached_property
    def spikes(self) -> np.ndarray | None:
        return spikes(self.letter_scores, self.phones)

    @cached_property
    def is_loud(self) -> np.ndarray:
        return is_loud(self.evidence.cepstra)


def passages(whole: Passage) -> Iterator[Passage]:
    """Consecutive passages of about 30 s at most, which meet at the quietest moment between two words."""
    frames = len(whole.evidence.cepstra)
    if frames * STEP <= LONGEST or whole.spikes is None:
        yield whole
        return
    spans = np.column_stack([whole.spikes[[0, *whole.word_ends[:-1]]], whole.spikes[whole.word_ends - 1]])
    level = np.convolve(whole.evidence.cepstra[:, 0], np.ones(5), mode="same")
    start = 0
    for _, _, words in cut(spans * STEP, frames * STEP):
        end = frames
        if words.stop < len(spans):
            after, before = spans[words.stop - 1, 1] + 2, spans[words.stop, 0] + 1
            end = int(after + np.argmin(level[after:before])) // 2 * 2
        evidence = Evidence(whole.evidence.letters[start // 2 : end // 2], whole.evidence.cepstra[start:end])
        yield Passage(whole.first_frame + start, evidence, whole.words[words], whole.inventory, whole.is_romanised)
        start = end
