"""Answers given without listening. A probe has to beat these to say anything of sound."""

import numpy as np
import pandas as pd

from tonebook.probing.layers import Experiment, Predictions, probe_layers

_MOST_SEGMENT_COLUMNS = 500


def majority(experiment: Experiment) -> Predictions:
    """Always the largest class of the tested rows.

    Each training set's largest class would score less: the more of a class a split tests, the less it trains on.
    """
    actual = experiment.task.classes[experiment.tested]
    guesses = np.full((1, len(actual)), np.bincount(actual).argmax(), np.uint8)
    return Predictions(guesses, np.zeros((1, experiment.get_n_splits())))


def segment_guesses(experiment: Experiment) -> dict[str, np.ndarray]:
    """What a probe answers from a syllable's onset and rime alone, as `guesses` for `check_confounds`.

    :param experiment: from `group_splits`.
    :returns: under `segments`, a label for each tested row. Nothing, if the table has no onsets or rimes.

    >>> syllables = tonebook.load_corpus("sample-mandarin").syllables
    >>> list(tonebook.segment_guesses(tonebook.group_splits(syllables, repeats=1)))
    ['segments']
    """
    task = experiment.task
    if not (columns := [column for column in ("onset", "rime") if column in task.units and column != task.target]):
        return {}
    indicators = pd.get_dummies(task.units[columns], sparse=True)
    indicators = indicators[indicators.astype(pd.SparseDtype(int, 0)).sum().nlargest(_MOST_SEGMENT_COLUMNS).index]
    if indicators.empty:
        return {}
    features = np.zeros((task.units.index.max() + 1, 1, indicators.shape[1]), np.float32)
    features[task.units.index, 0] = indicators.to_numpy(np.float32)
    return {"segments": np.array(task.labels)[probe_layers(features, experiment, name="segments").classes[0]]}
