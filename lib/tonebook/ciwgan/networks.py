"""The generator and critic of ciwGAN (Beguš, 2021), which are WaveGAN's. Waveforms are [clip, sample]."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from tonebook.ciwgan.polyphase import PolyphaseConv1d, PolyphaseConvTranspose1d

LATENT = 100  # The codes, then noise.
FIRST_LENGTH = 16
_SLOPE, _SHUFFLE_RADIUS = 0.2, 2


def _initialise(network: nn.Module) -> None:
    for parameter in network.parameters():
        nn.init.xavier_uniform_(parameter) if parameter.ndim > 1 else nn.init.zeros_(parameter)


def latent(codes: torch.Tensor, noise: torch.Tensor, value: float = 1.0) -> torch.Tensor:
    """The generator's input: `value` at each clip's code number, zero at the other codes, then the noise."""
    is_code = codes[:, None] == torch.arange(LATENT - noise.shape[1], device=codes.device)
    return torch.cat([value * is_code, noise], dim=1)


class LeakyReLU(nn.Module):
    """The stock one's second derivative is a tensor of zeros, which a gradient penalty sends through every layer."""

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        return signal * signal.detach().sign().clamp_(min=_SLOPE)


def shifted(signal: torch.Tensor, shift: torch.Tensor) -> torch.Tensor:
    last = signal.shape[2] - 1
    places = last - (last - (torch.arange(last + 1, device=signal.device) + shift).abs()).abs()
    return signal.mT.index_select(1, places).mT


class PhaseShuffle(nn.Module):
    """A random shift of a few steps, reflected at the ends, so that the critic cannot go by phase."""

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        if signal.is_cuda:  # Drawn there, so that a CUDA graph draws afresh.
            return shifted(signal, torch.randint(-_SHUFFLE_RADIUS, _SHUFFLE_RADIUS + 1, (), device=signal.device))
        shift = int(torch.randint(-_SHUFFLE_RADIUS, _SHUFFLE_RADIUS + 1, ()))
        if not shift:
            return signal
        # Cut and joined, which is quicker than `pad` under autograd. A negative shift is the mirror image.
        size, order = abs(shift), 1 if shift > 0 else -1
        _, body, edge, end = signal.mT.split([size, signal.shape[2] - 2 * size - 1, size, 1][::order], 1)[::order]
        return torch.cat([body, edge, end, edge.flip(1)][::order], 1).mT


class Generator(nn.Module):
    """Turns inputs [clip, 100] into waveforms of 16 samples, times four for each convolution.

    :param channels: going into each convolution. The paper's are 1024, 512, 256, 128 and 64.
    """

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.dense = nn.Linear(LATENT, FIRST_LENGTH * channels[0])
        self.convolutions = nn.ModuleList(PolyphaseConvTranspose1d(*sizes) for sizes in pairwise([*channels, 1]))
        self.activation: nn.Module = nn.ReLU()
        _initialise(self)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        signal = self.dense(inputs).view(len(inputs), FIRST_LENGTH, -1).mT
        for convolution in self.convolutions:
            signal = convolution(self.activation(signal))
        return signal[:, 0].to(inputs.dtype).tanh()


class Critic(nn.Module):
    """The generator's mirror image, from waveforms to scores [clip, output].

    :param channels: as the generator's.
    :param outputs: with one for each code, it is the paper's Q network.
    """

    def __init__(self, channels: Sequence[int], outputs: int = 1) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(PolyphaseConv1d(*sizes) for sizes in pairwise([1, *channels[::-1]]))
        self.activation: nn.Module = LeakyReLU()
        self.shuffle: nn.Module = PhaseShuffle()
        self.dense = nn.Linear(FIRST_LENGTH * channels[0], outputs)
        _initialise(self)

    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        signal = waveforms[:, None]
        for number, convolution in enumerate(self.convolutions):
            signal = self.activation(convolution(self.shuffle(signal) if number else signal))
        return self.dense(signal.mT.flatten(1)).to(waveforms.dtype)
