"""Trained generators in a file: a run's checkpoints, with the recipe and what identifies its training."""

from pathlib import Path

from safetensors import safe_open

from tonebook.ciwgan.training import Ciwgan, Weights
from tonebook.training.state import write_tensors

_KEPT_CHECKPOINTS = 4


def write_generators(path: Path, generators: dict[int, Weights], recipe: Ciwgan, *, identity: str) -> None:
    """The last checkpoint, and up to three evenly before it."""
    steps = sorted(generators, reverse=True)[:: -(-len(generators) // _KEPT_CHECKPOINTS)]
    tensors = {f"{step}/{name}": value for step in steps for name, value in generators[step].items()}
    write_tensors(path, tensors, {"format": "1", "recipe": recipe.model_dump_json(), "identity": identity})


def read_generators(path: str | Path) -> tuple[dict[int, Weights], Ciwgan]:
    """Each checkpoint's weights by step, and the recipe that they were trained with."""
    generators: dict[int, Weights] = {}
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118
            step, name = key.split("/")
            generators.setdefault(int(step), {})[name] = file.get_tensor(key)
        return dict(sorted(generators.items())), Ciwgan.model_validate_json(file.metadata()["recipe"])


def by_identity(folder: Path) -> dict[str, Path]:
    return {safe_open(path, "pt").metadata()["identity"]: path for path in sorted(folder.glob("*.safetensors"))}
