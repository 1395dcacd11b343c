"""The kinds of claim, and what each needs to hold. Intervals are 95%."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

HOLDS, FAILS, UNCLEAR, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"
MARGIN = 0.02  # Of accuracy or F1: a smaller difference counts as none.

Tables = Mapping[str, pd.DataFrame]


class Finding(NamedTuple):
    verdict: str
    measured: str
    models: str = ""  # Where the run's list of models does not say it.
    is_miniature: bool = False


class Claim(NamedTuple):
    text: str
    section: str
    published: str
    chapter: str
    rule: Callable[[Tables], Finding | None]  # None where the run lacks what the claim is about.
    would_test: str
    anchor: str = ""  # The address of the recorded run's figure, for a central claim.
    run: str = ""  # The profile's run that it is judged on, if not the first.


def verdict(rows: pd.DataFrame, threshold: float = 0.0) -> str:
    """For a claim that every value lies above `threshold`."""
    if (rows["ci_high"] < threshold).any():
        return FAILS
    return HOLDS if (rows["ci_low"] > threshold).all() else UNCLEAR


def _measured(rows: pd.DataFrame, value: str, form: str, unit: str) -> str:
    scale = 100 if unit in (" points", "%") else 1

    def one(row: pd.Series) -> str:
        middle, low, high = (format(scale * row[name], form).replace("-", "−") for name in (value, "ci_low", "ci_high"))
        return f"{middle}{unit}" + ("" if pd.isna(row["ci_low"]) else f" ({low} to {high})")

    ordered = rows.dropna(subset=value).sort_values(value)
    if len(ordered) < 2:
        return one(ordered.iloc[0]) if len(ordered) else "could not be measured"
    return f"from {one(ordered.iloc[0])} to {one(ordered.iloc[-1])}, over {len(rows)} comparisons"


def above(
    rows: pd.DataFrame, threshold: float = 0.0, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    return Finding(verdict(rows, threshold), _measured(rows, value, form, unit)) if len(rows) else None


def below(
    rows: pd.DataFrame, threshold: float = 0.0, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    mirrored = rows.assign(ci_low=-rows["ci_high"], ci_high=-rows["ci_low"])
    return Finding(verdict(mirrored, -threshold), _measured(rows, value, form, unit)) if len(rows) else None


def equivalent(
    rows: pd.DataFrame, margin: float = MARGIN, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    """For a claim of no difference: every interval lies within the margin."""
    sides = [
        rule(rows, bound, value=value, form=form, unit=unit) for rule, bound in ((above, -margin), (below, margin))
    ]
    return both(*sides, measured_once=True)


def both(first: Finding | None, second: Finding | None, *, measured_once: bool = False) -> Finding | None:
    if not (first and second):
        return None
    verdicts = {first.verdict, second.verdict}
    outcome = FAILS if FAILS in verdicts else HOLDS if verdicts == {HOLDS} else UNCLEAR
    return first._replace(verdict=outcome, measured=first.measured + f"; {second.measured}" * (not measured_once))


def unpaired(first: pd.DataFrame, second: pd.DataFrame, value: str, on: str | None = None) -> pd.DataFrame:
    """Differences between rows that have only their own intervals, whose half-widths add in squares."""
    pairs = first.merge(second, on=on) if on else first.merge(second, how="cross")
    gap = pairs[f"{value}_x"] - pairs[f"{value}_y"]
    reach = np.hypot(pairs["ci_high_x"] - pairs["ci_low_x"], pairs["ci_high_y"] - pairs["ci_low_y"]) / 2
    return pd.DataFrame({"difference": gap, "ci_low": gap - reach, "ci_high": gap + reach})


def over_seeds(runs: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """The mean over seeds with its t interval. One seed has none, and so settles nothing."""
    summary = runs.groupby(by)[value].agg(["mean", "sem", "count"])
    reach = summary["sem"] * stats.t.ppf(0.975, summary["count"] - 1)
    return pd.DataFrame({value: summary["mean"], "ci_low": summary["mean"] - reach, "ci_high": summary["mean"] + reach})


def never(_: Tables) -> None:
    """The rule of a claim that no chapter measures."""
