"""The same arithmetic as the stock modules, arranged for x86 processors. For inference only."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional

from tonebook.networks.onednn import linear, product

_USUAL_ROWS = 500


class OneDnnLinear(nn.Module):
    def __init__(self, stock: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = stock.weight, stock.bias  # WavLM's attention reads these directly.
        self._weight = torch.ops.mkldnn._reorder_linear_weight(stock.weight.detach(), _USUAL_ROWS)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return linear(inputs.to(self.weight.dtype), self._weight, self.bias)


class ChannelsLastConvolution(nn.Module):
    """For wav2vec2's positional convolution, whose input lies that way already."""

    def __init__(self, stock: nn.Conv1d) -> None:
        super().__init__()
        self._weight = stock.weight.detach().unsqueeze(2).contiguous(memory_format=torch.channels_last)
        self.bias, self._padding, self._groups = stock.bias, (0, int(stock.padding[0])), stock.groups

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        image = inputs.unsqueeze(2)
        return functional.conv2d(image, self._weight, self.bias, padding=self._padding, groups=self._groups)[:, :, 0]


def _unmasked_attention(
    _: nn.Module, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: None, *, scaling: float, **__: Any
) -> tuple[torch.Tensor, None]:
    """[batch, head, frame, dimension] in, and [batch, frame, head, dimension] out. It pays on long inputs."""
    heads = zip(*(each.flatten(0, 1).contiguous() for each in (query * scaling, key, value)), strict=True)
    outputs = [product(linear(queries, keys).softmax(1), values) for queries, keys, values in heads]
    return torch.stack(outputs).view(query.shape).transpose(1, 2), None


def use_onednn(model: Any) -> None:
    """Swap in the modules above."""
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, OneDnnLinear(child))
            elif name == "pos_conv_embed" and isinstance(getattr(child, "conv", None), nn.Conv1d):
                child.conv = ChannelsLastConvolution(child.conv)
    if type(model).__name__ == "WhisperEncoder":
        from transformers import AttentionInterface

        AttentionInterface.register("onednn", _unmasked_attention)
        model.config._attn_implementation = "onednn"
