"""A ciwGAN update against the same networks on plain `Conv1d` and `ConvTranspose1d`, in eager mode."""

import runpy
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from timing import race

from tonebook.ciwgan.training import Ciwgan, Contest, Speech
from tonebook.training.loop import Step, reseed
from tonebook.training.memory import reused_memory

SIZES = {"miniature": (Ciwgan(), 60), "paper's size": (Ciwgan(channels=(1024, 512, 256, 128, 64), batch=64), 1)}
_UNTIL_EXIT = ExitStack()


def _updates(size: str, is_plain: bool) -> Callable[[], list[float]]:
    if is_plain:
        runpy.run_path(str(Path(__file__).parents[1] / "tests" / "plain_gan.py"))["use_plain_networks"]()
    recipe, count = SIZES[size]
    waveforms = np.random.default_rng(0).uniform(-1, 1, (128, recipe.samples)).astype(np.float32)
    reseed(0)
    contest = Contest(Speech(waveforms, np.zeros(128), ""), recipe, 0)
    _UNTIL_EXIT.enter_context(reused_memory())  # It speeds up both sides, so both have it.
    contest.update(Step(0, 0))  # Off the clock: the first update claims the memory and chooses the kernels.
    return lambda: [contest.update(Step(number, 0))["distance"] for number in range(1, count + 1)]


def updates(rounds: int, size: str) -> None:
    """Both sides take the same random draws, so their first update must log the same distance."""
    rivals = {"plain convolutions": partial(_updates, size, True), "tonebook": partial(_updates, size, False)}
    title = f"ciwGAN, {size}: {SIZES[size][1]} x five critic updates, the generator's and Q's"
    race(title, rivals, same=lambda a, b: np.isclose(a[0], b[0], rtol=0.01), rounds=rounds)
