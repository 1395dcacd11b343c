"""Check and name the features that the chapter compares."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tonebook.corpus.records import Corpus
from tonebook.errors import InputError, listing
from tonebook.feature_store import Features
from tonebook.networks.checkpoints import Checkpoint
from tonebook.training.heard import refuse_heard

MODEL_KINDS = ("non-tonal", "tonal", "unstated")


def check_unheard(corpus: Corpus, checkpoints: Iterable[Checkpoint]) -> None:
    """Every unit is tested in some fold, so no model may have been trained on any."""
    for checkpoint in checkpoints:
        refuse_heard(corpus, np.arange(len(corpus.syllables)), checkpoint)


def check_ablated(ablated_models: Iterable[str], models: Iterable[str]) -> None:
    if strays := set(ablated_models) - set(models):
        raise InputError(f"`ablated_models` names {listing(strays)}, which `models` lacks. Use the same names in both.")


def by_name(
    encoded: Iterable[tuple[Features, str]], acoustic: Mapping[str, Any]
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Each set of features under a name of its own, and the table `features, kind`."""
    entries = [(states.origin["name"], states, kind) for states, kind in encoded]
    features, kinds = dict[str, Any](), []
    for name, values, kind in [*entries, *((name, values, "acoustic") for name, values in acoustic.items())]:
        while name in features or (kind != "acoustic" and name in acoustic):  # Two folders may have one name.
            name += "'"
        features[name] = values
        kinds.append((name, kind))
    return features, pd.DataFrame(kinds, columns=["features", "kind"])


def of_kind(table: pd.DataFrame, kinds: pd.DataFrame, *wanted: str) -> pd.DataFrame:
    return table[table["features"].isin(kinds.loc[kinds["kind"].isin(wanted), "features"])]
