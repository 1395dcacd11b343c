import pytest
import torch
import transformers

from tonebook.networks import packing, tuned_cuda


@pytest.mark.parametrize("sizes", [(8000, 400, 16_001, 719, 720), (320 * 256,), (400,) * 300])
@torch.inference_mode()
def test_a_pack_for_the_gpu_gives_each_utterance_what_the_stock_model_gives_it_alone(sizes, tiny_models):
    model, random = (
        transformers.Wav2Vec2Model.from_pretrained(tiny_models["wav2vec2"]),
        torch.Generator().manual_seed(0),
    )
    waveforms = [(1 + number) * torch.randn(size, generator=random) + 0.3 for number, size in enumerate(sizes)]
    expected = [model(each[None], output_hidden_states=True).hidden_states[0][0] for each in waveforms]
    model.feature_extractor = packing.ChunkedConvolutions(model.feature_extractor, model.config)
    hidden, lengths = tuned_cuda.block_inputs(model, waveforms)
    *found, _ = model.encoder.layer_norm(hidden).split(lengths)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
