"""Scores of held-out answers. Intervals are 95%, from resampling speakers, and words where they are known."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve

from tonebook.acoustics.design import bootstrap_of
from tonebook.errors import InputError, suggestion
from tonebook.resampling import bounds, confusion_shares

SCORE = "score_"
_ROC_GRID = np.linspace(0, 1, 26) ** 2  # Dense where good classifiers differ.


def _keys(predictions: pd.DataFrame) -> list[str]:
    return list(predictions.loc[:, :"held_out"])[:-1]


def _parts(predictions: pd.DataFrame) -> dict[Any, pd.DataFrame]:
    return dict(list(predictions.groupby(_keys(predictions), sort=False, dropna=False)))


def _table(
    predictions: pd.DataFrame, rows_of: Callable[[Any, pd.DataFrame], Iterable[Any]], names: str
) -> pd.DataFrame:
    rows = [(*key, *row) for key, part in _parts(predictions).items() for row in rows_of(key, part)]
    return pd.DataFrame(rows, columns=[*_keys(predictions), *names.split()])


def _numbered(part: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The actual and the predicted tones as numbers, and their names."""
    scored = part.filter(regex=f"^{SCORE}").iloc[0].dropna().index
    tones = pd.Index(sorted(name.removeprefix(SCORE) for name in scored))
    return tones.get_indexer(part["tone"]), tones.get_indexer(part["predicted"]), list(tones)


def _counts(part: pd.DataFrame, cell_of: np.ndarray | int = 0) -> np.ndarray:
    """[cell, (correct, actual, predicted), tone]."""
    actual, predicted, tones = _numbered(part)
    counts = np.zeros((np.max(cell_of) + 1, 3, len(tones)))
    for kind, (tone, weight) in enumerate([(actual, actual == predicted), (actual, 1), (predicted, 1)]):
        np.add.at(counts[:, kind], (np.asarray(cell_of), tone), weight)
    return counts


