"""Does a transcript fit its audio? Forced alignment always returns a path, so the path must be questioned."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from tonebook.alignment.evidence import BLANK, STEP
from tonebook.alignment.letters import letter_path
from tonebook.alignment.passages import Passage
from tonebook.alignment.phone_model import STATES, chain_of, train
from tonebook.alignment.viterbi import Chain, best_path

_DECOYS = 24
_LEAD, _LEAD_A_SYLLABLE = 3.0, 0.35  # Standard deviations over the decoys; short transcripts cannot lead far.
_FEWEST_SYLLABLES, _FEWEST_TYPES = 4, 6  # Below these, decoys resemble the transcript too often.
_FEWEST_TRAINING_SECONDS = 8
_RUSHED_PHONES, _RUSHED_FRAMES = 12, 3.5
_DRAWN_OUT_FRAMES, _DRAWN_OUT_RATIO = 80, 6
_UNEXPLAINED_LETTERS = 8  # In one pause.
_SPARE_LETTERS = 5  # Beyond two for each phone.


def has_room(passage: Passage) -> bool:
    return STATES * len(passage.phones) <= len(passage.is_loud) and passage.spikes is not None


def timing_fault(passage: Passage, path: np.ndarray, chain: Chain) -> str | None:
    """What shows that the transcript has words too many or too few, if anything does."""
    frames = np.bincount(path, minlength=len(chain.sounds))
    phones = frames[~chain.optional].reshape(-1, STATES).sum(axis=1)
    run = np.ones(_RUSHED_PHONES) / _RUSHED_PHONES
    if len(phones) >= len(run) and np.convolve(phones, run, "valid").min() < _RUSHED_FRAMES:
        return "it has words that the audio has no time for"
    # Letters come late, so those at the start of a pause still belong to the word before.
    best = passage.evidence.letters.argmax(axis=1)
    written = 2 * np.flatnonzero(best != BLANK)
    is_wordy = (
        np.count_nonzero((best != BLANK) & (np.diff(best, prepend=BLANK) != 0)) > 2 * len(phones) + _SPARE_LETTERS
    )
    written = written[passage.is_loud[written] & (path[written] == path[np.maximum(written - 10, 0)])]
    in_pauses = np.bincount(path[written], minlength=len(chain.sounds))[chain.optional]
    drawn_out = phones.max() > max(_DRAWN_OUT_FRAMES, _DRAWN_OUT_RATIO * np.median(phones))
    if is_wordy or drawn_out or in_pauses.max() >= _UNEXPLAINED_LETTERS:
        return "the audio has speech that it lacks"
    return None


class Judge:
    """Sets a transcript against decoys made of the corpus's own syllables.

    A clear lead on the CTC model's letters settles it. Otherwise each half of the passages is judged by a model
    of the other half, which has not learnt its mistakes; with too little speech for that, the letters judge alone.
    """

    def __init__(self, passages: Sequence[Passage], *, lag: int) -> None:
        self._by_length: dict[int, list[np.ndarray]] = defaultdict(list)
        syllables = [syllable for passage in passages for syllable in passage.syllables]
        for syllable in syllables:
            self._by_length[len(syllable)].append(syllable)
        self._has_decoys = len({tuple(syllable) for syllable in syllables}) >= _FEWEST_TYPES
        halves = (passages[1::2], passages[0::2])
        seconds = min(sum(passage.is_loud.sum() for passage in half) for half in halves) * STEP
        self._models = [train(half, lag=lag) for half in halves] if seconds >= _FEWEST_TRAINING_SECONDS else []

    def _lead(self, passage: Passage, score: Callable[[np.ndarray], float]) -> float:
        """By how many standard deviations the transcript's phones outscore the decoys'."""
        random = np.random.default_rng(0)
        pools = [self._by_length.get(len(syllable), [syllable]) for syllable in passage.syllables]
        decoys = [score(np.concatenate([pool[random.integers(len(pool))] for pool in pools])) for _ in range(_DECOYS)]
        return float((score(passage.phones) - np.mean(decoys)) / (np.std(decoys) + 1e-9))

    def is_other_speech(self, passage: Passage, position: int = 0) -> bool:
        """`position` is the passage's place among those that the judge was given."""
        if len(passage.syllables) < _FEWEST_SYLLABLES or not self._has_decoys:
            return False
        needed = min(_LEAD, _LEAD_A_SYLLABLE * len(passage.syllables))
        by_letters = self._lead(passage, lambda phones: letter_path(passage.letter_scores, phones)[1])
        if by_letters >= _LEAD or not self._models:
            return by_letters < needed * 2 / 3
        scores, ends = self._models[position % 2].scores(passage), passage.word_ends
        return (
            self._lead(passage, lambda phones: best_path(scores, chain_of(passage, phones, pause_after=ends))[1])
            < needed
        )
