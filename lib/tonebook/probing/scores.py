"""Predictions become tables. Intervals are 95%, from resampling whole groups, since tokens of one are alike."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tonebook.probing.layers import Experiment, Predictions
from tonebook.resampling import confusion_shares, group_interval

INTERVAL = ["accuracy", "ci_low", "ci_high"]


def interval(values: np.ndarray, experiment: Experiment, among: np.ndarray | slice = slice(None)) -> np.ndarray:
    """For values [series, tested row], or only `among` those rows. Whatever was held out is resampled."""
    task, tested = experiment.task, experiment.tested[among]
    return group_interval(values[:, among], [task.codes(column)[tested] for column in (task.group_by, *task.hold_out)])


def _correct(predicted: np.ndarray, experiment: Experiment) -> np.ndarray:
    return predicted == experiment.task.classes[experiment.tested]


def shares_by_layer(
    predictions: Mapping[str, Predictions], experiment: Experiment, classes: np.ndarray, is_scored: np.ndarray
) -> pd.DataFrame:
    """How often each layer answers `classes`, over some of the task's units. Both arrays have a value for each unit."""
    index = [
        (name, layer if len(each.classes) > 1 else None)
        for name, each in predictions.items()
        for layer in range(len(each.classes))
    ]
    agrees = np.vstack([each.classes for each in predictions.values()]) == classes[experiment.tested]
    table = pd.DataFrame(index, columns=["features", "layer"]).astype({"layer": "Int64"})
    table[INTERVAL] = interval(agrees, experiment, is_scored[experiment.tested])
    return table


def accuracy_by_layer(predictions: Mapping[str, Predictions], experiment: Experiment) -> pd.DataFrame:
    """`features, layer, accuracy, ci_low, ci_high`. Features without layers have none."""
    return shares_by_layer(predictions, experiment, experiment.task.classes, np.full(len(experiment.task.units), True))


def chosen_layers(predictions: Predictions, experiment: Experiment) -> np.ndarray:
    """For each split, the layer that its inner folds prefer. The paper's protocol asks the test rows."""
    if experiment.selects_on_test:
        return np.full(experiment.get_n_splits(), _correct(predictions.classes, experiment).mean(axis=1).argmax())
    return predictions.validation.argmax(axis=0)


def at_best_layer(predictions: Predictions, experiment: Experiment) -> tuple[np.ndarray, int]:
    """Predictions from each split's chosen layer, and the layer most often chosen."""
    chosen = chosen_layers(predictions, experiment)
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
