"""The training loop, on accelerate.

All randomness is drawn afresh from the seed, the step and the part of its batch. So a resumed run repeats an
unbroken one as exactly as its device repeats a sum, and processes that share out the parts compute what one would.
"""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from tonebook.cache import file_digest
from tonebook.errors import InputError
from tonebook.networks.devices import chosen_device, computing_in, precision_that_runs
from tonebook.progress import progress
from tonebook.training.state import Learner, State, restore, save_state, saved_state, tensors_of

_SAVE_SECONDS = 30.0
_MOST_TIME_SAVING = 0.03
# The others wait while the first process aligns, decodes or encodes a corpus. NCCL's own limit is 10 minutes.
_LONGEST_WAIT = timedelta(days=7)

Measures = dict[str, torch.Tensor]  # "loss" is minimised, and all are logged.


@cache
def accelerator() -> Any:
    from accelerate import Accelerator, InitProcessGroupKwargs

    waiting = InitProcessGroupKwargs(backend=None, timeout=_LONGEST_WAIT)
    return Accelerator(cpu=chosen_device().type == "cpu", kwargs_handlers=[waiting])


def seed_of(*numbers: int) -> int:
    return int(np.random.SeedSequence(numbers).generate_state(1, np.uint64)[0])


def reseed(*numbers: int) -> None:
    seed = seed_of(*numbers)
    torch.default_generator.manual_seed(seed) if chosen_device().type == "cpu" else torch.manual_seed(seed)


def warm_then_decay(step: int, steps: int, warmup_share: float) -> float:
    """The share of the peak learning rate: linearly up, then linearly down."""
    warmup = max(round(steps * warmup_share), 1)
    return min(step / warmup, (steps - step + 1) / max(steps - warmup + 1, 1))


def kept_steps(steps: int, checkpoints: int, *, even: bool = False) -> list[int]:
    """Step 0, and so many more up to the last: evenly spaced, or each twice as late as the one before."""
    numbers = np.arange(1, checkpoints + 1)
    shares = numbers / checkpoints if even else 2.0 ** (numbers - checkpoints)
    return sorted({0, *np.rint(steps * shares).astype(int).tolist()})


@dataclass
class Step:
    """One step of a run, counted from 1. It may hold several descents, as a GAN's does."""

    number: int
    seed: int
    descents: int = 0

    def check_finite(self, value: float) -> None:
        if not math.isfinite(value):
            raise InputError(
                f"Training stopped at step {self.number}: the loss or its gradient is not a finite number. "
                "The last checkpoint is unharmed. Lower the learning rate."
            )

    def descend(
        self,
        optimiser: torch.optim.Optimizer,
        measure: Callable[[], Measures],
        *,
        parts: int = 1,
        mixed: bool = False,
        max_gradient_norm: float | None = None,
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
            with computing_in(precision_that_runs("bfloat16" if mixed else "float32", shared.device), shared.device):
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
        norm = float(torch.nn.utils.clip_grad_norm_(parameters, max_gradient_norm)) if max_gradient_norm else 0.0
        self.check_finite(logged["loss"] + norm)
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
    keep: Callable[[int], None] = lambda _: None,
    keep_at: Mapping[int, Path] | None = None,
) -> pd.DataFrame:
    """Call `update` until `steps` are done, from where `folder` left off. Returns `step` and what `update` logged.

    `keep(step)` writes the checkpoint `keep_at[step]`, a file or a folder. Step 0 is the untrained network.
    """
    shared, checkpoints = accelerator(), keep_at or {}
    tensors, log, written = saved_state(folder, identity) or State({}, [], {})
    if tensors:
        restore(learner, tensors)
    del tensors

    def save() -> None:
        save_state(folder, State(tensors_of(learner), log, written), identity=identity)

    def write_checkpoint(step: int) -> None:
        keep(step)
        files = filter(Path.is_file, [checkpoints[step], *checkpoints[step].glob("*")])
        written.update({path.relative_to(folder).as_posix(): file_digest(path) for path in files})

    shared.wait_for_everyone()
    if shared.is_main_process and not log:
        save()  # Claims the folder for this run.
        if 0 in checkpoints:
            write_checkpoint(0)
    learner.networks.train()
    next_save = time.monotonic() + _SAVE_SECONDS
    remaining = range(len(log) + 1, steps + 1)
    with torch.random.fork_rng():
        for number in progress(remaining, name, initial=len(log), total=steps, disable=not shared.is_main_process):
            log.append(update(Step(number, seed)))
            if shared.is_main_process and number in checkpoints:
                write_checkpoint(number)
            if shared.is_main_process and (number == steps or number in checkpoints or time.monotonic() > next_save):
                started = time.monotonic()
                save()
                next_save = started + max(_SAVE_SECONDS, (time.monotonic() - started) / _MOST_TIME_SAVING)
    shared.wait_for_everyone()
    learner.networks.eval().zero_grad()
    return pd.DataFrame(log, pd.RangeIndex(1, len(log) + 1, name="step")).reset_index()
