"""The claims of Reichel's paper on predicting intonation classes from text."""

from collections.abc import Callable
from functools import partial
from itertools import product

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.intonation_classes.control import FEWEST, has_passed
from tonebook.chapters.intonation_classes.designs import PHRASES
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, Check, Claim, Finding, Tables

_POOLS = ("POS", "POS and length", "none")
_LINEAR, _HIDDEN, _TREE = "network", "network with hidden layer", "C4.5"
_WITH_SLOPE = "register and following slope"
_LEARNERS = ("Bayes", "perceptron", _LINEAR, _HIDDEN, _TREE)


def _control(tables: Tables) -> Check:
    if (control := tables.get("control", pd.DataFrame())).empty:
        return Check(False, f"no positive control was run, which takes {FEWEST} final phrases and {FEWEST} others")
    scores = " and ".join(
        f"{row.balanced_accuracy:.0%} from {row.evidence} (permuted: {row.permuted_best:.0%} at best)"
        for row in control.itertuples()
    )
    return Check(has_passed(control), f"a sentence's final phrase is told with a balanced accuracy of {scores}")


def _fairly(rule: Callable[[Tables], Finding | None], tables: Tables) -> Finding | None:
    """Classifiers with less to learn from than the paper's cannot refute it."""
    found, phrases = rule(tables), tables["global_classes"]["phrases"].sum()
    if found and found.verdict == FAILS and phrases < PHRASES:
        measured = f"{found.measured}, but on {phrases} phrases where the paper has {PHRASES}"
        found = found._replace(verdict=UNCLEAR, measured=measured)
    return rules.checked(found, _control(tables), *rules.confound_checks(tables))


def _beat(winners: tuple[str, ...], losers: tuple[str, ...], tables: Tables) -> Finding | None:
    """By the corrected t test, since the random splits overlap."""
    tests = tables["significance"].query("feature_pool in @_POOLS and rival_pool in @_POOLS")

    def of(first: tuple[str, ...], second: tuple[str, ...]) -> pd.DataFrame:
        return tests.merge(pd.DataFrame(product(first, second), columns=["classifier", "rival"]))

    if (ahead := of(winners, losers)).empty:
        return None
    won, lost = (int((rows["p_corrected"] < 0.025).sum()) for rows in (ahead, of(losers, winners)))
    extent = f"{100 * ahead['difference'].min():+.1f} to {100 * ahead['difference'].max():+.1f} points".replace(
        "-", "−"
    )
    outcome = FAILS if lost else HOLDS if won == len(ahead) else UNCLEAR
    measured = f"{extent}; of {len(ahead)} comparisons, {won} clearly for and {lost} clearly against"
    return Finding(outcome, measured, criterion="Every corrected interval must lie above zero.")


def _ranking(winners: tuple[str, ...], losers: tuple[str, ...]) -> Callable[[Tables], Finding | None]:
    return partial(_fairly, partial(_beat, winners, losers))


def _accuracy(tables: Tables) -> Finding | None:
    winner = tables["prediction"].query("classifier == @_LINEAR and feature_pool == 'POS and length'")
    return rules.above(winner, 0.666 - rules.MARGIN, value="accuracy", form=".1f", unit="%")


def _resets(tables: Tables) -> Finding | None:
    """A reset is measured from the register, so only what the other predictors add is evidence."""
    fit = tables["resets"].set_index("model")
    if "gain" not in fit or fit.empty:
        return None
    found = rules.above(fit.loc[["all four predictors"]], value="gain", form=".2f", unit=" semitones")
    r = f"r = {fit.at['all four predictors', 'r']:.2f} against {fit.at['register alone', 'r']:.2f}"
    slope = f"The following slope, whose line also sets the reset, gives {fit.at[_WITH_SLOPE, 'gain']:.2f} of that gain"
    return found and found._replace(measured=f"{found.measured}; {r}. {slope}")


def _others(*names: str) -> tuple[str, ...]:
    return tuple(name for name in _LEARNERS if name not in names)


_FIGURE = "recorded-accuracy-of-each-classifier-with"
_WOULD_TEST = "Sentences in which the positive control is passed, and best of all the IMS radio news corpus."
_claim = partial(Claim, section="4.3", chapter="intonation_classes", would_test=_WOULD_TEST)
_order = partial(_claim, figure=_FIGURE, measure="Differences in held-out accuracy, with and without phrase length")

CLAIMS = [
    _claim(
        "A phrase's contour class can be predicted from its text two times in three",
        published="66.6%",
        rule=partial(_fairly, _accuracy),
        anchor=_FIGURE,
        measure="The linear network's held-out accuracy, from parts of speech and phrase length",
    ),
    _order(
        "Every classifier beats guessing by class frequency",
        published="37.5 to 66.6% against 22.9%",
        rule=_ranking(_LEARNERS, ("chance",)),
    ),
    _order(
        "The linear network beats every other classifier",
        published="64.7 and 66.6%",
        rule=_ranking((_LINEAR,), _others(_LINEAR)),
    ),
    _order(
        "The perceptron is the worst classifier of contour classes",
        published="37.5 and 38.0%",
        rule=_ranking(_others("perceptron"), ("perceptron",)),
    ),
    _order(
        "A hidden layer makes the network worse",
        section="5.1",
        published="By 3.3 and 5.7 points",
        rule=_ranking((_LINEAR,), (_HIDDEN,)),
    ),
    _order(
        "A second classifier on the class probabilities beats Bayes' rule",
        section="5.2",
        published="58.7 to 66.6% against 56.6%",
        rule=_ranking((_LINEAR, _HIDDEN, _TREE), ("Bayes",)),
    ),
    _claim(
        "Pitch resets follow from slopes, pause and register",
        section="3.3",
        published="r = 0.68, RMSE 2.55 semitones",
        rule=_resets,
        measure="How much lower the held-out root mean square error is than from register alone",
        would_test="Recordings of several phrases each.",
    ),
    _claim(
        "The contours fall into six global and nine local classes",
        section="3",
        published="6 and 9",
        rule=rules.never,
        would_test="The method paper's rule for the number of classes, which we could not get.",
    ),
    _claim(
        "The contour classes' part-of-speech models differ greatly",
        section="4.1",
        published="386 to 2,686 bits",
        rule=rules.never,
        would_test="A threshold, which the paper does not give. The chapter prints the same table.",
    ),
    _claim(
        "Resynthesised contours sound less natural but mean the same",
        section="1",
        published="From the method paper",
        rule=rules.never,
        would_test="A listening test.",
    ),
]
