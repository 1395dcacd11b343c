from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

import tonebook
from support import save_tiny_model
from tonebook.corpus.utterances import utterances

# Each layer's stride, and the centre of its first frame, in samples.
WAV2VEC2 = [(5, 5), (10, 10), (20, 20), (40, 40), (80, 80), (160, 120), (320, 200)]


@pytest.mark.parametrize("kind", ["wav2vec2", "whisper"])
def test_each_layer_is_what_a_hook_sees_in_the_stock_model(kind, speech, tmp_path):
    folder = save_tiny_model(kind, tmp_path / kind, conv_dim=(8, *[16] * 6))
    few = replace(speech, syllables=speech.syllables.head(3))
    (utterance,), model, seen = utterances(few), transformers.AutoModel.from_pretrained(folder), []
    is_whisper = kind == "whisper"
    network = model.encoder if is_whisper else model
    for layer in (network.conv1, network.conv2) if is_whisper else network.feature_extractor.conv_layers:
        layer.register_forward_hook(
            lambda _, __, out: seen.append(torch.nn.functional.gelu(out) if is_whisper else out)
        )
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    with torch.no_grad():
        network(**extractor(utterance.samples(), sampling_rate=16000, return_tensors="pt"))
    found = np.asarray(tonebook.encode_convolutions(few, folder))
    assert found.shape == (3, len(seen), 16)
    for layer, (stride, first) in enumerate([(160, 0), (320, 0)] if is_whisper else WAV2VEC2):
        frames = seen[layer][0].T.numpy()
        centres = first + stride * np.arange(len(frames))
        for unit, (start, end) in enumerate((16000 * utterance.spans).round(2)):
            expected = frames[(start <= centres) & (centres < end)].mean(axis=0)
            assert found[unit, layer, : len(expected)] == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_a_model_without_convolutions_is_refused(speech, tiny_models):
    with pytest.raises(tonebook.InputError, match="no convolutions"):
        tonebook.encode_convolutions(speech, tiny_models["wav2vec2-bert"])
