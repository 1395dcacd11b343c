"""Each rule on learning trajectories, with planted tables for each verdict that it can return."""

from itertools import product

import pandas as pd
import pytest

import tonebook
from planted import with_interval
from tonebook.chapters.learning_trajectories.claims import CLAIMS, tones_first, with_verdicts
from tonebook.chapters.learning_trajectories.trajectories import (
    BEATS_BASELINES,
    BEATS_START,
    GROUP_GAP,
    HARD_PAIRS,
    LEARNER,
)
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED

BASELINES, NO_SOONER, PAIRS, SH_X, MATCH = CLAIMS
MODELS, TASKS, GROUPS = ["a miniature", "b miniature"], ["tone", "consonant"], ["sh-x", "ch-zh-q", "s-z-c"]


def planted(
    over_start=0.2, over_mfcc=0.1, final=0.8, lag=0, lead=0.0, on_contrasts=0.8, *, miniature=False, unfair=False
):
    ends = pd.DataFrame(product(MODELS, TASKS), columns=["model", "task"])
    gains = pd.concat(
        with_interval(ends, "difference", gain, 0.01).assign(
            claim=f"{claim}: " + ends["task"], comparison=ends["model"] + f" - {rival}"
        )
        for claim, rival, gain in ((BEATS_START, "step 0", over_start), (BEATS_BASELINES, "MFCC", over_mfcc))
    )
    contrasts = pd.DataFrame(product(MODELS, ["T1-T4", "T2-T3", *GROUPS]), columns=["model", "contrast"])
    leads = pd.DataFrame({"claim": [HARD_PAIRS, *map(GROUP_GAP.format, GROUPS)], "comparison": " - ".join(MODELS)})
    pace = pd.DataFrame({"model": MODELS, "task": "consonant - tone", "last_step": 1000})
    tables = {
        "gains": gains.drop(columns=["model", "task"]).reset_index(drop=True),
        "trajectory": with_interval(ends, "accuracy", final, 0.02),
        "baselines": pd.DataFrame({"features": "majority class", "task": TASKS, "accuracy": [0.35, 0.15]}),
        "pace": with_interval(pace, "step", lag, 50),
        "contrasts": with_interval(contrasts, "accuracy", on_contrasts, 0.02).assign(majority=0.4),
        "human_pattern": with_interval(leads, "difference", lead, 0.01).assign(
            source="scratch" if miniature else "series"
        ),
    }
    return tables | (
        {"pretraining": pd.DataFrame({"model": ["a", "b"], "hears_probed_voices": [unfair, False]})}
        if miniature
        else {}
    )


CASES = [
    (BASELINES, HOLDS, {}),
    (BASELINES, HOLDS, {"miniature": True}),
    (BASELINES, UNCLEAR, {"over_mfcc": 0}),
    (BASELINES, FAILS, {"over_mfcc": -0.1}),
    (NO_SOONER, HOLDS, {}),
    (NO_SOONER, HOLDS, {"lag": -500}),  # Tones that come later come no sooner.
    (NO_SOONER, UNCLEAR, {"lag": 100}),
    (NO_SOONER, FAILS, {"lag": 500}),
    *[(claim, UNTESTED, why) for claim in (BASELINES, NO_SOONER) for why in ({"over_start": 0}, {"final": 0.36})],
    *[
        (claim, verdict, {"lead": lead})
        for claim in (PAIRS, SH_X)
        for verdict, lead in ((HOLDS, 0.05), (UNCLEAR, 0), (FAILS, -0.05))
    ],
    (MATCH, HOLDS, {}),
    (MATCH, UNCLEAR, {"lead": 0.02}),
    (MATCH, FAILS, {"lead": -0.05}),
    (PAIRS, UNTESTED, {"on_contrasts": 0.5}),  # Above the majority class, but no better than a coin.
    *[(claim, UNTESTED, {"on_contrasts": 0.4}) for claim in (SH_X, MATCH)],
    *[
        (claim, UNTESTED, {"miniature": True} | why)
        for claim in CLAIMS
        for why in ({"over_mfcc": -0.1}, {"unfair": True})
    ],
]


@pytest.mark.parametrize(("claim", "verdict", "changes"), CASES, ids=lambda each: str(getattr(each, "text", each))[:30])
def test_a_rule_follows_its_tables(claim, verdict, changes):
    found = claim.rule(planted(**changes))
    assert found.verdict == verdict and found.check and ("Failed" in found.check) == (verdict == UNTESTED)
    assert found.is_miniature == ("miniature" in changes)


def test_no_claim_is_tested_where_each_speaker_says_one_tone():
    confounds = tonebook.check_confounds(pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("1234") * 10}))
    assert {claim.rule(planted() | {"confounds": confounds}).verdict for claim in CLAIMS} == {UNTESTED}


def test_the_whisper_twins_are_judged_but_neither_failed_miniatures_nor_unlike_models():
    tables, twins = planted(miniature=True, over_mfcc=-0.1, lead=-0.05), planted(lead=0.05)
    names = dict(zip(MODELS, ["whisper", "whisper.en"], strict=True))
    tables["contrasts"] = pd.concat([tables["contrasts"], twins["contrasts"].replace({"model": names})])
    unlike = tables["human_pattern"].assign(comparison="whisper - wav2vec2", source="model")
    alike = twins["human_pattern"].assign(comparison="whisper - whisper.en", source="model")
    tables["human_pattern"] = pd.concat([tables["human_pattern"], unlike, alike])
    found = PAIRS.rule(tables)
    assert (found.verdict, found.models, found.is_miniature) == (HOLDS, "whisper against whisper.en", False)
    assert with_verdicts(tables)["verdict"].tolist()[::4] == [UNTESTED, FAILS, HOLDS]


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [({"lag": 200}, HOLDS), ({}, UNCLEAR), ({"lag": -200}, FAILS), ({"lag": 200, "final": 0.36}, UNTESTED)],
)
def test_the_order_of_learning_needs_the_check_too(changes, verdict):
    assert tones_first(planted(**changes)) == dict.fromkeys(MODELS, verdict)


@pytest.mark.parametrize(("errors", "order"), [(0.2, HOLDS), (0.5, UNTESTED)])
def test_the_supervised_learner_needs_its_marks_and_settles_no_claim_on_pretraining(errors, order):
    names = {MODELS[0]: LEARNER, MODELS[1]: LEARNER}
    tables = {name: table.replace(names, regex=True) for name, table in planted(lag=200).items()}
    tables |= {"training": pd.DataFrame({"tone_error_rate": [errors]}), "corpus": pd.DataFrame({"language": ["cmn"]})}
    assert tones_first(tables) == {LEARNER: order} and BASELINES.rule(tables) is NO_SOONER.rule(tables) is None
