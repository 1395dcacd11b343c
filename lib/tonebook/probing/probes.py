"""The public way to probe: split a table of syllables, fit a probe to each layer, and read off tables."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.confounds import MAJORITY
from tonebook.errors import InputError, suggestion
from tonebook.feature_store import Features
from tonebook.probing import scores
from tonebook.probing.baselines import majority
from tonebook.probing.estimators import probe_with
from tonebook.probing.layers import Experiment, Predictions, probe_layers
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.splits import make_splits
from tonebook.probing.task import make_task

Source = str | tuple[str, int]  # Features at their best layer, or at a given one.


def group_splits(
    syllables: pd.DataFrame,
    *,
    target: str = "tone",
    group_by: str = "segments",
    hold_out: Sequence[str] = (),
    exclude: Sequence[str] = (),
    protocol: str = "nested",
    repeats: int = 3,
    seed: int = 0,
) -> Experiment:
    """Split a table so that no group is in both training and test.

    :param syllables: a row for each token, such as `corpus.syllables`.
    :param target: the column to predict.
    :param group_by: no value of this column is on both sides. `segments` is the syllable without its tone.
    :param hold_out: more columns to keep apart, such as `speaker`.
    :param exclude: labels to leave out. These rows, and those with an empty cell, are counted in `.task.left_out`.
    :param protocol: `nested` is five folds, each with the other four as inner folds. `published` is one split of
        80 to 20, with inner folds that ignore the groups and a best layer chosen on the test set.
    :param repeats: how often the groups are dealt into folds, under `nested`.
    :param seed: for the dealing.
    :returns: a splitter, for `fit_probes` or as scikit-learn's `cv`.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2, 3, 4] * 50})
    >>> tonebook.group_splits(syllables).sizes().head(1)
       repeat  split  train  test
    0       0      0    160    40
    """
    task = make_task(syllables, target=target, group_by=group_by, hold_out=hold_out, exclude=exclude)
    return Experiment(task, make_splits(task, protocol=protocol, repeats=repeats, seed=seed), protocol == "published")


class Probes(NamedTuple):
    """The held-out answers of `tonebook.fit_probes`, from which each method makes a table.

    Accuracies run from 0 to 1. Intervals are 95%, from resampling the groups that were held out.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> probes = tonebook.fit_probes({"mine": syllables[["tone"]]}, tonebook.group_splits(syllables))
    >>> probes.differences([("mine", "majority class")])
                  comparison  difference  ci_low  ci_high
    0  mine - majority class         0.5     0.5      0.5
    """

    predictions: dict[str, Predictions]
    splits: Experiment

    def by_layer(self) -> pd.DataFrame:
        """`features, layer, accuracy, ci_low, ci_high`. Features without layers have none."""
        return scores.accuracy_by_layer(self.predictions, self.splits)

    def best_layers(self) -> pd.DataFrame:
        """The same columns, at the layer that each split chose. `layer` is the commonest choice."""
        return scores.best_layers(self.predictions, self.splits)

    def confusions(self) -> pd.DataFrame:
        """`features, actual, predicted, share` at the best layer."""
        return scores.confusions({key: each for key, each in self.predictions.items() if key != MAJORITY}, self.splits)

    def is_right(self, source: Source) -> np.ndarray:
        """1 or 0 for each test row of each split. `source` is a name, for its best layer, or (name, layer)."""
        name, layer = (source, None) if isinstance(source, str) else source
        if name not in self.predictions:
            raise InputError(f"No features are called {name!r}. {suggestion(name, self.predictions)}")
        found = self.predictions[name]
        answers = scores.at_best_layer(found, self.splits)[0] if layer is None else found.classes[layer]
        return (answers == self.splits.task.classes[self.splits.tested]).astype(np.int8)

    def differences(self, pairs: Sequence[tuple[Source, Source]]) -> pd.DataFrame:
        """`comparison, difference, ci_low, ci_high`: the first of each pair less the second, on the same tokens."""
        names = [[each if isinstance(each, str) else "{} layer {}".format(*each) for each in pair] for pair in pairs]
        table = pd.DataFrame({"comparison": [" - ".join(pair) for pair in names]})
        gains = np.array([self.is_right(first) - self.is_right(second) for first, second in pairs])
        table[["difference", "ci_low", "ci_high"]] = scores.interval(gains, self.splits)
        return table

    def first_repeat(self) -> "Probes":
        """Only the first dealing of the groups. Its `splits` spare a slower classifier the others."""
        splits = self.splits._replace(design=self.splits.design[:1])
        rows, count = len(splits.tested), splits.get_n_splits()
        kept = {
            name: Predictions(each.classes[:, :rows], each.validation[:, :count])
            for name, each in self.predictions.items()
        }
        return Probes(kept, splits)

    def __or__(self, other: "Probes") -> "Probes":
        """Both sets of probes together, so that they can be compared."""
        if other.splits is not self.splits:
            raise InputError("These probes were fitted on different splits. Pass both the same `splits`.")
        return Probes(self.predictions | other.predictions, self.splits)


def layered(features: Any, splits: Experiment) -> Any:
    """As [row, layer, dimension]."""
    values = features if isinstance(features, Features) else np.asarray(features)
    if (
        values.ndim not in (2, 3)
        or 0 in values.shape
        or len(values) != splits.task.table_rows
        or values.dtype.kind not in "fiub"
    ):
        raise InputError(
            f"The features have shape {values.shape} and type {values.dtype}. Give numbers as [row, dimension] or "
            f"[row, layer, dimension], with a row for each of the table's {splits.task.table_rows:,}."
        )
    return values[:, None] if values.ndim == 2 else values


def _fitted(features: Any, splits: Experiment, estimator: Any, alphas: Sequence[float], *, validate: bool) -> Probes:
    named = features if isinstance(features, Mapping) else {"features": features}
    predictions = {
        name: probe_layers(values, splits, alphas=alphas, name=name)
        if estimator is None
        else probe_with(estimator, values, splits, validate=validate, name=name)
        for name, values in {name: layered(values, splits) for name, values in named.items()}.items()
    }
    return Probes(predictions | {MAJORITY: majority(splits)}, splits)


def fit_probes(features: Any, splits: Experiment, *, estimator: Any = None, alphas: Sequence[float] = ALPHAS) -> Probes:
    """Fit a probe to every layer on every split, and keep its answers. The majority class joins as a baseline.

    :param features: as for `probe`.
    :param splits: from `group_splits`.
    :param estimator: as for `probe`. To choose a layer, it is also fitted on every inner fold.
    :param alphas: the ridge penalties to choose from, if there is no `estimator`.
    :returns: `Probes`, which gives accuracies, best layers, confusions and paired differences.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> states = np.random.default_rng(0).normal(size=(200, 3, 8))
    >>> states[:, 2, 0] += 20 * syllables["tone"]
    >>> tonebook.fit_probes({"mine": states}, tonebook.group_splits(syllables)).best_layers()
             features  layer  accuracy  ci_low  ci_high
    0            mine      2       1.0     1.0      1.0
    1  majority class   <NA>       0.5     0.5      0.5
    """
    return _fitted(features, splits, estimator, alphas, validate=not splits.selects_on_test)


def probe(
    features: Any,
    syllables: pd.DataFrame,
    *,
    target: str = "tone",
    group_by: str = "segments",
    hold_out: Sequence[str] = (),
    estimator: Any = None,
    **splitting: Any,
) -> pd.DataFrame:
    """How well a label can be read from each layer, on groups that the probe has never met.

    :param features: [row, layer, dimension] as from `encode`, or [row, dimension]; or several of these, by name.
    :param syllables: a row for each row of the features, such as `corpus.syllables`.
    :param target: the column to predict.
    :param group_by: no value of this column is in both training and test.
    :param hold_out: more columns to keep apart, such as `speaker`.
    :param estimator: any scikit-learn classifier, which gets the features as they are. By default, a fast ridge
        classifier on standardised features, with its penalty chosen on inner folds.
    :param splitting: `exclude`, `protocol`, `repeats` or `seed`, as for `group_splits`.
    :returns: `layer, accuracy, ci_low, ci_high`, from 0 to 1, with a 95% interval over groups. Named features add
        the column `features`, and a row for the majority class. `attrs["left_out"]` counts the rows left out.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2] * 100})
    >>> states = np.random.default_rng(0).normal(size=(200, 2, 8))
    >>> states[:, 1, 0] += 20 * syllables["tone"]
    >>> tonebook.probe(states, syllables).round(1)
       layer  accuracy  ci_low  ci_high
    0      0       0...
    1      1       1.0     1.0      1.0
    """
    splits = group_splits(syllables, target=target, group_by=group_by, hold_out=hold_out, **splitting)
    table = _fitted(features, splits, estimator, ALPHAS, validate=False).by_layer()
    if not isinstance(features, Mapping):
        table = table.iloc[:-1].drop(columns="features").fillna({"layer": 0}).astype({"layer": int})
    table.attrs["left_out"] = dict(splits.task.left_out.to_numpy())
    return table
