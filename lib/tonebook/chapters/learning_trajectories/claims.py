"""The claims of Shen et al. (2024) about learning. The paper prints no accuracies, so these are orderings."""

from functools import partial

import numpy as np
import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.learning_trajectories.trajectories import BEATS_BASELINES, HARD_PAIRS, LEARNER
from tonebook.chapters.learnt import check_tones
from tonebook.chapters.shen import ORDERING, PAPER, qualified
from tonebook.chapters.verdicts import UNTESTED, Check, Claim, Finding, Tables
from tonebook.confounds import MAJORITY

_SAME_PACE = 0.1  # Of the whole training run.
_LAG = "task == 'consonant - tone'"


def guessing(contrasts: pd.DataFrame) -> pd.Series:
    """For each row of `contrasts`: the majority class, or an even guess if that is better."""
    return np.fmax(contrasts["majority"], 1 / (contrasts["contrast"].str.count("-") + 1))


def _miniatures(tables: Tables) -> list[str]:
    return list(tables["pretraining"]["model"] + " miniature") if "pretraining" in tables else []


def _gains(tables: Tables) -> pd.DataFrame:
    """With the columns `learner`, `rival` and `task`."""
    gains = tables["gains"]
    sides = gains["comparison"].str.rpartition(" - ")
    return gains.assign(learner=sides[0], rival=sides[2], task=gains["claim"].str.rpartition(": ")[2])


def check_learning(model: str, tables: Tables) -> Check:
    """On both tasks it ends clearly above step 0 and the majority class, and a miniature above F0 and MFCC too.

    The supervised learner must have learnt its tone marks.
    """
    if model == LEARNER and not (marks := check_tones(tables["training"], tables["corpus"]["language"].item())).passed:
        return marks
    gains = _gains(tables).query("learner == @model")
    gains = gains if model in _miniatures(tables) else gains[gains["rival"] == "step 0"]
    floors = tables["baselines"][tables["baselines"]["features"] == MAJORITY]
    last = tables["trajectory"].query("model == @model").groupby("task").tail(1)
    leads = last["ci_low"] - last["task"].map(floors.set_index("task")["accuracy"])
    leads = pd.concat([gains, last.assign(rival=f"the {MAJORITY}", ci_low=leads)])
    if (short := leads[~(leads["ci_low"] > 0)]).empty:
        return Check(True, f"{model} clearly beats {' and '.join(leads['rival'].unique())}")
    rivals = [f"{rival} on {' and '.join(rows['task'] + 's')}" for rival, rows in short.groupby("rival", sort=False)]
    return Check(False, f"{model} does not clearly beat {', nor '.join(rivals)}")


def _of_models(finding: Finding | None, models: pd.Series, tables: Tables) -> Finding | None:
    finding = rules.checked(finding, *(check_learning(model, tables) for model in models.unique()))
    return qualified(finding, models, tables, is_miniature=bool(models.isin(_miniatures(tables)).any()))


def _beats_baselines(tables: Tables) -> Finding | None:
    if "gains" not in tables:
        return None
    rows = _gains(tables)
    rows = rows[rows["claim"].str.startswith(BEATS_BASELINES) & (rows["learner"] != LEARNER)]
    found = rules.above(rows.assign(comparison=rows["comparison"] + " on " + rows["task"] + "s"))
    return _of_models(found, rows["learner"], tables)


def _no_sooner(tables: Tables) -> Finding | None:
    if "pace" not in tables:
        return None
    rows = tables["pace"].query(f"{_LAG} and model != @LEARNER")  # The claim is about learning without labels.
    shares = rows.assign(**rows[["step", "ci_low", "ci_high"]].div(rows["last_step"], axis=0))
    return _of_models(rules.below(shares, _SAME_PACE, value="step", form="+.0f", unit="%"), rows["model"], tables)


def tones_first(tables: Tables) -> dict[str, str]:
    """A verdict for each model, from the tables `pace`, `gains`, `trajectory`, `baselines` and any `pretraining`."""
    return {
        str(model): rules.verdict(lag)
        if check_learning(str(model), tables).passed and lag["step"].notna().all()
        else UNTESTED
        for model, lag in tables["pace"].query(_LAG).groupby("model", sort=False)
    }


