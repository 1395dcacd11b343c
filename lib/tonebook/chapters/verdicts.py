"""The kinds of claim, and what each needs to hold. Intervals are 95%."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from tonebook.confounds import is_confounded
from tonebook.plot.style import short_name

HOLDS, FAILS, UNCLEAR, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"
MARGIN = 0.02  # Of accuracy or F1: a smaller difference counts as none.
_NAMING = ("comparison", "pair", "features", "model", "group", "classifier")  # The columns that say what a row is.

Tables = Mapping[str, pd.DataFrame]


class Check(NamedTuple):
    """Whether a run could have shown an effect."""

    passed: bool
    measured: str  # A clause, without capital or full stop.


class Finding(NamedTuple):
    verdict: str
    measured: str
    models: str = ""  # Where the run's list of models does not say it.
    is_miniature: bool = False
    criterion: str = ""  # What it would take to hold.
    check: str = ""  # As `checked` writes it.


class Claim(NamedTuple):
    text: str
    section: str
    published: str
    chapter: str
    rule: Callable[[Tables], Finding | None]  # None where the run lacks what the claim is about.
    would_test: str
    anchor: str = ""  # The address of the recorded run's figure, for a central claim.
    run: str = ""  # The profile's run that it is judged on, if not the first.
    measure: str = ""  # What the rule measures, and against what.
    figure: str = ""  # As `anchor`, for any other claim. It may also be a heading's address.


def _verdict(rows: pd.DataFrame, low: float, high: float) -> str:
    if ((rows["ci_high"] < low) | (rows["ci_low"] > high)).any():
        return FAILS
    return HOLDS if ((rows["ci_low"] > low) & (rows["ci_high"] < high)).all() else UNCLEAR


def verdict(rows: pd.DataFrame, threshold: float = 0.0) -> str:
    """For a claim that every value lies above `threshold`."""
    return _verdict(rows, threshold, np.inf)


def _names(rows: pd.DataFrame) -> list[str]:
    columns = [name for name in _NAMING if name in rows]
    return [short_name(", ".join(map(str, row))).replace(" - ", " minus ") for row in rows[columns].to_numpy()]


def _between(rows: pd.DataFrame, low: float, high: float, value: str, form: str, unit: str) -> Finding | None:
    """For a claim that every value lies between two bounds. It reports the row that decided."""
    if rows.empty:
        return None

    def shown(number: float) -> str:
        return format((100 if unit in (" points", "%") else 1) * number, form).replace("-", "−")

    outcome = _verdict(rows, low, high)
    values, lows, highs = rows[[value, "ci_low", "ci_high"]].to_numpy(float).T
    if outcome == FAILS:
        at = np.nanargmin(np.minimum(highs - low, high - lows))
    else:
        at = np.argmin(np.minimum(lows - low, high - highs))  # A row without an interval comes first.
    interval = ", with no interval" if np.isnan(lows[at]) else f" ({shown(lows[at])} to {shown(highs[at])})"
    measured = "could not be measured" if np.isnan(values[at]) else f"{shown(values[at])}{unit}{interval}"
    if len(rows) > 1:
        name = _names(rows)[at]
        measured += f" for {name}" * bool(name) + f", the deciding one of {len(rows)} results"
        if not np.isnan(values).any():
            measured += f" from {shown(values.min())} to {shown(values.max())}{unit}"
    sides = (("above", low), ("below", high))
    bounds = [f"{side} {shown(bound) + unit if bound else 'zero'}" for side, bound in sides if np.isfinite(bound)]
    criterion = f"{'Every' if len(rows) > 1 else 'The'} interval must lie {' and '.join(bounds)}."
    return Finding(outcome, measured, criterion=criterion)


def above(
    rows: pd.DataFrame, threshold: float = 0.0, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    return _between(rows, threshold, np.inf, value, form, unit)


def below(
    rows: pd.DataFrame, threshold: float = 0.0, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    return _between(rows, -np.inf, threshold, value, form, unit)


def equivalent(
    rows: pd.DataFrame, margin: float = MARGIN, *, value: str = "difference", form: str = "+.1f", unit: str = " points"
) -> Finding | None:
    """For a claim of no difference: every interval lies within the margin."""
    return _between(rows, -margin, margin, value, form, unit)


def both(first: Finding | None, second: Finding | None, *, measured_once: bool = False) -> Finding | None:
    if not (first and second):
        return None
    verdicts = (first.verdict, second.verdict)
    return first._replace(
        verdict=next(each for each in (UNTESTED, FAILS, UNCLEAR, HOLDS) if each in verdicts),
        measured=first.measured + f"; {second.measured}" * (not measured_once),
        criterion=" Then: ".join(dict.fromkeys(filter(None, (first.criterion, second.criterion)))),
        check=" ".join(dict.fromkeys((first.check, second.check))).strip(),
    )


def checked(finding: Finding | None, *checks: Check) -> Finding | None:
    """The finding with its checks in words. If one of them failed, it is not tested."""
    if not finding:
        return None
    said = [finding.check, *(f"{'Passed' if each.passed else 'Failed'}: {each.measured}." for each in checks)]
    outcome = finding.verdict if all(each.passed for each in checks) else UNTESTED
    return finding._replace(verdict=outcome, check=" ".join(said).strip())


def confound_checks(tables: Tables) -> list[Check]:
    """That the labels cannot be guessed without listening. Empty for a run that did not ask."""
    if (confounds := tables.get("confounds", pd.DataFrame())).empty:
        return []
    if is_confounded(confounds):
        return [Check(False, "the labels can be guessed here without listening")]
    return [Check(True, "no single fact, such as the speaker, gives the labels away")]


def unpaired(first: pd.DataFrame, second: pd.DataFrame, value: str, on: str | None = None) -> pd.DataFrame:
    """Differences between rows that have only their own intervals, whose half-widths add in squares."""
    first, second = first.assign(name=_names(first)), second.assign(name=_names(second))
    pairs = first.merge(second, on=on) if on else first.merge(second, how="cross")
    gap = pairs[f"{value}_x"] - pairs[f"{value}_y"]
    reach = np.hypot(pairs["ci_high_x"] - pairs["ci_low_x"], pairs["ci_high_y"] - pairs["ci_low_y"]) / 2
    names = pairs[on] if on else [" - ".join(filter(None, each)) for each in pairs[["name_x", "name_y"]].to_numpy()]
    return pd.DataFrame({"difference": gap, "ci_low": gap - reach, "ci_high": gap + reach, "comparison": names})


def over_seeds(runs: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """The mean over seeds with its t interval. One seed has none, and so settles nothing."""
    summary = runs.groupby(by)[value].agg(["mean", "sem", "count"])
    mean, reach = summary["mean"], summary["sem"] * stats.t.ppf(0.975, summary["count"] - 1)
    return pd.DataFrame({value: mean, "ci_low": mean - reach, "ci_high": mean + reach, "comparison": summary.index})


def never(_: Tables) -> None:
    """The rule of a claim that no chapter measures."""
