"""WaveGAN's strided convolutions, rearranged for speed. Signals are [clip, time, channel].

Folding four time steps into the channels costs nothing in that layout, and turns a kernel of 25 with stride 4
into a kernel of 7 with stride 1, which processors run near their peak. The weights are `nn.Conv1d`'s own.
"""

import torch
from torch.nn import functional

KERNEL, STRIDE, PADDING = 25, 4, 11
TAPS = 7
_MARGIN = (0, TAPS // 2)
_SHORT_CLIP = 16  # Steps. Up to this, oneDNN finds a weight gradient sooner if the clips are the rows of one image.


def _as_images(signal: torch.Tensor) -> torch.Tensor:
    return signal.contiguous().mT.unsqueeze(2)


def _as_rows(signal: torch.Tensor) -> torch.Tensor:
    return signal.contiguous()[None].permute(0, 3, 1, 2)


def _as_signal(images: torch.Tensor, channels: int) -> torch.Tensor:
    return images.permute(0, 2, 3, 1).reshape(images.shape[0], -1, channels)


def folded_kernel(weight: torch.Tensor) -> torch.Tensor:
    """[slow channel, fast channel, 25] as [slow channel, tap, phase x fast channel]."""
    return functional.pad(weight.mT, (0, 0, 1, 2)).reshape(len(weight), TAPS, -1)


def folded_signal(fast: torch.Tensor) -> torch.Tensor:
    return fast.reshape(len(fast), -1, STRIDE * fast.shape[2])


class Polyphase:
    """One layer's weights, between a fast signal and a slow one with a quarter of its steps."""

    def __init__(self, weight: torch.Tensor) -> None:
        self._kernel = _as_images(folded_kernel(weight))
        self._slow_channels, self._fast_channels, _ = weight.shape

    def down(self, fast: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        """What `Conv1d` computes."""
        slow = functional.conv2d(_as_images(folded_signal(fast)), self._kernel, bias, padding=_MARGIN)
        return _as_signal(slow, self._slow_channels)

    def up(self, slow: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        """What `ConvTranspose1d` computes. Each of the two is the other's gradient."""
        of_phases = None if bias is None else bias.repeat(STRIDE)
        phases = functional.conv_transpose2d(_as_images(slow), self._kernel, of_phases, padding=_MARGIN)
        return _as_signal(phases, self._fast_channels)

    def weight_gradient(self, fast: torch.Tensor, slow: torch.Tensor) -> torch.Tensor:
        """Given the layer's input on one side, and its output's gradient on the other."""
        images = map(_as_rows if slow.shape[1] <= _SHORT_CLIP else _as_images, (slow, folded_signal(fast)))
        _, of_kernel, _ = torch.ops.aten.convolution_backward(
            *images, self._kernel, None, (1, 1), _MARGIN, (1, 1), False, (0, 0), 1, (False, True, False)
        )
        return _as_signal(of_kernel, self._fast_channels)[:, 1:-2].mT.contiguous()
