"""Does the result rest on exact boundaries, or on the amount of speech?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.acoustics.alterations import move_boundaries
from tonebook.acoustics.cues import phonetic_cues
from tonebook.chapters.shen import BASELINE
from tonebook.chapters.tone_encoding.ablations import Subjects
from tonebook.chapters.tone_encoding.rivals import DIFFERENCE
from tonebook.corpus.records import Corpus
from tonebook.probing.probes import Probes, fit_probes
from tonebook.probing.transfer import trained_on


def with_moved_boundaries(
    corpus: Corpus, subjects: Subjects, milliseconds: Sequence[int], *, estimator: Any, seed: int
) -> pd.DataFrame:
    """`moved_ms, features, accuracy, baseline`, and the linear probe's lead over the baseline under `estimator`."""
    tables = []
    for shift in sorted({0, *milliseconds}):
        moved = move_boundaries(corpus, seconds=shift / 1000, seed=seed)
        probes = subjects.probed(subjects.states(moved))
        probes |= fit_probes({BASELINE: phonetic_cues(moved)}, subjects.splits, estimator=estimator)
        table = pd.DataFrame({"moved_ms": shift, "features": list(subjects.models)})
        table["accuracy"] = [probes.is_right(name).mean() for name in subjects.models]
        table["baseline"] = probes.is_right(BASELINE).mean()
        tables.append(table.join(probes.differences([(name, BASELINE) for name in subjects.models])[DIFFERENCE]))
    return pd.concat(tables, ignore_index=True)


def by_training_size(
    probes: Probes,
    features: Mapping[str, Any],
    cues: pd.DataFrame,
    sizes: Sequence[int],
    *,
    estimator: Any,
    alphas: Sequence[float],
    seed: int,
) -> pd.DataFrame:
    """`training_units, features, accuracy, ci_low, ci_high`, on the same test rows, up to all the training rows.

    Each sample holds the smaller ones. A model is read at the layer that `probes` chose most often.
    """
    splits, best, tables = probes.splits, probes.best_layers().set_index("features")["layer"], []
    layers = {name: each if each.ndim == 2 else each[:, best.fillna(0)[name]] for name, each in features.items()}
    most, rank = splits.sizes()["train"].mean(), np.random.default_rng(seed).permutation(len(splits.task.units))
    for size in [*sorted({size for size in sizes if size < most}), most]:
        fewer = trained_on(splits, rank < len(rank) * size / most)
        fitted = fit_probes(layers, fewer, alphas=alphas) | fit_probes({BASELINE: cues}, fewer, estimator=estimator)
        tables.append(fitted.best_layers().assign(training_units=round(fewer.sizes()["train"].mean())))
    return pd.concat(tables, ignore_index=True)[["training_units", "features", "accuracy", "ci_low", "ci_high"]]
