"""The ciwGAN networks on stock modules and autograd alone: the reference for tests and benchmarks."""

from itertools import pairwise

import torch
from torch.nn import functional

from tonebook.ciwgan import networks


def _generate(self, inputs):
    signal = self.dense(inputs).view(len(inputs), networks.FIRST_LENGTH, -1).mT.contiguous()
    for layer in self.convolutions:
        signal = layer(signal.relu())
    return signal.tanh()[:, 0]


def _judge(self, waveforms):
    signal = waveforms[:, None]
    for layer, following in pairwise([*self.convolutions, None]):
        signal = functional.leaky_relu(layer(signal), 0.2)
        if following and (shift := int(torch.randint(-2, 3, ()))):
            signal = functional.pad(signal, (-shift, 0) if shift < 0 else (0, shift), mode="reflect")
            signal = signal[..., :shift] if shift < 0 else signal[..., shift:]
    return self.dense(signal.mT.flatten(1))


def _wasserstein(self, real, fake, between, counted):
    (slope,) = torch.autograd.grad((self(between.requires_grad_()) * counted).sum(), between, create_graph=True)
    of_real, of_fake = (self(torch.cat([real, fake])) * counted.repeat(2, 1)).sum(1).view(2, -1).mean(1)
    return of_fake - of_real + 10 * (slope.norm(dim=1) - 1).square().mean(), of_real - of_fake


def use_plain_networks(patch=setattr):
    patch(networks.Generator, "forward", _generate)
    patch(networks.Critic, "forward", _judge)
    patch(networks.Critic, "wasserstein", _wasserstein)
