import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import GroupKFold, ShuffleSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from tonebook import RidgeProbe
from tonebook.probing.cholesky import solve_ridge

ALPHAS = np.logspace(-2, 4, 7)


def data(rows, columns, classes, seed=0):
    X, y = make_classification(rows + 100, columns, n_informative=6, n_classes=classes, flip_y=0.2, random_state=seed)
    X, y = X * np.linspace(0.2, 5, columns) + 1000, np.array(list("abcde"))[y]
    return X[:rows], y[:rows], X[rows:]


def assert_same(ours, reference, unseen):
    assert ours.alpha_ == reference.alpha_
    assert ours.best_score_ == pytest.approx(reference.best_score_)
    np.testing.assert_array_equal(ours.predict(unseen), reference.predict(unseen))
    np.testing.assert_allclose(ours.decision_function(unseen), reference.decision_function(unseen), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("rows", "columns", "classes"), [(600, 30, 4), (300, 20, 2), (60, 200, 3), (110, 100, 5)])
def test_it_equals_scikit_learn(rows, columns, classes, seed):
    X, y, unseen = data(rows, columns, classes, seed)
    assert_same(RidgeProbe(alphas=ALPHAS, cv=5).fit(X, y), RidgeClassifierCV(ALPHAS, cv=5).fit(X, y), unseen)


@pytest.mark.parametrize("cell_bytes", [1e9, 0])
def test_any_folds_work(cell_bytes, monkeypatch):
    monkeypatch.setattr("tonebook.probing.moments._MOST_CELL_BYTES", cell_bytes)
    X, y, unseen = data(300, 20, 3)
    folds = [*ShuffleSplit(6, random_state=0).split(X), (np.arange(200).repeat(2), np.arange(200, 300))]
    assert_same(RidgeProbe(ALPHAS, cv=folds).fit(X, y), RidgeClassifierCV(ALPHAS, cv=folds).fit(X, y), unseen)


def test_groups_reach_the_splitter():
    (X, y, unseen), groups = data(300, 20, 3), np.arange(300) % 17
    reference = RidgeClassifierCV(ALPHAS, cv=list(GroupKFold(4).split(X, y, groups))).fit(X, y)
    assert_same(RidgeProbe(ALPHAS, cv=GroupKFold(4)).fit(X, y, groups), reference, unseen)


def test_a_singular_system_gets_the_shortest_solution():
    np.testing.assert_allclose(solve_ridge(np.diag([2.0, 0.0]), np.array([[4.0], [0.0]]), 0), [[2], [0]])


@parametrize_with_checks([RidgeProbe()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)
