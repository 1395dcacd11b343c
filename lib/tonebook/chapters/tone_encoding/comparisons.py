"""The orderings reported by Shen et al. (2024, section 5.1), each as paired differences that should be positive."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from tonebook.probing.layers import Experiment, Predictions
from tonebook.probing.scores import INTERVAL, at_best_layer, interval

_PAPER_BASELINES = ("F0", "MFCC")


def _gains(
    predictions: Mapping[str, Predictions], kinds: Mapping[str, str], experiment: Experiment
) -> Iterator[tuple[str, str, np.ndarray]]:
    actual = experiment.task.classes[experiment.tested]
    right = {name: (each.classes == actual).astype(np.int8) for name, each in predictions.items()}
    best = {name: (at_best_layer(each, experiment)[0] == actual).astype(np.int8) for name, each in predictions.items()}
    tonal, non_tonal, text = ([name for name in kinds if kinds[name] == k] for k in ("tonal", "non-tonal", "text"))
    models = [name for name in kinds if kinds[name] in ("tonal", "non-tonal", "unstated")]
    for baseline, model in product(_PAPER_BASELINES, models):
        for layer, its_right in enumerate(right[model]):
            yield (f"Every layer beats {baseline}", f"{model} layer {layer} - {baseline}", its_right - best[baseline])
    for baseline, reader in product(_PAPER_BASELINES, text):
        yield "F0 and MFCC beat text alone", f"{baseline} - {reader}", best[baseline] - best[reader]
    for first, second in product(tonal, non_tonal):
        yield ("Tonal training scores higher, at the best layer", f"{first} - {second}", best[first] - best[second])
    for model in non_tonal:
        yield ("Non-tonal models drop by the last layer", f"{model} best - last", best[model] - right[model][-1])
    for first, second in product(non_tonal, tonal):
        drops = [best[model] - right[model][-1] for model in (first, second)]
        yield "Tonal models drop less", f"drop of {first} - drop of {second}", drops[0] - drops[1]


def comparisons(
    predictions: Mapping[str, Predictions], kinds: Mapping[str, str], experiment: Experiment
) -> pd.DataFrame:
    """`claim, comparison, difference, ci_low, ci_high`. `kinds` says how each set of features was trained."""
    claims, names, gains = zip(*_gains(predictions, kinds, experiment), strict=True)
    table = pd.DataFrame({"claim": claims, "comparison": names})
    table[["difference", *INTERVAL[1:]]] = interval(np.array(gains), experiment)
    return table
