"""A plane through a layer in which to look at its syllables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tonebook.probing.layers import Experiment
from tonebook.probing.probes import layered

_MOST_FITTED, _MOST_SHOWN, _COMPONENTS = 5000, 600, 100


def project_layers(features: Any, splits: Experiment, *, layers: Sequence[int], seed: int = 0) -> pd.DataFrame:
    """Place the first split's test rows on the two axes that best separate the labels of its training rows.

    The axes are linear discriminants. Two labels have only one, so the second is then the first principal component.

    :param features: [row, layer, dimension].
    :param splits: from `group_splits`.
    :param layers: their numbers. -1 is the last.
    :param seed: for the sample of 5,000 rows to fit and 600 to place, where there are more.
    :returns: `layer, x, y, label`.

    >>> syllables = pd.DataFrame({"segments": np.arange(200) // 4, "tone": [1, 2, 3, 4] * 50})
    >>> states = np.random.default_rng(0).normal(size=(200, 3, 8))
    >>> tonebook.project_layers(states, tonebook.group_splits(syllables), layers=[-1]).shape
    (40, 4)
    """
    task, split, random = splits.task, splits.design[0][0], np.random.default_rng(seed)
    features = layered(features, splits)
    fitted, shown = (random.permutation(split.train)[:_MOST_FITTED], random.permutation(split.test)[:_MOST_SHOWN])
    labels, rows, tables = task.units[task.target].to_numpy(), task.units.index.to_numpy(), []
    for layer in np.unique(np.arange(features.shape[1])[list(layers)]):
        seen, unseen = features[rows[fitted], layer], features[rows[shown], layer]
        components = min(_COMPONENTS, max(len(fitted) // 4, 2), seen.shape[1])
        reduce = make_pipeline(StandardScaler(), PCA(components, random_state=0))
        seen, unseen = reduce.fit_transform(seen), reduce.transform(unseen)
        axes = LinearDiscriminantAnalysis().fit(seen, labels[fitted]).transform(unseen)
        x, y = np.column_stack([axes, unseen]).T[:2]
        tables.append(pd.DataFrame({"layer": layer, "x": x, "y": y, "label": labels[shown]}))
    return pd.concat(tables, ignore_index=True)
