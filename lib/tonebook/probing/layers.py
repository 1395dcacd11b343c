"""Probe every layer of a set of features, reading each layer once."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tonebook.probing.moments import Moments
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.splits import Repeat, Split
from tonebook.probing.task import Task
from tonebook.probing.threads import side_by_side
from tonebook.progress import progress


class Experiment(NamedTuple):
    task: Task
    design: list[Repeat]
    selects_on_test: bool = False  # The paper picks its best layer by test accuracy.

    @property
    def tested(self) -> np.ndarray:
        """Every split's test rows, one after another. A row appears once in each repeat that tests it."""
        return np.concatenate([split.test for repeat in self.design for split in repeat])


class Predictions(NamedTuple):
    """For one set of features under one experiment."""

    classes: np.ndarray  # [layer, tested row]
    validation: np.ndarray  # [layer, split]: accuracy on the inner folds.


def _probe_repeat(
    features: np.ndarray, classes: np.ndarray, repeat: Repeat, alphas: Sequence[float]
) -> list[tuple[np.ndarray, float]]:
    # Leaving out folds 1 and 2 serves both split 1 and split 2, so equal training sets are fitted once.
    sets = {part.train.tobytes(): part.train for split in repeat for part in (split, *split.inner)}
    numbers = {key: number for number, key in enumerate(sets)}
    moments = Moments(features, classes, list(sets.values()))
    inner = sorted({numbers[fold.train.tobytes()] for split in repeat for fold in split.inner})
    fitted = dict(
        zip(inner, list(side_by_side(partial(moments.fit, alphas=alphas, standardise=True), inner)), strict=True)
    )

    def accuracies(fold: Split) -> np.ndarray:
        guesses = fitted[numbers[fold.train.tobytes()]].predict(features, fold.test)
        return (guesses == classes[fold.test, None]).mean(axis=0)

    def test(split: Split) -> tuple[np.ndarray, float]:
        scores = np.mean([accuracies(fold) for fold in split.inner], axis=0)
        final = moments.fit(numbers[split.train.tobytes()], [alphas[scores.argmax()]], standardise=True)
        return final.predict(features, split.test)[:, 0], scores.max()

    return list(side_by_side(test, repeat))


def _probe_layer(
    values: np.ndarray, experiment: Experiment, classes: np.ndarray, alphas: Sequence[float]
) -> Predictions:
    results = [each for repeat in experiment.design for each in _probe_repeat(values, classes, repeat, alphas)]
    predicted = np.concatenate([guesses for guesses, _ in results]).astype(np.uint8)
    return Predictions(predicted, np.array([score for _, score in results]))


def probe_each(
    features: Any, experiments: Mapping[str, Experiment], *, alphas: Sequence[float] = ALPHAS, name: str = "features"
) -> dict[str, Predictions]:
    """Ridge probes on standardised features [unit, layer, dimension]; the penalty is chosen on inner folds."""
    rows = np.unique(np.concatenate([each.task.units.index for each in experiments.values()]))
    tasks = {key: (rows.searchsorted(each.task.units.index), each.task.classes) for key, each in experiments.items()}
    layers: dict[str, list[Predictions]] = {key: [] for key in experiments}
    for layer in progress(range(features.shape[1]), f"Probing {name}", unit=" layers"):
        values = features[rows, layer]
        for key, (places, classes) in tasks.items():
            layers[key].append(
                _probe_layer(values if len(places) == len(rows) else values[places], experiments[key], classes, alphas)
            )
        del values  # Or two layers would be in memory while the next is read.
    return {key: Predictions(*map(np.array, zip(*found, strict=True))) for key, found in layers.items()}


def probe_layers(
    features: Any, experiment: Experiment, *, alphas: Sequence[float] = ALPHAS, name: str = "features"
) -> Predictions:
    return probe_each(features, {name: experiment}, alphas=alphas, name=name)[name]


def probe_all(
    features: Mapping[str, Any], experiment: Experiment, *, alphas: Sequence[float] = ALPHAS
) -> dict[str, Predictions]:
    return {name: probe_layers(values, experiment, alphas=alphas, name=name) for name, values in features.items()}
