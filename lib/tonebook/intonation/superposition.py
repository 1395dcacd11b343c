"""Rebuild F0 from classes alone: predicted pitch resets, global baselines, and local shapes on top."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from tonebook.intonation.melody import Melody
from tonebook.intonation.phrases import baselines
from tonebook.intonation.stylisation import COEFFICIENTS, contour_of, point_times

PREDICTORS = ["preceding_slope", "following_slope", "pause", "register"]
_MODELS = {
    "all four predictors": PREDICTORS,
    "register and following slope": ["register", "following_slope"],
    "register alone": ["register"],
}
_FEWEST_RESETS, _FOLDS = 20, 5
_LONGEST_PAUSE = 2.0  # Seconds. Past this a longer silence says nothing more.


@dataclass(frozen=True, repr=False)
class Resets:
    """What `tonebook.predict_resets` found. With fewer than 20 resets, nothing is fitted."""

    boundaries: pd.DataFrame
    """For each phrase that follows another: the four predictors, the `reset`, and each model's held-out prediction."""
    fit: pd.DataFrame
    """`model`, `resets`, `rmse` in semitones, Pearson's `r`, and the `gain` in RMSE over register alone, with its
    95% `ci_low` and `ci_high`."""
    coefficients: pd.DataFrame
    """`predictor` and `coefficient`, from all resets, if the estimator is linear."""
    held_out: dict[int, Any]  # For each phrase, the estimator that never saw it.


def _gain(errors: pd.Series, rivals: pd.Series) -> tuple[float, float, float]:
    """How much lower the root mean square error is than the rival's, and an interval from resampling the resets."""

    def gap(own: np.ndarray, other: np.ndarray, axis: int = 0) -> np.ndarray:
        return np.sqrt(np.mean(other**2, axis)) - np.sqrt(np.mean(own**2, axis))

    found = bootstrap((errors, rivals), gap, paired=True, n_resamples=2000, batch=200, method="percentile", rng=0)
    low, high = found.confidence_interval
    return float(gap(errors.to_numpy(), rivals.to_numpy())), low, high


def predict_resets(phrases: pd.DataFrame, *, estimator: Any = None) -> Resets:
    """Predict how far each phrase starts above the end of the one before, in the same recording and voice.

    The predictors are the two classes' slopes, the pause, and the register in which the last phrase ended. Five
    consecutive blocks are held out in turn, so that neighbouring phrases stay together.

    A reset is measured from that register, so register predicts it even where phrases are unrelated. Judge a model by
    its gain over register alone.

    :param phrases: the `members` from `find_global_classes`.
    :param estimator: a scikit-learn regressor. By default, linear regression.
    :returns: `Resets`.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> phrases = tonebook.find_global_classes(tonebook.find_phrases(melody)).members
    >>> tonebook.predict_resets(phrases).fit["model"].tolist()
    ['all four predictors', 'register and following slope', 'register alone', 'the mean reset']
    """
    before, estimator = phrases.shift(), LinearRegression() if estimator is None else estimator
    register, pause = before["level"] + before["slope"], (phrases["start"] - before["end"]).clip(0, _LONGEST_PAUSE)
    table = pd.concat([before["class_slope"], phrases["class_slope"], pause, register], axis=1, keys=PREDICTORS)
    follows = (phrases["recording"] == before["recording"]) & (phrases["speaker"] == before["speaker"])
    table = table.assign(reset=phrases["level"] - register)[follows]
    values, resets = table[PREDICTORS].to_numpy(), table["reset"]
    rows, coefficients, held_out = [], [], dict[int, Any]()
    if len(table) >= _FEWEST_RESETS:
        for train, test in KFold(_FOLDS).split(table):
            held_out |= dict.fromkeys(table.index[test], clone(estimator).fit(values[train], resets.iloc[train]))
        for name, columns in _MODELS.items():
            table[name] = cross_val_predict(estimator, table[columns], resets, cv=KFold(_FOLDS))
        errors = table[list(_MODELS)].sub(resets, axis=0)
        for name, own in errors.items():
            gain = (np.nan,) * 3 if name == "register alone" else _gain(own, errors["register alone"])
            rows.append((name, len(table), np.sqrt(np.mean(own**2)), resets.corr(table[name]), *gain))
        rows.append(("the mean reset", len(table), resets.std(), *(np.nan,) * 4))
        if hasattr(whole := clone(estimator).fit(values, resets), "coef_"):
            coefficients = list(zip(["intercept", *PREDICTORS], np.append(whole.intercept_, whole.coef_), strict=True))
    fit = pd.DataFrame(rows, columns=["model", "resets", "rmse", "r", "gain", "ci_low", "ci_high"])
    return Resets(table, fit, pd.DataFrame(coefficients, columns=["predictor", "coefficient"]), held_out)


def _chained_levels(phrases: pd.DataFrame, resets: Resets) -> pd.Series:
    """A recording's first phrase starts where it did. Each later one starts from where the rebuilt one ended."""
    levels, slopes = phrases["level"].copy(), phrases["class_slope"]
    for phrase, estimator in resets.held_out.items():
        register, pause = levels[phrase - 1] + slopes[phrase - 1], resets.boundaries.at[phrase, "pause"]
        levels[phrase] = register + estimator.predict([[slopes[phrase - 1], slopes[phrase], pause, register]])[0]
    return levels


def _local_curve(melody: Melody, segments: pd.DataFrame, coefficients: pd.DataFrame) -> np.ndarray:
    """Each segment's polynomial, laid back on its syllables' own onsets, nuclei and codas."""
    times, curve = melody.frames["time"].to_numpy(), np.zeros(len(melody.frames))
    points, frames = point_times(melody.syllables), melody.syllables[["first", "stop"]].to_numpy()
    for opening, length, own in zip(segments["opening"], segments["syllables"], coefficients.to_numpy(), strict=True):
        span = slice(frames[opening, 0], frames[opening + length - 1, 1])
        curve[span] = np.interp(times[span], points[opening : opening + length].ravel(), contour_of(own, length))
    return curve


def rebuild_melody(
    melody: Melody, phrases: pd.DataFrame, segments: pd.DataFrame, *, resets: Resets | None = None
) -> pd.DataFrame:
    """Lay the local shapes on the baselines, to see how much of the melody the classes keep.

    :param melody: from `measure_melody`.
    :param phrases: the `members` from `find_global_classes`.
    :param segments: the `members` from `find_local_classes`.
    :param resets: from `predict_resets`, to predict each phrase's starting level too.
    :returns: the normalised pitch of every frame, with a column for each model from the richest to the poorest.
        `melody.errors` scores them.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> phrases = tonebook.find_global_classes(tonebook.find_phrases(melody)).members
    >>> segments = tonebook.find_local_classes(melody, phrases, classes=3).members
    >>> list(tonebook.rebuild_melody(melody, phrases, segments))
    ['its own stylisation', 'classes, true starting points', 'a monotone']
    """
    own, by_class = segments.filter(regex=COEFFICIENTS), phrases.assign(slope=phrases["class_slope"])
    local = _local_curve(melody, segments, own.groupby(segments["label"]).transform("mean"))
    curves = {
        "its own stylisation": _local_curve(melody, segments, own) + baselines(melody, phrases),
        "classes, true starting points": local + baselines(melody, by_class),
    }
    if resets and resets.held_out:
        chained = by_class.assign(level=_chained_levels(phrases, resets))
        curves["classes, predicted resets"] = local + baselines(melody, chained)
    return pd.DataFrame(curves | {"a monotone": 0.0})
