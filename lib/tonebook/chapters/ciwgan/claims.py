"""The claims of Schenck and Beguš (2025) about ciwGAN. They are judged on the paper's objective.

The recipe `pitch` is no evidence for any of them: it is given k-means clusters of F0, and discovers nothing.
"""

from collections.abc import Callable
from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Claim, Finding, Tables
from tonebook.confounds import is_confounded

LEARNT_R2 = 0.12  # The paper's one success.
_MOSTLY = 0.5  # "Consistently": at the least, more often than not.
_NO_CORRELATION = 0.05  # The paper counts r = 0.078 as some.
_FULL_RATE = 16_000
_PLAIN = {"form": ".2f", "unit": ""}
_SHARE = {"form": ".0f", "unit": "%"}


def _on_the_papers_objective(rule: Callable[[Tables], Finding | None]) -> Callable[[Tables], Finding | None]:
    """With its faster optimiser where that was run, since a miniature hardly starts under the paper's own."""

    def judge(tables: Tables) -> Finding | None:
        recipe = "paper-faster" if (tables["models"]["recipe"] == "paper-faster").any() else "paper"
        own = {name: table[table["recipe"] == recipe] if "recipe" in table else table for name, table in tables.items()}
        found, seeds = rule(own), own["models"]["seed"].nunique()
        is_miniature = bool(tables["natural"]["sample_rate"].max() < _FULL_RATE)
        if found and is_confounded(tables.get("confounds", pd.DataFrame())):
            found = Finding(UNCLEAR, f"{found.measured}; but another fact of the corpus gives the tone away")
        models = f"recipe {recipe}, {seeds} seed{'s' * (seeds > 1)}"
        return found._replace(models=models, is_miniature=is_miniature) if found else None

    return judge


def _mean(tables: Tables, value: str, *models: str) -> pd.DataFrame:
    return rules.over_seeds(tables["models"][tables["models"]["model"].isin(models)], value, "model")


def _differ(tables: Tables) -> Finding | None:
    p = tables["models"].query("model in ['all', 'male', 'female']")["difference_p"]
    count = int((p < 0.001).sum())
    outcome = HOLDS if count == len(p) else FAILS if count == 0 and p.notna().all() else UNCLEAR
    return Finding(outcome, f"p < 0.001 in {count} of {len(p)} runs, permuting whole outputs") if len(p) else None


def _male_learns(tables: Tables) -> Finding | None:
    fit = rules.above(_mean(tables, "adjusted_r2", "male"), LEARNT_R2, value="adjusted_r2", **_PLAIN)
    tones = rules.above(_mean(tables, "tone_agreement", "male"), _MOSTLY, value="tone_agreement", **_SHARE)
    if not (fit and tones):
        return None
    clusters = tables["natural"].set_index("model").loc["male", "pitch_q_agreement"]
    aside = f"The recipe pitch does not count: it is given k-means clusters that alone score {clusters:.0%}"
    return rules.both(
        fit._replace(measured=f"R² {fit.measured}"),
        tones._replace(measured=f"tone agreement {tones.measured}. {aside}"),
    )


def _others_do_not(tables: Tables) -> Finding | None:
    found = rules.below(_mean(tables, "tone_agreement", "all", "female"), _MOSTLY, value="tone_agreement", **_SHARE)
    return found._replace(measured=f"tone agreement {found.measured}") if found else None


def _male_ahead(tables: Tables) -> Finding | None:
    gaps = rules.unpaired(
        _mean(tables, "adjusted_r2", "male"), _mean(tables, "adjusted_r2", "all", "female"), "adjusted_r2"
    )
    return rules.above(gaps, 0, form="+.2f", unit="")


def _natural(tables: Tables) -> Finding | None:
    r2 = tables["natural"].query("model == 'all'")["adjusted_r2"]
    return (
        Finding(HOLDS if r2.item() > LEARNT_R2 else FAILS, f"R² {r2.item():.2f}, with no interval") if len(r2) else None
    )


def _childlike(tables: Tables) -> Finding | None:
    last = tables["tones"].query("model == 'all' and step == step.max()")
    shares = last.pivot(index="seed", columns="tone", values="share")
    if set(shares) != set("1234"):
        return None
    leads = pd.DataFrame(
        {"difference": shares[["1", "4"]].mean(axis=1) - shares[["2", "3"]].mean(axis=1), "model": "all"}
    )
    return rules.above(rules.over_seeds(leads, "difference", "model"))


def _layer(rate: int, tables: Tables) -> Finding | None:
    rows = tables["layers"].query("model == 'male' and sample_rate == @rate")
    return (
        rules.equivalent(rows, _NO_CORRELATION, value="r", **_PLAIN)
        if rate == 250
        else rules.above(rows, 0, value="r", **_PLAIN)
    )


def _claim(
    text: str, section: str, published: str, rule: Callable[[Tables], Finding | None], anchor: str = ""
) -> Claim:
    would_test = "The paper profile: the full network, on Tone Perfect, with several seeds."
    return Claim(text, section, published, "ciwgan", _on_the_papers_objective(rule), would_test, anchor)


CLAIMS = [
    _claim("In every model, the codes differ in F0", "3.2", "p < 0.001", _differ),
    _claim(
        "Trained on men alone, ciwGAN learns the four tones",
        "3.2",
        "R² 0.12",
        _male_learns,
        "recorded-four-measures-of-each-model",
    ),
    _claim("Trained on women, or on everyone, it does not", "3.2", "R² 0.018 and 0.021", _others_do_not),
    _claim("The male model's R² is higher than the other two's", "3.2", "By about 0.1", _male_ahead),
    _claim("Natural tones explain more F0 than the best model's 0.12", "3.2", "R² 0.267", _natural),
    _claim(
        "The whole-set model has tones 1 and 4 before tones 2 and 3, as children do",
        "4",
        "From the mean contours",
        _childlike,
    ),
    _claim("Conv4, at 4,000 Hz, carries the output's F0", "3.3", "r = 0.26", partial(_layer, 4000)),
    _claim("Conv3, at 1,000 Hz, carries some", "3.3", "r = 0.078", partial(_layer, 1000)),
    _claim("Conv2, at 250 Hz, carries none (margin: 0.05)", "3.3", "r = −0.004", partial(_layer, 250)),
]
