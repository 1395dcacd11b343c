"""Fit classifiers on every fold, over all cores, and gather their held-out answers."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from tonebook.acoustics.design import codes
from tonebook.classifiers.folds import Plan, plan_folds, unit_of
from tonebook.classifiers.metrics import SCORE, score_predictions
from tonebook.classifiers.tokens import DIRECTION, FEATURES, usable
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress

Features = str | Sequence[str] | Mapping[str, Callable[[pd.DataFrame], Any]]
_MOST_TOGETHER, _SMALL = 20, 1800  # Networks in a stack; rows below which their batches are of one size.
_COLUMNS = ["held_out", "fold", "speaker", "word", "tone", "predicted"]


class Trial(NamedTuple):
    estimator: Any
    tokens: pd.DataFrame
    values: np.ndarray  # [token, feature]
    plan: Plan


class _Fit(NamedTuple):
    place: tuple[int, int]  # The trial and the fold.
    values: np.ndarray
    tones: np.ndarray
    train: np.ndarray
    test: np.ndarray
    groups: np.ndarray | None  # Of the training rows, for an estimator that tunes itself.


def _answers(model: Any, values: np.ndarray, tones: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The predicted tones, and [token, tone] probabilities or decision values."""
    predicted, method = (
        model.predict(values),
        getattr(model, "predict_proba", getattr(model, "decision_function", None)),
    )
    known = method(values) if method else (predicted[:, None] == model.classes_).astype(float)
    known = np.column_stack([-known, known]) if known.ndim == 1 else known
    scores = np.full((len(values), len(tones)), min(known.min(), 0.0))  # A tone absent from training comes last.
    scores[:, np.searchsorted(tones, model.classes_)] = known
    return predicted, scores


def _run(estimator: Any, fits: list[_Fit], history: bool) -> dict[tuple[int, int], Any]:
    models = [clone(estimator) for _ in fits]
    scaled = [StandardScaler().fit(fit.values[fit.train]).transform(fit.values) for fit in fits]
    data = [(values[fit.train], fit.tones[fit.train]) for fit, values in zip(fits, scaled, strict=True)]
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):  # A grid's hopeless corners.
        if hasattr(estimator, "fit_together"):
            for model, fit in zip(models, fits, strict=True):
                model.history &= history and fit.place[1] == 0
            estimator.fit_together(models, data)
        else:
            models[0].fit(*data[0], **{} if fits[0].groups is None else {"groups": fits[0].groups})
    return {
        fit.place: (*_answers(model, values[fit.test], np.unique(fit.tones)), getattr(model, "history_", []))
        for model, fit, values in zip(models, fits, scaled, strict=True)
    }


