"""A training run's whole state in one safetensors file, replaced atomically."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from tonebook.cache import atomic_file, cache_root, file_digest
from tonebook.errors import InputError

FORMAT, STATE_FILE = "1", "state.safetensors"
_REMEDY = "Nothing was changed. Choose another folder, or delete this one to train from the start."


class Learner(NamedTuple):
    networks: torch.nn.Module
    optimisers: list[torch.optim.Optimizer]


class State(NamedTuple):
    tensors: dict[str, torch.Tensor]
    log: list[dict[str, float]]  # One entry for each step taken.
    written: dict[str, str]  # The digest of each checkpoint's files, by their paths within the run's folder.


def is_cached(folder: Path) -> bool:
    return folder.parent == cache_root() / "training"


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], metadata: dict[str, str]) -> None:
    with atomic_file(path) as partial:  # Written here, so that a full disk is an OSError.
        partial.write_bytes(save({name: each.detach().contiguous() for name, each in tensors.items()}, metadata))


def _checksum(tensors: Mapping[str, torch.Tensor]) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].cpu().flatten().view(torch.uint8).numpy(), checksum)
    return str(checksum)


def tensors_of(learner: Learner) -> dict[str, torch.Tensor]:
    tensors = {f"networks/{name}": value for name, value in learner.networks.state_dict().items()}
    for number, optimiser in enumerate(learner.optimisers):
        for parameter, values in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{parameter}/{name}": value for name, value in values.items()}
    return tensors


def restore(learner: Learner, tensors: Mapping[str, torch.Tensor]) -> None:
    weights = {}
    states: list[dict[int, dict[str, torch.Tensor]]] = [{} for _ in learner.optimisers]
    for key, value in tensors.items():
        match key.split("/"):
            case "networks", name:
                weights[name] = value
            case "optimiser", number, parameter, name:
                states[int(number)].setdefault(int(parameter), {})[name] = value.clone()
    learner.networks.load_state_dict(weights)
    for optimiser, state in zip(learner.optimisers, states, strict=True):
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def save_state(folder: Path, state: State, *, identity: str) -> None:
    """`identity` is a digest of the recipe, the data and the seed."""
    metadata = {"format": FORMAT, "identity": identity, "checksum": _checksum(state.tensors)}
    metadata |= {"log": json.dumps(state.log), "written": json.dumps(state.written)}
    write_tensors(folder / STATE_FILE, state.tensors, metadata)


def _read(folder: Path, identity: str | None) -> State:
    path = folder / STATE_FILE
    try:
        with safe_open(path, "pt") as file:
            metadata, tensors = file.metadata(), {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if metadata["format"] != FORMAT or identity not in (None, metadata["identity"]):
            raise InputError(f"{path} is from a run with other settings, audio or seed. {_REMEDY}")
        # Format 1 may lack `written` and `checksum`.
        state = State(tensors, json.loads(metadata["log"]), json.loads(metadata.get("written", "{}")))
    except (SafetensorError, OSError, KeyError, TypeError) as error:
        raise InputError(f"Training cannot resume from {path}, which is damaged. {_REMEDY}") from error
    if "checksum" in metadata and metadata["checksum"] != _checksum(tensors):
        raise InputError(f"Training cannot resume from {path}, which is damaged. {_REMEDY}")
    for name, checksum in state.written.items():
        is_there = (path := folder / name).is_file()
        if not (is_there or is_cached(folder)):
            continue  # A user may delete a checkpoint that they no longer want.
        if not is_there or file_digest(path) != checksum:
            raise InputError(f"{path} is damaged, or has been edited. Nothing was changed. Move it away.")
    return state


def saved_state(folder: Path, identity: str | None = None) -> State | None:
    """What to resume from. Damage in the cache means a fresh start. In a user's folder it is an error."""
    if is_cached(folder):
        try:
            return _read(folder, identity)
        except InputError:
            return None
    if (folder / STATE_FILE).exists():
        return _read(folder, identity)
    if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} is not an empty folder, and holds no {STATE_FILE} to resume from. Choose another.")
    return None
