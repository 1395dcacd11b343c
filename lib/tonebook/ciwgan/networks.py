"""The generator and critic of ciwGAN (Beguš, 2021), which are WaveGAN's. Waveforms are [clip, sample]."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from tonebook.ciwgan.passes import CriticFeatures, CriticPass, KnownGradients, TransposedConvolution
from tonebook.ciwgan.polyphase import KERNEL, PADDING, STRIDE

LATENT = 100  # The codes, then noise.
FIRST_LENGTH = 16
PENALTY_WEIGHT = 10.0


def samples_of(channels: Sequence[int]) -> int:
    return int(FIRST_LENGTH * STRIDE ** len(channels))


def _initialise(network: nn.Module) -> None:
    for parameter in network.parameters():
        nn.init.xavier_uniform_(parameter) if parameter.ndim > 1 else nn.init.zeros_(parameter)


def _rectified(signal: torch.Tensor) -> torch.Tensor:
    return nn.functional.relu(signal, inplace=not signal.requires_grad)


def latent(codes: torch.Tensor, noise: torch.Tensor, value: float = 1.0) -> torch.Tensor:
    """The generator's input: `value` at each clip's code number, zero at the other codes, then the noise."""
    return torch.cat([value * nn.functional.one_hot(codes, LATENT - noise.shape[1]), noise], dim=1)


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
        signal, outputs = _rectified(self.dense(inputs).view(len(inputs), FIRST_LENGTH, -1)), []
        for layer in self.convolutions:
            signal = TransposedConvolution.apply(signal, layer.weight, layer.bias)
            outputs.append(signal := signal.tanh() if layer is self.convolutions[-1] else _rectified(signal))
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
        return self.dense(CriticFeatures.apply(waveforms, *self.convolutions.parameters()))

    def wasserstein(
        self, real: torch.Tensor, fake: torch.Tensor, between: torch.Tensor, counted: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The loss with its gradient penalty at `between` (Gulrajani et al., 2017), and the distance.

        A clip's score is the sum of the outputs that `counted` [clip, output] marks with 1.
        """
        size = len(real)
        penalised, scored = slice(size), slice(size, None)
        with torch.no_grad():
            waveforms = torch.cat([between, real, fake])
            made = CriticPass(waveforms, list(self.convolutions.parameters()), [penalised, scored])
            of_outputs = torch.cat([counted, -counted / size, counted / size])
            distance = -(of_outputs[scored] * self.dense(made.features[scored])).sum()
            made.back(of_outputs @ self.dense.weight)
            slope = made.of_waveforms(penalised)
            excess = slope.norm(dim=1, keepdim=True) - 1
            made.follow(penalised, 2 * PENALTY_WEIGHT / size * excess * nn.functional.normalize(slope))
            # The last bias adds the same to real and fake.
            gradients = [*made.of_parameters(scored), of_outputs.T @ made.features, torch.zeros_like(self.dense.bias)]
            loss = PENALTY_WEIGHT * excess.square().mean() - distance
        return KnownGradients.apply(loss, gradients, *self.parameters()), distance
