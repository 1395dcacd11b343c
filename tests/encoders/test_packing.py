import torch
import transformers

from tonebook.networks import packing


def test_packing_leaves_nothing_behind_on_the_processor(tiny_models, monkeypatch):
    """The meta device stands in for a GPU: it computes nothing, but refuses tensors from another device."""
    monkeypatch.setitem(packing._CHUNK_FRAMES, "meta", packing._CHUNK_FRAMES["cuda"])
    monkeypatch.setitem(packing._PACK_FRAMES, "meta", packing._PACK_FRAMES["cuda"])
    monkeypatch.setattr(torch, "cov", lambda rows, correction: rows @ rows.T)  # It reads a value back.
    model = transformers.Wav2Vec2Model.from_pretrained(tiny_models["wav2vec2"]).to("meta")
    waveforms = [torch.zeros(samples, device="meta") for samples in (8000, 400, 16_000)]
    frames = [model.feature_extractor(each[None]).shape[2] for each in waveforms]
    model.feature_extractor = packing.ChunkedConvolutions(model.feature_extractor, model.config)
    states = list(packing.packed_states(model, waveforms))
    assert [(each.shape[1], each.is_meta) for each in states] == [(count, True) for count in frames]
