"""Every path on CUDA, against the processor or against plain modules."""

import numpy as np
import pytest
import torch
import transformers
from accelerate.state import AcceleratorState
from plain_gan import plain_twin
from planted_tones import TINY, planted

import tonebook
from support import ARCHITECTURES
from tonebook.audio import RATE
from tonebook.ciwgan import training
from tonebook.ciwgan.trainer import Trainer
from tonebook.training import frozen, loop
from tonebook.training.clips import cut_clips
from tonebook.training.replay import Replay, _QueuedStep

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"),
    pytest.mark.filterwarnings("error:The tuned"),
]


@pytest.fixture
def cuda(monkeypatch):
    """accelerate remembers its device for the whole process."""

    def forget():
        loop.accelerator.cache_clear()
        AcceleratorState._reset_state(reset_partial_state=True)

    forget()
    monkeypatch.setenv("TONEBOOK_DEVICE", "cuda")
    yield
    forget()


@pytest.fixture
def exact(cuda):
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


def trainer_of(recipe):
    torch.manual_seed(0)
    return Trainer(planted(), training.settings_for(planted(), recipe, TINY | {"precision": "float32"}), 0)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.03)])
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_features_are_the_processors(name, precision, tolerance, speech, tiny_models, monkeypatch):
    expected = tonebook.encode(speech, tiny_models[name])[:]
    monkeypatch.setenv("TONEBOOK_DEVICE", "cuda")
    found = tonebook.encode(speech, tiny_models[name], precision=precision)
    assert (found.origin["device"], found.origin["precision"]) == ("cuda", precision)
    assert np.linalg.norm(found[:] - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
def test_updates_are_those_of_plain_networks(recipe, exact):
    ours = trainer_of(recipe)
    logs = [[each.update(loop.Step(step, 0)) for step in (1, 2, 3)] for each in (plain_twin(ours, planted()), ours)]
    torch.testing.assert_close(*logs, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("recipe", ["paper", "pitch"])
def test_replays_draw_afresh_and_learn_what_eager_updates_learn(recipe, cuda):
    eager, replayed, first = trainer_of(recipe), trainer_of(recipe), trainer_of(recipe)
    replay = training.quickest_update(replayed)
    assert isinstance(replay, Replay)
    for number in range(1, 6):
        replay(loop.Step(number, 7))
        torch.manual_seed(loop.seed_of(7, number))
        eager.update(_QueuedStep())
    found, expected, start = (
        torch.nn.utils.parameters_to_vector(each.parameters()) for each in (replayed, eager, first)
    )
    assert (found - expected).norm() < 0.1 * (expected - start).norm()


def test_an_update_that_cannot_be_captured_gives_way_unharmed(cuda):
    plain, waiting = trainer_of("paper"), trainer_of("paper")
    waiting.generator.register_forward_hook(lambda *given: print(given[-1].sum().item()))
    with pytest.warns(UserWarning, match="The plain one runs"):
        update = training.quickest_update(waiting)
        found = [update(loop.Step(number, 0)) for number in (1, 2)]
    torch.testing.assert_close(found, [plain.update(loop.Step(number, 0)) for number in (1, 2)], atol=1e-3, rtol=0.01)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_gan_resumes(precision, cuda, tmp_path, monkeypatch):
    def train(name):
        return tonebook.train_ciwgan(planted(), folder=tmp_path / name, steps=20, precision=precision, **TINY)

    whole, call = train("whole"), Replay.__call__
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Replay, "__call__", lambda self, step: call(self, step) if step.number < 3 else 1 / 0)
        train("broken")
    resumed = train("broken")
    assert resumed.device == "cuda" and np.isfinite(tonebook.generate(resumed, vectors=2).waveforms).all()
    np.testing.assert_allclose(resumed.log, whole.log, atol=1e-3, rtol=0.02)


def test_pretraining_lowers_its_loss(cuda, speech):
    small = {"layers": 2, "width": 32, "channels": 16, "batch": 4, "crop_seconds": 1.0, "checkpoints": 1}
    losses = tonebook.pretrain(cut_clips(speech, np.ones(len(speech.syllables), bool)), steps=60, **small).log["loss"]
    assert losses.tail(10).mean() < losses.head(10).mean()


def test_a_fine_tuned_model_gives_the_same_on_the_processor(cuda, speech, tiny_models, tmp_path):
    clips = cut_clips(speech, np.arange(len(speech.syllables)) % 3 > 0)
    result = tonebook.fine_tune(clips, tiny_models["wav2vec2"], steps=12, trained_layers=1, learning_rate=0.01)
    assert result.log["loss"].iloc[-1] < result.log["loss"].iloc[0] / 2
    folder = result.save(tmp_path / "model")
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    inputs = extractor(clips[0].samples(), sampling_rate=RATE, return_tensors="pt")
    stock = transformers.Wav2Vec2ForCTC.from_pretrained(folder)(**inputs).logits.log_softmax(2)
    hidden = np.load(frozen.frozen_output(clips, result.parent, result.frozen, "training", "float32")[0])
    torch.testing.assert_close(result.top(torch.from_numpy(hidden)[None].cuda()).cpu(), stock, atol=0.01, rtol=0)
