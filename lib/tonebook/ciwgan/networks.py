"""The generator and critic of ciwGAN (Beguš, 2021), which are WaveGAN's. Waveforms are [clip, sample]."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from tonebook.ciwgan import polyphase
from tonebook.ciwgan.polyphase import KERNEL, PADDING, STRIDE

LATENT = 100  # The codes, then noise.
FIRST_LENGTH = 16
SLOPE = 0.2
_SHUFFLE_RADIUS = 2


def samples_of(channels: Sequence[int]) -> int:
    return int(FIRST_LENGTH * STRIDE ** len(channels))


def _initialise(network: nn.Module) -> None:
    for parameter in network.parameters():
        nn.init.xavier_uniform_(parameter) if parameter.ndim > 1 else nn.init.zeros_(parameter)


def latent(codes: torch.Tensor, noise: torch.Tensor, value: float = 1.0) -> torch.Tensor:
    """The generator's input: `value` at each clip's code number, zero at the other codes, then the noise."""
    return torch.cat([value * nn.functional.one_hot(codes, LATENT - noise.shape[1]), noise], dim=1)


def phase_shuffle(signal: torch.Tensor) -> torch.Tensor:
    """Shift [clip, time, channel] by a few steps, reflecting at the ends, so that the critic cannot use phase."""
    last = signal.shape[1] - 1
    shift = int(torch.randint(-_SHUFFLE_RADIUS, _SHUFFLE_RADIUS + 1, ()))
    if shift > 0:
        return torch.cat([signal[:, shift:], signal[:, last - shift : last].flip(1)], dim=1)
    return torch.cat([signal[:, 1 : 1 - shift].flip(1), signal[:, :shift]], dim=1) if shift else signal


class Generator(nn.Module):
    """`channels` are those going into each convolution. The paper's are 1024, 512, 256, 128 and 64."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.dense = nn.Linear(LATENT, FIRST_LENGTH * channels[0])
        self.convolutions = nn.ModuleList(
            nn.ConvTranspose1d(before, after, KERNEL, STRIDE, PADDING, 1) for before, after in pairwise([*channels, 1])
        )
        _initialise(self)

    def layers(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        """Each convolution's output, [clip, time, channel]. The last is the waveform."""
        signal, outputs = self.dense(inputs).view(len(inputs), FIRST_LENGTH, -1).relu(), []
        for layer in self.convolutions:
            signal = polyphase.up(signal, layer.weight, layer.bias)  # type: ignore[arg-type]
            outputs.append(signal := signal.tanh() if layer is self.convolutions[-1] else signal.relu())
        return outputs

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layers(inputs)[-1][..., 0]


class Critic(nn.Module):
    """The generator's mirror image. With one output for each code, it is also the paper's Q network."""

    def __init__(self, channels: Sequence[int], outputs: int = 1) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(before, after, KERNEL, STRIDE, PADDING) for before, after in pairwise([1, *channels[::-1]])
        )
        self.dense = nn.Linear(FIRST_LENGTH * channels[0], outputs)
        _initialise(self)

    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        signal = waveforms[..., None]
        for layer in self.convolutions:
            signal = polyphase.leaky(polyphase.down(signal, layer.weight, layer.bias), SLOPE)  # type: ignore[arg-type]
            if layer is not self.convolutions[-1]:
                signal = phase_shuffle(signal)
        return self.dense(signal.flatten(1))
