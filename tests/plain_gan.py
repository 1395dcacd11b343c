"""The ciwGAN networks on stock modules alone: the reference for tests and benchmarks."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


class PlainGenerator(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.dense = nn.Linear(100, 16 * channels[0])
        self.convolutions = nn.ModuleList(
            nn.ConvTranspose1d(*sizes, 25, 4, 11, 1) for sizes in pairwise([*channels, 1])
        )

    def forward(self, inputs):
        signal = self.dense(inputs).view(len(inputs), 16, -1).mT.contiguous()
        for layer in self.convolutions:
            signal = layer(signal.relu())
        return signal.tanh()[:, 0]


class PlainCritic(nn.Module):
    draws_on = "cpu"

    def __init__(self, channels, outputs):
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(*sizes, 25, 4, 11) for sizes in pairwise([1, *channels[::-1]]))
        self.dense = nn.Linear(16 * channels[0], outputs)

    def forward(self, waveforms):
        signal = waveforms[:, None]
        for layer, following in pairwise([*self.convolutions, None]):
            signal = functional.leaky_relu(layer(signal), 0.2)
            if following and (shift := int(torch.randint(-2, 3, (), device=self.draws_on))):
                signal = functional.pad(signal, (-shift, 0) if shift < 0 else (0, shift), mode="reflect")
                signal = signal[..., :shift] if shift < 0 else signal[..., shift:]
        return self.dense(signal.mT.flatten(1))


def plain_twin(trainer, clips):
    """A trainer with the same weights in plain networks, which runs in float32 and draws the same numbers."""
    recipe = trainer.recipe.model_copy(update={"precision": "float32"})
    networks = {"generator": PlainGenerator(recipe.channels)}
    for name in ("critic", "q") if recipe.q_hears == "waveform" else ("critic",):
        networks[name] = PlainCritic(recipe.channels, getattr(trainer, name).dense.out_features)
        networks[name].draws_on = trainer.critic.dense.weight.device
    twin = type(trainer)(clips, recipe, 0, **networks)
    twin.load_state_dict(trainer.state_dict())
    return twin
