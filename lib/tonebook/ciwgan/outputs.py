"""What a generator says, and what its hidden layers hold (sections 3.1 and 3.3 of the paper)."""

from copy import deepcopy

import numpy as np
import pandas as pd
import torch
from torch import nn

from tonebook.ciwgan.networks import LATENT, latent
from tonebook.ciwgan.training import Ciwgan
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.errors import InputError, listing
from tonebook.networks.devices import chosen_device

_CHUNK = 64


def hidden_layers(generator: nn.Module) -> dict[str, nn.Module]:
    """Name a generator's hidden layers, as `generate(layer=...)` takes them.

    :param generator: a torch module, such as a `Ciwgan`'s `generator`.
    :returns: every convolution but the last, as Conv1, Conv2 and so on.

    >>> from torch import nn
    >>> list(tonebook.hidden_layers(nn.Sequential(*(nn.ConvTranspose1d(1, 1, 5) for _ in range(3)))))
    ['Conv1', 'Conv2']
    """
    found = [module for module in generator.modules() if isinstance(module, nn.ConvTranspose1d | nn.Conv1d)]
    return {f"Conv{number}": module for number, module in enumerate(found[:-1], 1)}


def _as_audio(signals: torch.Tensor, samples: int) -> np.ndarray:
    stretched = nn.functional.interpolate(signals[None], samples, mode="linear")[0].numpy()
    centred = stretched - stretched.mean(axis=1, keepdims=True)
    return centred / np.abs(centred).max(axis=1, keepdims=True).clip(1e-12)


@torch.no_grad()
def generate(
    gan: Ciwgan,
    *,
    vectors: int = 200,
    code_value: float = 2.0,
    step: int | None = None,
    layer: str = "output",
    seed: int = 0,
) -> Waveforms:
    """Speak the same noise vectors with each code in turn, in float32.

    :param gan: from `train_ciwgan`.
    :param vectors: how many noise vectors.
    :param code_value: what a code is set to. It is 1 in training, and the paper's 2 exaggerates it.
    :param step: one of `gan.checkpoints`. By default, the last.
    :param layer: "Conv1", "Conv2"... give that layer's mean over channels after the ReLU, stretched to the
        output's length, centred, and scaled to a peak of 1.
    :param seed: for the noise. Every model gets the same vectors.
    :returns: `Waveforms`, whose table has `model`, `recipe`, `seed`, `step`, `layer`, `layer_rate` (hertz), `vector`,
        `code` (from 0) and `speaker` (the voice).

    >>> clips = tonebook.Waveforms(np.eye(32, 1024), pd.DataFrame({"speaker": ["mei"] * 32}), 1600)
    >>> tonebook.generate(tonebook.train_ciwgan(clips, steps=10), vectors=3).waveforms.shape
    (12, 1024)
    """
    generator, recipe, device = deepcopy(gan.generator), gan.settings, chosen_device()
    layers, hidden = hidden_layers(generator), []
    if layer not in ["output", *layers]:
        raise InputError(f"The generator has no layer {layer!r}. It has {listing(['output', *layers])}.")
    if step is not None:
        if step not in gan.checkpoints:
            raise InputError(f"There is no checkpoint at step {step}. They are at {list(gan.checkpoints)}.")
        generator.load_state_dict(gan.checkpoints[step])
    if layer in layers:
        layers[layer].register_forward_hook(lambda _, __, signal: hidden.append(signal.mT.relu().mean(2).cpu()))
    noise = torch.from_numpy(np.random.default_rng(seed).uniform(-1, 1, (vectors, LATENT - recipe.codes))).float()
    codes = torch.arange(recipe.codes).repeat(vectors)
    inputs = latent(codes, noise.repeat_interleave(recipe.codes, 0), code_value).to(device)
    said = torch.cat([each.cpu() for each in map(generator.to(device), inputs.split(_CHUNK))])
    signals = torch.cat(hidden) if hidden else said
    facts = gan.keys | {"step": step or max(gan.checkpoints), "layer": layer, "speaker": gan.voice}
    facts |= {"layer_rate": recipe.sample_rate * signals.shape[1] / recipe.samples}
    table = pd.DataFrame(facts | {"vector": np.arange(len(codes)) // recipe.codes, "code": codes.numpy()})
    return Waveforms(
        _as_audio(signals, recipe.samples) if hidden else said.numpy(), table, recipe.sample_rate, gan.voice
    )
