"""The claims of Shen et al. (2024) about learning. The paper prints no accuracies, so these are orderings."""

from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.shen import ORDERING, PAPER, qualified
from tonebook.chapters.verdicts import UNCLEAR, UNTESTED, Claim, Finding, Tables
from tonebook.confounds import MAJORITY, is_confounded

_SAME_PACE = 0.1  # Of the whole training run.


def _of_models(finding: Finding | None, models: pd.Series, tables: Tables) -> Finding | None:
    miniatures = tables["pretraining"]["model"] + " miniature" if "pretraining" in tables else []
    return qualified(finding, models, tables, is_miniature=bool(models.isin(miniatures).any()))


def _beats_baselines(tables: Tables) -> Finding | None:
    rows = tables["gains"][tables["gains"]["claim"].str.startswith("Trained models beat")]
    return _of_models(rules.above(rows), rows["comparison"].str.rpartition(" - ")[0], tables)


def _same_pace(tables: Tables) -> Finding | None:
    rows = tables["pace"].query("task == 'consonant - tone'")
    shares = rows[["step", "ci_low", "ci_high"]].div(rows["last_step"], axis=0)
    return _of_models(rules.equivalent(shares, _SAME_PACE, value="step", form="+.0f", unit="%"), rows["model"], tables)


def _human(pattern: str, tables: Tables, *, alike: bool = False) -> Finding | None:
    rows = tables["human_pattern"].query("source != 'model'")
    rows = rows[rows["claim"].str.contains(pattern)]
    finding = (rules.equivalent if alike else rules.above)(rows)
    return qualified(finding, rows["comparison"], tables, is_miniature=bool((rows["source"] == "scratch").any()))


def tones_first(pace: pd.DataFrame, trajectory: pd.DataFrame, baselines: pd.DataFrame) -> dict[str, str]:
    """A verdict for each model. It needs a clear gain on both tasks, which ends clearly above the majority class."""
    floors = baselines[baselines["features"] == MAJORITY].set_index("task")["accuracy"]
    last = trajectory.groupby(["model", "task"]).tail(1)
    has_learnt = (last["ci_low"] > last["task"].map(floors)).groupby(last["model"]).all()
    return {
        str(model): rules.verdict(lag) if has_learnt[model] and lag["step"].notna().all() else UNTESTED
        for model, lag in pace.query("task == 'consonant - tone'").groupby("model", sort=False)
    }


def with_verdicts(
    leads: pd.DataFrame, runs: pd.DataFrame | None, confounds: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Whether each row of `human_pattern` lies above zero, where the run could show it."""
    verdicts = pd.Series([rules.verdict(leads.loc[[row]]) for row in leads.index], leads.index, dtype="str")
    if runs is not None and runs["hears_probed_voices"].any():
        verdicts[leads["source"] == "scratch"] = UNCLEAR
    return leads.assign(verdict=UNTESTED if confounds is not None and is_confounded(confounds) else verdicts)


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
