"""Which models the chapter trains, and how its measurements become the tables that it saves."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.ciwgan.agreement import MOST_COMPARED
from tonebook.ciwgan.library import by_identity, write_generators
from tonebook.ciwgan.scores import KEYS
from tonebook.ciwgan.training import Ciwgan, settings_for, stored_file
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError
from tonebook.runner.results import RECORDED

RECORDED_GENERATORS = RECORDED / "ciwgan" / "mandarin" / "generators"


class Planned(NamedTuple):
    voice: str
    name: str  # Of the recipe, or the trial.
    options: dict[str, Any]  # For `train_ciwgan`.


def plan(
    clips: Mapping[str, Waveforms],
    trials: Mapping[str, dict[str, Any]],
    seeds: Sequence[int],
    settings: dict[str, Any],
    *,
    generators: str = "",
    every_voice: bool = True,
) -> list[Planned]:
    """Each voice, trial and seed, checked before any training. A trial is a `recipe` and changes to `settings`.

    Weights are sought in `generators`. Without that folder or a number of steps, the recorded ones serve.
    Unless `every_voice` is wanted, voices with stored weights displace the rest.
    """
    folder = Path(generators).expanduser() if generators else None
    if folder and not by_identity(folder):
        raise InputError(f"`generators` names {folder}, which holds no generators. Give a run's generators/ folder.")
    models, at_hand = [], set()
    for voice, name, seed in product(clips, trials, seeds):
        own = settings | trials[name]
        recipe = own.pop("recipe", "paper")
        place = folder or (None if "steps" in own else RECORDED_GENERATORS)
        if stored_file(place, clips[voice], settings_for(clips[voice], recipe, own), seed):
            at_hand.add(voice)
        models.append(Planned(voice, name, own | {"recipe": recipe, "seed": seed, "stored": place}))
    return [model for model in models if every_voice or model.voice in (at_hand or clips)]


def enough_vectors(vectors: int, codes: int) -> int:
    """The fewest with which diversity compares as many contours as it does with `vectors`."""
    return min(vectors, -(-MOST_COMPARED // codes))


def thin_speakers(clips: Mapping[str, Waveforms]) -> pd.DataFrame:
    """`model, speaker, tokens`: those whom the clusters of `pitch` leave out."""
    rows = pd.concat(each.table[each.speakers < 0].assign(model=voice) for voice, each in clips.items())
    return rows.groupby(["model", "speaker"], sort=False).size().reset_index(name="tokens")


def mean_f0(tokens: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`by`, `position, f0`."""
    values = contour_values(tokens)
    values.columns = pd.Index(np.linspace(0, 1, values.shape[1]), name="position")
    means = values.groupby([tokens[column] for column in by], sort=False).mean().dropna()
    return means.stack().rename("f0").reset_index()


def model_table(
    gans: Sequence[Ciwgan], scores: pd.DataFrame, at_one: pd.DataFrame, baselines: pd.DataFrame
) -> pd.DataFrame:
    """The rows of `scores` and `at_one` are in the order of `gans`."""
    models = scores.drop(columns=["step", "layer"]).assign(
        agreement_at_one=at_one["tone_agreement"],
        heard_at_one=at_one["heard_share"],
        diversity_at_one=at_one["diversity"],
        steps=scores["step"],
        recorded_weights=[gan.log.empty for gan in gans],
        precision=[gan.settings.precision for gan in gans],
        device=[gan.device for gan in gans],
        width=[gan.settings.channels[0] for gan in gans],
    )
    natural = models["model"].map(baselines.set_index("model")["adjusted_r2"])
    models.insert(5, "share_of_natural_r2", models["adjusted_r2"] / natural)
    return models


def _by_step(table: pd.DataFrame, order: pd.DataFrame) -> pd.DataFrame:
    return order[KEYS].drop_duplicates().merge(table.sort_values("step", kind="stable"))


def training_table(scores: pd.DataFrame, earlier: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The last checkpoint's row is the model's own, so that no model has two figures for one measure."""
    columns = [*KEYS, "step", "voiced_share", "adjusted_r2", "tone_agreement", "diversity"]
    return _by_step(pd.concat([*earlier, scores])[columns], scores)


def tone_table(outputs: Sequence[pd.DataFrame], matches: pd.DataFrame) -> pd.DataFrame:
    """At each step, the share of a code's outputs that are heard as the tone which that code ends with."""
    heard = pd.concat(each[[*KEYS, "step", "code", "tone"]] for each in outputs).rename(columns={"tone": "heard"})
    rows = heard.merge(matches.query("tone != 'none'")[[*KEYS, "code", "tone"]])
    shares = rows.assign(share=rows["heard"] == rows["tone"]).groupby([*KEYS, "step", "tone"], sort=False)["share"]
    return _by_step(shares.mean().reset_index(), matches)


def contour_tables(
    natural: pd.DataFrame, outputs: pd.DataFrame, matches: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean F0 of each natural tone, and of each code."""
    tones = mean_f0(natural.sort_values("tone", kind="stable"), ["model", "tone"]).rename(columns={"tone": "label"})
    codes = matches[[*KEYS, "code", "tone"]].merge(mean_f0(outputs, [*KEYS, "code"]))
    return natural[["model"]].drop_duplicates().merge(tones), codes


def layer_table(outputs: pd.DataFrame, hidden: pd.DataFrame) -> pd.DataFrame:
    """Mean F0 of each code in the hidden layers, and in the output of the same models."""
    models = hidden[KEYS].drop_duplicates()
    return models.merge(
        mean_f0(pd.concat([models.merge(outputs), hidden], ignore_index=True), [*KEYS, "layer", "code"])
    )


def save_generators(gans: Sequence[Ciwgan], folder: Path) -> list[dict[str, str]]:
    """Returns the origin of each, for the provenance."""
    origins = []
    for gan in gans:
        name = re.sub(r"[^\w-]", "_", f"{gan.voice}-{gan.recipe}-{gan.seed}")
        path = folder / f"{name}.safetensors"
        write_generators(path, gan.checkpoints, gan.settings, identity=gan.identity, device=gan.device)
        origins.append(
            {"name": name, "digest": gan.identity, "precision": gan.settings.precision, "device": gan.device}
        )
    return origins
