from itertools import product

import numpy as np
import pytest
import torch
from plain_gan import use_plain_networks
from safetensors.torch import load_file

from support import voice
from tonebook import InputError
from tonebook.ciwgan import library, networks, shuffle, winograd
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.polyphase import Polyphase
from tonebook.ciwgan.soft_pitch import SoftPitch
from tonebook.ciwgan.training import RECIPES, Ciwgan, Contest, Speech, train_ciwgan
from tonebook.training import loop

SHAPES = [(150, 150), (110, 150), (110, 85), (190, 120)]


def planted(scales=(1,), count=12):
    random = np.random.default_rng(0)
    rows = [(scale, tone) for scale in scales for tone in range(4) for _ in range(count)]
    sounds = [voice(np.array(SHAPES[tone]) * scale * random.uniform(0.97, 1.03), 0.5, 3200) for scale, tone in rows]
    return np.pad(sounds, ((0, 0), (0, 448))), *np.array(rows).T


def test_the_papers_generator_has_its_size():
    with torch.device("meta"):
        generator = networks.Generator([1024, 512, 256, 128, 64])
    assert round(sum(each.numel() for each in generator.parameters()) / 1e6, 2) == 19.07
    assert networks.samples_of([1024, 512, 256, 128, 64]) == 16_384


@pytest.mark.parametrize("form", [Polyphase, winograd.Winograd])
@pytest.mark.parametrize(("clips", "steps"), [(1, 16), (5, 64), (3, 8192)])
def test_a_layer_and_its_gradients_are_those_of_conv1d(form, clips, steps):
    if form is winograd.Winograd and not winograd.suits(torch.ones(64, 64, 25)):
        pytest.skip("needs an x86 processor")
    torch.manual_seed(0)
    fast, slow, stock = (
        torch.randn(clips, steps, 6),
        torch.randn(clips, steps // 4, 10),
        torch.nn.Conv1d(6, 10, 25, 4, 11),
    )
    output = stock(fast.requires_grad_().mT).mT
    expected = [output, *torch.autograd.grad(output, [fast, stock.weight], slow)]
    with torch.no_grad():
        layer = form(stock.weight)
        found = [layer.down(fast, stock.bias), layer.up(slow), layer.weight_gradient(fast, slow)]
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours - theirs).norm() < 1e-5 * theirs.norm()


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
@pytest.mark.parametrize("channels", [(8, 6, 4), (66, 64, 4)])
def test_losses_and_gradients_are_those_of_plain_convolutions(recipe, channels, monkeypatch):
    sounds, speakers, _ = planted()
    torch.manual_seed(0)
    settings = Ciwgan.of(RECIPES[recipe] | {"channels": channels, "batch": 3})
    contest = Contest(Speech(sounds[:, ::2].copy(), speakers, ""), settings, 0)
    for parameter in contest.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    losses = {lambda: contest._critic_loss(contest._critic_batches()): contest.critic}
    losses |= {contest._generator_loss: contest.generator}
    losses |= {contest._q_loss: contest.q} if recipe == "paper" else {}

    def gradients():
        found = []
        for seed, (loss, network) in product(range(8), losses.items()):  # Enough seeds for every shift.
            torch.manual_seed(seed)
            measures = loss()
            found += [*measures.values(), *torch.autograd.grad(measures["loss"] / 2, list(network.parameters()))]
        return found

    tuned = gradients()
    use_plain_networks(monkeypatch.setattr)
    torch.testing.assert_close(tuned, gradients(), atol=1e-4, rtol=1e-3)


