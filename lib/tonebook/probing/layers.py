"""Probe every layer of a set of features, reading each layer once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.probing.cells import Partition, Plan
from tonebook.probing.moments import LinearModels, Moments, most_cells
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.splits import Repeat, Split, published_split
from tonebook.probing.task import Task
from tonebook.probing.threads import thread_map
from tonebook.progress import progress

_Fit = Callable[..., LinearModels]  # From a training set's number, and penalties.


class Experiment(NamedTuple):
    """A task and its splits, from `tonebook.group_splits`. It serves as `cv` anywhere in scikit-learn."""

    task: Task
    design: list[Repeat]
    selects_on_test: bool = False  # The paper picks its best layer by test accuracy.

    @property
    def tested(self) -> np.ndarray:
        """Every split's test rows, one after another. A row appears once in each repeat that tests it."""
        return np.concatenate([split.test for repeat in self.design for split in repeat])

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each split's training and test rows, as positions in the table that was split."""
        rows = self.task.units.index.to_numpy()
        return ((rows[split.train], rows[split.test]) for split in chain(*self.design))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return sum(map(len, self.design))

    def shuffled(self, seed: int = 0) -> "Experiment":
        """A control: the first repeat of the splits, with the labels dealt out at random."""
        task = self.task.shuffled(seed)
        return self._replace(
            task=task, design=published_split(task, seed=seed) if self.selects_on_test else self.design[:1]
        )

    def sizes(self) -> pd.DataFrame:
        """`repeat, split, train, test`: the number of rows on each side."""
        sizes = [
            (repeat, number, len(split.train), len(split.test))
            for repeat, splits in enumerate(self.design)
            for number, split in enumerate(splits)
        ]
        return pd.DataFrame(sizes, columns=["repeat", "split", "train", "test"])


class Predictions(NamedTuple):
    """For one set of features under one experiment."""

    classes: np.ndarray  # [layer, tested row]
    validation: np.ndarray  # [layer, split]: accuracy on the inner folds.


class _Trial:
    """One repeat of one experiment, on a layer's rows."""

    def __init__(self, key: str, task: Task, repeat: Repeat, rows: np.ndarray) -> None:
        self.key, self.task, self.repeat, self.places = key, task, repeat, rows.searchsorted(task.units.index)
        # Leaving out folds 1 and 2 serves both split 1 and split 2, so equal training sets are fitted once.
        numbers: dict[bytes, int] = {}
        sets = [[part.train for part in (split, *split.inner)] for split in repeat]
        self._sets = [[numbers.setdefault(each.tobytes(), len(numbers)) for each in parts] for parts in sets]
        distinct = dict(zip(chain(*self._sets), chain(*sets), strict=True))
        self.partition = Partition([self.places[each] for each in distinct.values()], len(rows))

    def _validate(
        self, values: np.ndarray, classes: np.ndarray, fit: _Fit, alphas: Sequence[float]
    ) -> list[np.ndarray]:
        """For each split, every penalty's mean accuracy on its inner folds."""
        inner = sorted({number for _, *folds in self._sets for number in folds})
        fitted = dict(zip(inner, list(thread_map(partial(fit, alphas=alphas), inner)), strict=True))

        def accuracies(job: tuple[Split, int]) -> np.ndarray:
            fold, number = job
            held_out = self.places[fold.test]
            return (fitted[number].predict(values, held_out) == classes[held_out, None]).mean(axis=0)

        folds = [fold for split in self.repeat for fold in split.inner]
        numbers = [number for sets in self._sets for number in sets[1:]]
        found = iter(list(thread_map(accuracies, zip(folds, numbers, strict=True))))
        return [np.mean([next(found) for _ in split.inner], axis=0) for split in self.repeat]

    def run(
        self, values: np.ndarray, classes: np.ndarray, fit: _Fit, alphas: Sequence[float]
    ) -> list[tuple[np.ndarray, float]]:
        """For each split, its test rows' predicted classes and its validation accuracy."""
        scores = self._validate(values, classes, fit, alphas)

        def test(split: int) -> tuple[np.ndarray, float]:
            final = fit(self._sets[split][0], [alphas[int(scores[split].argmax())]])
            return final.predict(values, self.places[self.repeat[split].test])[:, 0], scores[split].max()

        return list(thread_map(test, range(len(self.repeat))))


class _Family:
    """Trials that agree on each row's label, such as those of tones and of tone pairs, and so share their sums."""

    def __init__(self, trials: list[_Trial], rows: int) -> None:
        self._trials, self._plan = trials, Plan([trial.partition for trial in trials])
        labels = pd.Index(sorted({label for trial in trials for label in trial.task.labels}))
        self._classes, self._own_classes = np.zeros(rows, int), []
        for trial in trials:
            self._classes[trial.places] = labels.get_indexer(trial.task.labels)[trial.task.classes]
            # A label that a task lacks scores -1 on every row, which never wins.
            self._own_classes.append(pd.Index(trial.task.labels).get_indexer(labels).astype(np.uint8))

    def probe(self, values: np.ndarray, alphas: Sequence[float]) -> Iterator[tuple[str, np.ndarray, float]]:
        moments = Moments(values, self._classes, self._plan)
        for number, (trial, own) in enumerate(zip(self._trials, self._own_classes, strict=True)):
            fit = partial(moments.fit, number, standardise=True)
            for guesses, score in trial.run(values, self._classes, fit, alphas):
                yield trial.key, own[guesses], score


def _agree(first: Task, second: Task) -> bool:
    ours, theirs = first.units[first.target].align(second.units[second.target], join="inner")
    return first.target == second.target and ours.equals(theirs)


def _families(experiments: Mapping[str, Experiment], rows: np.ndarray, width: int) -> Iterator[_Family]:
    """Each experiment's repeats come in order, and each family's sums fit in memory."""
    families: list[dict[str, Experiment]] = []
    for key, experiment in experiments.items():
        alike = (each for each in families if all(_agree(experiment.task, other.task) for other in each.values()))
        if (found := next(alike, None)) is None:
            families.append(found := {})
        found[key] = experiment
    for related in families:
        trials: list[_Trial] = []
        for trial in (_Trial(key, each.task, repeat, rows) for key, each in related.items() for repeat in each.design):
            if trials and sum(each.partition.cells for each in (*trials, trial)) > most_cells(width):
                yield _Family(trials, len(rows))
                trials = []
            trials.append(trial)
        yield _Family(trials, len(rows))


def probe_each(
    features: Any, experiments: Mapping[str, Experiment], *, alphas: Sequence[float] = ALPHAS, name: str = "features"
) -> dict[str, Predictions]:
    """Ridge probes on standardised features [unit, layer, dimension]; the penalty is chosen on inner folds."""
    rows = np.unique(np.concatenate([each.task.units.index for each in experiments.values()]))
    families, layers = list(_families(experiments, rows, features.shape[2])), features.shape[1]
    classes, scores = defaultdict(list), defaultdict(list)
    for layer in progress(range(layers), f"Probing {name}", unit=" layers"):
        values = features[rows, layer]
        for family in families:
            for key, guesses, score in family.probe(values, alphas):
                classes[key].append(guesses)
                scores[key].append(score)
        del values  # Or two layers would be in memory while the next is read.
    return {
        key: Predictions(np.concatenate(classes[key]).reshape(layers, -1), np.reshape(scores[key], (layers, -1)))
        for key in experiments
    }


def probe_layers(
    features: Any, experiment: Experiment, *, alphas: Sequence[float] = ALPHAS, name: str = "features"
) -> Predictions:
    return probe_each(features, {name: experiment}, alphas=alphas, name=name)[name]
