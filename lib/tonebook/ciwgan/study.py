"""A whole study: a model for each set of voices, recipe and seed, and every table about them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tonebook.acoustics.pitch import PitchRange
from tonebook.ciwgan import library
from tonebook.ciwgan.evaluation import Examiner
from tonebook.ciwgan.outputs import generator_of
from tonebook.ciwgan.tokens import Tokens, cut_tokens, voice_groups
from tonebook.ciwgan.training import RECIPES, Ciwgan, Weights, check_enough, identity_of, train_ciwgan
from tonebook.corpus.records import Corpus
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress

_RATES = (1600, 1400, 1200)  # A lower rate fits a longer syllable into the miniature's 1,024 samples.
_MOST_CUT_SHORT = 0.1


class Plan(NamedTuple):
    model: str  # The voices that it hears.
    recipe_name: str
    seed: int
    recipe: Ciwgan
    tokens: Tokens

    @property
    def identity(self) -> str:
        return identity_of(self.tokens.unlabelled, self.recipe, self.seed)


class Model(NamedTuple):
    plan: Plan
    generators: dict[int, Weights]
    is_recorded: bool

    @property
    def last(self) -> Any:
        return generator_of(self.generators[max(self.generators)], self.plan.recipe)


def plan_models(
    corpora: Sequence[Corpus],
    *,
    voices: Sequence[str],
    recipes: Sequence[str],
    seeds: Sequence[int],
    settings: Mapping[str, Any],
) -> list[Plan]:
    """Unless `settings` has a sample rate, each model gets the highest at which nine in ten of its syllables fit."""
    for name in recipes:
        if name not in RECIPES:
            raise InputError(f"There is no recipe {name!r}. {suggestion(name, RECIPES)}")
    shared, plans = Ciwgan.of(settings), []

    @cache
    def groups(rate: int) -> dict[str, Tokens]:
        return voice_groups(cut_tokens(corpora, rate=rate, samples=shared.samples), voices)

    rates = [shared.sample_rate] if "sample_rate" in settings else _RATES
    for model in groups(rates[0]):
        rate = next(
            (each for each in rates if groups(each)[model].table["cut_short"].mean() <= _MOST_CUT_SHORT), rates[-1]
        )
        if groups(rate)[model].table["tone"].nunique() < 2:
            raise InputError(
                f"Model {model!r} has fewer than two tones to be measured against. Check `language` and `tier`."
            )
        for name, seed in product(recipes, seeds):
            recipe = Ciwgan.of({**RECIPES[name], **settings, "sample_rate": rate})
            check_enough(len(groups(rate)[model].table), recipe, f"Model {model!r}")
            plans.append(Plan(model, name, seed, recipe, groups(rate)[model]))
    return plans


def obtain(plans: Sequence[Plan], *, recorded: Path | None, prefer_recorded: bool = False) -> list[Model]:
    """Train each model, unless `recorded` holds the weights of that very audio, recipe and seed.

    With `prefer_recorded`, voices that have recorded weights displace those that have none.
    """
    files = library.by_identity(recorded) if recorded else {}
    if prefer_recorded and (at_hand := {plan.model for plan in plans if plan.identity in files}):
        plans = [plan for plan in plans if plan.model in at_hand]
    models = []
    for number, plan in enumerate(plans, 1):
        if plan.identity in files:
            generators, _ = library.read_generators(files[plan.identity])
        else:
            name = f"{plan.model}, {plan.recipe_name}, seed {plan.seed} ({number} of {len(plans)})"
            generators = train_ciwgan(plan.tokens.unlabelled, plan.recipe, seed=plan.seed, name=name).generators
        models.append(Model(plan, generators, plan.identity in files))
    return models


def save_generators(models: Sequence[Model], folder: Path) -> None:
    for plan, generators, _ in models:
        voice = "".join(letter if letter.isalnum() else "_" for letter in plan.model)
        path = folder / f"{voice}-{plan.recipe_name}-{plan.seed}.safetensors"
        library.write_generators(path, generators, plan.recipe, identity=plan.identity)


def examine(
    models: Sequence[Model], *, vectors: int, value: float, f0_range: Sequence[float], seed: int
) -> dict[str, pd.DataFrame]:
    """The tables described in the manual's page on results. Layers are examined for the first seed."""
    parts, examiners, pitch_range = defaultdict(list), {}, PitchRange(*f0_range) if f0_range else None

    def add(tables: Mapping[str, pd.DataFrame], **keys: object) -> None:
        for name, table in tables.items():
            parts[name].append(table.assign(**keys)[[*keys, *table]])

    for model in progress(models, "Measuring", unit=" models"):
        plan = model.plan
        if plan.model not in examiners:
            examiners[plan.model] = Examiner(
                plan.tokens, codes=plan.recipe.codes, vectors=vectors, value=value, pitch_range=pitch_range, seed=seed
            )
            add(examiners[plan.model].natural(), model=plan.model)
        examiner = examiners[plan.model]
        tables, matched = examiner.final(model.last)
        tables["models"] = tables["models"].assign(steps=max(model.generators), recorded_weights=model.is_recorded)
        checkpoints = {step: generator_of(weights, plan.recipe) for step, weights in model.generators.items()}
        tables |= examiner.through_training(checkpoints, matched)
        if plan.seed == models[0].plan.seed:
            tables |= examiner.layers(model.last)
        add(tables, model=plan.model, recipe=plan.recipe_name, seed=plan.seed)
    tables = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    natural = tables["models"]["model"].map(tables["natural"].set_index("model")["adjusted_r2"])
    tables["models"].insert(6, "share_of_natural_r2", tables["models"]["adjusted_r2"] / natural)
    return tables
