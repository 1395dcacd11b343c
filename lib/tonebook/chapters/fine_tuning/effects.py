"""What fine-tuning does to tone (Shen et al., 2024, section 5.2): the same probe, before and after."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tonebook.chapters.miniatures import TrainingSet, check_unheard, stacked_logs
from tonebook.chapters.shen import distinct, neutral_tones
from tonebook.corpus.records import Corpus
from tonebook.encoders.speech import encode
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.comparing import compare_layers
from tonebook.probing.probes import Probes, fit_probes
from tonebook.probing.reserve import reserve
from tonebook.training.clips import cut_clips, draw, duration
from tonebook.training.fine_tuning import fine_tune, tunable
from tonebook.training.pretraining import Pretrained
from tonebook.training.reading import load_clips
from tonebook.training.tuned import FineTuned

PARENT, WITHOUT_TONES, WITH_TONES = "parent", "without tone marks", "with tone marks"
TARGETS = "targets"  # The kind of the pair that sets the two fine-tunings against each other.
_HELD_OUT_SHARE = 0.1


def check_models(model: str, pairs: Sequence[Sequence[str]], *, has_miniatures: bool) -> None:
    """One that is missing or unfit stops the run here, before any long work."""
    if not (model or pairs or has_miniatures):
        raise InputError("There is nothing to compare. Give `model`, `pairs` or `other_corpus`.")
    if model:
        tunable(model)
    for before, after, _ in pairs:
        if len({speech_checkpoint(each).config.get("num_hidden_layers") for each in (before, after)}) > 1:
            raise InputError(f"{before!r} and {after!r} differ in depth. Pair a model with its own fine-tuning.")


def run_facts(tuned: FineTuned, name: str, seed: int) -> pd.DataFrame:
    facts = {"model": name, "seed": seed, "frozen_layers": tuned.frozen, "steps": len(tuned.log)}
    return pd.DataFrame([facts | {"minutes": duration(tuned.clips) / 60, "too_fast": tuned.too_fast}])


def labelled(changes: pd.DataFrame, pair: str, kind: str, source: str) -> pd.DataFrame:
    """As rows of the table `effects`."""
    columns = ["pair", *changes.columns.drop("tested"), "kind", "source", "tested"]
    return changes.assign(pair=pair, kind=kind, source=source)[columns]


def pair_names(pairs: Sequence[Sequence[str]]) -> list[str]:
    return distinct(" → ".join(speech_checkpoint(model).origin["name"] for model in pair[:2]) for pair in pairs)


def of_targets(probes: Sequence[Probes], model: str) -> pd.DataFrame:
    """Each fine-tuning against the parent, and one against the other. The seeds' test sets are pooled."""
    pairs = [(PARENT, WITHOUT_TONES, "non-tonal"), (PARENT, WITH_TONES, "tonal"), (WITHOUT_TONES, WITH_TONES, TARGETS)]
    names = {PARENT: speech_checkpoint(model).origin["name"]}
    return pd.concat(
        labelled(compare_layers(probes, old, new, parent=PARENT), f"{names.get(old, old)} → {new}", kind, "trained")
        for old, new, kind in pairs
    )


def by_seed(probes: Sequence[Probes], model: str, seed: int) -> pd.DataFrame:
    """The last layer's rows for each seed alone."""
    tables = [of_targets([each], model).groupby("pair").tail(1) for each in probes]
    return pd.concat(table.assign(seed=number) for number, table in enumerate(tables, seed))


def each_on_its_own_language(
    corpus: Corpus,
    other_corpus: str,
    sets: Sequence[TrainingSet],
    trained: Mapping[str, Pretrained],
    *,
    precision: str,
    seed: int,
    **settings: Any,
) -> tuple[pd.DataFrame, ...]:
    """The paper's contrast, on two miniatures with equally much transcribed speech: effects, error rates and logs."""
    reserved = reserve(corpus.syllables, seed=seed)
    splits, own = reserved.splits(exclude=neutral_tones(corpus.language)), cut_clips(corpus, reserved.for_fine_tuning)
    everything, _ = load_clips(other_corpus, transcribed=True)
    seconds = min(duration(own), (1 - _HELD_OUT_SHARE) * duration(everything))
    other, rest = draw(everything, seconds, seed=seed)
    unheard = cut_clips(corpus, ~reserved.for_pretraining, trim=False), draw(rest, seconds / 2, seed=seed)[0]
    effects, runs, logs = [], [], {}
    for each, clips, held_out in zip(sets, (own, other), unheard, strict=True):
        name, (*_, parent) = f"{each.name} miniature", trained[each.name].checkpoints.values()
        check_unheard(corpus, [splits], [parent])
        tuned = fine_tune(clips, parent, precision=precision, seed=seed, name=f"Fine-tuning the {name}", **settings)
        states = {name: tuned.encode_trained_layers(corpus), PARENT: encode(corpus, parent, precision=precision)}
        changes = compare_layers(fit_probes(states, splits), PARENT, name, parent=PARENT)
        effects.append(labelled(changes, f"{name} → fine-tuned", each.kind, "scratch"))
        runs.append(run_facts(tuned, name, seed).join(tuned.error_rates(held_out)))
        logs[name, seed] = tuned.log
    return pd.concat(effects), pd.concat(runs), stacked_logs(logs, ["model", "seed"], bins=30)
