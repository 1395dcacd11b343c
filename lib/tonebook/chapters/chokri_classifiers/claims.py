"""The claims of Gope et al. (2024) about Chokri."""

from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Claim, Finding, Tables
from tonebook.confounds import NONE

_F1 = {"form": "+.3f", "unit": ""}
_BERNOULLI = "Bernoulli naive Bayes"


def _fullest(tables: Tables, name: str, *groups: str) -> pd.DataFrame:
    table = tables[name]
    return table[(table["feature_set"] == "height and direction") & table["group"].isin(groups)]


def _kept(tables: Tables, name: str, *groups: str) -> pd.DataFrame:
    """Without the classifier that the paper dropped."""
    table = _fullest(tables, name, *groups)
    return table[table["classifier"] != _BERNOULLI]


def _height_gain(tables: Tables, group: str) -> pd.DataFrame:
    """No rows where tone goes with the speaker, since height then tells voices apart."""
    speaker = tables["confounds"].query("features == 'speaker'")["confound"] if "confounds" in tables else []
    return _kept(tables, "height_gain", *[group] * all(each == NONE for each in speaker))


def _bernoulli(tables: Tables) -> Finding | None:
    scores = _fullest(tables, "scores", "women", "men")
    binary, gaussian = (scores[scores["classifier"] == name] for name in (_BERNOULLI, "naive Bayes"))
    return rules.below(rules.unpaired(binary, gaussian, "macro_f1", "group"), 0, **_F1)


def _distinct(tables: Tables) -> Finding | None:
    if tables["pairs"].empty:
        return None
    is_distinct = tables["pairs"]["verdict"] == "distinct"
    return Finding(
        HOLDS if is_distinct.all() else UNCLEAR,
        f"{is_distinct.sum()} of {len(is_distinct)} pairs differ, by corrected permutation tests",
    )


def _other_cues(tables: Tables) -> Finding | None:
    """A test that finds nothing does not show that there is nothing, so this can fail and cannot hold."""
    cues = tables["cues"].groupby("cue")["p"].first()
    measured = ", ".join(f"{cue}: p = {p:.2g}" for cue, p in cues.items())
    return Finding(FAILS if (cues < 0.05 / len(cues)).any() else UNCLEAR, measured) if len(cues) else None


def _reaches(group: str, lowest: float, tables: Tables) -> Finding | None:
    return rules.above(_kept(tables, "scores", group), lowest, value="macro_f1", form=".3f", unit="")


def _forest_leads(tables: Tables) -> Finding | None:
    return rules.above(_kept(tables, "forest_lead", "women", "men"), 0, **_F1)


def _network(tables: Tables) -> Finding | None:
    return rules.above(
        _kept(tables, "forest_lead", "women", "men").query("classifier == 'network'"), -rules.MARGIN, **_F1
    )


def _men_easier(tables: Tables) -> Finding | None:
    return rules.above(
        rules.unpaired(_kept(tables, "scores", "men"), _kept(tables, "scores", "women"), "macro_f1", "classifier"),
        0,
        **_F1,
    )


_claim = partial(
    Claim,
    section="Results",
    chapter="chokri_classifiers",
    would_test="Recordings or F0 tables of Chokri, from women and men.",
)

CLAIMS = [
    _claim(
        "The tones have distinct F0 contours",
        published="Five tones",
        rule=_distinct,
        anchor="recorded-mean-contour-of-each-tone",
    ),
    _claim(
        "The tones do not differ in duration or intensity",
        section="Method",
        published="Not significant",
        rule=_other_cues,
    ),
    _claim(
        "Every classifier tells the women's tones apart",
        published="F1 0.82 to 0.88",
        rule=partial(_reaches, "women", 0.82),
    ),
    _claim(
        "Every classifier tells the men's tones apart", published="F1 0.92 to 0.97", rule=partial(_reaches, "men", 0.92)
    ),
    _claim(
        "The random forest is consistently the best classifier",
        published="F1 0.877 and 0.973",
        rule=_forest_leads,
        anchor="recorded-scores-on-different-70-to",
    ),
    _claim("The neural network does no better than the forest", published="F1 0.845 and 0.958", rule=_network),
    _claim("Men's tones are easier to classify than women's", published="About 0.1 higher in F1", rule=_men_easier),
    _claim(
        "For women, absolute F0 height adds to direction",
        published="−0.003 to +0.032 in F1",
        rule=lambda tables: rules.above(_height_gain(tables, "women"), 0, **_F1),
    ),
    _claim(
        "For men, direction alone is enough",
        published="No gain, but for the decision tree",
        rule=lambda tables: rules.equivalent(_height_gain(tables, "men"), rules.MARGIN, **_F1),
    ),
    _claim(
        "Chokri's high and mid tones are the hardest, and low and extra high the easiest",
        published="Recall down to 42%",
        rule=rules.never,
    ),
    _claim(
        "The forest's ROC curves are near perfect for each Chokri tone", published="AUC 0.94 to 1.00", rule=rules.never
    ),
    _claim(
        "Bernoulli naive Bayes does poorly",
        section="Method",
        published="About 56%, far below the Gaussian one",
        rule=_bernoulli,
    ),
]
