"""What enters wav2vec2's first block, for a whole pack at once. For inference only.

A GPU takes longer to start a kernel than to run it on one utterance, and cuDNN plans anew for each shape. So nothing
here is done utterance by utterance, and sizes are rounded up.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

_ROUND_FRAMES = 256


def _rounded_up(frames: int, times: int = 1) -> int:
    return -(-int(frames) // (times * _ROUND_FRAMES)) * times * _ROUND_FRAMES


def _first_layer(convolutions: Any, waveforms: Sequence[torch.Tensor], slots: np.ndarray) -> torch.Tensor:
    """[window, channel], each waveform normalised by its own windows. It fills `slots` strides, and zeros follow."""
    first, stride, total = convolutions.first, convolutions.stride, _rounded_up(slots.sum())
    (width,), (hop,), device = first.conv.kernel_size, first.conv.stride, first.conv.weight.device
    samples, starts = torch.zeros(total * stride + width - 1), stride * (slots.cumsum() - slots)
    for waveform, start in zip(waveforms, starts.tolist(), strict=True):
        samples[start : start + len(waveform)] = waveform
    owners = np.repeat(np.arange(len(slots)), slots)
    owners = np.pad(owners, (0, total - len(owners)), "edge")
    last_starts = (starts + [len(each) for each in waveforms] - width)[owners]
    owner, last_start = torch.from_numpy(np.stack([owners, last_starts])).to(device)
    windows = functional.pad(samples.to(device).unfold(0, width, hop), (0, 1), value=1).view(total, -1, width + 1)
    is_inside = torch.arange(0, total * stride, hop, device=device).view(total, -1) <= last_start[:, None]
    own = windows.double() * is_inside[..., None]
    members = owner == torch.arange(len(slots), device=device)[:, None]
    sums = (members.double() @ (own.mT @ own).flatten(1)).view(-1, width + 1, width + 1)
    moments = sums / sums[:, -1:, -1:]
    weight, bias = convolutions.normalised(moments[:, -1, :-1], moments[:, :-1, :-1])
    return (windows @ torch.cat([weight, bias[..., None]], 2).mT[owner]).flatten(0, 1)


def block_inputs(model: Any, waveforms: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[int]]:
    """[frame, dimension] of the waveforms end to end, and their lengths. A last length is that of the filling."""
    convolutions, sizes = model.feature_extractor, np.array([len(each) for each in waveforms])
    slots, lengths = -(-sizes // convolutions.stride), (sizes - convolutions.width) // convolutions.stride + 1
    with torch.autocast(model.device.type, enabled=False):  # Rounding here would add noise to the waveform.
        filtered = _first_layer(convolutions, waveforms, slots)
    frames = convolutions.after_first(filtered)
    owners, count = np.repeat(np.arange(len(sizes)), lengths), int(lengths.sum())
    kept = np.arange(count) + ((slots - lengths).cumsum() - (slots - lengths))[owners]
    apart = np.arange(count) + model.config.num_conv_pos_embeddings // 2 * owners  # Beyond that convolution's reach.
    sources, places = torch.from_numpy(np.stack([kept, apart])).to(model.device)
    projected = model.feature_projection(frames[sources])[0]
    line = projected.new_zeros(_rounded_up(apart[-1] + 1, 4), projected.shape[1]).index_copy_(0, places, projected)
    filling = _rounded_up(count + 1) - count
    hidden = functional.pad(projected + model.encoder.pos_conv_embed(line[None])[0, places], (0, 0, 0, filling))
    return hidden, [*lengths.tolist(), filling]
