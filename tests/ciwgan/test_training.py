import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from planted_tones import TINY, planted
from torch import nn

import tonebook
from tonebook import InputError
from tonebook.chapters.ciwgan.experiment import RECORDED_GENERATORS, thin_speakers
from tonebook.ciwgan import library, training
from tonebook.ciwgan.contour_q import ContourTrainer
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.trainer import Trainer
from tonebook.ciwgan.waveforms import checksums
from tonebook.networks import devices
from tonebook.project import ROOT
from tonebook.training import loop

BRIEF = TINY | {"steps": 10, "checkpoints": 2}


@pytest.fixture(scope="module")
def man():
    return tonebook.cut_waveforms(tonebook.load_corpus("sample-mandarin"), voices=["man"])["man"]


@pytest.mark.parametrize("recipe", ["paper", "pitch", "altered", "guided"])
def test_training_resumes_to_the_same_generator(recipe, tmp_path, monkeypatch):
    def train(name):
        return tonebook.train_ciwgan(planted(), recipe=recipe, folder=tmp_path / name, **BRIEF | {"steps": 20})

    whole, update = train("whole"), Trainer.update
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop, "_SAVE_SECONDS", -1)
        patch.setattr(Trainer, "update", lambda self, step: update(self, step) if step.number < 3 else 1 / 0)
        train("broken")
    torch.testing.assert_close(train("broken").checkpoints, whole.checkpoints, atol=0, rtol=0)
    library.write_generators(tmp_path / "kept.safetensors", whole.checkpoints, whole.settings, identity="x")
    generators, settings = library.read_generators(tmp_path / "kept.safetensors")
    torch.testing.assert_close(generators, whole.checkpoints, atol=0, rtol=0)
    assert settings.model_dump() == whole.settings.model_dump()


@pytest.mark.parametrize(("recipe", "saved"), [("paper", -0.077177), ("pitch", -0.314125)])
def test_a_state_of_format_1_resumes(recipe, saved, tmp_path):
    """Each file was written by 05c28c0, two updates into this training."""
    waveforms = np.sin(np.arange(256) * np.linspace(0.3, 0.9, 12)[:, None]).astype(np.float32)
    table = pd.DataFrame({"speaker": "a", "key": map(str, range(12)), "checksum": checksums(waveforms)})
    shutil.copy(Path(__file__).with_name("format1") / f"{recipe}.safetensors", tmp_path / "state.safetensors")
    settings = {"channels": (1, 2), "batch": 4, "steps": 20, "checkpoints": 1}
    gan = tonebook.train_ciwgan(tonebook.Waveforms(waveforms, table, 1600), recipe=recipe, folder=tmp_path, **settings)
    assert gan.log["distance"][1] == pytest.approx(saved, abs=1e-6) and gan.log["step"].max() == 20


def test_stored_generators_are_taken_and_say_what_they_said_at_05c28c0(man):
    gan = tonebook.train_ciwgan(man, recipe="pitch", stored=RECORDED_GENERATORS)
    assert gan.log.empty and gan.settings.precision == "float32" and list(gan.checkpoints) == [600, 1200, 1800, 2400]
    said = tonebook.generate(gan, vectors=1).waveforms[:, 200]
    assert said == pytest.approx([-0.3510525, 0.1418164, -0.0025768, 0.8320003], abs=1e-5)


def test_stored_generators_serve_only_the_audio_and_settings_that_they_were_trained_on(man):
    def is_stored(clips, **settings):
        return training.stored_file(RECORDED_GENERATORS, clips, training.settings_for(clips, "pitch", settings), 0)

    assert is_stored(man) and is_stored(man, precision="float32")
    assert not any([is_stored(planted()), is_stored(man, batch=8), is_stored(man, precision="bfloat16")])
    assert not is_stored(man._replace(waveforms=man.waveforms[:, ::-1]))


