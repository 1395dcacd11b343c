"""A support vector machine that chooses its own kernel."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.svm import SVC

from tonebook.classifiers.folds import group_folds

_SMALL_GRID = [{"kernel": ["linear"], "C": [1]}, {"kernel": ["rbf"], "C": [1, 10]}]
_MOST_TUNING_ROWS = 3000
_MOST_STEPS = 1_000_000  # A polynomial kernel with a large C may otherwise run for hours.


class TunedSVM(ClassifierMixin, BaseEstimator):
    """A support vector machine, tuned on at most 3,000 of its training rows.

    :param grid: settings of `SVC`, as for `GridSearchCV`. By default, linear, or RBF with C of 1 or 10.
    :param by_group: tune on three folds of the `groups` given to `fit`. Otherwise, on five shuffled folds of rows.
    :param random_state: for the rows and the folds.

    >>> tonebook.TunedSVM().fit([[0], [1], [2], [7], [8], [9]], list("LLLHHH")).predict([[6]]).tolist()
    ['H']
    """

    def __init__(self, grid: Any = None, *, by_group: bool = True, random_state: int = 0) -> None:
        self.grid = grid
        self.by_group = by_group
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        values, tones, seed = np.asarray(X), np.asarray(y), self.random_state
        rows = np.sort(np.random.default_rng(seed).permutation(len(tones))[:_MOST_TUNING_ROWS])
        folds = list(KFold(min(5, len(rows)), shuffle=True, random_state=seed).split(rows))
        if self.by_group and groups is not None and len(set(own := np.asarray(groups)[rows])) > 1:
            folds = group_folds(own, tones[rows], folds=3, seed=seed)
        self.svm_ = SVC(max_iter=_MOST_STEPS)
        if folds := [(train, test) for train, test in folds if len(set(tones[rows][train])) > 1]:
            search = GridSearchCV(self.svm_, self.grid or _SMALL_GRID, cv=folds, refit=False)
            self.svm_.set_params(**search.fit(values[rows], tones[rows]).best_params_)
        self.classes_ = self.svm_.fit(values, tones).classes_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self.svm_.decision_function(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.svm_.predict(X)
