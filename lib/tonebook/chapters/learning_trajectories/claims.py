"""The claims of Shen et al. (2024) about learning. The paper prints no accuracies, so these are orderings."""

from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.shen import ORDERING, PAPER, marked
from tonebook.chapters.verdicts import Claim, Finding, Tables

_SAME_PACE = 0.1  # Of the whole training run.


def _with_source(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(source=rows[column].str.contains(" miniature").map({True: "scratch", False: "series"}))


def _beats_baselines(tables: Tables) -> Finding | None:
    rows = _with_source(tables["gains"][tables["gains"]["claim"].str.startswith("Trained models beat")], "comparison")
    return marked(rules.above(rows), rows.assign(model=rows["comparison"].str.rpartition(" - ")[0]), "model", tables)


def _same_pace(tables: Tables) -> Finding | None:
    rows = _with_source(tables["pace"].query("task == 'consonant - tone'"), "model")
    shares = rows[["step", "ci_low", "ci_high"]].div(rows["last_step"], axis=0)
    return marked(rules.equivalent(shares, _SAME_PACE, value="step", form="+.0f", unit="%"), rows, "model", tables)


def _human(pattern: str, tables: Tables, *, alike: bool = False) -> Finding | None:
    rows = tables["human_pattern"].query("source != 'model'")
    rows = rows[rows["claim"].str.contains(pattern)]
    return marked((rules.equivalent if alike else rules.above)(rows), rows, "comparison", tables)


_learning = partial(Claim, published=ORDERING, chapter="learning_trajectories", would_test=PAPER)

CLAIMS = [
    _learning(
        "Pre-trained models pass the F0 and MFCC baselines, on tones and on consonants",
        section="5.3.1",
        rule=_beats_baselines,
    ),
    _learning(
        "Unlike children, models learn tones no sooner than consonants (margin: a tenth of training)",
        section="5.3.1",
        published="No clear difference",
        rule=_same_pace,
        anchor="recorded-accuracy-at-the-best-layer",
    ),
    _learning(
        "The English model falls furthest behind on T1-T4 and T2-T3, as English listeners do",
        section="5.3.2",
        rule=partial(_human, "T1-T4"),
        anchor="recorded-the-paired-difference-on-each",
    ),
    _learning("The English model falls behind on sh against x", section="5.3.2", rule=partial(_human, "sh-x")),
    _learning(
        "The two models match on ch-zh-q and on s-z-c",
        section="5.3.2",
        published="No clear difference",
        rule=partial(_human, "ch-zh-q|s-z-c", alike=True),
    ),
]
