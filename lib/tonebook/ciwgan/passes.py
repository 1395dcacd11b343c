"""The networks' convolutions forwards and backwards, with no gradient computed that is then thrown away.

Signals are [clip, time, channel]. The tests hold every gradient here to autograd's on plain convolutions.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional

from tonebook.ciwgan import winograd
from tonebook.ciwgan.polyphase import Polyphase

SLOPE = 0.2
_SHUFFLE_RADIUS = 2

Shifts = list[tuple[slice, int]]  # Clips, and the steps by which they move.


def _prepared(weight: torch.Tensor) -> Polyphase | winograd.Winograd:
    return winograd.Winograd(weight) if winograd.suits(weight) else Polyphase(weight)


def _bias_gradient(gradient: torch.Tensor) -> torch.Tensor:
    return gradient.sum(0).sum(0)  # Several times faster than both sums at once.


def _gate(signal: torch.Tensor, by: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    """Multiply by the leaky rectifier's slope where it gave `by`."""
    return torch.ops.aten.leaky_relu_backward.grad_input(signal, by, SLOPE, True, grad_input=out)


def _moves(shift: int, length: int) -> tuple[slice, slice, list[tuple[int, int]]]:
    """Where the bulk goes and comes from, then (to, from) for the steps that are reflected at an end."""
    if shift < 0:
        return slice(-shift, None), slice(shift), [(step, -shift - step) for step in range(-shift)]
    return slice(length - shift), slice(shift, None), [(-1 - step, step - shift - 1) for step in range(shift)]


def shuffled(signal: torch.Tensor, shifts: Shifts) -> torch.Tensor:
    """Phase shuffle: a shift of a few steps, so that the critic cannot go by phase."""
    moved = torch.empty_like(signal)
    for clips, shift in shifts:
        to, source, reflected = _moves(shift, signal.shape[1])
        moved[clips, to] = signal[clips, source]
        for new, old in reflected:
            moved[clips, new] = signal[clips, old]
    return moved


def _unshuffled(gradient: torch.Tensor, shifts: Shifts) -> torch.Tensor:
    moved = torch.empty_like(gradient)
    for clips, shift in shifts:
        to, source, reflected = _moves(shift, gradient.shape[1])
        moved[clips, slice(shift, None) if shift < 0 else slice(shift)] = 0
        moved[clips, source] = gradient[clips, to]
        for new, old in reflected:
            moved[clips, old].add_(gradient[clips, new])
    return moved


class CriticPass:
    """One batch through the critic's convolutions, whose `parameters` are each weight and bias in turn.

    Each of `groups` draws its own phase shuffles.
    """

    def __init__(self, waveforms: torch.Tensor, parameters: Sequence[torch.Tensor], groups: Sequence[slice]) -> None:
        self._layers = [_prepared(weight) for weight in parameters[::2]]
        drawn = torch.randint(-_SHUFFLE_RADIUS, _SHUFFLE_RADIUS + 1, (len(groups), len(self._layers) - 1))
        self._shifts = [list(zip(groups, shifts, strict=True)) for shifts in drawn.T.tolist()] + [[]]
        self._signals, self._gradients = [waveforms[..., None]], [waveforms] * len(self._layers)
        for layer, bias, shifts in zip(self._layers, parameters[1::2], self._shifts, strict=True):
            signal = layer.down(self._signals[-1], bias)
            self._signals.append(functional.leaky_relu_(shuffled(signal, shifts) if shifts else signal, SLOPE))

    @property
    def features(self) -> torch.Tensor:
        return self._signals[-1].flatten(1)

    def back(self, of_features: torch.Tensor) -> None:
        """Find the gradient at each layer's output."""
        gradient = of_features.reshape(self._signals[-1].shape).clone()
        for number, shifts in reversed(list(enumerate(self._shifts))):
            gradient = _gate(gradient, self._signals[number + 1], out=gradient)
            self._gradients[number] = _unshuffled(gradient, shifts) if shifts else gradient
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
            change, signal = layer.down(self._signals[number][clips]), self._signals[number + 1][clips]
            own = [(slice(None), shift) for group, shift in shifts if group == clips]
            _gate(shuffled(change, own) if own else change, signal, out=signal)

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
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, ...]:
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
