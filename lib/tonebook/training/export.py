"""Write a model as transformers reads it."""

from pathlib import Path
from typing import Any

from tonebook.training.state import write_tensors


def save_model(model: Any, folder: Path, extractor: Any = None) -> None:
    """With no `extractor`, its audio is normalised to zero mean and unit variance."""
    from transformers import Wav2Vec2FeatureExtractor

    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(folder)
    (extractor or Wav2Vec2FeatureExtractor(do_normalize=True)).save_pretrained(folder)
    write_tensors(folder / "model.safetensors", model.state_dict(), {"format": "pt"})
