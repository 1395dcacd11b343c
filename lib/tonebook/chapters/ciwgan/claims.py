"""The claims of Schenck and Beguš (2025) about ciwGAN. They are judged on the paper's objective.

Our own recipes are no evidence for any of them.
"""

from collections.abc import Callable
from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Check, Claim, Finding, Tables

LEARNT_R2 = 0.12  # The paper's one success.
MOST_FOR_FLAT, LEAST_FOR_NATURAL = 0.4, 0.8
_MOSTLY = 0.5  # "Consistently": at the least, more often than not.
_NO_CORRELATION = 0.05  # The paper counts r = 0.078 as some.
_FULL_WIDTH, _FULL_RATE, _FEWEST_STEPS = 1024, 16_000, 20_000
_PLAIN = {"form": ".2f", "unit": ""}
_DIFFERENCE = {"form": "+.2f", "unit": ""}

Rule = Callable[[Tables], Finding | None]


def failed_controls(controls: pd.DataFrame) -> list[str]:
    """The voices whose judge passes flat hums, or refuses natural speech."""
    scores = controls.pivot(index="model", columns="control", values="tone_agreement")
    return list(scores.index[(scores["flat"] > MOST_FOR_FLAT) | (scores["natural"] < LEAST_FOR_NATURAL)])


def _on_the_papers_objective(rule: Rule) -> Rule:
    """With its faster optimiser where that was run, since a miniature hardly starts under the paper's own."""

    def judge(tables: Tables) -> Finding | None:
        recipe = "paper-faster" if (tables["models"]["recipe"] == "paper-faster").any() else "paper"
        own = {name: table[table["recipe"] == recipe] if "recipe" in table else table for name, table in tables.items()}
        if own["models"].empty or not (found := rules.checked(rule(own), *rules.confound_checks(tables))):
            return None
        seeds, width = own["models"]["seed"].nunique(), own["models"]["width"].max()
        size = f"{tables['natural']['sample_rate'].max():,} Hz, {width:,} channels"
        models = f"{size}, recipe {recipe}, {seeds} seed{'s' * (seeds > 1)}"
        return found._replace(models=models, is_miniature=bool(width < _FULL_WIDTH))

    return judge


def _mean(tables: Tables, value: str, *models: str) -> pd.DataFrame:
    return rules.over_seeds(tables["models"][tables["models"]["model"].isin(models)], value, "model")


def _could_learn(found: Finding | None, tables: Tables, *voices: str, by_judge: bool = False) -> Finding | None:
    """A brief or low-rate training, or one that says nothing like speech, could not have shown tones."""
    rate, steps = tables["natural"]["sample_rate"].min(), tables["models"]["steps"].min()
    share, what = ("heard_share", "like a natural tone") if by_judge else ("voiced_share", "voiced")
    least = _mean(tables, share, *voices)[share].min()
    size = f"{steps:,} steps at {rate:,} Hz, where a test needs {_FEWEST_STEPS:,} at {_FULL_RATE:,} Hz"
    checks = [
        Check(rate >= _FULL_RATE and steps >= _FEWEST_STEPS, f"the networks had {size}"),
        Check(least > _MOSTLY, f"{least:.0%} of the outputs are {what}, where most must be"),
    ]
    if by_judge:
        is_sound = not set(voices) & set(failed_controls(tables["controls"]))
        checks.append(Check(is_sound, "the judge must refuse flat hums and accept natural speech"))
    return rules.checked(found, *checks)


def _differ(tables: Tables) -> Finding | None:
    p = tables["models"].query("model in ['all', 'male', 'female']")["difference_p"]
    count = int((p < 0.001).sum())
    outcome = HOLDS if count == len(p) > 1 else FAILS if count == 0 and p.notna().all() else UNCLEAR
    criterion = "Every model must have p < 0.001, and there must be several."
    return Finding(outcome, f"p < 0.001 in {count} of {len(p)} models", criterion=criterion) if len(p) else None


def _learns(tables: Tables, *voices: str) -> Finding | None:
    """By the paper's criteria, model by model. As one model has no interval, it alone refutes nothing."""
    models = tables["models"][tables["models"]["model"].isin(voices)]
    if models.empty:
        return None
    tones = models["model"].map(tables["natural_contours"].groupby("model")["label"].nunique())
    r2, found = models["adjusted_r2"], models["tones_in_means"]
    learnt = (r2 >= LEARNT_R2) & (found == tones)
    outcome = HOLDS if learnt.all() else UNCLEAR if learnt.any() or len(models) < 2 else FAILS
    measured = (
        f"{learnt.sum()} of {len(models)} models succeed, with R² {', '.join(r2.map('{:.2f}'.format))} and "
        f"{', '.join(map(str, found))} tones in the mean contours"
    )
    criterion = f"A model succeeds with an R² of {LEARNT_R2} and every tone in its mean contours."
    return _could_learn(Finding(outcome, measured, criterion=criterion), tables, *voices)


def _male_learns(tables: Tables) -> Finding | None:
    return _learns(tables, "male")


