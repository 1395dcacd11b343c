"""Whisper's encoder on input of any length up to its 30 s."""

from typing import Any

import torch
from torch.nn import functional


def _start_of_block(block: Any, hidden: torch.Tensor, frames: int) -> torch.Tensor:
    """A block's output for the first `frames`, which still attend to all the rest."""
    normed = block.self_attn_layer_norm(hidden)
    hidden = hidden[:, :frames] + block.self_attn(normed[:, :frames], key_value_states=normed)[0]
    return hidden + block.fc2(block.activation_fn(block.fc1(block.final_layer_norm(hidden))))


def first_state(encoder: Any, mel: torch.Tensor) -> torch.Tensor:
    hidden = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel)))).mT
    return hidden + encoder.embed_positions.weight[: hidden.shape[1]]


def whisper_states(encoder: Any, mel: torch.Tensor, frames: int | None = None) -> list[torch.Tensor]:
    """[batch, frame, dimension] for each layer, from [batch, band, frame]. It takes the first positional embeddings.

    `frames` keeps only so many, for inference, which spares the last block most of its work on padding.
    """
    states = [first_state(encoder, mel)]
    for block in encoder.layers:
        if frames and block is encoder.layers[-1]:
            output = _start_of_block(block, states[-1], frames)
        else:
            output = block(states[-1], None)
        states.append(output[0] if isinstance(output, tuple) else output)
    states[-1] = encoder.layer_norm(states[-1])
    return [layer[:, :frames] for layer in states]
