"""A ciwGAN update against the same networks on plain `Conv1d` and `ConvTranspose1d`, in eager mode."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from timing import race
from torch.nn import functional

from tonebook.ciwgan import networks
from tonebook.ciwgan.training import Ciwgan, Contest, Speech
from tonebook.training.loop import Step, reseed

SIZES = {"miniature": (Ciwgan(), 60), "paper's size": (Ciwgan(channels=(1024, 512, 256, 128, 64), batch=64), 1)}


def _plain_generator(self: networks.Generator, inputs: torch.Tensor) -> torch.Tensor:
    signal = self.dense(inputs).view(len(inputs), networks.FIRST_LENGTH, -1).mT.contiguous()
    for layer in self.convolutions:
        signal = layer(signal.relu())
    return signal.tanh()[:, 0]


def _plain_critic(self: networks.Critic, waveforms: torch.Tensor) -> torch.Tensor:
    signal = waveforms[:, None]
    for layer, following in pairwise([*self.convolutions, None]):
        signal = functional.leaky_relu(layer(signal), networks.SLOPE)
        if following and (shift := int(torch.randint(-2, 3, ()))):
            signal = functional.pad(signal, (-shift, 0) if shift < 0 else (0, shift), mode="reflect")
            signal = signal[..., :shift] if shift < 0 else signal[..., shift:]
    return self.dense(signal.mT.flatten(1))


def _updates(size: str, is_plain: bool) -> Callable[[], list[float]]:
    if is_plain:
        networks.Generator.forward, networks.Critic.forward = _plain_generator, _plain_critic
    recipe, count = SIZES[size]
    waveforms = np.random.default_rng(0).uniform(-1, 1, (128, recipe.samples)).astype(np.float32)
    reseed(0)
    contest = Contest(Speech(waveforms, np.zeros(128), ""), recipe, 0)
    return lambda: [contest.update(Step(number, 0))["distance"] for number in range(1, count + 1)]


def updates(rounds: int, size: str) -> None:
    """Both sides take the same random draws, so their first update must log the same distance."""
    rivals = {"plain convolutions": partial(_updates, size, True), "tonebook": partial(_updates, size, False)}
    title = f"ciwGAN, {size}: {SIZES[size][1]} x five critic updates, the generator's and Q's"
    race(title, rivals, same=lambda a, b: np.isclose(a[0], b[0], rtol=0.01), rounds=rounds)
