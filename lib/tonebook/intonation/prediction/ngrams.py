"""For each class, a model of tag sequences: interpolated uni-, bi- and trigrams with Good-Turing smoothing."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import KFold

_EDGE = 0  # Stands before and after every phrase.
Phrases = tuple[tuple[str, ...], ...]


def good_turing(counts: np.ndarray) -> np.ndarray:
    """Discounted counts c* = (c + 1) N(c + 1) / N(c), with the frequencies N smoothed by a power law (Gale's).

    Where the law does not fall steeply enough to discount anything, half a count is taken off instead.
    """
    values, frequencies = np.unique(counts[counts > 0], return_counts=True)
    slope = 0.0
    if len(values) > 1:
        neighbours = np.r_[0, values, 2 * values[-1] - values[-2]]
        slope = np.polyfit(np.log(values), np.log(2 * frequencies / (neighbours[2:] - neighbours[:-2])), 1)[0]
    seen = np.maximum(counts, 1)
    return np.where(counts > 0, seen * (1 + 1 / seen) ** (slope + 1) if slope < -1 else seen - 0.5, 0)


class TagSequences:
    """The phrases' tags, indexed once so that a model of any subset is a few counts."""

    def __init__(self, phrases: Sequence[Sequence[str]], tagset: int = 0) -> None:
        numbers = {tag: number for number, tag in enumerate(sorted({tag for tags in phrases for tag in tags}), 1)}
        padded = [[_EDGE, _EDGE, *(numbers[tag] for tag in tags), _EDGE] for tags in phrases]
        trigrams = np.array([tags[end - 3 : end] for tags in padded for end in range(3, len(tags) + 1)])
        self.phrases, self._tags, base = len(phrases), (tagset or len(numbers)) + 1, len(numbers) + 1
        self._phrase_at = np.repeat(np.arange(len(phrases)), [len(tags) + 1 for tags in phrases])
        self._orders = []  # The n-gram at each position, and each n-gram's history.
        for length in (1, 2, 3):
            grams, gram_at = np.unique(trigrams[:, -length:] @ base ** np.arange(length)[::-1], return_inverse=True)
            self._orders.append((gram_at, np.unique(grams // base, return_inverse=True)[1]))

    def probabilities(self, training: np.ndarray) -> np.ndarray:
        """P(tag | the two before it) at every position, under the model of the phrases marked in `training`."""
        used, smoothed, deleted = training[self._phrase_at], [], []
        for gram_at, history_of in self._orders:
            counts = np.bincount(gram_at[used], minlength=len(history_of))
            totals, seen = np.bincount(history_of, counts), np.bincount(history_of, counts > 0)
            discounted = good_turing(counts)
            kept = np.bincount(history_of, discounted)
            # What the discount frees goes in equal parts to the tags never seen after that history.
            unseen = (1 - kept / np.maximum(totals, 1)) / np.maximum(self._tags - seen, 1)
            divisor = np.where(seen == self._tags, kept, np.maximum(totals, 1))
            smoothed.append(np.where(counts > 0, discounted / divisor[history_of], unseen[history_of])[gram_at])
            deleted.append(((counts - 1) / np.maximum(totals[history_of] - 1, 1))[gram_at[used]])
        # Deleted interpolation: each training position votes for the order that predicts it best without it.
        votes = 1 + np.bincount(np.argmax(deleted, axis=0), minlength=3)
        return votes / votes.sum() @ smoothed

    def log_likelihoods(self, labels: np.ndarray, training: np.ndarray, classes: int) -> np.ndarray:
        """log P(tags | class) [phrase, class], from the phrases numbered in `training` alone."""
        known = np.full(self.phrases, -1)
        known[training] = labels[training]
        models = (self.probabilities(known == label) for label in range(classes))
        return np.column_stack([np.bincount(self._phrase_at, np.log(each)) for each in models])


@lru_cache(maxsize=2)  # A comparison of classifiers asks each of them for the same probabilities.
def _posteriors(training: Phrases, classes: tuple[int, ...], asked: Phrases | None, tagset: int) -> np.ndarray:
    """P(class | tags) for the phrases `asked`, or else for the training phrases, each from folds without it."""
    sequences, labels, rows = TagSequences(training + (asked or ()), tagset), np.array(classes), np.arange(len(classes))

    def given(fitted: np.ndarray) -> np.ndarray:
        prior = np.bincount(labels[fitted], minlength=labels.max() + 1) + 0.5
        return softmax(sequences.log_likelihoods(labels, fitted, len(prior)) + np.log(prior), axis=1)

    if asked:
        return given(rows)[len(rows) :]
    posteriors = np.empty((len(rows), labels.max() + 1))
    for fitted, held in KFold(5, shuffle=True, random_state=0).split(rows):
        posteriors[held] = given(fitted)[held]
    return posteriors


class NgramBayes(ClassifierMixin, BaseEstimator):
    """Bayes' rule over each class's model of tag sequences: uni-, bi- and trigrams, smoothed by Good-Turing.

    `X` is a table whose first column holds each phrase's tags. In a pipeline, that column becomes the classes'
    probabilities, and any others pass on. The next step learns from probabilities that were held out in five folds.

    :param tagset: how many different tags there are. By default, those seen in training and one more.

    >>> phrases = pd.DataFrame({"tags": [("DET", "NOUN"), ("VERB",)] * 5})
    >>> tonebook.NgramBayes().fit(phrases, ["fall", "rise"] * 5).predict(phrases[:2]).tolist()
    ['fall', 'rise']
    """

    def __init__(self, tagset: int | None = None) -> None:
        self.tagset = tagset

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self._phrases, self._labels = tuple(map(tuple, X.iloc[:, 0])), tuple(labels.tolist())
        seen = len({tag for tags in self._phrases for tag in tags})
        self._tagset = max(self.tagset, seen) if self.tagset else seen + 1
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return _posteriors(self._phrases, self._labels, tuple(map(tuple, X.iloc[:, 0])), self._tagset).copy()

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        return np.column_stack([self.predict_proba(X), X.iloc[:, 1:].to_numpy(float)])

    def fit_transform(self, X: pd.DataFrame, y: ArrayLike) -> np.ndarray:
        self.fit(X, y)
        held_out = _posteriors(self._phrases, self._labels, None, self._tagset)
        return np.column_stack([held_out, X.iloc[:, 1:].to_numpy(float)])


def relative_entropies(tags: Iterable[Sequence[str]], labels: ArrayLike) -> pd.DataFrame:
    """How much the classes' models of tag sequences differ.

    :param tags: each phrase's.
    :param labels: each phrase's class.
    :returns: the extra `bits` a phrase that one class's `sequences` cost under another's `model`. The `estimate` is
        `in sample`, or `held out` in ten folds.

    >>> table = tonebook.relative_entropies([("DET", "NOUN"), ("VERB",)] * 10, ["fall", "rise"] * 10)
    >>> print(table.query("sequences != model")["bits"].min() > 5)
    True
    """
    sequences, (codes, names) = TagSequences(list(tags)), pd.factorize(pd.Series(labels), sort=True)
    rows, everything = [], np.arange(len(codes))
    estimates = {"in sample": sequences.log_likelihoods(codes, everything, len(names))}
    estimates["held out"] = np.empty_like(estimates["in sample"])
    for fitted, held in KFold(10, shuffle=True, random_state=0).split(everything):
        estimates["held out"][held] = sequences.log_likelihoods(codes, fitted, len(names))[held]
    for estimate, likelihoods in estimates.items():
        for own, name in enumerate(names):
            means = likelihoods[codes == own].mean(axis=0) / np.log(2)
            rows += [(estimate, name, other, means[own] - mean) for other, mean in zip(names, means, strict=True)]
    return pd.DataFrame(rows, columns=["estimate", "sequences", "model", "bits"])
