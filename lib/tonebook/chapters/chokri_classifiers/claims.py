"""The claims of Gope et al. (2024) about Chokri."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from scipy.stats import beta

from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Check, Claim, Finding, Tables
from tonebook.confounds import NONE

_F1, _SHARE = {"form": "+.3f", "unit": ""}, {"value": "share", "form": ".0f", "unit": "%"}
_BERNOULLI, _SEXES = "Bernoulli naive Bayes", ("women", "men")


def _fullest(tables: Tables, name: str, *groups: str) -> pd.DataFrame:
    table = tables[name]
    return table[(table["feature_set"] == "height and direction") & table["group"].isin(groups)]


def _kept(tables: Tables, name: str, *groups: str) -> pd.DataFrame:
    """Without the classifier that the paper dropped."""
    table = _fullest(tables, name, *groups)
    return table[table["classifier"] != _BERNOULLI]


def _guessing(tables: Tables) -> float:
    """No guess has a higher expected macro F1."""
    return 1 / max(tables["confusions"]["actual"].nunique(), 1)


def _fairly(finding: Finding | None, tables: Tables, *checks: Check) -> Finding | None:
    """Classifiers can be compared only if they all find the tones."""
    lowest, guessing = _kept(tables, "scores", *_SEXES)["ci_low"].min(), _guessing(tables)
    said = f"the classifiers' lowest interval for F1 starts at {lowest:.2f}, and must clear guessing at {guessing:.2f}"
    return rules.checked(finding, Check(lowest > guessing, said), *checks, *rules.confound_checks(tables))


def _distinct(tables: Tables) -> Finding | None:
    """A test that finds nothing does not show that there is nothing, so this cannot fail."""
    if (pairs := tables["pairs"]).empty:
        return None
    distinct, too_few = (pairs["verdict"] == "distinct").sum(), pairs["verdict"].str.startswith("too few").sum()
    found = Finding(
        HOLDS if distinct == len(pairs) else UNCLEAR,
        f"{distinct} of {len(pairs)} pairs of tones differ; the largest corrected p is {pairs['p_holm'].max():.2g}",
        criterion="Every corrected p must be under 0.05.",
    )
    enough = Check(not too_few, f"{len(pairs) - too_few} of {len(pairs)} pairs have enough data to reach significance")
    return rules.checked(found, enough, *rules.confound_checks(tables))


def _other_cues(tables: Tables) -> Finding | None:
    """As with `_distinct`, finding nothing shows nothing, so this cannot hold."""
    if (cues := tables["cues"].groupby("cue")["p"].first()).empty:
        return None
    found = Finding(
        FAILS if (cues < 0.05 / len(cues)).any() else UNCLEAR,
        "; ".join(f"for {cue}, p = {p:.2g}" for cue, p in cues.items()),
        criterion=f"A p under {0.05 / len(cues):.2g} counts against it. A larger one is inconclusive.",
    )
    is_stand_in = bool(tables["corpus"]["stands_in_for"].dropna().any())
    said = f"this is a fact about Chokri alone, and the corpus is {'a' if is_stand_in else 'no'} stand-in"
    return rules.checked(found, Check(not is_stand_in, said))


def _tells_apart(group: str, tables: Tables) -> Finding | None:
    """Chokri's own scores are no bar for another language's tones."""
    halfway = (1 + _guessing(tables)) / 2
    found = rules.above(_kept(tables, "scores", group), halfway, value="macro_f1", form=".3f", unit="")
    return rules.checked(found, *rules.confound_checks(tables))


def _wins_mostly(classifier: str, tables: Tables) -> Finding | None:
    """Clopper and Pearson's interval. It covers the choice of split among these speakers, and not of speakers."""
    splits = tables["resplits"]
    own = splits[(splits["classifier"] == classifier) & splits["group"].isin(_SEXES)]
    if own.empty:
        return None
    rows = own.groupby("group", sort=False)["win"].agg(["sum", "count"]).reset_index()
    won, lost = rows["sum"], rows["count"] - rows["sum"]
    rows = rows.assign(share=won / rows["count"], ci_low=beta.ppf(0.025, won, lost + 1))
    rows = rows.assign(ci_high=beta.ppf(0.975, won + 1, lost)).fillna({"ci_low": 0, "ci_high": 1})
    rivals = splits[(splits["classifier"] != classifier) & splits["group"].isin(_SEXES)]
    best = rivals.groupby(["group", "classifier"])["macro_f1"].mean().max()
    room = Check(best < 1 - rules.MARGIN, f"the best rival's mean F1 is {best:.3f}, and must leave room to beat it")
    return _fairly(rules.above(rows, 0.5, **_SHARE), tables, room)


def _network_not_always(tables: Tables) -> Finding | None:
    if not (found := _wins_mostly("network", tables)):
        return None
    outcome = {HOLDS: FAILS, FAILS: HOLDS}.get(found.verdict, found.verdict)
    return found._replace(verdict=outcome, criterion="For at least one sex, the interval must lie below 50%.")


