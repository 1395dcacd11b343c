"""Feedforward networks of saturating linear units, trained by Levenberg-Marquardt."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_FIRST_DAMPING, _LARGEST_DAMPING = 1e-3, 1e10
_HIDDEN_STEEPNESS = 2.0
Layers = list[np.ndarray]  # Each [input + 1, unit]; the last row is the bias.


def _with_ones(values: np.ndarray) -> np.ndarray:
    return np.column_stack([values, np.ones(len(values))])


def forward(layers: Layers, values: np.ndarray) -> list[np.ndarray]:
    """Each layer's net input. Its output is that, clipped to between 0 and 1."""
    nets = []
    for weights in layers:
        nets.append(_with_ones(values) @ weights)
        values = nets[-1].clip(0, 1)
    return nets


def jacobian(layers: Layers, values: np.ndarray) -> np.ndarray:
    """[row x output, weight]: how each output changes with each weight, layer after layer."""
    nets, blocks = forward(layers, values), list[np.ndarray]()
    inputs = [values, *(net.clip(0, 1) for net in nets[:-1])]
    sensitivity = np.eye(nets[-1].shape[1])[None]  # [row, output, unit]
    for weights, net, its_input in zip(layers[::-1], nets[::-1], inputs[::-1], strict=True):
        sensitivity = sensitivity * ((net > 0) & (net < 1))[:, None]
        blocks.insert(0, (_with_ones(its_input)[:, None, :, None] * sensitivity[:, :, None]).reshape(-1, weights.size))
        sensitivity = sensitivity @ weights[:-1].T
    return np.hstack(blocks)


class SaturatingNetwork(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier with a saturating linear unit for each class, fitted to 0 and 1 by least squares.

    :param hidden: put a layer between, with as many units as there are inputs.
    :param epochs: of Levenberg-Marquardt. After `fit`, `losses_` has the error of each.
    :param random_state: for the first weights.

    >>> tonebook.SaturatingNetwork().fit([[1], [2], [8], [9]], list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    def __init__(self, hidden: bool = False, *, epochs: int = 30, random_state: int | None = 0) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.centre_, self.spread_ = values.mean(axis=0), np.where(np.ptp(values, axis=0), np.ptp(values, axis=0), 1)
        values, targets = (values - self.centre_) / self.spread_, np.eye(len(self.classes_))[classes]
        sizes, random = (
            [values.shape[1]] * (1 + self.hidden) + [targets.shape[1]],
            np.random.default_rng(self.random_state),
        )
        # A saturated unit has no gradient, so each output starts near the middle of its range.
        layers = [random.uniform(-0.3, 0.3, (a + 1, b)) / np.sqrt(a) for a, b in zip(sizes, sizes[1:], strict=False)]
        for weights in layers:
            weights[-1] = 0.5
        if self.hidden:  # Steep enough that each bends somewhere among the inputs; or the network would stay linear.
            layers[0][:-1] *= _HIDDEN_STEEPNESS / np.linalg.norm(layers[0][:-1], axis=0)
            layers[0][-1] = random.permutation(np.linspace(0, 1, sizes[1]))
        self.layers_ = self._descend(layers, values, targets)
        return self

    def _descend(self, layers: Layers, values: np.ndarray, targets: np.ndarray) -> Layers:
        def residuals(candidate: Layers) -> np.ndarray:
            return (targets - forward(candidate, values)[-1].clip(0, 1)).ravel()

        damping, errors = _FIRST_DAMPING, residuals(layers)
        self.losses_ = [np.mean(errors**2)]
        for _ in range(self.epochs):
            slopes = jacobian(layers, values)
            curvature, gradient = slopes.T @ slopes, slopes.T @ errors
            while damping < _LARGEST_DAMPING:
                step = np.linalg.solve(curvature + damping * np.eye(len(gradient)), gradient)
                parts = np.split(step, np.cumsum([weights.size for weights in layers])[:-1])
                candidate = [weights + part.reshape(weights.shape) for weights, part in zip(layers, parts, strict=True)]
                if np.mean((new_errors := residuals(candidate)) ** 2) < self.losses_[-1]:
                    layers, errors, damping = candidate, new_errors, max(damping / 10, 1e-9)
                    self.losses_.append(np.mean(errors**2))
                    break
                damping *= 10
        return layers

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = (validate_data(self, X, reset=False, dtype=np.float64) - self.centre_) / self.spread_
        return self.classes_[forward(self.layers_, values)[-1].argmax(axis=1)]
