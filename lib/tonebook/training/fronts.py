"""What lies below a model's first block, for when the whole model is trained. Each takes [clip, frame, feature]."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from tonebook.networks.whisper import first_state

_SPAN_FRAMES = 5  # 100 ms, so that a mask seldom hides a whole syllable's tone.


def masked(inputs: torch.Tensor, share: float) -> torch.Tensor:
    """Spans of frames set to zero. `share` counts them before overlaps."""
    starts = (torch.rand(len(inputs), 1, inputs.shape[1] + _SPAN_FRAMES - 1) < share / _SPAN_FRAMES).float()
    return inputs * (1 - functional.max_pool1d(starts, _SPAN_FRAMES, 1).mT).to(inputs.device)


class WhisperFront(nn.Module):
    """From log-mel frames in pairs. The positional embeddings stay fixed, as they were in Whisper's own training."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.conv1, self.conv2 = encoder.conv1, encoder.conv2
        self.embed_positions = encoder.embed_positions.requires_grad_(False)

    def forward(self, pairs: torch.Tensor, _: torch.Tensor) -> torch.Tensor:
        return first_state(self, pairs.reshape(len(pairs), -1, self.conv1.in_channels).mT)


class Wav2Vec2Front(nn.Module):
    """From the output of the waveform's convolutions, which stay frozen, as they do in its authors' fine-tuning."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.projection, self.positions = model.feature_projection, model.encoder.pos_conv_embed
        self.norm = nn.Identity() if model.config.do_stable_layer_norm else model.encoder.layer_norm

    def forward(self, features: torch.Tensor, is_inside: torch.Tensor) -> torch.Tensor:
        hidden = self.projection(features)[0].float() * is_inside[..., None]
        return self.norm(hidden + self.positions(hidden))
