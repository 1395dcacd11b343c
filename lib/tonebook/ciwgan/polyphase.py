"""WaveGAN's strided convolutions, rearranged for speed. Signals are [clip, time, channel].

Folding four time steps into the channels costs nothing in that layout, and turns a kernel of 25 with stride 4
into a kernel of 7 with stride 1, which processors run near their peak. The weights are `nn.Conv1d`'s own.
"""

from typing import Any

import torch
from torch.nn import functional

KERNEL, STRIDE, PADDING = 25, 4, 11
_TAPS = 7
_MARGIN = (0, _TAPS // 2)


def _as_image(signal: torch.Tensor) -> torch.Tensor:
    return signal.contiguous()[:, None].permute(0, 3, 1, 2)


def _adjoint(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.flip(1).transpose(0, 2)


class _Correlate(torch.autograd.Function):
    """With a kernel [out, tap, in]. Its gradient is itself, so the gradient penalty runs at the same speed."""

    @staticmethod
    def forward(context: Any, signal: torch.Tensor, kernel: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        context.save_for_backward(signal, kernel)
        return functional.conv2d(_as_image(signal), _as_image(kernel), bias, padding=_MARGIN)[:, :, 0].mT

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[Any, Any, Any]:
        signal, kernel = context.saved_tensors
        of_signal = _Correlate.apply(gradient, _adjoint(kernel), None) if context.needs_input_grad[0] else None
        # A graph is kept only for the penalty, which asks for the signal's gradient alone.
        if torch.is_grad_enabled() or not context.needs_input_grad[1]:
            return of_signal, None, None
        images = map(_as_image, (gradient, signal, kernel))
        wanted = (False, True, context.needs_input_grad[2])
        _, of_kernel, of_bias = torch.ops.aten.convolution_backward(
            *images, [len(kernel)], (1, 1), _MARGIN, (1, 1), False, (0, 0), 1, wanted
        )
        return of_signal, of_kernel[:, :, 0].mT, of_bias if wanted[2] else None


class _Leaky(torch.autograd.Function):
    """Torch's own would send a second derivative of zeros back through the whole critic."""

    @staticmethod
    def forward(context: Any, signal: torch.Tensor, slope: float) -> torch.Tensor:
        context.slope = slope
        context.save_for_backward(output := functional.leaky_relu(signal, slope))
        return output

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[Any, None]:
        return torch.ops.aten.leaky_relu_backward(
            gradient, context.saved_tensors[0].detach(), context.slope, True
        ), None


def _folded(weight: torch.Tensor) -> torch.Tensor:
    """[slow channel, fast channel, 25] as [slow channel, tap, phase x fast channel]."""
    return functional.pad(weight.mT, (0, 0, 1, 2)).reshape(len(weight), _TAPS, -1)


def down(signal: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return _Correlate.apply(signal.reshape(len(signal), -1, STRIDE * signal.shape[2]), _folded(weight), bias)


def up(signal: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    phases = _Correlate.apply(signal, _adjoint(_folded(weight)), bias.repeat(STRIDE))
    return phases.reshape(len(signal), -1, len(bias))


def leaky(signal: torch.Tensor, slope: float) -> torch.Tensor:
    return _Leaky.apply(signal, slope)