def _jobs(trials: Sequence[Trial]) -> Iterator[tuple[Any, list[_Fit]]]:
    """Networks of like size come first, in stacks. They are the longest jobs, and the others fill in around them."""
    stacks, alone = defaultdict(list), []
    for number, (estimator, tokens, values, plan) in enumerate(trials):
        tones = tokens["tone"].to_numpy(str)
        for fold, (train, test) in enumerate(plan.folds):
            groups = None
            if has_fit_parameter(estimator, "groups"):
                groups = codes(training := tokens.iloc[train], unit_of(training))
            fit = _Fit((number, fold), values, tones, train, test, groups)
            if hasattr(estimator, "fit_together"):
                size = round(2 * np.log2(max(len(train), _SMALL)))
                stacks[estimator, values.shape[1], len(set(tones[train])), size].append(fit)
            else:
                alone.append((estimator, [fit]))
    for (estimator, *_), fits in stacks.items():
        count = -(-len(fits) // _MOST_TOGETHER)
        yield from ((estimator, fits[start::count]) for start in range(count))
    yield from alone


def evaluate(
    trials: Mapping[tuple[Any, ...], Trial], names: Sequence[str], description: str, *, history: bool = False
) -> pd.DataFrame:
    """The table of `predict_tones`. `names` are the columns for the parts of each trial's key."""
    for trial in trials.values():
        if not trial.plan.can_train(trial.tokens):
            raise InputError(
                f"Holding out by {trial.plan.held_out} leaves fewer than two tones, or five tokens, to train on. "
                "Record every tone from more speakers, in more words."
            )
    answers: dict[tuple[int, int], Any] = {}
    tables, epochs = [], []
    with progress(None, description, total=sum(len(each.plan.folds) for each in trials.values()), unit=" fits") as bar:
        jobs = (delayed(_run)(*job, history) for job in _jobs(list(trials.values())))
        for found in Parallel(-1 if bar.total > 1 else 1, return_as="generator_unordered")(jobs):
            answers |= found
            bar.update(len(found))
    for number, (key, (_, tokens, _, plan)) in enumerate(trials.items()):
        predicted, scores, histories = zip(*(answers[number, fold] for fold in range(len(plan.folds))), strict=True)
        facts, tests = dict(zip(names, key, strict=True)), [test for _, test in plan.folds]
        columns = {"held_out": plan.held_out, "fold": np.repeat(range(len(tests)), list(map(len, tests)))}
        columns |= {"predicted": np.concatenate(predicted)}
        columns |= zip((SCORE + tone for tone in sorted(set(tokens["tone"]))), np.concatenate(scores).T, strict=True)
        tables.append(tokens.reindex(columns=[*names, *_COLUMNS]).iloc[np.concatenate(tests)].assign(**facts | columns))
        epochs += [facts | epoch for epoch in histories[0] if isinstance(epoch, dict)]
    predictions = pd.concat(tables) if tables else pd.DataFrame(columns=[*names, *_COLUMNS])
    predictions.attrs = {"history": _Unchanging(epochs)}
    return predictions


class _Unchanging(tuple[dict[str, Any], ...]):
    """Spares pandas a deep copy of it at every operation."""

    def __deepcopy__(self, _: Any) -> "_Unchanging":
        return self


def feature_values(tokens: pd.DataFrame, features: Features) -> dict[str, np.ndarray]:
    names = [features] if isinstance(features, str) else features
    if unknown := [name for name in names if name not in FEATURES and not isinstance(names, Mapping)]:
        raise InputError(f"There is no feature set {unknown[0]!r}. {suggestion(unknown[0], FEATURES)}")
    makers = names if isinstance(names, Mapping) else {name: FEATURES[name] for name in names}
    return {name: np.column_stack([np.asarray(make(tokens), float)]) for name, make in makers.items()}


def predict_tones(
    tokens: pd.DataFrame,
    *,
    classifiers: Mapping[str, Any] | None = None,
    features: Features = DIRECTION,
    by: str | None = None,
    hold_out: str = "auto",
    cv: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Have classifiers label tokens that they were not trained on. Features are standardised within each fold.

    Tokens without a contour, a tone or (where most have one) a word are left out and logged. So is a speaker who
    says only one tone, since nothing could tell that tone from that voice.

    :param tokens: as a rule from `normalise`, with `speaker`, `tone` and, if it is known, `word`.
    :param classifiers: any scikit-learn classifiers, by name. By default, logistic regression.
    :param features: one or more of `direction` (the contour), `shape` (the contour minus its mean), `level` (that
        mean) and `height and direction` (the contour and `mean_pitch`). Or, by name, functions from tokens to arrays.
    :param by: a column whose values are classified apart.
    :param hold_out: `speaker`, `word`, `token`, or `speaker and word`. Where there are not several, the next smaller
        unit is held out. `auto` holds out speakers if there are three or more.
    :param cv: a scikit-learn splitter, which is given those units as its groups. By default, one speaker at a time (a
        twentieth, above 20), or a fifth of the words or tokens.
    :param seed: for dealing the folds.
    :returns: a row for each answer, under its token's index: `by`, `feature_set`, `classifier`, what was `held_out`,
        `fold`, `speaker`, `word`, `tone`, `predicted`, and `score_TONE` for each tone (a probability or a decision
        value). `attrs["history"]` has a network's learning curves on its first fold.

    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> tonebook.predict_tones(tokens)[["held_out", "speaker", "tone", "predicted"]].loc[[0, 1]]
      held_out speaker tone predicted
    0  speaker       a    H         H
    1  speaker       b    L         L
    """
    estimators = {"logistic regression": LogisticRegression()} if classifiers is None else classifiers
    trials: dict[tuple[Any, ...], Trial] = {}
    for group, part in tokens.groupby([by], sort=False) if by else [((), tokens)]:
        if estimators and len(part := usable(part)):
            plan = plan_folds(part, hold_out=hold_out, cv=cv, seed=seed)
            for feature_set, values in feature_values(part, features).items():
                trials |= {
                    (*group, feature_set, name): Trial(each, part, values, plan) for name, each in estimators.items()
                }
    return evaluate(trials, [*filter(None, [by]), "feature_set", "classifier"], "Classifying", history=True)


def classify(tokens: pd.DataFrame, *, classifiers: Mapping[str, Any] | None = None, **settings: Any) -> pd.DataFrame:
    """Score classifiers of tone on held-out speakers: `predict_tones`, then `score_predictions`.

    :param tokens: as a rule from `normalise`.
    :param classifiers: any scikit-learn classifiers, by name. By default, logistic regression.
    :param settings: `features`, `by`, `hold_out`, `cv` and `seed`, as for `predict_tones`.
    :returns: `classifier`, `macro_f1`, `ci_low` and `ci_high`, after `by` and `feature_set` where there are several.

    >>> from sklearn.svm import SVC
    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> tonebook.classify(tokens, classifiers={"mine": SVC()})
      classifier  macro_f1  ci_low  ci_high
    0       mine       1.0     1.0      1.0
    """
    scores = score_predictions(predict_tones(tokens, classifiers=classifiers, **settings)).loc[:, :"ci_high"]
    return scores if scores["feature_set"].nunique() > 1 else scores.drop(columns="feature_set")
