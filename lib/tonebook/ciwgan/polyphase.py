"""WaveGAN's strided convolutions, rearranged for speed. Signals are [clip, time, channel].

Folding four time steps into the channels costs nothing in that layout, and turns a kernel of 25 with stride 4
into a kernel of 7 with stride 1, which processors run near their peak. The weights are `nn.Conv1d`'s own.
"""

from functools import cached_property

import torch
from torch.nn import functional

KERNEL, STRIDE, PADDING = 25, 4, 11
TAPS = 7
_MARGIN = (0, TAPS // 2)


def _as_image(signal: torch.Tensor) -> torch.Tensor:
    return signal.contiguous()[:, None].permute(0, 3, 1, 2)


def _correlate(signal: torch.Tensor, kernel: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return functional.conv2d(_as_image(signal), _as_image(kernel), bias, padding=_MARGIN)[:, :, 0].mT


def folded_kernel(weight: torch.Tensor) -> torch.Tensor:
    """[slow channel, fast channel, 25] as [slow channel, tap, phase x fast channel]."""
    return functional.pad(weight.mT, (0, 0, 1, 2)).reshape(len(weight), TAPS, -1)


def folded_signal(fast: torch.Tensor) -> torch.Tensor:
    return fast.reshape(len(fast), -1, STRIDE * fast.shape[2])


class Polyphase:
    """One layer's weights, between a fast signal and a slow one with a quarter of its steps."""

    def __init__(self, weight: torch.Tensor) -> None:
        self._kernel, self._fast_channels = folded_kernel(weight), weight.shape[1]

    @cached_property
    def _adjoint(self) -> torch.Tensor:
        return self._kernel.flip(1).transpose(0, 2).contiguous()

    def down(self, fast: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        """What `Conv1d` computes."""
        return _correlate(folded_signal(fast), self._kernel, bias)

    def up(self, slow: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        """What `ConvTranspose1d` computes. Each of the two is the other's gradient."""
        phases = _correlate(slow, self._adjoint, None if bias is None else bias.repeat(STRIDE))
        return phases.reshape(len(slow), -1, self._fast_channels)

    def weight_gradient(self, fast: torch.Tensor, slow: torch.Tensor) -> torch.Tensor:
        """Given the layer's input on one side, and its output's gradient on the other."""
        images = map(_as_image, (slow, folded_signal(fast), self._kernel))
        _, of_kernel, _ = torch.ops.aten.convolution_backward(
            *images, None, (1, 1), _MARGIN, (1, 1), False, (0, 0), 1, (False, True, False)
        )
        return of_kernel[:, :, 0].mT.reshape(len(of_kernel), -1, self._fast_channels)[:, 1:-2].mT.contiguous()