@pytest.mark.parametrize("has_bfloat16", [False, True])
def test_the_precision_that_runs_is_reported_and_keys_the_cache(has_bfloat16, tmp_path, monkeypatch):
    if has_bfloat16 and devices.precision_that_runs("bfloat16") != "bfloat16":
        pytest.skip("needs bfloat16 in hardware")
    monkeypatch.setenv("TONEBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(devices, "_has_bfloat16", lambda _: has_bfloat16)
    default, exact = (tonebook.train_ciwgan(planted(), **BRIEF, **each) for each in ({}, {"precision": "float32"}))
    assert default.settings.precision == ("bfloat16" if has_bfloat16 else "float32")
    assert len(list((tmp_path / "training").iterdir())) == 1 + has_bfloat16
    assert default.log.equals(exact.log) != has_bfloat16


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
def test_a_readers_own_networks_are_trained_and_never_cached(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("TONEBOOK_CACHE", str(tmp_path))
    own = {
        "generator": nn.Sequential(nn.Linear(100, 1024), nn.BatchNorm1d(1024), nn.Tanh()),
        "critic": nn.Sequential(nn.Linear(1024, 8), nn.Tanh(), nn.Linear(8, 5 if recipe == "pitch" else 1)),
        "q": nn.Sequential(nn.Linear(1024, 4)),
    }
    trained = {}
    for name, network in own.items():
        network[0].register_forward_hook(lambda layer, *_, name=name: trained.update({name: layer}))
    gan = tonebook.train_ciwgan(planted(), recipe=recipe, **own, **BRIEF)
    assert not any(trained[name].weight.cpu().equal(network[0].weight) for name, network in own.items())
    assert gan.generator[1].running_mean.any() and not any(tmp_path.iterdir())
    assert tonebook.generate(gan, vectors=2, step=min(gan.checkpoints)).waveforms.shape == (8, 1024)


def test_the_manuals_example_runs(man, monkeypatch):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/ciwgan.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.setattr(tonebook, "cut_waveforms", lambda _: {"male": man})
    exec(code.replace("steps=2400", "steps=4").replace("vectors=200", "vectors=10"), names := {})
    assert len(names["scores"]) == 1 and names["gan"].log["q_loss"].notna().all()


def test_guided_shows_the_critic_the_real_clips_that_q_puts_under_each_code():
    clips = planted()
    trainer = ContourTrainer(clips, training.settings_for(clips, "guided", TINY | {"batch": 32}), 0)
    means = trainer.q.real.view(4, 12, 3).mean(1)[[2, 0, 3, 1]]
    trainer.q.linear.load_state_dict({"weight": 2 * means, "bias": -means.square().sum(1)})  # The nearest mean.
    real, _, codes = next(trainer.critic_batches())
    tones = torch.cdist(real.cpu(), torch.from_numpy(clips.waveforms).float()).argmin(1) // 12
    assert tones.tolist() == [[2, 0, 3, 1][code] for code in codes]


def test_guided_reads_neither_tone_nor_speaker():
    clips = planted(scales=(1, 1.5), count=6)
    blank = clips._replace(table=clips.table[["speaker"]].assign(speaker="anyone"))
    told, untold = (tonebook.train_ciwgan(each, recipe="guided", **BRIEF) for each in (clips, blank))
    assert told.identity != untold.identity
    torch.testing.assert_close(told.checkpoints, untold.checkpoints)


def test_a_speaker_too_thin_to_normalise_is_left_out_and_listed():
    usual, high = planted(), planted(scales=(2,), count=1)
    table = pd.concat([usual.table, high.table[:1]], ignore_index=True)
    clips = tonebook.Waveforms(np.vstack([usual.waveforms, high.waveforms[:1]]), table, 1600)
    found, expected = (PitchClasses(each, classes=4, seed=0).of_real.tolist() for each in (clips, usual))
    assert found == [*expected, -1] and thin_speakers({"all": clips}).to_numpy().tolist() == [["all", "2", 1]]
    assert tonebook.ToneJudge(clips).pitch_range == tonebook.ToneJudge(usual).pitch_range
    assert len(tonebook.train_ciwgan(clips, recipe="pitch", **BRIEF | {"batch": 48}).log) == 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"batch": 50}, "48 clips, which is less than one batch of 50"),
        ({"channels": (4, 4)}, "makes 256 samples at 1600 Hz, and the clips have 1024"),
        ({"q_guides_critic": True}, "need q_hears to be contour"),
        ({"recipe": "guided", "q": nn.Linear(1024, 4)}, "have their own Q"),
        ({"recipe": "pich"}, "no recipe 'pich'"),
        ({"q": nn.Linear(1024, 3)}, r"Your q must turn .clip, 1024. into .clip, 4.\. For two clips it gives .2, 3."),
        ({"generator": nn.Linear(10, 1024)}, "Your generator must .* fails on that input"),
    ],
)
def test_what_does_not_fit_is_refused_at_once(settings, message):
    with pytest.raises(InputError, match=message):
        tonebook.train_ciwgan(planted(), **settings)


def test_a_cut_file_of_generators_is_named(tmp_path):
    (tmp_path / "cut.safetensors").write_bytes((RECORDED_GENERATORS / "male-pitch-0.safetensors").read_bytes()[:9000])
    with pytest.raises(InputError, match=r"cut\.safetensors is missing, damaged"):
        tonebook.train_ciwgan(planted(), stored=tmp_path)
