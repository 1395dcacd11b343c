"""The paper's GAM, `f0 ~ c + s(t, by=c)`, on contours [token, point] in hertz."""

import warnings

import numpy as np
import pandas as pd

_BASIS = 10
_FEWEST_TOKENS = 5


def adjusted_r2(contours: np.ndarray, classes: np.ndarray) -> float:
    """As `mgcv::bam` reports it. Unvoiced tokens are dropped, as in the paper; with hardly any left it is NaN."""
    with warnings.catch_warnings(action="ignore"):  # On import it asks for a package that this model never needs.
        from mssm.models import GAMM, Formula, Gaussian, f, i, l, lhs

    voiced = ~np.isnan(contours[:, 0])
    contours, classes = contours[voiced], classes[voiced]
    if len(contours) < _FEWEST_TOKENS or contours.std() < 1e-6:
        return np.nan
    data = pd.DataFrame(
        {
            "f0": contours.ravel(),
            "t": np.tile(np.linspace(0, 1, contours.shape[1]), len(contours)),
            "c": pd.Series(np.repeat(classes, contours.shape[1]).astype(str), dtype=object),
        }
    )
    by_class = [l(["c"]), f(["t"], by="c", nk=_BASIS - 1)] if data["c"].nunique() > 1 else [f(["t"], nk=_BASIS - 1)]
    model = GAMM(Formula(lhs("f0"), [i(), *by_class], data, print_warn=False), Gaussian())
    model.fit(progress_bar=False, n_cores=1, method="Chol", check_cond=0)
    residual = np.square(model.get_resid()).sum() / (len(data) - model.edf)
    return float(1 - residual / data["f0"].var())


def permutation_p(contours: np.ndarray, classes: np.ndarray, *, seed: int, permutations: int = 1999) -> float:
    """Do the classes' mean contours differ? Whole tokens are permuted, since a contour's points are not independent."""
    voiced = ~np.isnan(contours[:, 0])
    if len(np.unique(classes[voiced])) < 2:
        return np.nan
    members = pd.get_dummies(classes[voiced]).to_numpy(float)
    members, centred = members / np.sqrt(members.sum(0)), contours[voiced] - contours[voiced].mean(0)
    random = np.random.default_rng(seed)
    shuffled = [np.square(random.permutation(members).T @ centred).sum() for _ in range(permutations)]
    return float((1 + np.sum(shuffled >= np.square(members.T @ centred).sum())) / (permutations + 1))
