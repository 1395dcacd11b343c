"""Sentences about probing results, computed from the tables so that they hold for any corpus."""

import pandas as pd

from tonebook.chapters.verdicts import verdict
from tonebook.plot.probing import TRAINING
from tonebook.plot.style import short_name
from tonebook.probing.confounds import MAJORITY
from tonebook.runner.page import percent, with_interval

_NOTABLE_CONFOUND = 0.05


def _accuracy(row: pd.Series) -> str:
    return with_interval(row["accuracy"], row["ci_low"], row["ci_high"])


def _of_kind(table: pd.DataFrame, kinds: pd.DataFrame, *wanted: str) -> pd.DataFrame:
    return table[table["features"].isin(kinds.loc[kinds["kind"].isin(wanted), "features"])]


def leaders(best: pd.DataFrame, kinds: pd.DataFrame) -> str:
    model, baseline = (_of_kind(best, kinds, *wanted) for wanted in (TRAINING, ["acoustic"]))
    model, baseline = model.loc[model["accuracy"].idxmax()], baseline.loc[baseline["accuracy"].idxmax()]
    return (
        f"The highest score of a model is {_accuracy(model)}, from {short_name(model['features'])}, most often at "
        f"layer {model['layer']:.0f}. The strongest acoustic baseline is {baseline['features']}, "
        f"at {_accuracy(baseline)}."
    )


def confounds(table: pd.DataFrame) -> str:
    scores = table.set_index("features")
    floor = scores.loc[MAJORITY, "accuracy"]
    strong = scores[(scores["ci_low"] > floor) & (scores["accuracy"] > floor + _NOTABLE_CONFOUND)]
    opening = f"Always answering the commonest training label scores {percent(floor)}."
    if strong.empty:
        return f"{opening} None of the others is clearly more than {100 * _NOTABLE_CONFOUND:.0f} points above that."
    named = "; ".join(f"{name} alone scores {_accuracy(row)}" for name, row in strong.iterrows())
    return f"{opening} But {named}. A probe can get that far without hearing the label itself."


def _tally(rows: pd.DataFrame) -> str:
    above, below = int((rows["ci_low"] > 0).sum()), int((rows["ci_high"] < 0).sum())
    counts = {"for": above, "against": below, "unclear": len(rows) - above - below}
    return ", ".join(f"{count} {side}" for side, count in counts.items() if count)


def claims(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Each ordering that the paper reports, and how the paired differences of this run fall."""
    rows = []
    for claim, its_rows in comparisons.groupby("claim", sort=False):
        first = its_rows.iloc[0]
        extent = f"{100 * its_rows['difference'].min():+.1f} to {100 * its_rows['difference'].max():+.1f} points"
        if len(its_rows) == 1:
            extent = with_interval(first["difference"], first["ci_low"], first["ci_high"], signed=True)
        rows.append((claim, verdict(its_rows), _tally(its_rows), extent.replace("-", "−")))
    return pd.DataFrame(rows, columns=["The paper finds", "Here", "Comparisons", "Differences"])


def protocols(table: pd.DataFrame) -> str:
    scores = table.pivot(index="features", columns="protocol", values="accuracy")
    gaps = (scores["published"] - scores["nested"]).dropna()
    widest = gaps.abs().idxmax()
    return (
        f"The paper's protocol scores {abs(100 * gaps.mean()):.1f} points {'higher' if gaps.mean() > 0 else 'lower'} "
        f"on average. The widest gap is {abs(100 * gaps[widest]):.1f} points, for {short_name(widest)}."
    )


def shuffled(control: pd.DataFrame) -> str:
    probe = control.iloc[0]
    warning = " The interval lies above that; check with another seed." if probe["ci_low"] > probe["chance"] else ""
    return (
        f"As a control, with the labels shuffled, the best layer of {short_name(probe['features'])} scores "
        f"{_accuracy(probe)}. The commonest label makes up {percent(probe['chance'])} of the tokens.{warning}"
    )


def readable(best: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Features": best["features"].map(short_name),
            "Best layer": best["layer"].astype("Int64"),
            "Accuracy (95% interval)": best.apply(_accuracy, axis=1),
        }
    )
