"""What fine-tuning does to tone (Shen et al., 2024, section 5.2): the same probe, before and after."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.chapters.learnt import WITH_TONES, WITHOUT_TONES
from tonebook.chapters.lessons import Lessons, OtherLanguage
from tonebook.chapters.shen import distinct
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.comparing import compare_layers
from tonebook.probing.probes import Probes
from tonebook.training.fine_tuning import tunable

PARENT = "parent"
TARGETS = "targets"  # The kind of the pair that sets the two fine-tunings against each other.
GIVEN, TRAINED, OTHER = "given", "trained", "other language"  # Where a pair comes from.


def check_models(model: str, pairs: Sequence[Sequence[str]]) -> None:
    """One that is missing or unfit stops the run here, before any long work."""
    if not (model or pairs):
        raise InputError("There is nothing to compare. Give `model` or `pairs`.")
    if model:
        tunable(model)
    for before, after, _ in pairs:
        if len({speech_checkpoint(each).config.get("num_hidden_layers") for each in (before, after)}) > 1:
            raise InputError(f"{before!r} and {after!r} differ in depth. Pair a model with its own fine-tuning.")


def labelled(changes: pd.DataFrame, pair: str, kind: str, source: str) -> pd.DataFrame:
    """As rows of the table `effects`."""
    columns = ["pair", *changes.columns.drop("tested"), "kind", "source", "tested"]
    return changes.assign(pair=pair, kind=kind, source=source)[columns]


def pair_names(pairs: Sequence[Sequence[str]]) -> list[str]:
    return distinct(" → ".join(speech_checkpoint(model).origin["name"] for model in pair[:2]) for pair in pairs)


class Arms(NamedTuple):
    """The fine-tunings of one parent. Each method takes a `Probes` for each seed."""

    parent: str
    other: OtherLanguage | None = None

    def compared(self, probes: Sequence[Probes], among: Any = None) -> pd.DataFrame:
        """Each arm against the parent, and last the one with marks against that without. The seeds are pooled."""
        pairs = [(PARENT, WITHOUT_TONES, "non-tonal", TRAINED), (PARENT, WITH_TONES, "tonal", TRAINED)]
        pairs += [(PARENT, self.other.name, self.other.kind, OTHER)] if self.other else []
        tables = []
        for old, new, kind, source in [*pairs, (WITHOUT_TONES, WITH_TONES, TARGETS, TRAINED)]:
            changes = compare_layers(probes, old, new, parent=PARENT, among=among)
            tables.append(labelled(changes, f"{self.parent if old == PARENT else old} → {new}", kind, source))
        return pd.concat(tables, ignore_index=True)

    def by_seed(self, probes: Sequence[Probes], seed: int) -> pd.DataFrame:
        """The last layer's rows for each seed alone."""
        tables = [self.compared([each]).groupby("pair").tail(1) for each in probes]
        return pd.concat(table.assign(seed=number) for number, table in enumerate(tables, seed))

    def by_type(self, probes: Sequence[Probes], lessons: Sequence[Lessons]) -> pd.DataFrame:
        """For the syllable types whose tones were `reserved`, and for the `taught` ones if any were tested."""
        is_reserved, is_unheard = np.array([(each.is_reserved, each.is_unheard) for each in lessons]).swapaxes(0, 1)
        masks = {"reserved": is_reserved, "taught": ~is_reserved}
        tested = {types: mask for types, mask in masks.items() if (mask & is_unheard).any()}
        return pd.concat(self.compared(probes, mask).assign(types=types) for types, mask in tested.items())
