"""Samples as a model takes them: at its own rate, and through its own feature extractor."""

from typing import Any

import numpy as np
import soxr
import torch

from tonebook.audio import RATE
from tonebook.networks.checkpoints import Checkpoint, load_feature_extractor

_SPECTRAL = {"whisper": "WhisperFeatureExtractor", "wav2vec2-bert": "SeamlessM4TFeatureExtractor"}


class Inputs:
    """With `raw`, a model that takes a waveform gets the bare one, and there is no `extractor`."""

    def __init__(self, checkpoint: Checkpoint, *, raw: bool) -> None:
        import transformers  # Slow, and not needed for a full cache.

        name = _SPECTRAL.get(checkpoint.config["model_type"], None if raw else "Wav2Vec2FeatureExtractor")
        self.extractor: Any = load_feature_extractor(checkpoint, getattr(transformers, name)) if name else None
        self.rate: int = self.extractor.sampling_rate if self.extractor else RATE

    def __call__(self, samples: np.ndarray, **padding: Any) -> torch.Tensor:
        if self.rate != RATE:
            samples = soxr.resample(samples, RATE, self.rate)
        if self.extractor:
            batch = self.extractor(samples, sampling_rate=self.rate, return_tensors="np", **padding)
            samples = batch[self.extractor.model_input_names[0]][0]
        return torch.from_numpy(samples)