def test_whole_updates_are_those_of_plain_convolutions(monkeypatch):
    sounds, speakers, _ = planted()

    def logs():
        torch.manual_seed(0)
        recipe = Ciwgan(channels=(8, 6, 4), batch=4, critic_updates=2, learning_rate=0.003)
        contest = Contest(Speech(sounds[:, ::2].copy(), speakers, ""), recipe, 0)
        return [contest.update(loop.Step(number, 0)) for number in range(1, 4)]

    tuned = logs()
    use_plain_networks(monkeypatch.setattr)
    torch.testing.assert_close(tuned, logs(), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("critic_updates", [1, 2, 5, 7])
def test_every_critic_step_sees_new_clips_from_the_current_generator(critic_updates, monkeypatch):
    sounds, speakers, _ = planted()
    recipe = Ciwgan(channels=(8, 6, 4), batch=4, critic_updates=critic_updates)
    contest, seen = Contest(Speech(sounds[:, ::2].copy(), speakers, ""), recipe, 0), []
    wasserstein = contest.critic.wasserstein
    monkeypatch.setattr(contest.critic, "wasserstein", lambda *batch: seen.append(batch[1]) or wasserstein(*batch))
    contest.update(loop.Step(1, 0))
    assert len(torch.cat(seen).unique(dim=0)) == 4 * critic_updates and not any(each.requires_grad for each in seen)
    seen.clear()
    contest.generator.convolutions[-1].bias.data.fill_(100)
    contest.update(loop.Step(2, 0))
    assert (torch.cat(seen) == 1).all()


@pytest.mark.parametrize("shift", range(-2, 3))
def test_phase_shuffle_shifts_and_reflects(shift):
    moved = shuffle.forward(torch.arange(6.0)[None, :, None], [(slice(None), shift)])
    assert moved.flatten().tolist() == np.pad(np.arange(6), 2, mode="reflect")[2 + shift : 8 + shift].tolist()


def test_soft_pitch_finds_a_known_contour_whatever_the_gain():
    sounds = torch.tensor(np.array([voice(200, 0.5, 4000), voice([150, 300], 0.5, 4000)]))
    level, rising = shapes = SoftPitch(4000)(sounds)
    assert level.tolist() == pytest.approx([12 * np.log2(200), 0, 0], abs=0.3) and rising[1] == pytest.approx(
        3.4, abs=0.4
    )
    torch.testing.assert_close(SoftPitch(4000)(0.05 * sounds), shapes, atol=1e-3, rtol=0)


def test_pitch_classes_are_planted_tones_and_not_speakers():
    sounds, speakers, tones = planted(scales=(1, 2))
    classes = PitchClasses(torch.from_numpy(sounds), speakers, rate=3200, classes=4, seed=0).of_real.tolist()
    assert len(set(zip(classes, tones, strict=True))) == len(set(classes)) == 4


@pytest.mark.parametrize("name", ["paper", "pitch"])
def test_training_resumes_to_the_same_generator(name, tmp_path, monkeypatch):
    sounds, speakers, _ = planted()
    speech = Speech(sounds[:, ::2].copy(), speakers, "planted")
    recipe = Ciwgan.of(RECIPES[name] | {"channels": (8, 6, 4), "batch": 4, "steps": 20, "checkpoints": 2})
    whole, update = train_ciwgan(speech, recipe, folder=tmp_path / "whole"), Contest.update
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop, "_SAVE_SECONDS", -1)
        patch.setattr(Contest, "update", lambda self, step: update(self, step) if step.number < 3 else 1 / 0)
        train_ciwgan(speech, recipe, folder=tmp_path / "broken")
    assert any(key.startswith("optimiser") for key in load_file(tmp_path / "broken" / "state.safetensors"))
    resumed = train_ciwgan(speech, recipe, folder=tmp_path / "broken")
    torch.testing.assert_close(resumed.generators, whole.generators, atol=0, rtol=0)
    library.write_generators(tmp_path / "kept.safetensors", whole.generators, recipe, identity="x")
    generators, its_recipe = library.read_generators(tmp_path / "kept.safetensors")
    torch.testing.assert_close(generators, whole.generators, atol=0, rtol=0)
    assert its_recipe == recipe


def test_less_than_a_batch_is_an_error_at_once():
    with pytest.raises(InputError, match="3 clips, which is less than one batch of 32"):
        train_ciwgan(Speech(np.zeros((3, 1024), np.float32), np.zeros(3), ""), Ciwgan())
