"""Predictions become tables. Intervals are 95%, from resampling whole groups, since tokens of one are alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tonebook.probing.layers import Experiment, Predictions
from tonebook.resampling import confusion_shares, group_interval

INTERVAL = ["accuracy", "ci_low", "ci_high"]


def interval(values: np.ndarray, experiment: Experiment) -> np.ndarray:
    """For values [series, tested row]. Whatever was held out is resampled."""
    task, tested = experiment.task, experiment.tested
    return group_interval(values, [task.codes(column)[tested] for column in (task.group_by, *task.hold_out)])


def _correct(predicted: np.ndarray, experiment: Experiment) -> np.ndarray:
    return predicted == experiment.task.classes[experiment.tested]


def accuracy_by_layer(predictions: Mapping[str, Predictions], experiment: Experiment) -> pd.DataFrame:
    """`features, layer, accuracy, ci_low, ci_high`. Features without layers have none."""
    index = [
        (name, layer if len(each.classes) > 1 else None)
        for name, each in predictions.items()
        for layer in range(len(each.classes))
    ]
    correct = _correct(np.vstack([each.classes for each in predictions.values()]), experiment)
    table = pd.DataFrame(index, columns=["features", "layer"]).astype({"layer": "Int64"})
    table[INTERVAL] = interval(correct, experiment)
    return table


def at_best_layer(predictions: Predictions, experiment: Experiment) -> tuple[np.ndarray, int]:
    """Predictions from the layer that each split's inner folds prefer, and the layer most often chosen."""
    if experiment.selects_on_test:
        layer = int(_correct(predictions.classes, experiment).mean(axis=1).argmax())
        return predictions.classes[layer], layer
    chosen = predictions.validation.argmax(axis=0)
    layers = np.repeat(chosen, [len(split.test) for repeat in experiment.design for split in repeat])
    return predictions.classes[layers, np.arange(len(layers))], int(np.bincount(chosen).argmax())


def best_layers(predictions: Mapping[str, Predictions], experiment: Experiment) -> pd.DataFrame:
    """`features, layer, accuracy, ci_low, ci_high`, one row for each set of features."""
    chosen = {name: at_best_layer(each, experiment) for name, each in predictions.items()}
    layers = [layer if len(predictions[name].classes) > 1 else None for name, (_, layer) in chosen.items()]
    table = pd.DataFrame({"features": list(chosen), "layer": pd.array(layers, dtype="Int64")})
    table[INTERVAL] = interval(_correct(np.array([each for each, _ in chosen.values()]), experiment), experiment)
    return table


def confusions(predictions: Mapping[str, Predictions], experiment: Experiment) -> pd.DataFrame:
    """`features, actual, predicted, share` at the best layer."""
    labels, actual = experiment.task.labels, experiment.task.classes[experiment.tested]
    tables = {
        name: confusion_shares(actual, at_best_layer(each, experiment)[0], labels) for name, each in predictions.items()
    }
    return pd.concat(tables, names=["features"]).reset_index("features").reset_index(drop=True)
