"""Probe with any scikit-learn classifier, in place of the ridge path."""

from itertools import chain
from typing import Any

import numpy as np
from sklearn.base import clone

from tonebook.probing.layers import Experiment, Predictions
from tonebook.probing.splits import Split
from tonebook.progress import progress


def answers(estimator: Any, values: np.ndarray, labels: np.ndarray, split: Split) -> np.ndarray:
    if len(seen := np.unique(labels[split.train])) == 1:  # Most classifiers refuse to fit one class.
        return seen.repeat(len(split.test))
    return np.ravel(clone(estimator).fit(values[split.train], labels[split.train]).predict(values[split.test]))


def probe_with(estimator: Any, features: Any, experiment: Experiment, *, validate: bool, name: str) -> Predictions:
    """`validate` also fits the inner folds, which only the choice of a layer needs."""
    task, splits, layers = experiment.task, list(chain(*experiment.design)), features.shape[1]
    labels, classes, validation = np.array(task.labels)[task.classes], [], np.zeros((layers, len(splits)))
    with progress(description=f"Probing {name}", total=validation.size, unit=" splits") as bar:
        for layer in range(layers):
            values = features[task.units.index.to_numpy(), layer]
            for number, split in enumerate(splits):
                classes.append(np.searchsorted(task.labels, answers(estimator, values, labels, split)))
                if validate and layers > 1:
                    right = (answers(estimator, values, labels, fold) == labels[fold.test] for fold in split.inner)
                    validation[layer, number] = np.mean([each.mean() for each in right])
                bar.update()
    return Predictions(np.concatenate(classes).astype(np.uint8).reshape(layers, -1), validation)
