"""The networks' convolutions forwards and backwards, with no gradient computed that is then thrown away.

Signals are [clip, time, channel]. The tests hold every gradient here to autograd's on plain convolutions.
"""

from collections.abc import Sequence
from typing import Any

import torch

from tonebook.ciwgan import shuffle, winograd
from tonebook.ciwgan.polyphase import Polyphase


def _prepared(weight: torch.Tensor) -> Polyphase | winograd.Winograd:
    return winograd.Winograd(weight) if winograd.suits(weight) else Polyphase(weight)


def _bias_gradient(gradient: torch.Tensor) -> torch.Tensor:
    return gradient.sum(0).sum(0)  # Several times faster than both sums at once.


class CriticPass:
    """One batch through the critic's convolutions, whose `parameters` are each weight and bias in turn.

    Each of `groups` draws its own phase shuffles.
    """

    def __init__(self, waveforms: torch.Tensor, parameters: Sequence[torch.Tensor], groups: Sequence[slice]) -> None:
        self._layers = [_prepared(weight) for weight in parameters[::2]]
        self._shifts = shuffle.draw_shifts(groups, len(self._layers))
        self._signals, self._gradients = [waveforms[..., None]], [waveforms] * len(self._layers)
        for layer, bias, shifts in zip(self._layers, parameters[1::2], self._shifts, strict=True):
            self._signals.append(shuffle.forward(layer.down(self._signals[-1], bias), shifts))

    @property
    def features(self) -> torch.Tensor:
        return self._signals[-1].flatten(1)

    def back(self, of_features: torch.Tensor) -> None:
        """Find the gradient at each layer's output."""
        gradient = of_features.reshape(self._signals[-1].shape)
        for number, shifts in reversed(list(enumerate(self._shifts))):
            self._gradients[number] = shuffle.back(gradient, self._signals[number + 1], shifts)
            if number:
                gradient = self._layers[number].up(self._gradients[number])

    def of_waveforms(self, clips: slice) -> torch.Tensor:
        return self._layers[0].up(self._gradients[0][clips])[..., 0]

    def follow(self, clips: slice, direction: torch.Tensor) -> None:
        """Replace one group's signals by their rates of change, as its waveforms move in `direction`.

        The critic is linear between its kinks. So from these, `of_parameters` gives the gradient of the score's
        own rate of change, which is the second derivative that a gradient penalty needs.
        """
        self._signals[0][clips, :, 0] = direction
        for number, (layer, shifts) in enumerate(zip(self._layers, self._shifts, strict=True)):
            shift = next((shift for group, shift in shifts if group == clips), 0)
            shuffle.follow(layer.down(self._signals[number][clips]), self._signals[number + 1][clips], shift)

    def of_parameters(self, biased: slice) -> list[torch.Tensor]:
        """`biased` are the clips that were not followed: a rate of change owes nothing to a bias."""
        found = []
        for layer, signal, gradient in zip(self._layers, self._signals, self._gradients, strict=False):
            found += [layer.weight_gradient(signal, gradient), _bias_gradient(gradient[biased])]
        return found


class CriticFeatures(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, waveforms: torch.Tensor, *parameters: torch.Tensor) -> torch.Tensor:
        context.made = CriticPass(waveforms.detach(), parameters, [slice(None)])
        return context.made.features

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        made, (of_waveforms, *of_parameters) = vars(context).pop("made"), context.needs_input_grad
        made.back(gradient)
        return (
            made.of_waveforms(slice(None)) if of_waveforms else None,
            *(made.of_parameters(slice(None)) if any(of_parameters) else [None] * len(of_parameters)),
        )


class TransposedConvolution(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, signal: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        context.layer = _prepared(weight)
        context.save_for_backward(signal)
        return context.layer.up(signal, bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        layer, (signal,) = vars(context).pop("layer"), context.saved_tensors
        return layer.down(gradient), layer.weight_gradient(gradient, signal), _bias_gradient(gradient)


class KnownGradients(torch.autograd.Function):
    """A loss whose gradients have been found already, for autograd to hand to their parameters."""

    @staticmethod
    def forward(context: Any, loss: torch.Tensor, gradients: list[torch.Tensor], *_: torch.Tensor) -> torch.Tensor:
        context.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(context: Any, scale: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return None, None, *(gradient.mul_(scale) for gradient in vars(context).pop("gradients"))
