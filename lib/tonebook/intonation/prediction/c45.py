"""Quinlan's C4.5 (release 8) for numeric features: gain ratio, pessimistic pruning and subtree raising."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtri, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_EQUAL = 1e-6  # Scores this close are a tie.
_DISTINCT = 1e-5  # No threshold falls between values this close.
_PRUNING_ALLOWANCE = 0.1  # Errors by which a simpler tree may be worse.


@dataclass
class _Node:
    rows: np.ndarray
    label: int
    feature: int = -1
    threshold: float = 0.0
    children: tuple["_Node", ...] = ()


def _bits(counts: np.ndarray) -> np.ndarray:
    """Entropy times the number of rows, along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


class C45(ClassifierMixin, BaseEstimator):
    """Quinlan's C4.5 decision tree, as a scikit-learn classifier. After `fit`, `leaves_` is the pruned tree's size.

    :param confidence: for pruning, C4.5's `-c`. Less prunes more.
    :param fewest: rows on each side of a cut, its `-m`.

    >>> tonebook.C45().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb")).leaves_
    2
    """

    def __init__(self, confidence: float = 0.25, fewest: int = 2) -> None:
        self.confidence = confidence
        self.fewest = fewest

    def fit(self, X: Any, y: Any) -> Self:
        self._values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, self._classes = np.unique(labels, return_inverse=True)
        self.tree_ = self._grow(np.arange(len(labels)))
        self._collapse(self.tree_)
        self._prune(self.tree_)
        self.leaves_ = len(self._leaves(self.tree_))
        del self._values, self._classes
        return self

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self._classes[rows], minlength=len(self.classes_))

    def _best_cut(self, rows: np.ndarray, feature: int) -> tuple[float, float, float] | None:
        """(gain, gain ratio, midpoint) of the feature's most informative threshold."""
        ordered = rows[np.argsort(self._values[rows, feature], kind="stable")]
        values, smallest = (
            self._values[ordered, feature],
            np.clip(0.1 * len(rows) / len(self.classes_), self.fewest, 25),
        )
        sizes = 1 + np.flatnonzero(values[:-1] + _DISTINCT < values[1:])
        sizes = sizes[np.minimum(sizes, len(rows) - sizes) > smallest - _EQUAL]
        if not len(sizes):
            return None
        below = np.eye(len(self.classes_))[self._classes[ordered]].cumsum(axis=0)
        gains = (_bits(below[-1]) - _bits(below[sizes - 1]) - _bits(below[-1] - below[sizes - 1])) / len(rows)
        best = np.argmax(gains > gains.max() - _EQUAL)
        gain = gains[best] - np.log2(len(sizes)) / len(rows)  # The cost of naming one threshold among so many.
        if gain < _EQUAL:
            return None
        size = sizes[best]
        return gain, gain * len(rows) / _bits(np.array([size, len(rows) - size])), values[size - 1 : size + 1].mean()

    def _sides(self, node: _Node, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        is_low = self._values[rows, node.feature] < node.threshold + _EQUAL
        return rows[is_low], rows[~is_low]

    def _grow(self, rows: np.ndarray) -> _Node:
        counts = self._counts(rows)
        node = _Node(rows, int(counts.argmax()))
        if len(rows) < 2 * self.fewest or counts.max() == len(rows):
            return node
        cuts = {feature: cut for feature in range(self._values.shape[1]) if (cut := self._best_cut(rows, feature))}
        if not cuts:
            return node
        # The ratio favours lopsided cuts, so only those of at least average gain compete.
        average = np.mean([gain for gain, _, _ in cuts.values()])
        ratios = {feature: ratio for feature, (gain, ratio, _) in cuts.items() if gain >= average - 1e-3}
        node.feature = next(feature for feature, ratio in ratios.items() if ratio > max(ratios.values()) - _EQUAL)
        column = self._values[:, node.feature]
        node.threshold = column[column < cuts[node.feature][2] + _EQUAL].max()  # A value that was really seen.
        node.children = tuple(map(self._grow, self._sides(node, rows)))
        return node

    def _leaves(self, node: _Node) -> list[_Node]:
        return [leaf for child in node.children for leaf in self._leaves(child)] or [node]

    def _errors(self, rows: np.ndarray) -> int:
        return int(len(rows) - self._counts(rows).max())

    def _collapse(self, node: _Node) -> None:
        if sum(self._errors(leaf.rows) for leaf in self._leaves(node)) >= self._errors(node.rows):
            node.children = ()
        for child in node.children:
            self._collapse(child)

    def _feared_errors(self, rows: np.ndarray) -> float:
        """The upper confidence limit of a leaf's errors."""
        count, errors, z = len(rows), self._errors(rows), -ndtri(self.confidence)
        if not errors:
            return count and count * (1 - self.confidence ** (1 / count))
        rate = (errors + 0.5) / count
        spread = z * np.sqrt(rate * (1 - rate) / count + z**2 / (4 * count**2))
        return float(count * (rate + z**2 / (2 * count) + spread) / (1 + z**2 / count))

    def _feared_below(self, node: _Node, rows: np.ndarray) -> float:
        if not node.children:
            return self._feared_errors(rows)
        return sum(map(self._feared_below, node.children, self._sides(node, rows)))

    def _refill(self, node: _Node, rows: np.ndarray, fallback: int) -> None:
        node.rows, node.label = rows, int(self._counts(rows).argmax()) if len(rows) else fallback
        for child, side in zip(node.children, self._sides(node, rows), strict=False):
            self._refill(child, side, node.label)

    def _prune(self, node: _Node) -> None:
        if not node.children:
            return
        for child in node.children:
            self._prune(child)
        largest = max(reversed(node.children), key=lambda child: len(child.rows))
        as_leaf, as_tree = self._feared_errors(node.rows), self._feared_below(node, node.rows)
        raised = self._feared_below(largest, node.rows)
        if as_leaf <= min(as_tree, raised) + _PRUNING_ALLOWANCE + _EQUAL:
            node.children = ()
        elif raised <= as_tree + _PRUNING_ALLOWANCE + _EQUAL:
            node.feature, node.threshold, node.children = largest.feature, largest.threshold, largest.children
            self._refill(node, node.rows, node.label)
            self._prune(node)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        labels = []
        for row in validate_data(self, X, reset=False, dtype=np.float64):
            node = self.tree_
            while node.children:
                node = node.children[int(row[node.feature] >= node.threshold + _EQUAL)]
            labels.append(node.label)
        return self.classes_[labels]
