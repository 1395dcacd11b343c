"""What the three chapters on Shen et al. (2024) share."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from tonebook.acoustics.cues import phonetic_cues
from tonebook.chapters.verdicts import Check, Finding, Tables, checked, confound_checks
from tonebook.corpus.records import Corpus
from tonebook.probing.comparing import probe_tasks
from tonebook.probing.layers import Experiment
from tonebook.probing.probes import Probes

BASELINE = "phonetician's baseline"
ORDERING = "As claimed, in a figure. The text gives no numbers"
PAPER = "A run of the paper profile, with the paper's corpora and models."


def neutral_tones(language: str | None) -> list[str]:
    """The paper leaves Mandarin's out."""
    return ["5"] if language == "cmn" else []


def phoneticians_baseline(corpus: Corpus, tasks: Mapping[str, Experiment], *, seed: int) -> dict[str, Probes]:
    """`phonetic_cues` under gradient boosting, for those tasks that are on tone."""
    on_tone = {name: splits for name, splits in tasks.items() if splits.task.target == "tone"}
    boosting = HistGradientBoostingClassifier(random_state=seed)
    return probe_tasks({BASELINE: phonetic_cues(corpus)}, on_tone, estimator=boosting)


def baseline_scores(corpus: Corpus, tasks: Mapping[str, Experiment], *, seed: int) -> pd.DataFrame:
    """`task, features, accuracy, ci_low, ci_high`: the majority class, and on tone the phonetician's baseline."""
    probes = probe_tasks({}, tasks) | phoneticians_baseline(corpus, tasks, seed=seed)
    scores = {task: each.best_layers().drop(columns="layer") for task, each in probes.items()}
    return pd.concat(scores, names=["task"]).reset_index("task")


def twins(tonal: Iterable[str], non_tonal: Iterable[str]) -> list[tuple[str, str]]:
    """Each multilingual Whisper with the English-only one of its size, which differs from it in the least else."""
    return [(first, second) for first, second in product(tonal, non_tonal) if second == f"{first}.en"]


def matched(tonal: Collection[str], non_tonal: Collection[str]) -> list[tuple[str, str]]:
    """Each tonal model with its twin, or if it has none, with every non-tonal one."""
    return [pair for name in tonal for pair in twins([name], non_tonal) or product([name], non_tonal)]


def distinct(names: Iterable[str]) -> list[str]:
    """Two folders may have one name. Later ones are numbered."""
    given = list(names)
    return [f"{name} ({given[:at].count(name) + 1})" if name in given[:at] else name for at, name in enumerate(given)]


def qualified(finding: Finding | None, models: pd.Series, tables: Tables, *, is_miniature: bool) -> Finding | None:
    """Nothing follows where a label is confounded, or where only one of two miniatures heard the probed voices."""
    if not finding:
        return None
    finding = finding._replace(models=", ".join(models.unique()), is_miniature=is_miniature)
    checks = confound_checks(tables)
    if is_miniature and tables["pretraining"]["hears_probed_voices"].any():
        checks.append(Check(False, "only one of the two miniatures has heard the probed voices"))
    return checked(finding, *checks)
