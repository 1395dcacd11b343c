"""The kinds of speech model that can be loaded."""

from pathlib import Path

from tonebook.errors import InputError, listing
from tonebook.networks.checkpoints import Checkpoint, find_checkpoint

MODEL_CLASSES = {
    "wav2vec2": "Wav2Vec2Model",
    "wav2vec2-conformer": "Wav2Vec2ConformerModel",
    "wav2vec2-bert": "Wav2Vec2BertModel",
    "hubert": "HubertModel",
    "wavlm": "WavLMModel",
    "whisper": "WhisperModel",
}
NETWORK_SOURCES = ("networks/*.py", "audio.py")
NETWORK_LIBRARIES = ("torch", "transformers", "soundfile", "soxr", "av")


def speech_checkpoint(model: str | Path, revision: str | None = None) -> Checkpoint:
    """Fetch a model, and check that it is one of the speech architectures."""
    checkpoint = find_checkpoint(model, revision)
    if (kind := checkpoint.config.get("model_type")) not in MODEL_CLASSES:
        raise InputError(
            f"Model {checkpoint.name!r} is of type {kind!r}. Use one of {listing(MODEL_CLASSES)}. "
            "Code that comes with a model is never run."
        )
    return checkpoint
