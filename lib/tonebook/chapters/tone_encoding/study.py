"""A whole probing study: features and a task in, every table out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.chapters.tone_encoding import comparisons as claims
from tonebook.probing import scores
from tonebook.probing.confounds import MAJORITY, confounds, majority
from tonebook.probing.layers import Experiment, probe_each, probe_layers
from tonebook.probing.ridge import ALPHAS
from tonebook.probing.splits import PROTOCOLS, make_splits
from tonebook.probing.task import Task


def study(
    features: Mapping[str, Any],
    kinds: Mapping[str, str],
    task: Task,
    *,
    protocol: str = "nested",
    repeats: int = 3,
    seed: int = 0,
    alphas: Sequence[float] = ALPHAS,
) -> dict[str, pd.DataFrame]:
    """The tables described in the manual's page on results. The first features also get the shuffled control."""

    def experiment_under(name: str, its_task: Task, its_repeats: int = repeats) -> Experiment:
        design = make_splits(its_task, protocol=name, repeats=its_repeats, seed=seed)
        return Experiment(its_task, design, selects_on_test=name == "published")

    experiments = {name: experiment_under(name, task) for name in (protocol, *PROTOCOLS)}
    found = {name: probe_each(values, experiments, alphas=alphas, name=name) for name, values in features.items()}
    predictions = {
        key: {name: found[name][key] for name in features} | {MAJORITY: majority(each)}
        for key, each in experiments.items()
    }
    best = {name: scores.best_layers(predictions[name], experiments[name]) for name in PROTOCOLS}
    main, predicted = experiments[protocol], predictions[protocol]

    control, first = experiment_under(protocol, task.shuffled(seed), 1), next(iter(features))
    by_chance = {first: probe_layers(features[first], control, alphas=alphas, name=first)}
    sizes = [
        (repeat, number, len(split.train), len(split.test))
        for repeat, splits in enumerate(main.design)
        for number, split in enumerate(splits)
    ]
    return {
        "accuracy": scores.accuracy_by_layer(predicted, main),
        "best_layers": best[protocol],
        "features": pd.DataFrame({"features": list(kinds), "kind": list(kinds.values())}),
        "confounds": scores.best_layers(confounds(main), main).drop(columns="layer"),
        "comparisons": claims.comparisons(predicted, kinds, main),
        "confusions": scores.confusions({name: predicted[name] for name in features}, main),
        "protocols": pd.concat(best, names=["protocol"]).reset_index("protocol").reset_index(drop=True),
        "shuffled": scores.best_layers(by_chance, control).assign(
            chance=np.bincount(task.classes).max() / len(task.units)
        ),
        "splits": pd.DataFrame(sizes, columns=["repeat", "split", "train", "test"]),
        "left_out": task.left_out,
    }
