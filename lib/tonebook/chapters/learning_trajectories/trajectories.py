"""Tones and consonants through pre-training, and the contrasts that listeners find hard (Shen et al., section 5.3)."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.chapters.learning_trajectories.tasks import CONSONANT_GROUPS, HARD_TONE_PAIRS
from tonebook.chapters.miniatures import TrainingSet
from tonebook.chapters.shen import distinct
from tonebook.confounds import MAJORITY
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.pace import estimate, joint_means
from tonebook.probing.probes import Probes
from tonebook.probing.scores import INTERVAL
from tonebook.training.pretraining import Pretrained

BEATS_START = "Pre-training raises accuracy"
BEATS_BASELINES = "Trained models beat F0 and MFCC"
HARD_PAIRS = "The native model's lead is largest on T1-T4 and T2-T3"
GROUP_GAP = "The native model leads on {}"
_DIFFERENCE = ["comparison", "difference", "ci_low", "ci_high"]

Series = Mapping[str, Mapping[int, Any]]  # Hub names or folders, by model and step.


def check_series(series: Series, *, will_train: bool) -> None:
    if not (series or will_train):
        raise InputError("There are no checkpoints to probe. Give `series`, or `other_corpus` to train some.")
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


def list_finished(checkpoints: pd.DataFrame, references: Mapping[str, str]) -> pd.DataFrame:
    """Each series' last checkpoint, and the reference models."""
    rows = [(speech_checkpoint(path).origin["name"], path, kind, "model") for path, kind in references.items()]
    last = checkpoints.groupby("model").tail(1)[["model", "path", "kind", "source"]]
    table = pd.DataFrame([*last.to_numpy().tolist(), *rows], columns=last.columns)
    return table.assign(model=distinct(table["model"]))


def _best_layers(probes: Mapping[str, Probes]) -> pd.DataFrame:
    """`features, task, accuracy, ci_low, ci_high, layer`."""
    columns = ["features", "task", *INTERVAL, "layer"]
    tables = [each.best_layers().assign(task=task)[columns] for task, each in probes.items()]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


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
    scores = _best_layers(probes).rename(columns={"features": "model", "task": "contrast"})
    scores["majority"] = scores["contrast"].map(lambda task: probes[task].is_right(MAJORITY).mean())
    return finished.merge(scores)[[*scores, "kind", "source"]]


def _matched(finished: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Each tonal model with each non-tonal one of the same `source`."""
    native, foreign = (finished[finished["kind"] == kind] for kind in ("tonal", "non-tonal"))
    return list(native.merge(foreign, on="source")[["model_x", "model_y", "source"]].itertuples(index=False))


def gaps(probes: Mapping[str, Probes], finished: pd.DataFrame) -> pd.DataFrame:
    """The tonal model's lead on each contrast."""
    rows = [
        (task, *each.differences([(native, foreign)]).iloc[0], source)
        for native, foreign, source in _matched(finished)
        for task, each in probes.items()
    ]
    return pd.DataFrame(rows, columns=["contrast", *_DIFFERENCE, "source"])


def _pattern(
    probes: Mapping[str, Probes], native: str, foreign: str, language: str | None
) -> Iterator[tuple[Any, ...]]:
    pairs = {task: each for task, each in probes.items() if task not in CONSONANT_GROUPS}
    if language == "cmn" and len(pairs) == 6 and set(HARD_TONE_PAIRS) < set(pairs):
        leads = [(each.is_right(native) - each.is_right(foreign))[None] for each in pairs.values()]
        means = np.hstack(joint_means(leads, [each.splits for each in pairs.values()], "segments"))
        is_hard = np.isin(list(pairs), HARD_TONE_PAIRS)
        yield HARD_PAIRS, f"{native} - {foreign}", *estimate(means[:, is_hard].mean(1) - means[:, ~is_hard].mean(1))
    for task in (task for task in probes if task in CONSONANT_GROUPS):
        yield GROUP_GAP.format(task), *probes[task].differences([(native, foreign)]).iloc[0]


def human_pattern(probes: Mapping[str, Probes], finished: pd.DataFrame, language: str | None) -> pd.DataFrame:
    """The lead on the listeners' hard tone pairs less that on the others, and the lead on each group of consonants."""
    rows = [(*row, source) for a, b, source in _matched(finished) for row in _pattern(probes, a, b, language)]
    return pd.DataFrame(rows, columns=["claim", *_DIFFERENCE, "source"])
