"""Set part of a corpus aside, so that a model can be trained on the rest and still be probed fairly."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook.errors import InputError
from tonebook.probing.splits import FOLDS, Split, fold_turns
from tonebook.probing.task import Task

THIRDS = 3
ENOUGH_SPEAKERS = 6


class Reserve(NamedTuple):
    """Masks over the rows of `corpus.syllables`."""

    types: np.ndarray  # Its syllable type is reserved.
    speakers: np.ndarray | None  # Its speaker is reserved. None where there are too few to spare any.

    @property
    def for_pretraining(self) -> np.ndarray:
        """No label is involved, so only the audio must differ: other speakers, or else other syllables."""
        return ~(self.types if self.speakers is None else self.speakers)

    @property
    def for_fine_tuning(self) -> np.ndarray:
        return ~self.types & self.for_pretraining

    @property
    def for_testing(self) -> np.ndarray:
        return self.types & ~self.for_pretraining


def _in_third(values: pd.Series, turn: int, seed: int) -> np.ndarray:
    codes = pd.factorize(values, sort=True, use_na_sentinel=False)[0]
    return (np.random.default_rng([seed, turn // THIRDS]).permutation(codes.max() + 1) % THIRDS == turn % THIRDS)[codes]


def reserve(syllables: pd.DataFrame, *, turn: int = 0, seed: int = 0) -> Reserve:
    """A third of the syllable types, and of the speakers. Three turns in a row reserve different thirds."""
    has_enough = syllables["speaker"].nunique() >= ENOUGH_SPEAKERS
    speakers = _in_third(syllables["speaker"], turn, seed) if has_enough else None
    return Reserve(_in_third(syllables["segments"], turn, seed), speakers)


def reserved_split(task: Task, reserved: Reserve, *, seed: int) -> Split:
    """The probe trains on what fine-tuning may hear. Its inner folds keep syllable types apart."""
    train, test = (np.flatnonzero(mask[task.units.index]) for mask in (reserved.for_fine_tuning, reserved.for_testing))
    groups = task.codes(task.group_by)
    inner = fold_turns(train, (np.random.default_rng(seed).permutation(groups.max() + 1) % FOLDS)[None, groups])
    if not (len(test) and inner):
        raise InputError("With a third of the syllables and speakers set aside, too few are left to probe. Add data.")
    return Split(train, test, inner)
