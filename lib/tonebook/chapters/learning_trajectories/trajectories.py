"""Tones and consonants through training, and the contrasts that listeners find hard (Shen et al., section 5.3)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.chapters.miniatures import TrainingSet
from tonebook.chapters.shen import BASELINE, distinct, matched
from tonebook.chapters.tasks import CONSONANT_GROUPS, HARD_TONE_PAIRS
from tonebook.confounds import MAJORITY
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.balanced import balanced_accuracy, balanced_draws
from tonebook.probing.pace import estimate
from tonebook.probing.probes import Probes
from tonebook.probing.scores import INTERVAL
from tonebook.training.pretraining import Pretrained

LEARNER = "supervised learner"
BEATS_START = "Pre-training raises accuracy"
BEATS_BASELINES = "Trained models beat F0 and MFCC"
HARD_PAIRS = "The native model's lead is largest on T1-T4 and T2-T3"
GROUP_GAP = "The native model leads on {}"
_DIFFERENCE = ["comparison", "difference", "ci_low", "ci_high"]

Series = Mapping[str, Mapping[int, Any]]  # Hub names or folders, by model and step.


def check_models(values: Mapping[str, Any]) -> None:
    """From the run's parameters, before any long work."""
    series = values["series"]
    if not any(values[name] for name in ("model", "series", "other_corpus", "reference_models")):
        raise InputError("There is nothing to probe. Give `model`, `series`, `other_corpus` or `reference_models`.")
    if values["pretraining"] and not values["other_corpus"]:
        raise InputError("`pretraining` is set, but nothing is pre-trained without `other_corpus`. Give that too.")
    if values["model"] and not values["fine_tuning"].get("checkpoints"):
        raise InputError("A trajectory needs checkpoints. Set `checkpoints` in `fine_tuning` to 1 or more.")
    for name in (name for name, checkpoints in series.items() if not max(checkpoints)):
        raise InputError(f"Series {name!r} has only step 0. Add a later checkpoint.")


def list_checkpoints(
    series: Series, kinds: Mapping[str, str], sets: Sequence[TrainingSet], trained: Mapping[str, Pretrained]
) -> pd.DataFrame:
    """A series without a step 0 gets one: its architecture with random weights."""
    models = {name: (steps, kinds.get(name, "unstated"), "series") for name, steps in series.items()}
    models |= {f"{each.name} miniature": (trained[each.name].checkpoints, each.kind, "scratch") for each in sets}
    rows = [
        (f"{name} at step {step}", name, step, str(path), step not in steps, kind, source)
        for name, (steps, kind, source) in models.items()
        for step, path in sorted({0: steps[min(steps)], **steps}.items())
    ]
    return pd.DataFrame(rows, columns=["features", "model", "step", "path", "untrained", "kind", "source"])


def with_learner(checkpoints: pd.DataFrame, steps: Iterable[int]) -> pd.DataFrame:
    rows = [(f"{LEARNER} at step {step}", LEARNER, step, "", False, "tonal", "supervised") for step in steps]
    return pd.DataFrame([*rows, *checkpoints.to_numpy().tolist()], columns=checkpoints.columns)


def list_finished(checkpoints: pd.DataFrame, references: Mapping[str, str]) -> pd.DataFrame:
    """Each series' last checkpoint, and the reference models, which alone have no `features` yet."""
    rows = [(speech_checkpoint(path).origin["name"], "", path, kind, "model") for path, kind in references.items()]
    last = checkpoints.groupby("model").tail(1)[["model", "features", "path", "kind", "source"]]
    table = pd.DataFrame([*last.to_numpy().tolist(), *rows], columns=last.columns)
    return table.assign(model=distinct(table["model"]))


def _best_layers(probes: Mapping[str, Probes], score: Any = Probes.best_layers) -> pd.DataFrame:
    """`features, task, accuracy, ci_low, ci_high, layer`."""
    columns = ["features", "task", *INTERVAL, "layer"]
    tables = [score(each).assign(task=task)[columns] for task, each in probes.items()]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def joined(probes: Mapping[str, Probes], more: Mapping[str, Probes]) -> dict[str, Probes]:
    """`more` may lack some of the tasks."""
    return {task: each | more[task] if task in more else each for task, each in probes.items()}


