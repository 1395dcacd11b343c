import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from support import voice
from tonebook import InputError
from tonebook.ciwgan import library, networks, polyphase
from tonebook.ciwgan.pitch_classes import PitchClasses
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


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
def test_losses_and_gradients_are_those_of_plain_convolutions(recipe, monkeypatch):
    sounds, speakers, _ = planted()
    settings = Ciwgan.of(RECIPES[recipe] | {"channels": (8, 6, 4), "batch": 5})
    contest = Contest(Speech(sounds[:, ::2].copy(), speakers, ""), settings, 0)
    for parameter in contest.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)

    def gradients():
        found = []
        for loss, network in ((contest._critic_loss, contest.critic), (contest._generator_loss, contest.generator)):
            torch.manual_seed(1)
            found += [value := loss()["loss"], *torch.autograd.grad(value, list(network.parameters()))]
        return found

    tuned, plain = gradients(), torch.nn.functional
    monkeypatch.setattr(polyphase, "down", lambda x, weight, bias: plain.conv1d(x.mT, weight, bias, 4, 11).mT)
    monkeypatch.setattr(
        polyphase, "up", lambda x, weight, bias: plain.conv_transpose1d(x.mT, weight, bias, 4, 11, 1).mT
    )
    monkeypatch.setattr(polyphase, "leaky", plain.leaky_relu)
    torch.testing.assert_close(tuned, gradients(), atol=1e-4, rtol=1e-3)


def test_phase_shuffle_shifts_by_up_to_two_and_reflects():
    torch.manual_seed(0)
    seen = {tuple(networks.phase_shuffle(torch.arange(6)[None, :, None]).flatten().tolist()) for _ in range(99)}
    assert seen == {tuple(np.pad(np.arange(6), 2, mode="reflect")[start : start + 6]) for start in range(5)}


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
    assert any(key.startswith("optimiser") for key in load_file(tmp_path / "broken" / loop.STATE_FILE))
    resumed = train_ciwgan(speech, recipe, folder=tmp_path / "broken")
    torch.testing.assert_close(resumed.generators, whole.generators, atol=0, rtol=0)
    library.write_generators(tmp_path / "kept.safetensors", whole.generators, recipe, identity="x")
    generators, its_recipe = library.read_generators(tmp_path / "kept.safetensors")
    torch.testing.assert_close(generators, whole.generators, atol=0, rtol=0)
    assert its_recipe == recipe


def test_less_than_a_batch_is_an_error_at_once():
    with pytest.raises(InputError, match="3 clips, which is less than one batch of 32"):
        train_ciwgan(Speech(np.zeros((3, 1024), np.float32), np.zeros(3), ""), Ciwgan())
