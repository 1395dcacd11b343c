"""The chapter's loops over splits, words, points and speakers, and what follows from their results."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GroupShuffleSplit

from tonebook.acoustics.design import codes
from tonebook.classifiers import folds
from tonebook.classifiers.distinctness import DISTINCT
from tonebook.classifiers.evaluation import Trial, evaluate
from tonebook.classifiers.groups import EVERYONE
from tonebook.classifiers.metrics import macro_f1, score_predictions
from tonebook.classifiers.tokens import DIRECTION, FEATURES, HEIGHT_AND_DIRECTION
from tonebook.confounds import check_confounds
from tonebook.errors import InputError, suggestion

Estimators = Mapping[str, Any]
_DRAWS = 8
_SCORE = ["macro_f1", "ci_low", "ci_high"]


def choose(estimators: Estimators, names: Sequence[str]) -> dict[str, Any]:
    """Those that the parameter `classifiers` names, in any letter case."""
    known, wanted = {name.lower() for name in estimators}, {name.lower() for name in names}
    if unknown := sorted(wanted - known - {"all"}):
        raise InputError(f"There is no classifier {unknown[0]!r}. {suggestion(unknown[0], estimators)}")
    return {name: each for name, each in estimators.items() if wanted & {name.lower(), "all"}}


def among(estimators: Estimators, *names: str) -> dict[str, Any]:
    return {name: estimators[name] for name in names if name in estimators}


def everyone(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the group `all`."""
    return table[table["group"] == EVERYONE].drop(columns="group")


