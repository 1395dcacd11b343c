"""How well a label can be guessed without listening. A classifier has to beat that to say anything of sound."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, check_cv

from tonebook.errors import InputError, suggestion
from tonebook.resampling import group_interval

MAJORITY = "majority class"
NONE, PARTIAL, COMPLETE = "none", "partial", "complete"
NOTABLE = 0.05  # Of accuracy, above the majority class.
_COMPLETE_SHARE = 0.9  # Of the way from the majority class to a perfect score.
_FACTS = ("speaker", "recording", "duration", "coda")
_BINS = 10


def _codes(values: pd.Series) -> np.ndarray:
    return pd.factorize(values.astype("str"), sort=True, use_na_sentinel=False)[0]


def _levels(values: pd.Series, used: np.ndarray) -> np.ndarray:
    """A number for each value, or for each tenth of a measurement."""
    kinds = {"duration": "fiu", "speaker": "", "recording": ""}.get(str(values.name), "f")
    if values.dtype.kind not in kinds or values.iloc[used].isna().all():
        return _codes(values)
    return np.searchsorted(np.nanquantile(values.iloc[used], np.linspace(0, 1, _BINS + 1)[1:-1]), values)


def _votes(levels: np.ndarray, classes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[level, class] counts. The classes' overall shares break ties, and answer for a level never seen."""
    counts = np.zeros((levels.max() + 1, classes.max() + 1))
    np.add.at(counts, (levels[rows], classes[rows]), 1)
    return counts + counts.sum(axis=0) / (len(rows) + 1)


def _within_speakers(speakers: np.ndarray, classes: np.ndarray, used: np.ndarray) -> float:
    """Accuracy of guessing each row's label from the same speaker's other rows."""
    votes = _votes(speakers, classes, used)[speakers[used]]
    votes[np.arange(len(used)), classes[used]] -= 1
    return float(np.mean(votes.argmax(axis=1) == classes[used]))


def _judge(scores: pd.DataFrame, *, tokens: float) -> pd.DataFrame:
    """Add the column `confound`. `within_speaker` counts if it is three standard errors above the majority class."""
    floor = scores.loc[scores["features"] == MAJORITY, "accuracy"].item()
    within = scores["within_speaker"]
    within = within.where(within > floor + 3 * np.sqrt(floor * (1 - floor) / tokens))
    gain = np.fmax(scores["accuracy"].where(scores["ci_low"] > floor), within) - floor
    levels = np.select([gain >= _COMPLETE_SHARE * (1 - floor), gain > NOTABLE], [COMPLETE, PARTIAL], NONE)
    return scores.assign(confound=levels)


def check_confounds(
    table: pd.DataFrame,
    *,
    target: str = "tone",
    facts: Sequence[str] | None = None,
    cv: Any = None,
    resample: Sequence[str] = (),
    guesses: Mapping[str, np.ndarray] | None = None,
) -> pd.DataFrame:
    """Guess a label from each of several facts alone, to see whether a classifier could score without listening.

    Holding speakers out hides a tie between speaker and label, but does not undo it: if each speaker says one
    tone, nothing can tell tones from voices. So the label is also guessed from the same speaker's other tokens.

    :param table: a row for each token.
    :param target: the column of labels.
    :param facts: the columns to guess from. Those of floats are cut into tenths. By default whichever the table has
        of `speaker`, `recording`, `duration` (or `start` and `end`) and `coda`.
    :param cv: the classifier's own splits: a scikit-learn splitter, or (train, test) row positions. By default,
        five shuffled folds.
    :param resample: the columns whose groups the intervals resample. By default, single rows.
    :param guesses: by name, the labels that other deaf models gave for the test rows, split after split.
    :returns: `features` (the fact), `accuracy`, `ci_low`, `ci_high`, `within_speaker` (an accuracy, for `speaker`
        only) and `confound`. The first row is the largest class of the tested rows. `confound` is `partial` where a
        fact is clearly over 5 points above that, `complete` where it goes nine tenths of the way to 100%, and
        else `none`. With a complete confound, no score is evidence about the label.

    >>> tokens = pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("1212") * 10})
    >>> tonebook.check_confounds(tokens)[["features", "accuracy", "confound"]]
             features  accuracy  confound
    0  majority class       0.5      none
    1         speaker       1.0  complete
    """
    if "duration" not in table and {"start", "end"} <= set(table):
        table = table.assign(duration=(table["end"] - table["start"]).round(6))
    facts = [name for name in _FACTS if name in table and name != target] if facts is None else facts
    for column in (target, *facts, *resample):
        if column not in table:
            raise InputError(f"The table has no column {column!r}. {suggestion(column, table.columns)}")
    labels = table[target].convert_dtypes().astype("str").replace("", "none")
    classes, is_labelled = _codes(labels), labels.notna().to_numpy()
    splitter = KFold(min(5, len(table)), shuffle=True, random_state=0) if cv is None else check_cv(cv)
    splits = [[rows[is_labelled[rows]] for rows in map(np.asarray, each)] for each in splitter.split(table, classes)]
    tested, used = np.concatenate([test for _, test in splits]), np.unique(np.concatenate(sum(splits, [])))
    right = {MAJORITY: classes[tested] == np.bincount(classes[tested]).argmax()}
    for fact in facts:
        levels = _levels(table[fact], used)
        answers = [_votes(levels, classes, train).argmax(axis=1)[levels[test]] for train, test in splits]
        right[fact] = np.concatenate(answers) == classes[tested]
    right |= {name: labels.to_numpy()[tested] == np.asarray(each, str) for name, each in (guesses or {}).items()}
    groupings = [_codes(table[column])[tested] for column in resample] or [tested]
    scores = pd.DataFrame({"features": list(right), "within_speaker": np.nan})
    scores[["accuracy", "ci_low", "ci_high"]] = group_interval(np.array(list(right.values())), groupings)
    if "speaker" in facts:
        within = _within_speakers(_codes(table["speaker"]), classes, used)
        scores.loc[scores["features"] == "speaker", "within_speaker"] = within
    return _judge(scores[["features", "accuracy", "ci_low", "ci_high", "within_speaker"]], tokens=len(used))


def is_confounded(confounds: pd.DataFrame) -> bool:
    """Whether some fact gives the label away, so that no score is evidence of it.

    :param confounds: from `check_confounds`.
    :returns: True if any of its facts is a `complete` confound.

    >>> tokens = pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("HHLL") * 10})
    >>> tonebook.is_confounded(tonebook.check_confounds(tokens))
    True
    """
    return "confound" in confounds and bool((confounds["confound"] == COMPLETE).any())
