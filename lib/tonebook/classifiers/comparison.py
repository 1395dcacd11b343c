"""The paper's comparison: seven classifiers, two feature sets, women and men apart and together."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from tonebook.classifiers import folds, metrics
from tonebook.classifiers.evaluation import Outcome, Trial, evaluate
from tonebook.classifiers.models import CLASSIFIERS, FOREST, NETWORK
from tonebook.classifiers.tokens import DIRECTION, FEATURE_SETS, HEIGHT_AND_DIRECTION, features
from tonebook.resampling import bounds, confusion_shares

Groups = Mapping[str, pd.DataFrame]
Outcomes = dict[tuple[str, str, str], Outcome]
_KEY = ["group", "feature_set", "classifier"]


def classify(groups: Groups, *, protocol: str = "nested", seed: int = 0) -> Outcomes:
    """Held-out answers by (group, feature set, classifier)."""
    published, trials = protocol == "published", {}
    for group, tokens in groups.items():
        plan = (folds.single_split if published else folds.leave_out)(tokens, seed=seed)
        for feature_set in FEATURE_SETS:
            for name in CLASSIFIERS:
                trials[group, feature_set, name] = Trial(name, tokens, features(tokens, feature_set), plan, published)
    return evaluate(trials, seed=seed)


def _stacked(outcomes: Outcomes, table_of: Callable[[Outcome], pd.DataFrame]) -> pd.DataFrame:
    tables = {key: table_of(outcome) for key, outcome in outcomes.items()}
    return pd.concat(tables, names=_KEY).reset_index(_KEY).reset_index(drop=True)


def _confusions(outcome: Outcome) -> pd.DataFrame:
    return confusion_shares(outcome.actual, outcome.predicted, outcome.tones)


def score_tables(outcomes: Outcomes) -> dict[str, pd.DataFrame]:
    """scores, metrics, tone_metrics, confusions, roc, learning_curves, forest_lead and height_gain."""
    resampled = {key: metrics.resampled_f1(outcome) for key, outcome in outcomes.items()}
    rows = [dict(zip(_KEY, key, strict=True)) | metrics.summary(outcomes[key], resampled[key]) for key in outcomes]
    every_metric = pd.DataFrame(rows)

    def differences(pairs: Mapping[tuple[str, str, str], tuple[str, str, str]], sign: int) -> pd.DataFrame:
        rows = []
        for key, other in pairs.items():
            gap = metrics.macro_f1(outcomes[key]) - metrics.macro_f1(outcomes[other])
            rows.append((*key, sign * gap, *bounds(sign * (resampled[key] - resampled[other]))))
        return pd.DataFrame(rows, columns=[*_KEY, "difference", "ci_low", "ci_high"])

    fullest = {key: outcome for key, outcome in outcomes.items() if key[1] == HEIGHT_AND_DIRECTION}
    networks = {key: outcome for key, outcome in fullest.items() if key[2] == NETWORK}
    return {
        "scores": every_metric[[*_KEY, "macro_f1", "ci_low", "ci_high"]],
        "metrics": every_metric,
        "tone_metrics": _stacked(outcomes, metrics.by_tone),
        "confusions": _stacked(outcomes, _confusions),
        "roc": _stacked(fullest, metrics.roc),
        "learning_curves": _stacked(networks, lambda outcome: pd.DataFrame(outcome.history)),
        "forest_lead": differences({key: (*key[:2], FOREST) for key in outcomes if key[2] != FOREST}, -1),
        "height_gain": differences({key: (key[0], DIRECTION, key[2]) for key in fullest}, 1),
    }


def resplit(groups: Groups, *, splits: int, seed: int) -> pd.DataFrame:
    """`group, split, classifier, macro_f1, win` over up to `splits` different 70 to 30 splits. A tie shares its win."""
    trials: dict[tuple[str, int, str], Trial] = {}
    for group, tokens in groups.items():
        plans = [folds.single_split(tokens, seed=(seed + number) % 2**32) for number in range(5 * splits)]
        distinct = list({plan.folds[0][1].tobytes(): plan for plan in plans}.values())[:splits]
        values = features(tokens, HEIGHT_AND_DIRECTION)
        for number, plan in enumerate(distinct):
            trials |= {(group, number, name): Trial(name, tokens, values, plan) for name in CLASSIFIERS}
    outcomes = evaluate(trials, seed=seed, description="Splitting again")
    rows = [(*key, metrics.macro_f1(outcome)) for key, outcome in outcomes.items()]
    table = pd.DataFrame(rows, columns=["group", "split", "classifier", "macro_f1"])
    by_split = [table["group"], table["split"]]
    won = pd.Series(np.isclose(table["macro_f1"], table["macro_f1"].groupby(by_split).transform("max")))
    return table.assign(win=won / won.groupby(by_split).transform("sum"))


def new_words(tokens: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """`classifier, macro_f1, ci_low, ci_high` with both speakers and words held out. Empty if that cannot be done."""
    trials = {}
    if folds.unit_of(tokens) == "speaker" and folds.knows_words(tokens):
        plan, values = folds.speakers_and_words(tokens, seed=seed), features(tokens, HEIGHT_AND_DIRECTION)
        if all(tokens["tone"].iloc[train].nunique() > 1 for train, _ in plan.folds):
            trials = {name: Trial(name, tokens, values, plan) for name in CLASSIFIERS}
    outcomes = evaluate(trials, seed=seed, description="Holding out words")
    rows = [(name, metrics.macro_f1(each), *bounds(metrics.resampled_f1(each))) for name, each in outcomes.items()]
    return pd.DataFrame(rows, columns=["classifier", "macro_f1", "ci_low", "ci_high"])
