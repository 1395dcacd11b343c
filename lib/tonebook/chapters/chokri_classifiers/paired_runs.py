"""Paired differences between the runs of a sweep that were tested on the same tokens."""

import pandas as pd

from tonebook.classifiers.metrics import SCORE, compare_classifiers

_PREFIX = "predicted: "
_COLUMNS = ["run", "compared_with", "classifier", "difference", "ci_low", "ci_high"]


def _answers(tokens: pd.DataFrame) -> pd.DataFrame:
    """A row for each tested token, indexed by what it is and how it is labelled, and a column for each classifier."""
    answers = tokens.filter(regex=f"^{_PREFIX}").rename(columns=lambda name: name.removeprefix(_PREFIX))
    identity = tokens.reindex(columns=["speaker", "token", "word", "tone"]).astype("str")
    identity["repeat"] = identity.groupby(list(identity), dropna=False).cumcount()
    answers = answers.set_axis(pd.MultiIndex.from_frame(identity))
    return answers.dropna(how="all").dropna(axis=1, how="all").sort_index()


def _differences(later: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    tokens = later.index.to_frame(index=False)
    tokens = tokens.assign(**{SCORE + tone: 0.0 for tone in tokens["tone"].unique()})
    parts = {
        (name, side, ""): tokens.assign(predicted=answers[name].to_numpy())
        for name in later.columns.intersection(earlier.columns)
        for side, answers in (("later", later), ("earlier", earlier))
    }
    keys = ["classifier", "feature_set", "held_out"]
    return compare_classifiers(pd.concat(parts, names=keys).reset_index(keys), by="feature_set", second="earlier")


def paired_runs(tokens: pd.DataFrame) -> pd.DataFrame:
    """Each run's macro F1 minus that of the first run with the same tested tokens. `tokens` has a column `run`."""
    references: dict[str, pd.DataFrame] = {}
    found = [pd.DataFrame(columns=_COLUMNS)]
    for run, its_tokens in tokens.groupby("run", sort=False):
        if (answers := _answers(its_tokens)).empty:
            continue
        for name, earlier in references.items():
            if answers.index.equals(earlier.index) and answers.columns.isin(earlier.columns).any():
                found.append(_differences(answers, earlier).assign(run=run, compared_with=name)[_COLUMNS])
                break
        else:
            references[run] = answers
    return pd.concat(found[1:] or found, ignore_index=True)
