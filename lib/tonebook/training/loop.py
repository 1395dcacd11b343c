"""The training loop, on accelerate.

All randomness is drawn afresh from the seed, the step and the part of its batch. So a resumed run repeats an
unbroken one exactly, and processes that share out the parts compute what one process would.
"""

import math
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from tonebook.errors import InputError
from tonebook.progress import progress
from tonebook.training.state import Learner, Log, load_state, save_state

STATE_FILE = "state.safetensors"
_SAVE_SECONDS = 30.0
_MOST_TIME_SAVING = 0.03

Measures = dict[str, torch.Tensor]  # "loss" is minimised, and all are logged.


@cache
def accelerator() -> Any:
    from accelerate import Accelerator

    return Accelerator(cpu=not torch.cuda.is_available())


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def reseed(*numbers: int) -> None:
    seed = int(np.random.SeedSequence(numbers).generate_state(1, np.uint64)[0])
    torch.manual_seed(seed) if torch.cuda.is_available() else torch.default_generator.manual_seed(seed)


def warm_then_decay(step: int, steps: int, warmup_share: float) -> float:
    """The share of the peak learning rate: linearly up, then linearly down."""
    warmup = max(round(steps * warmup_share), 1)
    return min(step / warmup, (steps - step + 1) / max(steps - warmup + 1, 1))


@dataclass
class Step:
    """One step of a run, counted from 1. It may hold several descents, as a GAN's does."""

    number: int
    seed: int
    descents: int = 0

    def descend(
        self,
        optimiser: torch.optim.Optimizer,
        measure: Callable[[], Measures],
        *,
        parts: int = 1,
        mixed: bool = False,
        longest_gradient: float | None = None,
    ) -> dict[str, float]:
        """Average `measure()` over `parts` draws, and take one step down its loss. `mixed` allows bfloat16."""
        shared = accelerator()
        totals: Measures = {}
        if parts < shared.num_processes:
            raise InputError(f"{shared.num_processes} processes cannot share {parts} parts of a batch. Raise `parts`.")
        self.descents += 1
        optimiser.zero_grad()
        for part in range(shared.process_index, parts, shared.num_processes):
            reseed(self.seed, self.number, self.descents, part)
            with torch.autocast(shared.device.type, torch.bfloat16, enabled=mixed and _has_bfloat16(shared.device)):
                measures = measure()
            shared.backward(measures["loss"] / parts)
            totals = {name: totals.get(name, 0) + value.detach().float() / parts for name, value in measures.items()}
        parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
        if shared.num_processes > 1:
            totals = shared.reduce(totals, "sum")
            for parameter in parameters:  # Layer drop leaves each process with other gradients.
                if shared.reduce(torch.tensor(float(parameter.grad is not None), device=shared.device), "sum"):
                    own = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
                    parameter.grad = shared.reduce(own, "sum")
        logged = {name: float(value) for name, value in totals.items()}
        norm = float(torch.nn.utils.clip_grad_norm_(parameters, longest_gradient)) if longest_gradient else 0.0
        if not math.isfinite(logged["loss"] + norm):
            raise InputError(
                f"Training stopped at step {self.number}: the loss or its gradient is not a finite number. "
                "The last checkpoint is unharmed. Lower the learning rate."
            )
        optimiser.step()
        return logged


def train(
    learner: Learner,
    update: Callable[[Step], dict[str, float]],
    *,
    steps: int,
    seed: int,
    folder: Path,
    identity: str,
    name: str,
    keep: Callable[[int], None],
    keep_at: Collection[int],
) -> pd.DataFrame:
    """Call `update` until `steps` are done, from where `folder` left off. Returns `step` and what `update` logged.

    `keep(step)` is called after each step of `keep_at`, to write that checkpoint. Step 0 is the untrained network.
    """
    shared, path = accelerator(), folder / STATE_FILE
    log: Log = load_state(path, learner, identity=identity) if path.exists() else []
    shared.wait_for_everyone()
    if shared.is_main_process and not log:
        save_state(path, learner, log, identity=identity)  # Claims the folder for this run.
        if 0 in keep_at:
            keep(0)
    learner.networks.train()
    next_save = time.monotonic() + _SAVE_SECONDS
    remaining = range(len(log) + 1, steps + 1)
    with torch.random.fork_rng():
        for number in progress(remaining, name, initial=len(log), total=steps, disable=not shared.is_main_process):
            log.append(update(Step(number, seed)))
            if shared.is_main_process and number in keep_at:
                keep(number)
            if shared.is_main_process and (number == steps or time.monotonic() > next_save):
                started = time.monotonic()
                save_state(path, learner, log, identity=identity)
                next_save = started + max(_SAVE_SECONDS, (time.monotonic() - started) / _MOST_TIME_SAVING)
    shared.wait_for_everyone()
    learner.networks.eval()
    return pd.DataFrame(log, pd.RangeIndex(1, len(log) + 1, name="step")).reset_index()
