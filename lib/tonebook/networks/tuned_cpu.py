"""The same arithmetic as the stock modules, arranged for x86 processors. For inference only.

With AVX-512, products are oneDNN's: `@` would use MKL, which is half as fast there on AMD's processors.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from tonebook.networks.attention import attend_masked
from tonebook.networks.self_check import SelfCheck

_USUAL_ROWS = 500
_FRAMES_FOR_ALL_HEADS = 400  # Beyond this, the scores of all the heads at once overflow the processor's cache.


def is_available() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def beats_mkl() -> bool:
    """With AVX2 alone, MKL has the faster linear layers."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def _linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class OneDnnLinear(nn.Module):
    def __init__(self, stock: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = stock.weight, stock.bias  # WavLM's attention reads these directly.
        self._weight = torch.ops.mkldnn._reorder_linear_weight(stock.weight.detach().to(dtype), _USUAL_ROWS)
        self._bias = None if stock.bias is None else stock.bias.detach().to(dtype)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return _linear(inputs.to(self._weight.dtype), self._weight, self._bias)


class ChannelsLastConvolution(nn.Module):
    """For wav2vec2's positional convolution, whose input lies that way already."""

    def __init__(self, stock: nn.Conv1d) -> None:
        super().__init__()
        self._weight = stock.weight.detach().unsqueeze(2).contiguous(memory_format=torch.channels_last)
        self.bias, self._padding, self._groups = stock.bias, (0, int(stock.padding[0])), stock.groups

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        image = inputs.unsqueeze(2)
        return functional.conv2d(image, self._weight, self.bias, padding=self._padding, groups=self._groups)[:, :, 0]


def _attend_alone(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """Each is [head, frame, dimension]."""
    if query.dtype == torch.bfloat16 and key.shape[1] <= _FRAMES_FOR_ALL_HEADS:
        return (query @ key.mT).softmax(2) @ value
    heads = zip(query.contiguous(), key.contiguous(), value.contiguous(), strict=True)
    return torch.stack([_linear(_linear(queries, keys).softmax(1), values.T) for queries, keys, values in heads])


def attend_in_turn(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
    """`attend_masked`, with no work on the scores that the mask would hide."""
    utterances = zip(*(each.flatten(0, 1).split(lengths, dim=1) for each in (query, key, value)), strict=True)
    outputs = torch.cat([_attend_alone(*each).transpose(0, 1) for each in utterances])
    return outputs.transpose(0, 1).unflatten(0, query.shape[:2])


def can_attend_in_turn(check: SelfCheck) -> bool:
    lengths = [7, _FRAMES_FOR_ALL_HEADS + 1]
    query, key, value = check.noise(3, 1, 2, sum(lengths), 64).to(getattr(torch, check.precision))
    trial = query / 8, key, value, lengths
    return check.agrees("attention", lambda: attend_in_turn(*trial), lambda: attend_masked(*trial))


def _whisper_attention(
    _: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: None, *, scaling: float, **__: Any
) -> tuple[torch.Tensor, None]:
    output = _attend_alone(*(each.flatten(0, 1) for each in (query * scaling, key, value)))
    return output.view(query.shape).transpose(1, 2), None


def use_whisper_attention(config: Any) -> None:
    from transformers import AttentionInterface

    AttentionInterface.register("onednn", _whisper_attention)
    config._attn_implementation = "onednn"


def use_linears(model: nn.Module, check: SelfCheck) -> None:
    """A CTC head stays in float32: it costs little, and its logits are large."""
    places = {
        path: (module, torch.float32 if path.endswith("lm_head") else getattr(torch, check.precision))
        for path, module in model.named_modules()
        if type(module) is nn.Linear
    }

    def agrees(stock: nn.Linear, dtype: torch.dtype) -> bool:
        trial = check.noise(16, stock.in_features)
        return check.agrees("matrix product", lambda: OneDnnLinear(stock, dtype)(trial), lambda: stock(trial))

    one_of_each_kind = {(stock.weight.shape, dtype): (stock, dtype) for stock, dtype in places.values()}
    if all(agrees(*each) for each in one_of_each_kind.values()):
        for path, (stock, dtype) in places.items():
            model.set_submodule(path, OneDnnLinear(stock, dtype))


def use_channels_last(embedding: Any, check: SelfCheck) -> None:
    stock, trial = embedding.conv, check.noise(1, 8, embedding.conv.in_channels).mT
    tuned = ChannelsLastConvolution(stock)
    if check.agrees("positional convolution", lambda: tuned(trial), lambda: stock(trial)):
        embedding.conv = tuned
