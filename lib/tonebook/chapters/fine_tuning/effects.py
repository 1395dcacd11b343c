"""What fine-tuning does to tone (Shen et al., 2024, section 5.2): the same probe, before and after."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tonebook.chapters.miniatures import Scratch, binned
from tonebook.corpus.records import Corpus
from tonebook.encoders.speech import encode
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.layers import Experiment, Predictions, probe_layers
from tonebook.probing.reserve import Reserve, reserve, reserved_split
from tonebook.probing.scores import paired_by_layer
from tonebook.probing.splits import make_splits
from tonebook.probing.task import Task
from tonebook.training.clips import Clip, excised, limited
from tonebook.training.fine_tuning import FineTuned, FineTuning, check_tunable, fine_tune
from tonebook.training.frozen import encode_parent
from tonebook.training.heard import refuse_heard
from tonebook.training.reading import load_clips
from tonebook.training.tuned import encode_trained_layers, error_rates

WITH_TONES, WITHOUT_TONES = "with tone marks", "without tone marks"
TARGETS = "targets"  # The kind of the pair that sets the two fine-tunings against each other.
_HELD_OUT_SHARE = 0.1

Tables = list[tuple[str, pd.DataFrame]]  # Parts of named tables, for `joined`.


def joined(parts: Tables) -> dict[str, pd.DataFrame]:
    return {name: pd.concat([part for its, part in parts if its == name], ignore_index=True) for name in dict(parts)}


def checked_models(model: str, pairs: Sequence[Sequence[str]], *, has_miniatures: bool) -> list[dict[str, str]]:
    """The origin of every model. One that is missing or unfit stops the run here, before any long work."""
    if not (model or pairs or has_miniatures):
        raise InputError("There is nothing to compare. Give `model`, `pairs` or `other_corpus`.")
    checkpoints = {
        name: speech_checkpoint(name) for name in [model, *(each for pair in pairs for each in pair[:2])] if name
    }
    if model:
        check_tunable(checkpoints[model])
    for before, after, *_ in pairs:
        if checkpoints[before].config.get("num_hidden_layers") != checkpoints[after].config.get("num_hidden_layers"):
            raise InputError(f"{before!r} and {after!r} differ in depth. Pair a model with its own fine-tuning.")
    return [checkpoint.origin for checkpoint in checkpoints.values()]


def _effect(
    pair: str, kind: str, source: str, before: Predictions, after: Predictions, experiment: Experiment
) -> pd.DataFrame:
    table = paired_by_layer(before, after, experiment)
    return table.assign(pair=pair, kind=kind, source=source, tested=len(experiment.tested))[
        ["pair", *table, "kind", "source", "tested"]
    ]


def _probe_model(
    corpus: Corpus, model: str, experiment: Experiment, *, encoding: str = "model", to_tune: FineTuning | None = None
) -> Predictions:
    checkpoint = speech_checkpoint(model)
    refuse_heard(corpus, experiment.task.units.index[experiment.tested], checkpoint)
    if to_tune:
        features = encode_parent(corpus, checkpoint, to_tune.frozen_layers(checkpoint))
    else:
        features = encode(corpus, model, encoding=encoding)
    return probe_layers(features, experiment, name=features.origin["name"])


def compare_pairs(
    corpus: Corpus, task: Task, pairs: Sequence[Sequence[str]], *, protocol: str, encoding: str, repeats: int, seed: int
) -> Tables:
    """Each pair is a model before fine-tuning, the model after, and whether that language was tonal."""
    experiment, tables = Experiment(task, make_splits(task, protocol=protocol, repeats=repeats, seed=seed)), []
    for *models, kind in pairs:
        before, after = (_probe_model(corpus, model, experiment, encoding=encoding) for model in models)
        name = " → ".join(speech_checkpoint(model).origin["name"] for model in models)
        tables.append(("effects", _effect(name, kind, "given", before, after, experiment)))
    return tables


def _after(corpus: Corpus, tuned: FineTuned, before: Predictions, experiment: Experiment) -> Predictions:
    """Frozen layers are the parent's own, and so are their predictions."""
    trained = probe_layers(encode_trained_layers(corpus, tuned), experiment, name="fine-tuned layers")
    return Predictions(*(np.vstack([old[: tuned.frozen + 1], new]) for old, new in zip(before, trained, strict=True)))