def _macro(numerator: np.ndarray, denominator: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The mean ratio over the tones that were tested; 0 for a tone that was never answered."""
    return (numerator / np.maximum(denominator, 1e-12)).sum(axis=-1) / (actual > 0).sum(axis=-1)


def _f1(counts: np.ndarray) -> np.ndarray:
    correct, actual, predicted = np.moveaxis(counts, -2, 0)
    return _macro(2 * correct, actual + predicted, actual)


def macro_f1(part: pd.DataFrame) -> float:
    return float(_f1(_counts(part))[0])


def _resampled_f1(parts: dict[Any, pd.DataFrame]) -> dict[Any, np.ndarray]:
    """Answers to the same tokens get the same resamples, so that their differences are paired."""
    alike = defaultdict(list)
    resampled: dict[Any, np.ndarray] = {}
    for key, part in parts.items():
        alike[tuple(part.index), tuple(part["speaker"].unique()), *_numbered(part)[2]].append(key)
    for keys in alike.values():
        bootstrap = bootstrap_of(parts[keys[0]])
        counts = np.stack([_counts(parts[key], bootstrap.cell_of) for key in keys], axis=1)
        resampled |= zip(keys, _f1(bootstrap.totals(counts)).T, strict=True)
    return resampled


def score_predictions(predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each classifier. Macro F1 weighs all tones equally, and its 95% interval resamples speakers and words.

    :param predictions: from `predict_tones`.
    :returns: a row for each classifier, feature set and group, with `macro_f1`, `ci_low`, `ci_high`, `accuracy`,
        `micro_f1`, `macro_precision`, `macro_recall`, what was `held_out`, and the number of tokens `tested`.

    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> tonebook.score_predictions(tonebook.predict_tones(tokens))["accuracy"].item()
    1.0
    """
    resampled = _resampled_f1(_parts(predictions))

    def summary(key: Any, part: pd.DataFrame) -> list[Any]:
        correct, actual, predicted = counts = _counts(part)[0]
        accuracy = correct.sum() / actual.sum()  # With one label a token, this is micro F1 too.
        means = _macro(correct, predicted, actual), _macro(correct, actual, actual)
        return [(_f1(counts), *bounds(resampled[key]), accuracy, accuracy, *means, part["held_out"].iloc[0], len(part))]

    names = "macro_f1 ci_low ci_high accuracy micro_f1 macro_precision macro_recall held_out tested"
    return _table(predictions, summary, names)


def compare_classifiers(
    predictions: pd.DataFrame, *, by: str = "classifier", first: str | None = None, second: str | None = None
) -> pd.DataFrame:
    """Paired differences in macro F1 on the same tokens: `first` minus each other, or each other minus `second`.

    :param predictions: from `predict_tones`.
    :param by: `classifier` or `feature_set`.
    :param first: a value of that column, from which the others are subtracted.
    :param second: or one that is subtracted from the others.
    :returns: a row for each of the others, with `difference`, `ci_low` and `ci_high` (95%).

    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> predictions = tonebook.predict_tones(tokens, features=["shape", "level"])
    >>> tonebook.compare_classifiers(predictions, by="feature_set", first="level")["difference"].round(2).item()
    0.67
    """
    if by not in ("classifier", "feature_set") or (first is None) == (second is None):
        raise InputError("Compare by classifier or by feature_set, and name either `first` or `second`.")
    named, sign = (str(second), 1) if first is None else (first, -1)
    if len(predictions) and named not in set(predictions[by]):
        raise InputError(f"There is no {by} {named!r}. {suggestion(named, predictions[by].unique())}")
    parts, place = _parts(predictions), _keys(predictions).index(by)
    resampled = _resampled_f1(parts)

    def difference(key: Any, part: pd.DataFrame) -> list[Any]:
        other = (*key[:place], named, *key[place + 1 :])
        gap, gaps = macro_f1(part) - macro_f1(parts[other]), resampled[key] - resampled[other]
        return [(sign * gap, *bounds(sign * gaps))] * (key != other)

    return _table(predictions, difference, "difference ci_low ci_high")


def _one_against_rest(part: pd.DataFrame) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    tones = sorted(part["tone"].unique())
    return {tone: ((part["tone"] == tone).to_numpy(), part[SCORE + tone].to_numpy()) for tone in tones if tones[1:]}


def score_tones(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Show which tones are hard.

    :param predictions: from `predict_tones`.
    :returns: three tables. `tone_metrics` has each tone's `precision`, `recall`, `f1` and `auc` (the area under its
        ROC curve against the rest). `confusions` is for `plot.confusions`, and `roc` for `plot.roc`.

    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> tonebook.score_tones(tonebook.predict_tones(tokens))["tone_metrics"][["tone", "recall", "auc"]]
      tone  recall  auc
    0    H     1.0  1.0
    1    L     1.0  1.0
    """

    def by_tone(_: Any, part: pd.DataFrame) -> Iterable[Any]:
        areas = {tone: roc_auc_score(*answers) for tone, answers in _one_against_rest(part).items()}
        for tone, correct, actual, said in zip(_numbered(part)[2], *_counts(part)[0], strict=True):
            if actual:
                yield tone, correct / max(said, 1), correct / actual, 2 * correct / (actual + said), areas.get(tone)

    def curves(_: Any, part: pd.DataFrame) -> Iterable[Any]:
        for tone, answers in _one_against_rest(part).items():
            rates = np.interp(_ROC_GRID, *roc_curve(*answers)[:2])
            yield from ((tone, *point) for point in zip(_ROC_GRID, rates, strict=True))

    return {
        "tone_metrics": _table(predictions, by_tone, "tone precision recall f1 auc"),
        "confusions": _table(
            predictions, lambda _, part: confusion_shares(*_numbered(part)).values, "actual predicted share"
        ),
        "roc": _table(predictions, curves, "tone false_positive_rate true_positive_rate"),
    }