def curves(probes: Mapping[str, Probes], checkpoints: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores of the checkpoints at their best layers, and those of everything else, which are the baselines."""
    scores, models = _best_layers(probes), checkpoints[["model"]].drop_duplicates()
    trajectory = models.merge(scores.merge(checkpoints))[["model", "step", "task", *INTERVAL, "layer"]]
    others = scores.loc[~scores["features"].isin(checkpoints["features"]), ["features"]].drop_duplicates()
    return trajectory, others.merge(scores).drop(columns="layer")


def gains(probes: Mapping[str, Probes], checkpoints: pd.DataFrame, baselines: Sequence[str]) -> pd.DataFrame:
    """The last checkpoint's lead over step 0, and over each baseline."""
    tables = []
    for model, names in checkpoints.groupby("model", sort=False)["features"]:
        claims = [BEATS_START, *[BEATS_BASELINES] * len(baselines)]
        for task, each in probes.items():
            leads = each.differences([(names.iloc[-1], rival) for rival in (names.iloc[0], *baselines)])
            leads["comparison"] = [f"{model} - {rival}" for rival in ("step 0", *baselines)]
            tables.append(leads.assign(claim=[f"{claim}: {task}" for claim in claims]))
    return pd.concat(tables, ignore_index=True)[["claim", *_DIFFERENCE]]


def contrast_scores(probes: Mapping[str, Probes], finished: pd.DataFrame) -> pd.DataFrame:
    """Balanced accuracy, of the finished models and of the phonetician's baseline."""
    scores = _best_layers(probes, balanced_accuracy).rename(columns={"features": "model", "task": "contrast"})
    scores["majority"] = scores["contrast"].map(scores[scores["model"] == MAJORITY].set_index("contrast")["accuracy"])
    scored = pd.concat([finished, pd.DataFrame({"model": [BASELINE], "kind": "acoustic", "source": "baseline"})])
    return scored.merge(scores)[[*scores, "kind", "source"]]


def learners_contrasts(probes: Mapping[str, Probes], checkpoints: pd.DataFrame) -> pd.DataFrame:
    """`step, contrast, accuracy, ci_low, ci_high`: balanced accuracy at each of the supervised learner's steps."""
    scores = checkpoints.query("model == @LEARNER").merge(_best_layers(probes, balanced_accuracy))
    return scores.rename(columns={"task": "contrast"})[["step", "contrast", *INTERVAL]]


def _matched(finished: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Tonal and non-tonal models of the same `source`."""
    for source, own in finished.groupby("source", sort=False):
        pairs = matched(*(list(own["model"][own["kind"] == kind]) for kind in ("tonal", "non-tonal")))
        yield from ((*pair, str(source)) for pair in pairs)


def _lead(probes: Probes, native: str, foreign: str) -> tuple[Any, ...]:
    return f"{native} - {foreign}", *estimate(balanced_draws([probes], [native, foreign])[0] @ [1, -1])


def gaps(probes: Mapping[str, Probes], finished: pd.DataFrame) -> pd.DataFrame:
    """The tonal model's lead in balanced accuracy on each contrast."""
    rows = [
        (task, *_lead(each, native, foreign), source)
        for native, foreign, source in _matched(finished)
        for task, each in probes.items()
    ]
    return pd.DataFrame(rows, columns=["contrast", *_DIFFERENCE, "source"])


def _pattern(
    probes: Mapping[str, Probes], native: str, foreign: str, language: str | None
) -> Iterator[tuple[Any, ...]]:
    pairs = {task: each for task, each in probes.items() if task not in CONSONANT_GROUPS}
    if language == "cmn" and len(pairs) == 6 and set(HARD_TONE_PAIRS) < set(pairs):
        means = (np.array(balanced_draws(list(pairs.values()), [native, foreign])) @ [1, -1]).T
        is_hard = np.isin(list(pairs), HARD_TONE_PAIRS)
        yield HARD_PAIRS, f"{native} - {foreign}", *estimate(means[:, is_hard].mean(1) - means[:, ~is_hard].mean(1))
    for task in (task for task in probes if task in CONSONANT_GROUPS):
        yield GROUP_GAP.format(task), *_lead(probes[task], native, foreign)


def human_pattern(probes: Mapping[str, Probes], finished: pd.DataFrame, language: str | None) -> pd.DataFrame:
    """The lead on the listeners' hard tone pairs less that on the others, and the lead on each group of consonants."""
    rows = [(*row, source) for a, b, source in _matched(finished) for row in _pattern(probes, a, b, language)]
    return pd.DataFrame(rows, columns=["claim", *_DIFFERENCE, "source"])