def _male_is_consistent(tables: Tables) -> Finding | None:
    rows = _mean(tables, "tone_agreement", "male")
    found = rules.above(rows, _MOSTLY, value="tone_agreement", form=".0f", unit="%")
    return _could_learn(found, tables, "male", by_judge=True)


def _others_do_not(tables: Tables) -> Finding | None:
    """A failure says something about these voices only if the same training succeeds on men."""
    found, men = _learns(tables, "all", "female"), _male_learns(tables)
    found = found and found._replace(verdict={HOLDS: FAILS, FAILS: HOLDS}.get(found.verdict, found.verdict))
    return rules.checked(found, Check(bool(men and men.verdict == HOLDS), "the same training must succeed on men"))


def _male_ahead(tables: Tables) -> Finding | None:
    men, others = _mean(tables, "adjusted_r2", "male"), _mean(tables, "adjusted_r2", "all", "female")
    found = rules.above(rules.unpaired(men, others, "adjusted_r2"), 0, **_DIFFERENCE)
    return _could_learn(found, tables, "male", "female", "all")


def _natural(tables: Tables) -> Finding | None:
    """As in the paper, all the voices' natural R² against that of the best voice's models."""
    natural = tables["natural"].query("model == 'all'")["adjusted_r2"]
    if natural.empty:
        return None
    gaps = tables["models"].assign(difference=natural.item() - tables["models"]["adjusted_r2"])
    found = rules.above(rules.over_seeds(gaps, "difference", "model").nsmallest(1, "difference"), 0, **_DIFFERENCE)
    return _could_learn(found, tables, *gaps["model"])


def _childlike(tables: Tables) -> Finding | None:
    last = tables["tones"].query("model == 'all' and step == step.max()")
    shares = last.pivot(index="seed", columns="tone", values="share")
    if set(shares) != set("1234"):
        return None
    leads = pd.DataFrame(
        {"difference": shares[["1", "4"]].mean(axis=1) - shares[["2", "3"]].mean(axis=1), "model": "all"}
    )
    return _could_learn(rules.above(rules.over_seeds(leads, "difference", "model")), tables, "all", by_judge=True)


def _layer(rate: int, tables: Tables) -> Finding | None:
    if "layers" not in tables:
        return None
    rows = tables["layers"].query("model == 'male' and sample_rate == @rate")
    rows = rules.over_seeds(rows, "r", "model") if len(rows) > 1 else rows
    if rate == 250:
        return rules.equivalent(rows, _NO_CORRELATION, value="r", **_PLAIN)
    return rules.above(rows, 0, value="r", **_PLAIN)


def _claim(text: str, section: str, published: str, rule: Rule, measure: str, anchor: str = "") -> Claim:
    would_test = "The paper profile on a GPU, or the same on open voices: 16 kHz networks, 20,000 steps, several seeds."
    judge = _on_the_papers_objective(rule)
    return Claim(text, section, published, "ciwgan", judge, would_test, anchor, measure=measure)


_CRITERIA = "The paper's criteria: adjusted R², and the tones that the codes' mean contours resemble"
_CORRELATION = "Pearson's r between that layer's F0 and the output's, in the models of men"

CLAIMS = [
    _claim(
        "In every ciwGAN, the codes differ in F0",
        "3.2",
        "p < 0.001",
        _differ,
        "Differences between the codes' mean contours, permuting whole outputs",
    ),
    _claim(
        "Trained on men alone, ciwGAN learns the four tones",
        "3.2",
        "R² 0.12, and four tones in the mean contours",
        _male_learns,
        _CRITERIA,
        "recorded-four-measures-of-each-model",
    ),
    _claim(
        "Trained on men alone, ciwGAN encodes the tones consistently",
        "3.2",
        "Inferred from R²",
        _male_is_consistent,
        "Our criterion: the share of outputs that carry their code's tone",
    ),
    _claim(
        "Trained on women, or on everyone, ciwGAN does not learn the tones",
        "3.2",
        "R² 0.018 and 0.021",
        _others_do_not,
        _CRITERIA,
    ),
    _claim(
        "The model of men has a higher R² than those of women and of everyone",
        "3.2",
        "By about 0.1",
        _male_ahead,
        "The difference in adjusted R²",
    ),
    _claim(
        "Natural tones explain more F0 than the best model's codes",
        "3.2",
        "R² 0.267 against 0.12",
        _natural,
        "Adjusted R² of all the natural voices, less that of our best voice's models",
    ),
    _claim(
        "The model of everyone has tones 1 and 4 before tones 2 and 3, as children do",
        "4",
        "From the mean contours",
        _childlike,
        "Tone agreement of the codes for tones 1 and 4, less that for tones 2 and 3",
    ),
    *(
        _claim(f"The generator's {text} the output's F0", "3.3", published, partial(_layer, rate), _CORRELATION)
        for text, published, rate in [
            ("Conv4, at 4,000 Hz, carries", "r = 0.26", 4000),
            ("Conv3, at 1,000 Hz, carries some of", "r = 0.078", 1000),
            ("Conv2, at 250 Hz, carries none of", "r = −0.004", 250),
        ]
    ),
]
