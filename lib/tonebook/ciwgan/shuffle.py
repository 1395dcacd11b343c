"""WaveGAN's leaky rectifier and phase shuffle, in one pass over a signal [clip, time, channel].

The shuffle is a shift of a few steps, reflected at the ends, so that the critic cannot go by phase.
"""

from collections.abc import Iterator, Sequence

import torch

SLOPE = 0.2
_RADIUS = 2

Shifts = list[tuple[slice, int]]  # Clips, and the steps by which they move.


def draw_shifts(groups: Sequence[slice], layers: int) -> list[Shifts]:
    """For each layer. The last is not shuffled."""
    drawn = torch.randint(-_RADIUS, _RADIUS + 1, (len(groups), layers - 1)).T.tolist()
    return [*(list(zip(groups, shifts, strict=True)) for shifts in drawn), [(slice(None), 0)]]


def _moves(shift: int, length: int) -> Iterator[tuple[slice | int, slice | int]]:
    """(to, from) for the bulk, then for each step that is reflected."""
    if shift < 0:
        yield slice(-shift, None), slice(shift)
        yield from ((step, -shift - step) for step in range(-shift))
    else:
        yield slice(length - shift), slice(shift, None)
        yield from ((-1 - step, step - shift - 1) for step in range(shift))


def _times_slope(values: torch.Tensor, rectified: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    return torch.ops.aten.leaky_relu_backward.grad_input(values, rectified, SLOPE, True, grad_input=out)


def forward(signal: torch.Tensor, shifts: Shifts) -> torch.Tensor:
    output = torch.empty_like(signal)
    for clips, shift in shifts:
        for to, source in _moves(shift, signal.shape[1]):
            torch.ops.aten.leaky_relu.out(signal[clips, source], SLOPE, out=output[clips, to])
    return output


def follow(change: torch.Tensor, output: torch.Tensor, shift: int) -> None:
    """Replace `output` by its rate of change, given that of the signal."""
    for to, source in _moves(shift, change.shape[1]):
        _times_slope(change[:, source], place := output[:, to], out=place)


def back(gradient: torch.Tensor, output: torch.Tensor, shifts: Shifts) -> torch.Tensor:
    """The gradient at the signal, given that at `output`."""
    found = torch.empty_like(output)
    for clips, shift in shifts:
        (to, source), *reflected = _moves(shift, output.shape[1])
        found[clips, slice(shift, None) if shift < 0 else slice(shift)] = 0
        _times_slope(gradient[clips, to], output[clips, to], out=found[clips, source])
        for to, source in reflected:
            found[clips, source].add_(_times_slope(gradient[clips, to], output[clips, to], out=output.new_empty(0)))
    return found
