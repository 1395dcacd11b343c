"""Each rule on Gope et al., with planted tables for each verdict that it can return."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from planted import with_interval
from tonebook.chapters.chokri_classifiers.claims import CLAIMS
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED

DISTINCT, CUES, WOMEN, MEN, FOREST, NETWORK, MEN_EASIER, HEIGHT, DIRECTION, HARDEST, ROC, BERNOULLI = CLAIMS
NAMES = ["decision tree", "random forest", "naive Bayes", "Bernoulli naive Bayes", "network"]


def planted(women=0.8, men=0.8, binary=0.5, gain=0.0, forest=(10, 10), pair="distinct", cue_p=0.5, **changes):
    """`forest` is its wins of 20 splits for women and for men. The network has the rest."""
    facts = {"stands_in_for": np.nan, "confound": "none", "on_splits": 0.8} | changes
    cells = pd.DataFrame(product(["women", "men"], NAMES), columns=["group", "classifier"])
    cells["feature_set"] = "height and direction"
    f1 = cells["group"].map({"women": women, "men": men}).mask(cells["classifier"] == NAMES[3], binary)
    is_excepted = cells["classifier"] == cells["group"].map({"women": "network", "men": "decision tree"})
    splits = cells.merge(pd.DataFrame({"split": range(20)}), how="cross")
    is_forests = splits["split"] < splits["group"].map(dict(zip(["women", "men"], forest, strict=True)))
    wins = splits["classifier"] == np.where(is_forests, "random forest", "network")
    return {
        "corpus": pd.DataFrame({"stands_in_for": [facts["stands_in_for"]]}),
        "confounds": pd.DataFrame({"features": ["speaker"], "confound": facts["confound"]}),
        "confusions": pd.DataFrame({"actual": list("abcde")}),
        "scores": with_interval(cells, "macro_f1", f1, 0.03),
        "height_gain": with_interval(cells, "difference", np.where(is_excepted, 0.03 - gain, gain), 0.01),
        "resplits": splits.assign(win=wins.astype(float), macro_f1=facts["on_splits"]),
        "pairs": pd.DataFrame({"verdict": ["distinct", pair], "p_holm": 0.01}),
        "cues": pd.DataFrame({"cue": ["duration", "intensity"], "p": [cue_p, 0.5]}),
    }


CASES = [
    (DISTINCT, HOLDS, {}),
    (DISTINCT, UNCLEAR, {"pair": "not shown"}),
    (DISTINCT, UNTESTED, {"pair": "too few words"}),
    (CUES, FAILS, {"cue_p": 0.001}),
    (CUES, UNCLEAR, {"cue_p": 0.04}),
    (CUES, UNTESTED, {"cue_p": 0.001, "stands_in_for": "Chokri"}),
    *[
        (claim, verdict, {group: f1})
        for claim, group in ((WOMEN, "women"), (MEN, "men"))
        for verdict, f1 in ((HOLDS, 0.7), (UNCLEAR, 0.6), (FAILS, 0.2))
    ],
    *[(claim, UNTESTED, {"confound": "complete"}) for claim in (DISTINCT, WOMEN, MEN)],
    (FOREST, HOLDS, {"forest": (20, 16)}),
    (FOREST, UNCLEAR, {"forest": (20, 12)}),
    (FOREST, FAILS, {"forest": (20, 3)}),
    (NETWORK, HOLDS, {"forest": (20, 0)}),  # It wins every split of the men, but not those of the women.
    (NETWORK, UNCLEAR, {"forest": (10, 0)}),
    (NETWORK, FAILS, {"forest": (2, 0)}),
    *[(claim, UNTESTED, {"on_splits": 0.99}) for claim in (FOREST, NETWORK)],
    (MEN_EASIER, HOLDS, {"men": 0.9}),
    (MEN_EASIER, UNCLEAR, {}),
    (MEN_EASIER, FAILS, {"women": 0.9}),
    (HEIGHT, HOLDS, {"gain": 0.05}),
    (HEIGHT, UNCLEAR, {}),
    (HEIGHT, FAILS, {"gain": -0.05}),
    (DIRECTION, HOLDS, {}),
    (DIRECTION, HOLDS, {"gain": -0.1}),  # Direction is enough if height does harm, too.
    (DIRECTION, UNCLEAR, {"gain": 0.02}),
    (DIRECTION, FAILS, {"gain": 0.05}),
    *[(claim, UNTESTED, {"confound": "partial"}) for claim in (HEIGHT, DIRECTION)],
    (BERNOULLI, HOLDS, {}),
    (BERNOULLI, UNCLEAR, {"binary": 0.8}),
    (BERNOULLI, FAILS, {"binary": 0.9}),
    *[(claim, UNTESTED, {"women": 0.21}) for claim in (FOREST, NETWORK, MEN_EASIER, HEIGHT, DIRECTION, BERNOULLI)],
]


@pytest.mark.parametrize(("claim", "verdict", "changes"), CASES, ids=lambda each: str(getattr(each, "text", each))[:30])
def test_a_rule_follows_its_tables(claim, verdict, changes):
    found = claim.rule(planted(**changes))
    assert found.verdict == verdict and found.check and ("Failed" in found.check) == (verdict == UNTESTED)


def test_the_forests_interval_is_the_exact_binomial_one():
    low, high = binomtest(3, 20).proportion_ci()
    assert FOREST.rule(planted(forest=(20, 3))).measured.startswith(
        f"15% ({100 * low:.0f} to {100 * high:.0f}) for men"
    )


def test_facts_about_chokris_own_tones_are_never_judged():
    assert HARDEST.rule(planted()) is None and ROC.rule(planted()) is None