def _men_easier(tables: Tables) -> Finding | None:
    gaps = rules.unpaired(_kept(tables, "scores", "men"), _kept(tables, "scores", "women"), "macro_f1", "classifier")
    return _fairly(rules.above(gaps, 0, **_F1), tables)


def _height(group: str, exception: str, rule: Callable[..., Finding | None], tables: Tables) -> Finding | None:
    """`exception` is the classifier for which the paper itself found otherwise."""
    gains = _kept(tables, "height_gain", group)
    speaker = tables["confounds"].query("features == 'speaker'")["confound"] if "confounds" in tables else []
    is_apart = all(each == NONE for each in speaker)  # Or else height would score by telling voices apart.
    check = Check(is_apart, f"tone {'does not go' if is_apart else 'goes'} with the speaker")
    return _fairly(rule(gains[gains["classifier"] != exception], **_F1), tables, check)


def _bernoulli(tables: Tables) -> Finding | None:
    scores = _fullest(tables, "scores", *_SEXES)
    binary, gaussian = (scores[scores["classifier"] == name] for name in (_BERNOULLI, "naive Bayes"))
    return _fairly(rules.below(rules.unpaired(binary, gaussian, "macro_f1", "group"), 0, **_F1), tables)


_claim = partial(
    Claim,
    section="Results",
    chapter="chokri_classifiers",
    would_test="Recordings or F0 tables of Chokri, from women and men.",
    figure="recorded-macro-f1-of-each-classifier",
)
_SCORES = "Macro F1 on speakers left out of training. The bar is halfway from guessing to a perfect score."
_WINS = "The share of 70 to 30 splits of the speakers on which the {} has the highest macro F1, for each sex."
_GAIN = "Macro F1 with the token's absolute pitch minus that from its normalised contour alone, for all but the {}."
_SPLITS = "recorded-scores-on-different-70-to"

CLAIMS = [
    _claim(
        "The tones have distinct F0 contours",
        published="Five distinct tones",
        measure="The distance between two tones' mean contours, against that with their words dealt at random.",
        rule=_distinct,
        anchor="recorded-mean-contour-of-each-tone",
    ),
    _claim(
        "Chokri's tones do not differ in duration or intensity",
        section="Method",
        published="Not significant",
        measure="The variance of each cue that tone explains, against that with the words dealt at random.",
        rule=_other_cues,
        figure="are-the-tones-distinct",
    ),
    _claim(
        "Every classifier tells the women's tones apart",
        published="F1 0.82 to 0.88",
        measure=_SCORES,
        rule=partial(_tells_apart, "women"),
    ),
    _claim(
        "Every classifier tells the men's tones apart",
        published="F1 0.92 to 0.97",
        measure=_SCORES,
        rule=partial(_tells_apart, "men"),
    ),
    _claim(
        "The random forest is consistently the best classifier",
        published="Best on the one split, with F1 0.877 for women and 0.973 for men",
        measure=_WINS.format("forest"),
        rule=partial(_wins_mostly, "random forest"),
        anchor=_SPLITS,
    ),
    _claim(
        "The neural network does not always beat the traditional classifiers",
        published="F1 0.845 for women and 0.958 for men, both below the forest's",
        measure=_WINS.format("network"),
        rule=_network_not_always,
        figure=_SPLITS,
    ),
    _claim(
        "Men's tones are easier to classify than women's",
        published="About 0.1 higher in F1",
        measure="Each classifier's macro F1 for the men minus that for the women.",
        rule=_men_easier,
    ),
    _claim(
        "For women, absolute F0 height adds to direction",
        published="+0.005 to +0.032 in F1, but for the network",
        measure=_GAIN.format("network"),
        rule=partial(_height, "women", "network", rules.above),
    ),
    _claim(
        "For men, direction alone is enough",
        published="No gain from height, but for the decision tree",
        measure=_GAIN.format("decision tree"),
        rule=partial(_height, "men", "decision tree", partial(rules.below, threshold=rules.MARGIN)),
    ),
    _claim(
        "Chokri's high and mid tones are the hardest, and low and extra high the easiest",
        published="Recall down to 42%",
        rule=rules.never,
        figure="recorded-confusions-over-all-tokens-in",
    ),
    _claim(
        "The forest's ROC curves are near perfect for each Chokri tone",
        published="Area under the curve 0.94 to 1.00",
        rule=rules.never,
        figure="recorded-roc-curves-of-each-tone",
    ),
    _claim(
        "Bernoulli naive Bayes does poorly",
        section="Method",
        published="An accuracy of about 56%",
        measure="Its macro F1 minus that of Gaussian naive Bayes, for each sex.",
        rule=_bernoulli,
    ),
]
