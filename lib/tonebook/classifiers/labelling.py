"""Label tokens that have no tone, and find labelled ones that deserve a second listen."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from tonebook.acoustics.scales import unit_of_f0
from tonebook.classifiers.evaluation import Features, Trial, evaluate, feature_values, predict_tones
from tonebook.classifiers.folds import Plan, plan_folds
from tonebook.classifiers.metrics import SCORE
from tonebook.classifiers.tokens import DIRECTION, usable
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError
from tonebook.resampling import group_interval

PLACES = ["file", "start", "end", "table", "line"]


def _margins(predictions: pd.DataFrame) -> np.ndarray:
    """By how much the best tone's score exceeds the next."""
    return np.diff(np.sort(predictions.filter(regex=f"^{SCORE}").to_numpy())[:, -2:])[:, 0]


def label_tokens(
    tokens: pd.DataFrame, new: pd.DataFrame, *, classifier: Any = None, features: Features = DIRECTION, seed: int = 0
) -> pd.DataFrame:
    """Train on labelled tokens, and give each new one a tone, with the probability that it is right.

    The probability is calibrated by isotonic regression on held-out speakers, or with one speaker on held-out words.

    :param tokens: the labelled tokens, as a rule from `normalise`.
    :param new: tokens on the same scale, with as many points. Their own tones, if any, are not used.
    :param classifier: any scikit-learn classifier. By default, logistic regression.
    :param features: one feature set, as for `predict_tones`.
    :param seed: for dealing the folds.
    :returns: `new`, with `predicted_tone` and `probability`, both NaN where it has no contour. `attrs["expected"]`
        has the held-out `accuracy` with its `ci_low` and `ci_high`, and what was `held_out`.

    >>> tokens = pd.DataFrame({"speaker": list("abc") * 8, "tone": list("HL") * 12, "f0_0": [1, -1] * 12})
    >>> tonebook.label_tokens(tokens, pd.DataFrame({"speaker": ["d"], "f0_0": [-1.2]})).round(2)
      speaker  f0_0 predicted_tone  probability
    0       d  -1.2              L         0.96
    """
    if unit_of_f0(new) != unit_of_f0(tokens) or list(contour_values(new)) != list(contour_values(tokens)):
        raise InputError("The new tokens need the same scale and points as the labelled ones. Prepare both alike.")
    known, voiced = usable(tokens), contour_values(new).notna().all(axis=1).to_numpy()
    if not voiced.any():
        raise InputError("No new token has a contour. Each speaker needs five voiced tokens to be normalised.")
    both = pd.concat([known, new[voiced].assign(tone=known["tone"].iloc[0])])  # That tone is never read.
    (values, *_), plan = feature_values(both, features).values(), plan_folds(known, hold_out="speaker", seed=seed)
    final = np.arange(len(known)), np.arange(len(known), len(both))
    trial = Trial(
        LogisticRegression() if classifier is None else classifier, both, values, Plan("", [*plan.folds, final])
    )
    answers = evaluate({(): trial}, [], "Labelling")
    held_out, labelled = answers.iloc[: len(known)], answers.iloc[len(known) :]
    right = (held_out["predicted"] == held_out["tone"]).to_numpy()
    doubt = 1 / (len(right) + 2)  # Laplace's rule: no number of right answers makes the next one certain.
    calibration = IsotonicRegression(y_min=doubt, y_max=1 - doubt, out_of_bounds="clip").fit(_margins(held_out), right)
    found = pd.DataFrame({"predicted_tone": labelled["predicted"].to_numpy()}, np.flatnonzero(voiced))
    found = found.assign(probability=calibration.predict(_margins(labelled))).reindex(range(len(new)))
    result = new.assign(**found.set_axis(new.index))
    units = np.arange(len(right)) if plan.held_out == "token" else pd.factorize(held_out[plan.held_out])[0]
    expected = dict(zip(("accuracy", "ci_low", "ci_high"), group_interval(right[None], [units])[0], strict=True))
    result.attrs = {"expected": expected | {"held_out": plan.held_out}}
    return result


def find_suspects(
    tokens: pd.DataFrame, *, classifiers: Mapping[str, Any] | None = None, features: Features = DIRECTION, seed: int = 0
) -> pd.DataFrame:
    """List the tokens that most classifiers hear as one other tone, the most doubtful first.

    They know the speaker's other words, or an unusual speaker's every token would be suspect.

    :param tokens: as a rule from `normalise`.
    :param classifiers: scikit-learn classifiers with `predict_proba`, by name. By default, logistic regression.
    :param features: one feature set, as for `predict_tones`.
    :param seed: for dealing the folds.
    :returns: under each token's index, its place, `speaker`, `word`, `tone`, what it `sounds_like`, and the `belief`
        (mean probability) in its own label.

    >>> tokens = pd.DataFrame({"speaker": "mei", "tone": list("HL" * 12 + "H"), "f0_0": [1, -1] * 12 + [-1]})
    >>> tonebook.find_suspects(tokens)[["tone", "sounds_like"]]
       tone sounds_like
    24    H           L
    """
    if unable := [name for name, each in (classifiers or {}).items() if not hasattr(each, "predict_proba")]:
        raise InputError(f"{unable[0]} gives no probabilities. Leave it out, or wrap it in CalibratedClassifierCV.")
    numbered, columns = tokens.reset_index(drop=True), [*filter(tokens.__contains__, PLACES), "speaker", "word", "tone"]
    answers = predict_tones(numbered, classifiers=classifiers, features=features, hold_out="word", seed=seed)
    if answers.empty:
        return pd.DataFrame(columns=[*columns, "sounds_like", "belief"])
    belief = answers.filter(regex=f"^{SCORE}").groupby(level=0, sort=False).mean()
    belief = belief.rename(columns=lambda name: name.removeprefix(SCORE))
    heard, own = belief.idxmax(axis=1), numbered["tone"].astype("str")[belief.index]
    agreeing = (answers["predicted"] == heard[answers.index].to_numpy()).groupby(level=0, sort=False).mean()
    table = tokens.reindex(columns=columns).iloc[belief.index].assign(sounds_like=heard.to_numpy())
    table["belief"] = belief.to_numpy()[np.arange(len(own)), belief.columns.get_indexer(own)]
    return table[((heard != own) & (agreeing > 0.5)).to_numpy()].sort_values("belief", kind="stable")
