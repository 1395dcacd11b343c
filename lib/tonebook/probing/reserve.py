"""Set part of a corpus aside, so that a model can be trained on the rest and still be probed fairly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tonebook.errors import InputError
from tonebook.probing.layers import Experiment
from tonebook.probing.splits import FOLDS, Split, fold_turns
from tonebook.probing.task import make_task

THIRDS = 3
ENOUGH_SPEAKERS = 6
ENOUGH_TOKENS = 10  # For a speaker to count: a stray row must not change the design.


@dataclass(frozen=True, repr=False)
class Reserve:
    """What `reserve` returns. `types` and `speakers` are true for the rows whose type, or speaker, is set aside."""

    syllables: pd.DataFrame
    types: np.ndarray
    speakers: np.ndarray | None  # None where there are too few to spare any.
    seed: int

    @property
    def for_pretraining(self) -> np.ndarray:
        """Rows that training without labels may hear: those of other speakers, or else of other types."""
        return ~(self.types if self.speakers is None else self.speakers)

    @property
    def for_fine_tuning(self) -> np.ndarray:
        """Rows that training with labels may hear: neither the type nor the speaker is set aside."""
        return ~self.types & self.for_pretraining

    @property
    def for_testing(self) -> np.ndarray:
        """Rows whose type is set aside, and their speaker too if any are."""
        return self.types & ~self.for_pretraining

    def splits(self, *, target: str = "tone", exclude: Sequence[str] = ()) -> Experiment:
        """One split for `fit_probes`, from `for_fine_tuning` to `for_testing`. Inner folds keep types apart.

        :param target: the column to predict.
        :param exclude: labels to leave out.
        """
        task = make_task(self.syllables, target=target, exclude=exclude)
        train, test = (np.flatnonzero(mask[task.units.index]) for mask in (self.for_fine_tuning, self.for_testing))
        groups = task.codes(task.group_by)
        folds = np.random.default_rng(self.seed).permutation(groups.max() + 1) % FOLDS
        if not (len(test) and len(train) and (inner := fold_turns(train, folds[None, groups]))):
            raise InputError("With a third of the syllables and speakers set aside, too few are left. Add data.")
        return Experiment(task, [[Split(train, test, inner)]])


def _in_third(values: pd.Series, turn: int, seed: int) -> np.ndarray:
    codes = pd.factorize(values, sort=True, use_na_sentinel=False)[0]
    return (np.random.default_rng([seed, turn // THIRDS]).permutation(codes.max() + 1) % THIRDS == turn % THIRDS)[codes]


def reserve(syllables: pd.DataFrame, *, turn: int = 0, seed: int = 0) -> Reserve:
    """Set aside a third of the syllable types, and a third of the speakers if six or more have ten tokens each.

    :param syllables: with the columns `segments` and `speaker`, such as `corpus.syllables`.
    :param turn: 0, 1 and 2 set aside different thirds. Later turns deal again.
    :param seed: for the dealing.
    :returns: a `Reserve`, with masks for `cut_clips` and `splits` for a probe.

    >>> syllables = pd.DataFrame({"segments": np.arange(90) // 6, "speaker": np.arange(90) % 6})
    >>> reserved = tonebook.reserve(syllables)
    >>> print(reserved.for_fine_tuning.sum(), reserved.for_testing.sum())
    40 10
    """
    has_enough = (syllables["speaker"].value_counts() >= ENOUGH_TOKENS).sum() >= ENOUGH_SPEAKERS
    speakers = _in_third(syllables["speaker"], turn, seed) if has_enough else None
    return Reserve(syllables, _in_third(syllables["segments"], turn, seed), speakers, seed)
