import numpy as np
import pytest
import torch

from support import noise
from tonebook.networks import attention, packing, tuned_cpu
from tonebook.networks.architectures import MODEL_CLASSES, speech_checkpoint
from tonebook.networks.devices import precision_that_runs
from tonebook.networks.speech import SpeechNetwork

pytestmark = pytest.mark.skipif(not tuned_cpu.is_available(), reason="needs an x86 processor")

PATHS = [
    ("matrix product", "wav2vec2", "float32", tuned_cpu.OneDnnLinear, "forward"),
    ("positional convolution", "wav2vec2", "float32", tuned_cpu.ChannelsLastConvolution, "forward"),
    ("feature encoder", "wav2vec2", "float32", packing.ChunkedConvolutions, "each"),
    ("packing", "wav2vec2", "float32", packing, "_states_of_pack"),
    ("attention", "whisper", "float32", tuned_cpu, "_attend_alone"),
    ("attention", "wav2vec2", "bfloat16", tuned_cpu, "_attend_alone"),
    ("centring", "wav2vec2", "bfloat16", attention.CentredAttention, "forward"),
]


@pytest.fixture(autouse=True)
def every_path(monkeypatch):
    monkeypatch.setattr(tuned_cpu, "beats_mkl", lambda: True)


def states(folder, precision="float32"):
    checkpoint = speech_checkpoint(folder)
    network = SpeechNetwork(checkpoint, MODEL_CLASSES[checkpoint.config["model_type"]], precision=precision)
    return torch.cat(list(network.hidden_states([noise(0.3), noise(0.5, seed=1)])), dim=1).numpy()


def negated(output):
    return -output if torch.is_tensor(output) else [each if each is None else -each for each in output]


@pytest.mark.filterwarnings("error:The tuned")
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_sound_paths_pass_their_checks(precision, tiny_models):
    for folder in tiny_models.values():
        assert np.isfinite(states(folder, precision)).all()


@pytest.mark.parametrize(("name", "model", "precision", "owner", "function"), PATHS)
def test_a_path_that_differs_gives_way(name, model, precision, owner, function, tiny_models, monkeypatch):
    if precision_that_runs(precision) != precision:
        pytest.skip("needs a processor with bfloat16")
    expected, sound = states(tiny_models[model]), getattr(owner, function)
    monkeypatch.setattr(owner, function, lambda *inputs, **options: negated(sound(*inputs, **options)))
    with pytest.warns(UserWarning, match=f"tuned {name}.*differs"):
        found = states(tiny_models[model], precision)
    assert np.linalg.norm(found - expected) / np.linalg.norm(expected) < (1e-5 if precision == "float32" else 0.03)


@pytest.mark.parametrize("model", ["wav2vec2", "whisper"])
def test_paths_give_way_when_torch_lacks_their_private_operators(model, tiny_models, monkeypatch):
    expected = states(tiny_models[model])
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    with pytest.warns(UserWarning, match="tuned.*AttributeError"):
        np.testing.assert_allclose(states(tiny_models[model]), expected, atol=1e-4)
