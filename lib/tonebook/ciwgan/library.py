"""Trained generators in a file: a run's checkpoints, with the recipe and what identifies its training."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from tonebook.ciwgan.recipes import CiwganRecipe
from tonebook.errors import InputError
from tonebook.training.state import write_tensors

_KEPT_CHECKPOINTS = 4

Weights = dict[str, torch.Tensor]


def write_generators(
    path: Path, generators: dict[int, Weights], recipe: CiwganRecipe, *, identity: str, device: str = "cpu"
) -> None:
    """The last checkpoint, and up to three evenly before it."""
    steps = sorted(generators, reverse=True)[:: -(-len(generators) // _KEPT_CHECKPOINTS)]
    tensors = {f"{step}/{name}": value for step in steps for name, value in generators[step].items()}
    metadata = {"format": "1", "recipe": recipe.model_dump_json(), "identity": identity, "device": device}
    write_tensors(path, tensors, metadata)


def _metadata(path: str | Path, key: str) -> str:
    try:
        return str(safe_open(path, "pt").metadata()[key])
    except (SafetensorError, OSError, KeyError, TypeError) as error:
        raise InputError(f"{path} is missing, damaged, or no file of generators. Run the chapter again.") from error


def recipe_of(path: str | Path) -> CiwganRecipe:
    """A file that names no precision was trained in float32."""
    return CiwganRecipe.of({"precision": "float32"} | json.loads(_metadata(path, "recipe")))


def device_of(path: str | Path) -> str:
    """Where it was trained. A file that names no device was trained on a processor."""
    return str(safe_open(path, "pt").metadata().get("device", "cpu"))


def read_generators(path: str | Path) -> tuple[dict[int, Weights], CiwganRecipe]:
    """Open a file from a run's `generators/`.

    :param path: a safetensors file.
    :returns: each checkpoint's weights by step, for `Generator(recipe.channels).load_state_dict`, and that recipe.
    """
    recipe = recipe_of(path)
    generators: dict[int, Weights] = {}
    for key, value in load_file(path).items():
        step, _, name = key.partition("/")
        generators.setdefault(int(step), {})[name] = value
    return dict(sorted(generators.items())), recipe


def by_identity(folder: Path) -> dict[str, Path]:
    return {_metadata(path, "identity"): path for path in sorted(folder.glob("*.safetensors"))}
