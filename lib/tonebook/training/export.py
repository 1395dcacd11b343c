"""Write a model as transformers reads it."""

from pathlib import Path
from typing import Any

import torch

from tonebook.networks.checkpoints import Checkpoint, load_feature_extractor
from tonebook.training.state import write_tensors


def save_model(model: Any, folder: Path, extractor: Any = None) -> None:
    """With no `extractor`, its audio is normalised to zero mean and unit variance."""
    from transformers import Wav2Vec2FeatureExtractor

    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(folder)
    (extractor or Wav2Vec2FeatureExtractor(do_normalize=True)).save_pretrained(folder)
    write_tensors(folder / "model.safetensors", model.state_dict(), {"format": "pt"})


def save_wav2vec2(body: Any, head: torch.nn.Linear, folder: Path, parent: Checkpoint) -> None:
    from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

    body.config.update({"vocab_size": head.out_features, "pad_token_id": 0})
    with torch.device("meta"):
        model = Wav2Vec2ForCTC(body.config)
    model.wav2vec2, model.lm_head = body, head
    save_model(model, folder, load_feature_extractor(parent, Wav2Vec2FeatureExtractor))


def save_whisper(body: Any, head: torch.nn.Linear, folder: Path, parent: Checkpoint) -> None:
    """Without the decoder, which no longer understands the encoder."""
    from transformers import WhisperFeatureExtractor

    body.decoder, body.ctc_head = None, head
    body.config.update({"trained_unpadded": True})
    save_model(body, folder, load_feature_extractor(parent, WhisperFeatureExtractor))
