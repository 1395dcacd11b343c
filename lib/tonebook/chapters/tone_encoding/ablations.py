"""What carries the label? Probe a model again with the pitch, the context or the transformer taken away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tonebook.acoustics.alterations import flatten_pitch, isolate_units, swap_contours
from tonebook.acoustics.contours import contour_features, measure_contours
from tonebook.acoustics.scales import normalise
from tonebook.chapters.tone_encoding.rivals import DIFFERENCE
from tonebook.corpus.records import Corpus
from tonebook.encoders.convolutions import encode_convolutions, has_convolutions
from tonebook.encoders.speech import encode
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.layers import Experiment
from tonebook.probing.probes import Probes, fit_probes
from tonebook.probing.scores import interval, shares_by_layer
from tonebook.probing.transfer import transfer_probes

CONTOUR, DURATION = "normalised F0", "duration"
ORIGINAL, CONTROL, FLAT, ALONE, CONVOLUTIONS = "original", "resynthesised", "flattened", "alone", "convolutions"
OWN, PITCH = "swapped, own label", "swapped, label of the pitch"


@dataclass(frozen=True)
class Subjects:
    """The models that are probed again, by name, and how."""

    models: Mapping[str, str]
    splits: Experiment
    alphas: Sequence[float]
    encoding: str
    precision: str

    def states(self, corpus: Corpus) -> dict[str, Any]:
        # Whisper's padding would make a single syllable as costly as 30 s.
        encoding = "unpadded" if self.encoding == "model" else self.encoding
        return {name: encode(corpus, m, encoding=encoding, precision=self.precision) for name, m in self.models.items()}

    def with_contour(self, corpus: Corpus) -> dict[str, Any]:
        return self.states(corpus) | {CONTOUR: contour_features(normalise(measure_contours(corpus)))}

    def convolutions(self, corpus: Corpus) -> dict[str, Any]:
        able = {name: model for name, model in self.models.items() if has_convolutions(speech_checkpoint(model))}
        return {name: encode_convolutions(corpus, m, raw=self.encoding == "published") for name, m in able.items()}

    def probed(self, features: Mapping[str, Any]) -> Probes:
        return fit_probes(features, self.splits, alphas=self.alphas)


def _refitted(corpus: Corpus, subjects: Subjects, wanted: Sequence[str]) -> Iterator[tuple[str, Probes]]:
    """In these conditions the probe is trained afresh, and so finds whatever is left."""
    durations = np.log(corpus.syllables["end"] - corpus.syllables["start"]).to_frame()
    yield ORIGINAL, subjects.probed(subjects.with_contour(corpus) | {DURATION: durations})
    if {"flatten", "swap"} & set(wanted):
        yield CONTROL, subjects.probed(subjects.with_contour(flatten_pitch(corpus, amount=0)))
    if "flatten" in wanted:
        yield FLAT, subjects.probed(subjects.with_contour(flatten_pitch(corpus)))
    if "alone" in wanted:
        yield ALONE, subjects.probed(subjects.states(isolate_units(corpus)))
    if "convolutions" in wanted:
        yield CONVOLUTIONS, subjects.probed(subjects.convolutions(corpus))


def _swapped(corpus: Corpus, subjects: Subjects, seed: int) -> Iterator[pd.DataFrame]:
    """The probe learns from the control, and is scored on the swapped units by either of their two labels."""
    splits, task = subjects.splits, subjects.splits.task
    others = set(corpus.syllables[task.target].convert_dtypes().dropna().astype("str")) - set(task.labels)
    swapped = swap_contours(corpus, by=task.target, exclude=sorted(others), seed=seed)
    control, altered = map(subjects.with_contour, (flatten_pitch(corpus, amount=0), swapped))
    probes = transfer_probes(control, altered, splits, alphas=subjects.alphas)
    donors = pd.Index(task.labels).get_indexer(swapped.syllables["pitch_from"].iloc[task.units.index])
    for condition, classes in {OWN: task.classes, PITCH: donors}.items():
        table = shares_by_layer(probes.predictions, splits, classes, donors >= 0)
        yield table.assign(condition=condition, tokens=np.count_nonzero(donors[np.unique(splits.tested)] >= 0))


def _effects(fitted: Mapping[str, Probes], subjects: Subjects) -> pd.DataFrame:
    pairs = {(CONTROL, ORIGINAL), (FLAT, CONTROL), (ALONE, ORIGINAL), (CONVOLUTIONS, ORIGINAL)}
    gains = {
        (name, condition, before): probes.is_right(name) - fitted[before].is_right(name)
        for name in [*subjects.models, CONTOUR]
        for condition, probes in fitted.items()
        for before in fitted
        if (condition, before) in pairs and name in probes.predictions
    }
    if FLAT in fitted:
        gains[CONTOUR, FLAT, DURATION] = fitted[FLAT].is_right(CONTOUR) - fitted[ORIGINAL].is_right(DURATION)
    table = pd.DataFrame(list(gains), columns=["features", "condition", "against"])
    found = interval(np.array(list(gains.values())), subjects.splits) if gains else None
    return table.join(pd.DataFrame(found, columns=DIFFERENCE))


def ablate(
    corpus: Corpus, subjects: Subjects, wanted: Sequence[str], *, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Accuracy by layer and condition, and the paired effect of each condition at its best layer."""
    fitted, tested = dict(_refitted(corpus, subjects, wanted)), len(np.unique(subjects.splits.tested))
    tables = [probes.by_layer().assign(condition=condition, tokens=tested) for condition, probes in fitted.items()]
    tables += _swapped(corpus, subjects, seed) if "swap" in wanted else []
    columns = ["features", "layer", "condition", "accuracy", "ci_low", "ci_high"]
    return pd.concat(tables, ignore_index=True)[[*columns, "tokens"]], _effects(fitted, subjects)
