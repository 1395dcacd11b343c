"""Name the tone of an F0 contour, or refuse to."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.neighbors import NearestNeighbors

from tonebook.acoustics.pitch import semitones
from tonebook.corpus.f0_tracks import contour_values

_NATURAL_SHARE = 0.975
_LEAST_REACH = 1.0  # Semitones. However uniform a speaker is, a contour this near to one of theirs is like it.


def _points(tokens: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Semitones at every third point, and their shape: less their median, and the steps between them."""
    values = semitones(contour_values(tokens).to_numpy()[:, ::3])
    return values, np.hstack([values - np.median(values, axis=1, keepdims=True), np.diff(values)])


class ToneNamer:
    """Two classifiers of voiced contours, one of them deaf to height, and the natural contours of each tone."""

    def __init__(self, natural: pd.DataFrame, estimator: Any) -> None:
        (values, shapes), tones = _points(natural), natural["tone"].to_numpy()
        self.whole = clone(estimator).fit(np.hstack([values, shapes]), tones)
        self._by_shape = clone(estimator).fit(shapes, tones)
        self._natural = {tone: values[tones == tone] for tone in set(tones)}
        apart = [
            NearestNeighbors(n_neighbors=1, p=1).fit(own).kneighbors()[0][:, 0] if len(own) > 1 else [0]
            for own in self._natural.values()
        ]
        self._reach = max(np.quantile(np.concatenate(apart), _NATURAL_SHARE), _LEAST_REACH * values.shape[1])

    def name(self, tokens: pd.DataFrame) -> pd.DataFrame:
        """`likeliest_tone`, `shape_tone`, and `tone`: that on which both agree, if a natural token of it is near."""
        voiced = tokens.dropna(subset="f0_0")
        named = pd.DataFrame(index=voiced.index, columns=["tone", "likeliest_tone", "shape_tone"], dtype=object)
        if len(voiced):
            values, shapes = _points(voiced)
            likeliest, by_shape = self.whole.predict(np.hstack([values, shapes])), self._by_shape.predict(shapes)
            near = np.zeros(len(voiced), bool)
            for tone, own in self._natural.items():
                near[likeliest == tone] = cdist(values[likeliest == tone], own, "cityblock").min(axis=1) <= self._reach
            named[:] = np.column_stack([likeliest, likeliest, by_shape])
            named["tone"] = named["tone"].where(near & (likeliest == by_shape))
        return named.reindex(tokens.index)
