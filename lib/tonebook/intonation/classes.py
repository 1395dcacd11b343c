"""Global classes from the baselines' slopes, and local ones from the shapes above them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from tonebook.clustering import NOISE, Clusters, TooFewRowsError, cluster
from tonebook.errors import InputError
from tonebook.intonation.melody import Melody
from tonebook.intonation.stylisation import COEFFICIENTS, contour_of, stylise

LONGEST = 3  # Syllables in a segment.
_CHOICES, _FEWEST_MEMBERS = range(3, 11), 5
_LEVEL, _LIFT, _NEARLY = 0.01, 1.5, 0.75


@dataclass(frozen=True, repr=False)
class Classes:
    """Contour classes, numbered from the steepest fall to the steepest rise."""

    members: pd.DataFrame
    """The phrases or segments, each with its class's `label`."""
    summary: pd.DataFrame
    """Each class's size and mean shape, which `tonebook.plot.shapes` draws."""
    clusters: Clusters
    """How the number was chosen, and how stable the classes are."""
    merging: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For local classes: `round`, `segments`, `classes`, `dependent_pairs` and `merges`."""


def _cluster(values: pd.DataFrame, classes: int, items: str, **options: Any) -> Clusters:
    try:
        found = cluster(values, clusters=classes or _CHOICES, fewest=_FEWEST_MEMBERS, **options)
    except TooFewRowsError as error:
        raise InputError(
            f"There are too few {items} for {classes or _CHOICES[0]} classes: {len(values)} in all, and each class "
            f"needs {_FEWEST_MEMBERS}. Add speech, or ask for fewer with `global_classes` or `local_classes`."
        ) from error
    if noise := np.count_nonzero(found.labels == NOISE):
        raise InputError(f"The estimator calls {noise} {items} noise, but each needs a class. Use one that gives it.")
    return found


def _named(prefix: str, labels: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(labels, [f"{prefix}{number + 1}" for number in range(labels.max() + 1)])


def find_global_classes(phrases: pd.DataFrame, *, classes: int = 0, estimator: Any = None, seed: int = 0) -> Classes:
    """Cluster phrases by the slope of their baseline, ignoring its height.

    :param phrases: from `find_phrases`.
    :param classes: how many. With 0, `cluster` chooses from 3 to 10.
    :param estimator: a scikit-learn clusterer. By default, k-means.
    :param seed: for the clusterer.
    :returns: `Classes` g1, g2 and so on. The summary has `label`, `phrases`, and the mean `slope`, `syllables`
        and `words`.

    >>> phrases = pd.DataFrame({"slope": [-6.0, -5, 2] * 5, "syllables": 6, "words": 4})
    >>> tonebook.find_global_classes(phrases, classes=2).summary
      label  phrases  slope  syllables  words
    0    g1       10   -5.5        6.0    4.0
    1    g2        5    2.0        6.0    4.0
    """
    found = _cluster(phrases[["slope"]], classes, "phrases", estimator=estimator, seed=seed)
    members = phrases.assign(label=_named("g", found.labels))
    members["class_slope"] = members.groupby("label")["slope"].transform("mean")
    means = {name: (name, "mean") for name in ("slope", "syllables", "words")}
    return Classes(members, members.groupby("label").agg(phrases=("slope", "size"), **means).reset_index(), found)


def _dependence(first: np.ndarray, second: np.ndarray, classes: int) -> np.ndarray:
    """[class, class]: how many times likelier than chance one follows the other, or 0 where that is not enough.

    Enough is 1.5 times, and significant by Fisher's exact test at 1% over all pairs.
    """
    counts = np.bincount(first * classes + second, minlength=classes**2).reshape(classes, classes)
    total, rows, columns = counts.sum(), counts.sum(axis=1, keepdims=True), counts.sum(axis=0, keepdims=True)
    lift = counts * total / np.maximum(rows * columns, 1)
    is_significant = hypergeom.sf(counts - 1, total, rows, columns) < _LEVEL / classes**2
    return np.where(is_significant & (lift >= _LIFT), lift, 0)


def _absorbed(pairs: np.ndarray, lifts: np.ndarray) -> list[int]:
    """The segments that join their predecessor in this round.

    One strong dependence makes every other pair look a little dependent, so only the strongest merge at a time.
    """
    called_for = np.count_nonzero((lifts > 0) & (lifts >= _NEARLY * lifts.max(initial=0)))
    absorbed: set[int] = set()
    for pair in pairs[np.argsort(-lifts, kind="stable")[:called_for]].tolist():
        if not absorbed & {pair, pair + 2}:
            absorbed.add(pair + 1)
    return sorted(absorbed)


def _mean_shapes(segments: pd.DataFrame) -> pd.DataFrame:
    shapes = []
    for label, members in segments.groupby("label"):
        semitones = contour_of(members.filter(regex=COEFFICIENTS).assign(c0=0).mean().to_numpy(), 2)
        size = {"label": label, "segments": len(members), "syllables": members["syllables"].mean()}
        shapes.append(pd.DataFrame(size | {"position": np.linspace(0, 1, len(semitones)), "semitones": semitones}))
    return pd.concat(shapes, ignore_index=True)


def find_local_classes(
    melody: Melody, phrases: pd.DataFrame, *, classes: int = 0, order: int = 3, estimator: Any = None, seed: int = 0
) -> Classes:
    """Cluster the syllables' shapes, merge neighbours whose classes depend on each other, and repeat until none do.

    A segment stays within one phrase, and has three syllables at most.

    :param melody: from `measure_melody`.
    :param phrases: from `find_phrases`.
    :param classes: how many. With 0, `cluster` chooses from 3 to 10.
    :param order: of the polynomials, as in `stylise`. Their height is ignored.
    :param estimator: a scikit-learn clusterer. By default, k-means.
    :param seed: for the clusterer.
    :returns: `Classes` l1, l2 and so on. The summary has `label`, `segments`, their mean `syllables`, and the mean
        shape as `position` (0 to 1) and `semitones`.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> tonebook.find_local_classes(melody, tonebook.find_phrases(melody), classes=3).summary["label"].nunique()
    3
    """
    opening, rounds = np.arange(len(melody.syllables)), list[tuple[int, ...]]()
    while True:
        segments = stylise(melody, phrases, order=order, opening=opening)
        shapes = segments.filter(regex=COEFFICIENTS).drop(columns="c0")
        found = _cluster(shapes, classes, "syllables", estimator=estimator, seed=seed)
        labels, lengths = found.labels, segments["syllables"].to_numpy()
        pairs = np.flatnonzero(np.diff(segments["phrase"]) == 0)
        lifts = _dependence(labels[pairs], labels[pairs + 1], labels.max() + 1)
        pairs = pairs[lengths[pairs] + lengths[pairs + 1] <= LONGEST]
        absorbed = _absorbed(pairs, lifts[labels[pairs], labels[pairs + 1]])
        rounds.append((len(rounds) + 1, len(opening), labels.max() + 1, int(np.count_nonzero(lifts)), len(absorbed)))
        if not absorbed:
            break
        opening = np.delete(opening, absorbed)
    segments["label"] = _named("l", labels)
    merging = pd.DataFrame(rounds, columns=["round", "segments", "classes", "dependent_pairs", "merges"])
    return Classes(segments, _mean_shapes(segments), found, merging)
