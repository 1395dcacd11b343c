"""Give a model's best layer to another classifier, alone or beside a baseline."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tonebook.errors import InputError, listing
from tonebook.probing.estimators import answers
from tonebook.probing.layers import Experiment, Predictions
from tonebook.probing.probes import Probes, layered
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.scores import chosen_layers
from tonebook.probing.splits import FOLDS, Split
from tonebook.probing.task import Task
from tonebook.progress import progress

ADDED = "{} + baseline"


def _linear_scores(values: np.ndarray, task: Task, split: Split) -> np.ndarray:
    """[row, label]. A training row's come from a probe that never met its group, or they would seem too sure."""
    targets, groups = np.eye(len(task.labels))[task.classes[split.train]], task.codes(task.group_by)[split.train]
    ridge, folds = make_pipeline(StandardScaler(), Ridge(max(ALPHAS))), min(FOLDS - 1, len(np.unique(groups)))
    scores = ridge.fit(values[split.train], targets).predict(values)
    scores[split.train] = cross_val_predict(ridge, values[split.train], targets, groups=groups, cv=GroupKFold(folds))
    return np.asarray(scores)


def _refitted(states: Any, layers: np.ndarray, splits: Experiment, estimator: Any, beside: Any) -> Predictions:
    task, rows, found = splits.task, splits.task.units.index.to_numpy(), []
    read = lru_cache(1)(lambda layer: states[rows, layer])
    for split, layer in zip(chain(*splits.design), progress(layers, "Refitting", unit=" splits"), strict=True):
        values = read(layer)
        if beside is not None:
            values = np.hstack([layered(beside, splits)[rows, 0], _linear_scores(values, task, split)])
        found.append(answers(estimator, values, task.classes, split))
    return Predictions(np.concatenate(found).astype(np.uint8)[None], np.zeros((1, len(layers))))


def refit_probes(probes: Probes, features: Mapping[str, Any], *, estimator: Any, beside: Any = None) -> Probes:
    """Fit another classifier to the layer that each split's probe chose, which spares it the search through layers.

    :param probes: from `fit_probes`.
    :param features: some of those that it was given, by name.
    :param estimator: any scikit-learn classifier.
    :param beside: a baseline [row, dimension], to ask whether a layer adds anything to it. The classifier then gets
        the baseline and a linear probe's score for each label, since hundreds of dimensions would drown the baseline.
    :returns: `Probes` on the same splits, under the same names, or as `NAME + baseline`.

    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> features = {"mine": syllables[["tone"]]}
    >>> probes = tonebook.fit_probes(features, tonebook.group_splits(syllables))
    >>> print(tonebook.refit_probes(probes, features, estimator=KNeighborsClassifier()).is_right("mine").mean())
    1.0
    """
    if unknown := set(features) - set(probes.predictions):
        raise InputError(f"No probe was fitted to {listing(unknown)}. Use the names that `fit_probes` was given.")
    splits, found = probes.splits, {}
    for name, states in features.items():
        layers = chosen_layers(probes.predictions[name], splits)
        refitted = _refitted(layered(states, splits), layers, splits, estimator, beside)
        found[name if beside is None else ADDED.format(name)] = refitted
    return Probes(found, splits)
