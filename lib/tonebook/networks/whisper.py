"""Whisper's encoder on input of any length up to its 30 s."""

from typing import Any

import torch
from torch.nn import functional


def whisper_states(encoder: Any, mel: torch.Tensor) -> list[torch.Tensor]:
    """[batch, frame, dimension] for each layer, from [batch, band, frame]. It takes the first positional embeddings."""
    hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel)))).mT
    states = [hidden + encoder.embed_positions.weight[: hidden.shape[1]]]
    for layer in encoder.layers:
        output = layer(states[-1], None)
        states.append(output[0] if isinstance(output, tuple) else output)
    return [*states[:-1], encoder.layer_norm(states[-1])]
