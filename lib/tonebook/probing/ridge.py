"""`RidgeProbe`: scikit-learn's cross-validated ridge classifier, in one pass over the data."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from tonebook.errors import InputError
from tonebook.probing.cells import Partition, Plan
from tonebook.probing.moments import Moments
from tonebook.probing.threads import thread_map

ALPHAS = (1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0)  # Shen et al. (2024), section 4.3.


class RidgeProbe(ClassifierMixin, BaseEstimator):
    """Gives the `alpha_` and predictions of `RidgeClassifierCV(alphas, cv=cv)`. Sums are kept in float64.

    `cv` is a number of stratified folds, a scikit-learn splitter, or a list of (train, test) rows.
    After `fit`: `alpha_`, `best_score_`, `classes_`, `coef_` and `intercept_`.

    >>> tonebook.RidgeProbe().fit(np.arange(20.0)[:, None], ["low"] * 10 + ["high"] * 10).predict([[18]]).tolist()
    ['high']
    """

    def __init__(self, alphas: Sequence[float] = ALPHAS, *, cv: Any = 5) -> None:
        self.alphas = alphas
        self.cv = cv

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`X` is [row, feature]. `groups` goes to the splitter."""
        features, labels = validate_data(self, X, y, dtype=(np.float64, np.float32))
        check_classification_targets(labels)
        alphas = np.ravel(self.alphas).astype(float).tolist()
        if not alphas or not all(0 <= alpha < np.inf for alpha in alphas):
            raise InputError(f"alphas is {self.alphas!r}. Give penalties of 0 or more, such as [0.1, 1, 10].")
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds only one class. A probe needs two or more.")
        rows, basis = np.arange(len(features)), None
        splitter = check_cv(self.cv, labels, classifier=True)
        folds = [(rows[train], rows[test]) for train, test in splitter.split(features, labels, groups)]
        if features.shape[1] > len(features):
            # Ridge weights lie in the span of the rows, so rotating into it changes nothing but the cost.
            basis, triangle = linalg.qr(features.T.astype(float), mode="economic")
            features = triangle.T
        moments = Moments(features, classes, Plan([Partition([*(train for train, _ in folds), rows], len(rows))]))

        def accuracies(fold: int) -> np.ndarray:
            models, test = moments.fit(0, fold, alphas, standardise=False), folds[fold][1]
            return (models.predict(features, test) == classes[test, None]).mean(axis=0)

        scores = np.mean(list(thread_map(accuracies, range(len(folds)))), axis=0)
        self.alpha_, self.best_score_ = alphas[scores.argmax()], float(scores.max())
        final = moments.fit(0, len(folds), [self.alpha_], standardise=False)
        weights = final.weights[:, 0] if basis is None else basis @ final.weights[:, 0]
        first = 1 if len(self.classes_) == 2 else 0
        self.coef_, self.intercept_ = weights.T[first:], final.intercepts[0, first:]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores [row, class]; for two classes [row], positive for the second."""
        check_is_fitted(self)
        scores = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]