def _check_pair(pair: str, claims: pd.Series, tables: Tables) -> list[Check]:
    """Two models can differ on a contrast only if they hear it."""
    names = "|".join(r"T\d-T\d" if claim == HARD_PAIRS else claim.split()[-1] for claim in claims)
    scores = tables["contrasts"]
    models = [name for name in scores["model"].unique() if pair.startswith(f"{name} - ") or pair.endswith(f" - {name}")]
    scores = scores[scores["model"].isin(models) & scores["contrast"].str.fullmatch(names)]
    clear = int((scores["ci_low"] > guessing(scores)).sum())
    said = f"{clear} of the two models' {len(scores)} scores on these contrasts lie clearly above guessing"
    learnt = [check_learning(model, tables) for model in models if model in _miniatures(tables)]
    return [*learnt, Check(0 < clear == len(scores), said)]


def _judged(rows: pd.DataFrame, tables: Tables, *, alike: bool = False) -> Finding | None:
    """Rows of `human_pattern`. A pair that fails its check has no say beside one that passes."""
    checks = {pair: _check_pair(str(pair), own["claim"], tables) for pair, own in rows.groupby("comparison")}
    pairs = [pair for pair, own in checks.items() if all(check.passed for check in own)] or list(checks)
    rows = rows[rows["comparison"].isin(pairs)]
    named = rows.assign(comparison=rows["comparison"] + " on " + rows["claim"].str.partition(" on ")[2])
    found = (rules.equivalent if alike else rules.above)(named)
    found = rules.checked(found, *(check for pair in pairs for check in checks[pair]))
    models = rows["comparison"].str.replace(" - ", " against ")
    return qualified(found, models, tables, is_miniature=bool((rows["source"] == "scratch").any()))


def _human(pattern: str, tables: Tables, *, alike: bool = False) -> Finding | None:
    """On twins alone: two series, two miniatures, or a Whisper and its English-only version."""
    if (rows := tables["human_pattern"]).empty:
        return None
    sides = rows["comparison"].str.partition(" - ")
    are_twins = (rows["source"] != "model") | (sides[0] + ".en" == sides[2])
    rows = rows[are_twins & rows["claim"].str.contains(pattern)]
    return _judged(rows, tables, alike=alike) if len(rows) else None


def with_verdicts(tables: Tables) -> pd.DataFrame:
    """Whether each row of `human_pattern` lies above zero, where the run could show it."""
    leads = tables["human_pattern"]
    findings = [_judged(leads.iloc[[row]], tables) for row in range(len(leads))]
    return leads.assign(verdict=[each and each.verdict for each in findings])


_learning = partial(Claim, published=ORDERING, chapter="learning_trajectories", would_test=PAPER)
_CURVES, _GAPS = "recorded-accuracy-of-the-miniatures-at", "recorded-the-paired-difference-on-each"
_contrast = partial(_learning, section="5.3.2", run="listeners", figure=_GAPS)
_LEAD = "The balanced accuracy of a model that has heard Mandarin minus that of its English-only twin"

CLAIMS = [
    _learning(
        "Pre-trained models pass the F0 and MFCC baselines, on tones and on consonants",
        section="5.3.1",
        published="After 10,000 of 85,000 steps",
        measure="A probe's accuracy at the last checkpoint's best layer, minus that from F0 or from MFCCs.",
        rule=_beats_baselines,
        figure=_CURVES,
    ),
    _learning(
        "Unlike children, models learn tones no sooner than consonants",
        section="5.3.1",
        published="No obvious difference between the two curves",
        measure="How much later consonants reach 90% of their final gain than tones do, as a share of all training.",
        rule=_no_sooner,
        anchor=_CURVES,
    ),
    _contrast(
        "The English model falls furthest behind on T1-T4 and T2-T3, as English listeners do",
        measure=f"{_LEAD}: the mean on those two pairs of tones, less the mean on the other four.",
        rule=partial(_human, "T1-T4"),
        anchor=_GAPS,
    ),
    _contrast(
        "The English model falls behind on sh against x",
        measure=f"{_LEAD}, on those two consonants.",
        rule=partial(_human, "sh-x"),
    ),
    _contrast(
        "The Mandarin and English models match on ch-zh-q and on s-z-c",
        published="A close match, shown in a figure",
        measure=f"{_LEAD}, on each group of consonants.",
        rule=partial(_human, "ch-zh-q|s-z-c", alike=True),
    ),
]
