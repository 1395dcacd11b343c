"""A ciwGAN update against the same networks on plain `Conv1d` and `ConvTranspose1d`, in float32 and eager mode."""

import runpy
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from timing import race

from tonebook import CiwganRecipe, Waveforms
from tonebook.ciwgan.trainer import Trainer
from tonebook.ciwgan.training import quickest_update
from tonebook.networks.devices import chosen_device, precision_that_runs
from tonebook.training.loop import Step, reseed
from tonebook.training.memory import reused_memory

_ON_GPU = chosen_device().type == "cuda"
SIZES = {
    "miniature": (CiwganRecipe(), 60),
    "paper's size": (CiwganRecipe(channels=(1024, 512, 256, 128, 64), batch=64), 20 if _ON_GPU else 1),
}
_UNTIL_EXIT = ExitStack()


def _updates(size: str, is_plain: bool) -> Callable[[], list[float]]:
    recipe, count = SIZES[size]
    waveforms = np.random.default_rng(0).uniform(-1, 1, (128, recipe.samples)).astype(np.float32)
    clips = Waveforms(waveforms, pd.DataFrame({"speaker": ["noise"] * 128}), recipe.sample_rate)
    reseed(0)
    trainer = Trainer(clips, recipe, 0)
    if is_plain:
        torch.backends.cudnn.benchmark = True
        trainer = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "plain_gan.py"))["plain_twin"](
            trainer, clips
        )
    _UNTIL_EXIT.enter_context(reused_memory())  # It speeds up both sides, so both have it.
    first = trainer.update(Step(0, 0))  # Off the clock: it claims the memory and chooses the kernels.
    trainer.critic.draws_on = trainer.q.draws_on = "cpu"  # Or the plain ones would wait for the GPU at each layer.
    update = quickest_update(trainer)
    update(Step(0, 0))
    return lambda: [first["distance"], *(update(Step(step, 0))["distance"] for step in range(1, count + 1))]


def updates(rounds: int, size: str) -> None:
    """Both sides have the same weights and random draws, so their first update must log the same distance."""
    ours = f"tonebook, {precision_that_runs('bfloat16')}"
    rivals = {"plain convolutions, float32": partial(_updates, size, True), ours: partial(_updates, size, False)}
    title = f"ciwGAN, {size}: {SIZES[size][1]} x five critic updates, the generator's and Q's"
    race(title, rivals, same=lambda a, b: np.isclose(a[0], b[0], rtol=0.02), rounds=rounds)