def fullest(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the group `all`, from height and direction."""
    return everyone(table[table["feature_set"] == HEIGHT_AND_DIRECTION]).drop(columns="feature_set")


def in_groups(tokens: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """The same tokens on another scale, stacked as `groups` is."""
    return tokens.loc[groups.index].assign(group=groups["group"].to_numpy())


def confounds_of(tokens: pd.DataFrame, groups: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """The tone guessed from the speaker or the recording alone, on the classifiers' own folds."""
    judged = everyone(groups) if len(groups) else tokens.dropna(subset=["tone", "f0_0"])
    if judged["tone"].nunique() < 2 or len(judged) < 5:
        return pd.DataFrame(columns=["features", "accuracy", "ci_low", "ci_high", "within_speaker", "confound"])
    facts = list(judged.filter(["speaker", "recording"]))
    return check_confounds(judged, facts=facts, cv=folds.plan_folds(judged, seed=seed).folds)


def possible_mergers(pairs: pd.DataFrame) -> pd.DataFrame:
    """Where a pair lies under half as far apart as in a group that keeps it distinct, or a quarter if it is too."""
    pairs = pairs[pairs["group"] != EVERYONE]
    widest = (
        pairs[pairs["verdict"] == DISTINCT].sort_values("distance").drop_duplicates(["first", "second"], keep="last")
    )
    both = pairs.merge(widest, on=["first", "second"], suffixes=("", "_elsewhere"))
    columns = ["first", "second", "group", "distance", "verdict", "group_elsewhere", "distance_elsewhere"]
    share = np.where(both["verdict"] == DISTINCT, 0.25, 0.5)
    return both.loc[both["distance"] < share * both["distance_elsewhere"], columns]


def cluster_agreement(tokens: pd.DataFrame) -> pd.DataFrame:
    """`tone, cluster, tokens`, and the `adjusted_rand_index` of the whole table."""
    both = tokens[["tone", "cluster"]].dropna()
    counts = both.value_counts(sort=False).reset_index(name="tokens")
    return counts.assign(adjusted_rand_index=adjusted_rand_score(both["tone"], both["cluster"]))


def best_of(metrics: pd.DataFrame) -> pd.DataFrame:
    """The best row over all tokens, if any. Height counts only if it was tested on new speakers."""
    rows = everyone(metrics)
    rows = rows[(rows["held_out"] == "speaker") | (rows["feature_set"] == DIRECTION)]
    return rows.sort_values("macro_f1", ascending=False, kind="stable").head(1)


def labeller(metrics: pd.DataFrame) -> pd.Series:
    if metrics.empty:
        raise InputError("`to_label` needs a classifier, and none was run. Check `classifiers` and the corpus's tones.")
    return best_of(metrics).iloc[0]


def resplit(groups: pd.DataFrame, estimators: Estimators, *, splits: int, seed: int) -> pd.DataFrame:
    """`group, split, classifier, macro_f1, win` over up to `splits` different 70 to 30 splits. A tie shares its win."""
    trials: dict[tuple[Any, ...], Trial] = {}
    keys = ["group", "split", "classifier"]
    for group, tokens in groups.groupby("group", sort=False) if len(estimators) > 1 else ():
        seeds = (seed + np.arange(5 * splits)) % 2**32
        plans = [folds.plan_folds(tokens, cv=GroupShuffleSplit(1, test_size=0.3, random_state=each)) for each in seeds]
        distinct = {plan.folds[0][1].tobytes(): plan for plan in plans if plan.can_train(tokens)}
        values = FEATURES[HEIGHT_AND_DIRECTION](tokens)
        for number, plan in enumerate(list(distinct.values())[:splits]):
            trials |= {(group, number, name): Trial(each, tokens, values, plan) for name, each in estimators.items()}
    answers = evaluate(trials, keys, "Splitting again").groupby(keys, sort=False)
    table = pd.DataFrame([(*key, macro_f1(part)) for key, part in answers], columns=[*keys, "macro_f1"])
    by_split, scores = [table["group"], table["split"]], table["macro_f1"].astype(float)
    won = pd.Series(np.isclose(scores, scores.groupby(by_split).transform("max")))
    return table.assign(win=won / won.groupby(by_split).transform("sum"))


def new_words(tokens: pd.DataFrame, estimators: Estimators, *, seed: int) -> pd.DataFrame:
    """Each classifier's score with both speakers and words held out. Empty if that cannot be done."""
    trials = {}
    if folds.unit_of(tokens, "auto") == "speaker":
        plan, values = folds.plan_folds(tokens, hold_out=folds.BOTH, seed=seed), FEATURES[HEIGHT_AND_DIRECTION](tokens)
        if plan.held_out == folds.BOTH and plan.can_train(tokens):
            trials = {(name,): Trial(each, tokens, values, plan) for name, each in estimators.items()}
    answers = evaluate(trials, ["classifier"], "Holding out words")
    return score_predictions(answers)[["classifier", *_SCORE]]


def points_that_matter(tokens: pd.DataFrame, estimator: Any, *, seed: int) -> pd.DataFrame:
    """Scores from parts of the contour. Neighbouring points say nearly the same, so each is tried alone."""
    trials = {}
    if estimator is not None:
        contour, plan = FEATURES[DIRECTION](tokens), folds.plan_folds(tokens, seed=seed)
        parts = {(f"{name} alone", -1.0): FEATURES[name](tokens) for name in ("level", "shape")}
        for point, position in enumerate(np.linspace(0, 1, contour.shape[1])):
            parts["this point alone", position] = contour[:, [point]]
            parts["all points up to here", position] = contour[:, : point + 1]
        trials = {key: Trial(estimator, tokens, values, plan) for key, values in parts.items()}
    scores = score_predictions(evaluate(trials, ["features", "position"], "Trying each point"))
    return scores[["features", "position", *_SCORE, "held_out"]].replace({"position": {-1: np.nan}})


def speakers_needed(tokens: pd.DataFrame, estimator: Any, full: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """`speakers, draw, accuracy, macro_f1, tested` of a classifier trained on some speakers and tested on the others.

    Where there are at most 20 draws, all are used. The largest size is the `full` evaluation, fold by fold.
    """
    speakers, count = codes(tokens, "speaker"), tokens["speaker"].nunique()
    count *= estimator is not None and count >= folds.ENOUGH_SPEAKERS
    is_full = full["held_out"].eq("speaker").any() and len(full) == len(tokens)
    most = count - (full.groupby("fold")["speaker"].nunique().max() if is_full else 1)
    random, trials, keys = np.random.default_rng(seed), {}, ["speakers", "draw"]
    for size in np.unique(np.geomspace(1, most, 7).round().astype(int))[: -1 if is_full else None] if most > 0 else ():
        draws = {tuple(sorted(random.permutation(count)[:size])) for _ in range(4 * _DRAWS)}
        drawn = random.permutation(sorted(draws))[:_DRAWS]
        for draw, chosen in enumerate(
            combinations(range(count), size) if comb(count, size) <= folds.MOST_FOLDS else drawn
        ):
            known = np.isin(speakers, chosen)
            if (plan := folds.Plan("speaker", [(np.flatnonzero(known), np.flatnonzero(~known))])).can_train(tokens):
                trials[size, draw] = Trial(estimator, tokens, FEATURES[HEIGHT_AND_DIRECTION](tokens), plan)
    parts = list(evaluate(trials, keys, "Adding speakers").groupby(keys))
    parts += [((most, fold), part) for fold, part in full.groupby("fold")] if is_full else []
    rows = [(*key, np.mean(part["tone"] == part["predicted"]), macro_f1(part), len(part)) for key, part in parts]
    return pd.DataFrame(rows, columns=[*keys, "accuracy", "macro_f1", "tested"])
