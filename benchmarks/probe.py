"""Probing against scikit-learn, on random features of the paper's size."""

import os
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import race

from tonebook.cache import digest
from tonebook.chapters.tasks import battery
from tonebook.feature_store import Features, stored
from tonebook.probing.layers import Experiment, probe_each
from tonebook.probing.ridge import ALPHAS, RidgeProbe

WIDTH, SYLLABLES, UTTERANCE = 768, 270_000, 30
ONSETS = "r sh ch s z j zh q c x b p m f d t n l g k h w y".split()


def _fit(classifier: Any, rows: int) -> Callable[[], Any]:
    random = np.random.default_rng(0)
    labels = random.integers(4, size=rows + 5000)
    features = random.standard_normal((len(labels), WIDTH), np.float32)
    features[:, :4] += np.eye(4, dtype=np.float32)[labels]

    def work() -> tuple[float, list[int]]:
        fitted = classifier(ALPHAS, cv=5).fit(features[:rows], labels[:rows])
        return fitted.alpha_, fitted.predict(features[rows:]).tolist()

    return work


def one_probe(rounds: int) -> None:
    for rows in (2000, 223_851):
        rivals = {each.__name__: partial(_fit, each, rows) for each in (RidgeClassifierCV, RidgeProbe)}
        race(f"Probe, {rows:,} x {WIDTH}", rivals, same=lambda a, b: a == b, rounds=rounds)


def papers_tasks(syllables: pd.DataFrame) -> dict[str, Experiment]:
    return battery(syllables, "cmn", protocol="published", repeats=1, seed=0).experiments


def with_scikit_learn(features: Any, experiments: Mapping[str, Experiment]) -> dict[str, np.ndarray]:
    """Each task's predictions, [layer, tested row]."""
    found: dict[str, list[np.ndarray]] = {name: [] for name in experiments}
    for layer in range(features.shape[1]):
        values = features[:, layer]
        for name, (task, ((split,),), _) in experiments.items():
            rows, probe = task.units.index.to_numpy(), make_pipeline(StandardScaler(), RidgeClassifierCV(ALPHAS, cv=5))
            probe.fit(values[rows[split.train]], task.classes[split.train])
            found[name].append(probe.predict(values[rows[split.test]]))
    return {name: np.array(layers) for name, layers in found.items()}


def with_tonebook(features: Any, experiments: Mapping[str, Experiment]) -> dict[str, np.ndarray]:
    return {name: each.classes for name, each in probe_each(features, experiments).items()}


def nearly_equal(first: Mapping[str, np.ndarray], second: Mapping[str, np.ndarray], least: float = 0.995) -> bool:
    """scikit-learn works in float32, which moves a rare token across the boundary."""
    share = np.concatenate([(first[name] == second[name]).ravel() for name in first]).mean()
    print(f"  {share:.3%} of the predictions are the same")
    return bool(share > least)


def _stored_features(layers: int) -> tuple[pd.DataFrame, Features]:
    random = np.random.default_rng(0)
    onsets, rimes, tones = (random.integers(count, size=SYLLABLES) for count in (len(ONSETS), 35, 4))
    table = pd.DataFrame(
        {"onset": np.array(ONSETS)[onsets], "rime": rimes.astype(str), "tone": (tones + 1).astype(str)}
    )

    def compute(job: Any) -> np.ndarray:
        values = random.standard_normal((UTTERANCE, layers, WIDTH), np.float32)
        values[np.arange(UTTERANCE), :, tones[job.rows]] += 2
        values[np.arange(UTTERANCE), :, 4 + onsets[job.rows]] += 2
        return values

    groups = np.arange(SYLLABLES).reshape(-1, UTTERANCE)
    jobs = [SimpleNamespace(key=digest(number), seconds=9.0, rows=rows) for number, rows in enumerate(groups)]
    features = stored(jobs, compute, recipe=digest(layers), origin={"name": "Storing"})
    return table.assign(segments=table["onset"] + table["rime"]), features


def _analyse(analysis: Callable[..., Any], layers: int) -> Callable[[], Any]:
    table, features = _stored_features(layers)
    return partial(analysis, features, papers_tasks(table))


def whole_analysis(rounds: int, layers: int) -> None:
    """Needs 11 GB of disk. scikit-learn takes minutes for each layer, so it can be raced on fewer than 13."""
    with tempfile.TemporaryDirectory() as os.environ["TONEBOOK_CACHE"]:
        rivals = {"scikit-learn": with_scikit_learn, "tonebook": with_tonebook}
        rivals = {name: partial(_analyse, analysis, layers) for name, analysis in rivals.items()}
        race(f"Eleven tasks on {SYLLABLES:,} x {layers} x {WIDTH}", rivals, same=nearly_equal, rounds=rounds)
        if layers < 13:
            alone = {"tonebook": partial(_analyse, with_tonebook, 13)}
            race("The same on 13 layers", alone, same=lambda found: len(found) == 11, rounds=1)
    del os.environ["TONEBOOK_CACHE"]
