"""The claims of Gope et al. (2024) about Chokri."""

from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Claim, Finding, Tables

_F1 = {"form": "+.3f", "unit": ""}


def _fullest(tables: Tables, name: str, *groups: str) -> pd.DataFrame:
    table = tables[name]
    return table[(table["feature_set"] == "height and direction") & table["group"].isin(groups)]


def _distinct(tables: Tables) -> Finding:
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
    return rules.above(_fullest(tables, "scores", group), lowest, value="macro_f1", form=".3f", unit="")


def _forest_leads(tables: Tables) -> Finding | None:
    return rules.above(_fullest(tables, "forest_lead", "women", "men"), 0, **_F1)


def _network(tables: Tables) -> Finding | None:
    return rules.above(
        _fullest(tables, "forest_lead", "women", "men").query("classifier == 'network'"), -rules.MARGIN, **_F1
    )


def _men_easier(tables: Tables) -> Finding | None:
    return rules.above(
        rules.unpaired(
            _fullest(tables, "scores", "men"), _fullest(tables, "scores", "women"), "macro_f1", "classifier"
        ),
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
        "For women, F0 height adds to direction",
        published="−0.003 to +0.032 in F1",
        rule=lambda tables: rules.above(_fullest(tables, "height_gain", "women"), 0, **_F1),
    ),
    _claim(
        "For men, direction alone is enough",
        published="No gain, but for the decision tree",
        rule=lambda tables: rules.equivalent(_fullest(tables, "height_gain", "men"), rules.MARGIN, **_F1),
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
        published="About 56%",
        rule=rules.never,
        would_test="That classifier, which the paper dropped, on the Chokri data.",
    ),
]