def _facts(name: str, seed: int, tuned: FineTuned, held_out: Sequence[Clip]) -> Tables:
    facts = {"model": name, "seed": seed, "frozen_layers": tuned.frozen, "steps": len(tuned.log)}
    facts |= {"minutes": sum(clip.seconds for clip in tuned.clips) / 60, "too_fast": tuned.too_fast}
    log = binned(tuned.log, 30).assign(model=name, seed=seed)[["model", "seed", "step", "loss"]]
    return [("training", pd.DataFrame([facts | error_rates(tuned, held_out)])), ("training_log", log)]


def _held_out(corpus: Corpus, reserved: Reserve) -> list[Clip]:
    return excised(corpus, ~reserved.for_pretraining, trim=False)


def with_and_without_tones(
    corpus: Corpus, task: Task, model: str, recipe: FineTuning, *, seeds: int, seed: int
) -> Tables:
    """Fine-tune twice on the same audio, and probe on syllables and speakers that neither run heard.

    Each seed reserves another third of both. `effects` pools the seeds' test sets.
    """
    checkpoint, design = speech_checkpoint(model), []
    parent, tables = checkpoint.origin["name"], Tables()
    pairs = [(parent, WITHOUT_TONES, "non-tonal"), (parent, WITH_TONES, "tonal"), (WITHOUT_TONES, WITH_TONES, TARGETS)]
    runs: list[dict[str, Predictions]] = []

    def effects(predictions: dict[str, Predictions], experiment: Experiment) -> list[pd.DataFrame]:
        return [
            _effect(f"{a} → {b}", kind, "trained", predictions[a], predictions[b], experiment) for a, b, kind in pairs
        ]

    for turn in range(seeds):
        reserved = reserve(corpus.syllables, turn=turn, seed=seed)
        design.append([reserved_split(task, reserved, seed=seed)])
        experiment, clips = Experiment(task, design[-1:]), excised(corpus, reserved.for_fine_tuning)
        runs.append({parent: _probe_model(corpus, model, experiment, to_tune=recipe)})
        for name, tones in ((WITHOUT_TONES, False), (WITH_TONES, True)):
            tuned = fine_tune(checkpoint, clips, recipe, tones=tones, seed=seed + turn, name=f"Fine-tuning {name}")
            runs[-1][name] = _after(corpus, tuned, runs[-1][parent], experiment)
            tables += _facts(name, seed + turn, tuned, _held_out(corpus, reserved))
        tables += [("by_seed", table.tail(1).assign(seed=seed + turn)) for table in effects(runs[-1], experiment)]
    pooled = {name: Predictions(*map(np.hstack, zip(*(run[name] for run in runs), strict=True))) for name in runs[0]}
    sizes = {"speakers_held_out": reserved.speakers is not None, "tested": len(Experiment(task, design).tested)}
    tables += [("effects", table) for table in effects(pooled, Experiment(task, design))]
    return [*tables, ("design", pd.DataFrame([sizes]))]


def each_on_its_own_language(
    corpus: Corpus, task: Task, models: Sequence[Scratch], recipe: FineTuning, *, seed: int
) -> Tables:
    """The paper's contrast, on the two models from scratch. Both get equally much transcribed speech."""
    reserved, tables = reserve(corpus.syllables, seed=seed), Tables()
    experiment = Experiment(task, [[reserved_split(task, reserved, seed=seed)]])
    own = excised(corpus, reserved.for_fine_tuning)
    for model in models:
        clips, held_out = own, _held_out(corpus, reserved)
        if model.corpus:
            everything, _ = load_clips(model.corpus, transcribed=True)
            seconds = min(sum(clip.seconds for clip in own), (1 - _HELD_OUT_SHARE) * sum(c.seconds for c in everything))
            clips = limited(everything, seconds, seed=seed)
            chosen = set(clips)
            held_out = limited([clip for clip in everything if clip not in chosen], seconds / 2, seed=seed)
        last, name = str(model.trained.checkpoints[max(model.trained.checkpoints)]), f"{model.name} miniature"
        before = _probe_model(corpus, last, experiment, to_tune=recipe)
        tuned = fine_tune(speech_checkpoint(last), clips, recipe, seed=seed, name=f"Fine-tuning the {name}")
        effect = _effect(
            f"{name} → fine-tuned", model.kind, "scratch", before, _after(corpus, tuned, before, experiment), experiment
        )
        tables += [
            ("effects", effect),
            *((f"miniature_{its}", part) for its, part in _facts(name, seed, tuned, held_out)),
        ]
    return tables
