"""Which tokens a classifier is tested on: those of speakers, or of words, that it never saw."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.acoustics.design import codes, knows_words
from tonebook.errors import InputError, suggestion

Fold = tuple[np.ndarray, np.ndarray]
MOST_FOLDS = 20  # Past this many speakers, each fold leaves out several.
ENOUGH_SPEAKERS = 3  # With two, a classifier would learn from one voice.
BOTH = "speaker and word"
_UNITS = ("auto", "speaker", "word", "token", BOTH)


class Plan(NamedTuple):
    held_out: str
    folds: list[Fold]

    def can_train(self, tokens: pd.DataFrame) -> bool:
        tones = codes(tokens, "tone")
        return all(len(train) >= 5 and np.ptp(tones[train]) for train, _ in self.folds)


def unit_of(tokens: pd.DataFrame, wanted: str = "speaker") -> str:
    """The unit that is wanted, or else the largest that there are several of."""
    if wanted not in _UNITS:
        raise InputError(f"{wanted!r} cannot be held out. {suggestion(wanted, _UNITS)}")
    speakers, words = tokens["speaker"].nunique(), knows_words(tokens)
    if wanted == BOTH and speakers > 1 and words:
        return BOTH
    if wanted not in ("word", "token") and speakers >= (ENOUGH_SPEAKERS if wanted == "auto" else 2):
        return "speaker"
    return "word" if words and wanted != "token" else "token"


def _fold_numbers(groups: np.ndarray, tones: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Groups are shuffled, sorted by their first token's tone, and dealt, which spreads each tone over the folds."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(first))
    order = order[np.argsort(tones[first][order], kind="stable")]
    return (np.argsort(order) % folds)[group_of]


def group_folds(groups: np.ndarray, tones: np.ndarray, *, folds: int, seed: int) -> list[Fold]:
    numbers = _fold_numbers(groups, tones, folds, seed)
    return [(np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold)) for fold in np.unique(numbers)]


def _speakers_and_words(tokens: pd.DataFrame, seed: int) -> list[Fold]:
    """Every token is tested once, by a classifier that met neither its speaker nor its word."""
    tones, folds = codes(tokens, "tone"), []
    speakers = _fold_numbers(codes(tokens, "speaker"), tones, 5, seed)
    words = _fold_numbers(codes(tokens, "word"), tones, 3, seed)
    for speaker, word in sorted(set(zip(speakers, words, strict=True))):
        train, test = (speakers != speaker) & (words != word), (speakers == speaker) & (words == word)
        folds.append((np.flatnonzero(train), np.flatnonzero(test)))
    return folds


def plan_folds(tokens: pd.DataFrame, *, hold_out: str = "auto", cv: Any = None, seed: int = 0) -> Plan:
    """One speaker at a time, or a fifth of the words or tokens, unless `cv` divides them otherwise."""
    unit, tones = unit_of(tokens, hold_out), codes(tokens, "tone")
    if unit == BOTH:
        if cv is not None:
            raise InputError("A splitter takes one kind of group. Leave out `cv`, or hold out speakers or words.")
        return Plan(unit, _speakers_and_words(tokens, seed))
    groups = codes(tokens, unit)
    if cv is None:
        return Plan(unit, group_folds(groups, tones, folds=MOST_FOLDS if unit == "speaker" else 5, seed=seed))
    folds = list(cv.split(tones, tones, groups))
    is_apart = not any(np.isin(groups[test], groups[train]).any() for train, test in folds)
    return Plan(unit if is_apart else "token", folds)
