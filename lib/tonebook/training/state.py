"""A training run's whole state in one safetensors file, replaced atomically."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from tonebook.cache import atomic_file
from tonebook.errors import InputError

FORMAT = "1"
Log = list[dict[str, float]]  # One entry for each step taken.


class Learner(NamedTuple):
    networks: torch.nn.Module
    optimisers: list[torch.optim.Optimizer]


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], metadata: dict[str, str]) -> None:
    with atomic_file(path) as partial:  # Written here, so that a full disk is an OSError.
        partial.write_bytes(save({name: each.detach().contiguous() for name, each in tensors.items()}, metadata))


def save_state(path: Path, learner: Learner, log: Log, *, identity: str) -> None:
    """`identity` is a digest of the recipe, the data and the seed."""
    tensors = {f"networks/{name}": value for name, value in learner.networks.state_dict().items()}
    for number, optimiser in enumerate(learner.optimisers):
        for parameter, values in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{parameter}/{name}": value for name, value in values.items()}
    write_tensors(path, tensors, {"format": FORMAT, "identity": identity, "log": json.dumps(log)})


def load_state(path: Path, learner: Learner, *, identity: str) -> Log:
    """Fill `learner` from the file. A file that does not fit is an error: training never starts afresh over it."""
    remedy = "Nothing was changed. Choose another folder, or delete this one to train from the start."
    states: list[dict[int, dict[str, torch.Tensor]]] = [{} for _ in learner.optimisers]
    try:
        with safe_open(path, "pt") as file:
            metadata, weights = file.metadata(), {}
            if (metadata["format"], metadata["identity"]) != (FORMAT, identity):
                raise InputError(f"{path} is from a run with other settings, audio or seed. {remedy}")
            for key in file.keys():  # noqa: SIM118
                match key.split("/"):
                    case "networks", name:
                        weights[name] = file.get_tensor(key)
                    case "optimiser", number, parameter, name:
                        states[int(number)].setdefault(int(parameter), {})[name] = file.get_tensor(key).clone()
        learner.networks.load_state_dict(weights)
        log: Log = json.loads(metadata["log"])
    except (SafetensorError, OSError, RuntimeError, KeyError, TypeError) as error:
        raise InputError(f"Training cannot resume from {path}, which is damaged. {remedy}") from error
    for optimiser, state in zip(learner.optimisers, states, strict=True):
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return log
