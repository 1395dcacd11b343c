"""WaveGAN's strided convolutions as polyphase ones. They stand in for the stock modules, with the same weights.

Folding four time steps into the channels turns a kernel of 25 with stride 4 into a kernel of 7 with stride 1, which
processors run near their peak. Signals are [clip, channel, time] as usual, but lie in memory with the channels
last, where folding moves nothing.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import nn
from torch.nn import functional

KERNEL, STRIDE, PADDING = 25, 4, 11
_TAPS = 7
_MARGIN = (0, _TAPS // 2)
_ROWS = 4  # oneDNN finds the weights' gradient on short clips much sooner if they share an image.
_IS_PENALISED = ContextVar("is_penalised", default=False)


@contextmanager
def for_gradient_penalty() -> Iterator[None]:
    """Within it, a convolution's gradient by its input, and only that one, has a derivative, which is quick."""
    token = _IS_PENALISED.set(True)
    try:
        yield
    finally:
        _IS_PENALISED.reset(token)


class _InputGradient(torch.autograd.Function):
    """Sends the gradient back by a stock transposed convolution.

    torch's own second derivative convolves with a kernel as long as the signal, which is slow on a GPU.
    """

    @staticmethod
    def forward(context: Any, output: torch.Tensor, _: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(kernel)
        return output.view_as(output)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        (kernel,) = context.saved_tensors
        return gradient, functional.conv_transpose2d(gradient, kernel, padding=_MARGIN), None


def _images(signal: torch.Tensor, steps: int) -> torch.Tensor:
    """Channels-last images [image, phase x channel, row, step], with a clip in each row."""
    return signal.mT.reshape(-1, math.gcd(len(signal), _ROWS), steps, signal.shape[1:].numel() // steps).movedim(3, 1)


def _signal(images: torch.Tensor, channels: int) -> torch.Tensor:
    return images.movedim(1, 3).reshape(len(images) * images.shape[2], -1, channels).mT


def _kernel(weight: torch.Tensor) -> torch.Tensor:
    if torch.is_autocast_enabled(weight.device.type):  # Cast first, and there is half as much to rearrange.
        weight = weight.to(torch.get_autocast_dtype(weight.device.type))
    return functional.pad(weight.mT, (0, 0, 1, 2)).reshape(len(weight), 1, _TAPS, -1).movedim(3, 1)


class PolyphaseConv1d(nn.Conv1d):
    """Quarters a length, which must be a multiple of four."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, KERNEL, STRIDE, PADDING)

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        phases, kernel = _images(signal, signal.shape[2] // STRIDE), _kernel(self.weight)
        is_split = _IS_PENALISED.get()
        images = functional.conv2d(phases.detach() if is_split else phases, kernel, self.bias, padding=_MARGIN)
        return _signal(_InputGradient.apply(images, phases, kernel) if is_split else images, self.out_channels)


class PolyphaseConvTranspose1d(nn.ConvTranspose1d):
    """Quadruples a length."""

    bias: torch.Tensor

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, KERNEL, STRIDE, PADDING, output_padding=1)

    def forward(self, signal: torch.Tensor) -> torch.Tensor:  # type: ignore[override]
        images, bias = _images(signal, signal.shape[2]), self.bias.repeat(STRIDE)
        phases = functional.conv_transpose2d(images, _kernel(self.weight), bias, padding=_MARGIN)
        return _signal(phases, self.out_channels)
