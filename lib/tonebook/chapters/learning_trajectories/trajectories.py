"""Tones and consonants through pre-training, and the contrasts that listeners find hard (Shen et al., section 5.3)."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.acoustics import windows
from tonebook.chapters.miniatures import Scratch
from tonebook.confounds import MAJORITY
from tonebook.corpus.records import Corpus
from tonebook.encoders.speech import encode
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing import pace, scores
from tonebook.probing.baselines import majority
from tonebook.probing.contrasts import CONSONANT, CONSONANT_GROUPS, HARD_TONE_PAIRS, TONE, Battery
from tonebook.probing.layers import Experiment, probe_each
from tonebook.progress import progress
from tonebook.resampling import bounds
from tonebook.training.heard import refuse_heard

BEATS_START = "Pre-training raises accuracy"
BEATS_BASELINES = "Trained models beat F0 and MFCC"
HARD_PAIRS = "The native model's lead is largest on T1-T4 and T2-T3"
GROUP_GAP = "The native model leads on {}"
LAG = "consonant - tone"
_DIFFERENCE = ["claim", "comparison", "difference", "ci_low", "ci_high"]


class Series(NamedTuple):
    checkpoints: Mapping[int, Any]  # Hub names or folders, by step.
    kind: str = "unstated"
    source: str = "series"


def given_series(
    series: Mapping[str, Mapping[int, str]], kinds: Mapping[str, str], *, will_train: bool
) -> dict[str, Series]:
    if not (series or will_train):
        raise InputError("There are no checkpoints to probe. Give `series`, or `other_corpus` to train some.")
    for name, checkpoints in series.items():
        if not max(checkpoints):
            raise InputError(f"Series {name!r} has only step 0. Add a later checkpoint.")
    return {name: Series(checkpoints, kinds.get(name, "unstated")) for name, checkpoints in series.items()}


def with_miniatures(given: Mapping[str, Series], miniatures: list[Scratch]) -> dict[str, Series]:
    return {**given} | {
        f"{each.name} miniature": Series(each.trained.checkpoints, each.kind, "scratch") for each in miniatures
    }


class Score(NamedTuple):
    is_right: np.ndarray  # [tested row], at the best layer.
    layer: int


def _scores(features: Any, experiments: Mapping[str, Experiment], name: str) -> dict[str, Score]:
    found = {}
    for task, predictions in probe_each(features, experiments, name=name).items() if experiments else ():
        predicted, layer = scores.at_best_layer(predictions, experiment := experiments[task])
        found[task] = Score((predicted == experiment.task.classes[experiment.tested]).astype(float), layer)
    return found


def _accuracy(score: Score, experiment: Experiment) -> dict[str, float]:
    return dict(zip(scores.INTERVAL, scores.interval(score.is_right[None], experiment)[0], strict=True))


def _groups(experiment: Experiment, column: str) -> np.ndarray:
    return experiment.task.units[column].fillna("").to_numpy(str)[experiment.tested]


def _estimate(draws: np.ndarray) -> tuple[float, ...]:
    """From [1 + resample]. The interval needs a value in at least 97.5% of the resamples."""
    known = draws[1:][~np.isnan(draws[1:])]
    return (draws[0], *bounds(known)) if len(known) >= 0.975 * len(draws[1:]) else (np.nan,) * 3


class Study:
    """Probes models on a battery of tasks, and makes the chapter's tables."""

    def __init__(self, corpus: Corpus, tasks: Battery, *, encoding: str, seed: int) -> None:
        self._corpus, self._experiments, self._encoding, self._seed = corpus, tasks.experiments, encoding, seed
        self._main = {name: self._experiments[name] for name in (TONE, CONSONANT) if name in self._experiments}
        self.origins: list[dict[str, str]] = []

    def refuse_heard(self, models: list[Any]) -> None:
        tested = np.concatenate([each.task.units.index[each.tested] for each in self._experiments.values()])
        for model in models:
            refuse_heard(self._corpus, tested, speech_checkpoint(model))

    def _probe(self, model: Any, tasks: list[str], *, name: str, untrained: bool = False) -> dict[str, Score]:
        self.refuse_heard([model])
        features = encode(self._corpus, model, untrained=untrained, seed=self._seed, encoding=self._encoding)
        self.origins.append(features.origin | {"name": name})
        return _scores(features, {task: self._experiments[task] for task in tasks}, name)

    def _baselines(self) -> dict[str, dict[str, Score]]:
        features = {"F0": windows.f0_windows(self._corpus), "MFCC": windows.mfcc_windows(self._corpus)}
        found = {name: _scores(values, self._main, name) for name, values in features.items()}
        return found | {MAJORITY: {task: self._majority(task) for task in self._main}}

    def _majority(self, task: str) -> Score:
        experiment = self._experiments[task]
        return Score((majority(experiment).classes[0] == experiment.task.classes[experiment.tested]).astype(float), 0)

    def _curve(self, name: str, series: Series) -> dict[int, dict[str, Score]]:
        """A series without a step 0 gets one: its architecture with random weights."""
        first = series.checkpoints[min(series.checkpoints)]
        return {
            step: self._probe(
                model, list(self._main), name=f"{name} at step {step}", untrained=step not in series.checkpoints
            )
            for step, model in progress(sorted({0: first, **series.checkpoints}.items()), f"Checkpoints of {name}")
        }

    def _pace(self, curve: dict[int, dict[str, Score]]) -> Iterator[tuple[Any, ...]]:
        # Every syllable type has one rime, so resampling rimes suits both tasks.
        column = "rime" if CONSONANT in self._main else "segments"
        values = [np.array([each[task].is_right for each in curve.values()]) for task in self._main]
        means = pace.joint_means(values, [_groups(each, column) for each in self._main.values()])
        reached = {
            task: pace.step_reaching(np.array(list(curve)), each) for task, each in zip(self._main, means, strict=True)
        }
        if CONSONANT in reached:
            reached[LAG] = reached[CONSONANT] - reached[TONE]
        return ((task, *_estimate(draws), max(curve)) for task, draws in reached.items())

    def trajectories(self, series: Mapping[str, Series]) -> dict[str, pd.DataFrame]:
        baselines, points, paces, gains = self._baselines(), [], [], []
        for name, each in series.items():
            curve = self._curve(name, each)
            paces += [(name, *row) for row in self._pace(curve)]
            for task, experiment in self._main.items():
                for step, found in curve.items():
                    point = {"model": name, "step": step, "task": task} | _accuracy(found[task], experiment)
                    points.append(point | {"layer": found[task].layer})
                rivals = [
                    (BEATS_START, "step 0", curve[0]),
                    *((BEATS_BASELINES, b, baselines[b]) for b in ("F0", "MFCC")),
                ]
                for claim, rival, its in rivals:
                    lead = curve[max(curve)][task].is_right - its[task].is_right
                    gains.append((f"{claim}: {task}", f"{name} - {rival}", *scores.interval(lead[None], experiment)[0]))
        floors = [
            {"features": name, "task": task} | _accuracy(score, self._main[task])
            for name, found in baselines.items()
            for task, score in found.items()
        ]
        return {
            "trajectory": pd.DataFrame(points, columns=["model", "step", "task", *scores.INTERVAL, "layer"]),
            "baselines": pd.DataFrame(floors),
            "pace": pd.DataFrame(paces, columns=["model", "task", "step", "ci_low", "ci_high", "last_step"]),
            "gains": pd.DataFrame(gains, columns=_DIFFERENCE),
        }

    def _human_pattern(self, leads: dict[str, np.ndarray]) -> Iterator[tuple[Any, ...]]:
        pairs = [task for task in leads if task not in CONSONANT_GROUPS]
        if self._corpus.language == "cmn" and len(pairs) == 6 and set(HARD_TONE_PAIRS) < set(pairs):
            groups = [_groups(self._experiments[task], "segments") for task in pairs]
            means = np.hstack(pace.joint_means([leads[task][None] for task in pairs], groups))
            is_hard = np.isin(pairs, HARD_TONE_PAIRS)
            yield HARD_PAIRS, *_estimate(means[:, is_hard].mean(axis=1) - means[:, ~is_hard].mean(axis=1))
        for task in (task for task in leads if task in CONSONANT_GROUPS):
            yield GROUP_GAP.format(task), *scores.interval(leads[task][None], self._experiments[task])[0]

    def contrasts(self, series: Mapping[str, Series], models: Mapping[str, str]) -> dict[str, pd.DataFrame]:
        """At each series' last checkpoint, and for each of `models`. Like is compared with like."""
        tasks = [task for task in self._experiments if task not in self._main]
        entries = [
            (name, each.checkpoints[max(each.checkpoints)], each.kind, each.source) for name, each in series.items()
        ]
        entries += [(speech_checkpoint(model).origin["name"], model, kind, "model") for model, kind in models.items()]
        found = [(name, kind, source, self._probe(model, tasks, name=name)) for name, model, kind, source in entries]
        rows = [
            {"model": name, "contrast": task}
            | _accuracy(score, self._experiments[task])
            | {"layer": score.layer, "majority": self._majority(task).is_right.mean(), "kind": kind, "source": source}
            for name, kind, source, its in found
            for task, score in its.items()
        ]
        gaps, pattern = [], []
        for (native, kind, source, ahead), (foreign, other_kind, other_source, behind) in product(found, repeat=2):
            if (kind, other_kind, source) == ("tonal", "non-tonal", other_source):
                name, leads = (
                    f"{native} - {foreign}",
                    {task: ahead[task].is_right - behind[task].is_right for task in tasks},
                )
                gaps += [
                    (task, name, *scores.interval(leads[task][None], self._experiments[task])[0], source)
                    for task in tasks
                ]
                pattern += [(claim, name, *values, source) for claim, *values in self._human_pattern(leads)]
        return {
            "contrasts": pd.DataFrame(
                rows, columns=["model", "contrast", *scores.INTERVAL, "layer", "majority", "kind", "source"]
            ),
            "gaps": pd.DataFrame(gaps, columns=["contrast", *_DIFFERENCE[1:], "source"]),
            "human_pattern": pd.DataFrame(pattern, columns=[*_DIFFERENCE, "source"]),
        }
