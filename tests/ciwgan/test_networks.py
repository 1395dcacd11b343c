from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest
import torch
from plain_gan import plain_twin
from planted_tones import TINY, planted
from torch import nn

from support import voice
from tonebook import CiwganRecipe
from tonebook.ciwgan import networks
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.polyphase import PolyphaseConv1d, PolyphaseConvTranspose1d, for_gradient_penalty
from tonebook.ciwgan.recipes import RECIPES
from tonebook.ciwgan.soft_pitch import SoftPitch
from tonebook.ciwgan.trainer import Trainer
from tonebook.networks.devices import chosen_device, computing_in, precision_that_runs
from tonebook.training.loop import Step


def trainer_of(recipe="paper", **settings):
    torch.manual_seed(0)
    return Trainer(planted(), CiwganRecipe.of(RECIPES[recipe] | TINY | {"precision": "float32"} | settings), 0)


def test_the_papers_generator_has_its_size():
    with torch.device("meta"):
        generator = networks.Generator([1024, 512, 256, 128, 64])
    assert round(sum(each.numel() for each in generator.parameters()) / 1e6, 2) == 19.07


@pytest.mark.parametrize("kind", [PolyphaseConv1d, PolyphaseConvTranspose1d])
@pytest.mark.parametrize(("clips", "steps"), [(1, 16), (6, 64), (8, 1024)])
def test_a_layer_and_its_first_and_second_derivatives_are_the_stock_modules(kind, clips, steps):
    torch.manual_seed(0)
    ours = kind(6, 10).double()
    stock = nn.Conv1d(6, 10, 25, 4, 11) if kind is PolyphaseConv1d else nn.ConvTranspose1d(6, 10, 25, 4, 11, 1)
    stock.double().load_state_dict(ours.state_dict())
    signal = torch.randn(clips, 6, steps, dtype=torch.double, requires_grad=True)

    def derivatives(layer):
        output, inputs = layer(signal), [signal, *layer.parameters()]
        first = torch.autograd.grad(output.sin().sum(), inputs, create_graph=True)
        return output, first, torch.autograd.grad(first[0].square().sum(), inputs)

    torch.testing.assert_close(derivatives(ours), derivatives(stock))


def test_the_gpus_gradient_penalty_has_the_same_gradients():
    critic, clips = networks.Critic((8, 6, 4), 1).double(), torch.randn(3, 1024, dtype=torch.double, requires_grad=True)

    def gradients(context):
        torch.manual_seed(0)
        with context:
            total = critic(clips).sum()
        (slope,) = torch.autograd.grad(total, clips, create_graph=True)
        return slope, torch.autograd.grad(slope.square().sum(), [layer.weight for layer in critic.convolutions])

    torch.testing.assert_close(gradients(for_gradient_penalty()), gradients(nullcontext()))


def losses_and_gradients(trainer, seeds):
    losses = {lambda: trainer.critic_loss(trainer.critic_batches()): trainer.critic}
    losses |= {trainer.generator_loss: trainer.generator}
    losses |= {trainer.q_loss: trainer.q} if trainer.recipe.q_hears == "waveform" else {}
    for seed, (loss, network) in product(range(seeds), losses.items()):
        torch.manual_seed(seed)
        with computing_in(trainer.recipe.precision, chosen_device()):
            value = loss()["loss"]
        yield value, torch.cat([each.flatten() for each in torch.autograd.grad(value, list(network.parameters()))])


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
def test_losses_and_gradients_with_the_penalty_are_those_of_plain_networks(recipe):
    ours = trainer_of(recipe, batch=3)
    for parameter in ours.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    found, expected = (list(losses_and_gradients(each, 8)) for each in (ours, plain_twin(ours, planted())))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)


@pytest.mark.skipif(precision_that_runs("bfloat16") != "bfloat16", reason="needs bfloat16 in hardware")
def test_bfloat16_gradients_point_the_same_way():
    ours = trainer_of(batch=32, precision="bfloat16")
    pairs = zip(*(losses_and_gradients(each, 1) for each in (ours, plain_twin(ours, planted()))), strict=True)
    for (_, found), (_, expected) in pairs:
        assert 1e-4 < (found - expected).norm() / expected.norm() < 0.15


def test_whole_updates_are_those_of_plain_networks():
    ours = trainer_of(critic_updates=2, learning_rate=0.003)
    logs = [[each.update(Step(step, 0)) for step in (1, 2, 3)] for each in (plain_twin(ours, planted()), ours)]
    torch.testing.assert_close(*logs, atol=1e-4, rtol=1e-3)


@pytest.mark.filterwarnings("ignore:Full backward hook")
def test_every_module_is_called_so_its_hooks_fire():
    trainer, forwards, backwards = trainer_of(), set(), set()
    layers = {
        name: module
        for name, module in trainer.named_modules()
        if name and "averaged" not in name and not isinstance(module, nn.ModuleList)
    }
    for name, module in layers.items():
        module.register_forward_hook(lambda *_, name=name: forwards.add(name))
        if "convolutions" in name:
            module.register_full_backward_pre_hook(lambda *_, name=name: backwards.add(name))
    trainer.update(Step(1, 0))
    assert forwards == set(layers) and len(backwards) == 9


@pytest.mark.parametrize("critic_updates", [1, 2, 5, 7])
def test_every_critic_step_sees_new_clips_from_the_current_generator(critic_updates):
    trainer, seen = trainer_of(critic_updates=critic_updates), []
    trainer.critic.register_forward_pre_hook(lambda _, given: seen.extend(given[0][4:]))  # After the real clips.
    trainer.update(Step(1, 0))
    assert len(torch.stack(seen).unique(dim=0)) == 4 * critic_updates and not any(each.requires_grad for each in seen)
    seen.clear()
    trainer.generator.convolutions[-1].bias.data.fill_(100)
    trainer.update(Step(2, 0))
    assert (torch.stack(seen) == 1).all()


def test_phase_shuffle_shifts_and_reflects():
    torch.manual_seed(0)
    found = {tuple(networks.PhaseShuffle()(torch.arange(6)[None, None]).flatten().tolist()) for _ in range(60)}
    assert found == {tuple(np.pad(np.arange(6), 2, mode="reflect")[start : start + 6]) for start in range(5)}
    assert found == {tuple(networks.shifted(torch.arange(6)[None, None], by)[0, 0].tolist()) for by in range(-2, 3)}


def test_soft_pitch_finds_a_known_contour_whatever_the_gain():
    sounds = torch.tensor(np.array([voice(200, 0.5, 4000), voice([150, 300], 0.5, 4000)]))
    level, rising = shapes = SoftPitch(4000)(sounds)
    assert level.tolist() == pytest.approx([12 * np.log2(200), 0, 0], abs=0.3) and rising[1] == pytest.approx(
        3.4, abs=0.4
    )
    torch.testing.assert_close(SoftPitch(4000)(0.05 * sounds), shapes, atol=1e-3, rtol=0)


def test_pitch_classes_are_planted_tones_and_not_speakers():
    clips = planted(scales=(1, 1.6))
    q = PitchClasses(clips, classes=4, seed=0)
    assert len(set(zip(q.of_real.tolist(), clips.table["tone"], strict=True))) == len(q.of_real.unique()) == 4
    with torch.autocast("cpu", torch.bfloat16):
        mixed = q(torch.from_numpy(clips.waveforms))
    assert mixed.equal(q(torch.from_numpy(clips.waveforms)))
