"""The layers of `polyphase`, with 10 products for every 4 outputs where that takes 28 (Winograd, 1980).

Kernel and signal are polynomials, multiplied at ten points. Moving to and from those points pays only for wide
layers. Results differ from the direct sums by about three parts in a million.
"""

import math
from collections.abc import Iterator

import torch
from torch.nn import functional

from tonebook.ciwgan.polyphase import KERNEL, STRIDE, TAPS, folded_kernel, folded_signal
from tonebook.networks import onednn

_TILE = 4
_POINTS = _TILE + TAPS - 1
_NARROWEST = 64  # Channels of the fast signal.
_CHUNK_TILES = 768  # Enough rows to be worth reading the weights for, and few enough to stay in cache.


def _values_at_points(terms: int) -> torch.Tensor:
    """[point, term]. Points spread evenly round the projective line lose the least to rounding."""
    angles = (torch.arange(_POINTS, dtype=torch.float64)[:, None] + 0.5) * math.pi / _POINTS
    return angles.cos() ** torch.arange(terms) * angles.sin() ** torch.arange(terms).flip(0)


_INTO = torch.linalg.inv(_values_at_points(_POINTS)).T.float()  # [point, step of a window]
_OUT_OF = _values_at_points(_TILE).T.float().contiguous()  # [step of a tile, point]
_OF_WEIGHTS = (_values_at_points(TAPS).float() @ folded_kernel(torch.eye(KERNEL)[:, None])).flatten(1).T


def suits(weight: torch.Tensor) -> bool:
    is_wide = min(weight.shape[:2]) >= _NARROWEST
    return is_wide and weight.is_cpu and weight.dtype == torch.float32 and onednn.is_available()


def _chunks(signal: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return signal.split(max(_CHUNK_TILES * _TILE // signal.shape[1], 1))


def _at_points(signal: torch.Tensor, into: torch.Tensor) -> Iterator[torch.Tensor]:
    """[tile, channel] at each point. Clips lie end to end, and a tile's window ignores its clip's neighbours."""
    inside = functional.pad(torch.ones(signal.shape[1]), (TAPS // 2,) * 2).unfold(0, _POINTS, _TILE)
    windows = functional.pad(signal.flatten(0, 1), (0, 0, TAPS // 2, TAPS // 2)).unfold(0, _POINTS, _TILE).mT
    return iter(torch.bmm((into * inside[:, None]).repeat(len(signal), 1, 1), windows).unbind(1))


def _correlate(signal: torch.Tensor, kernels: torch.Tensor, into: torch.Tensor, out_of: torch.Tensor) -> torch.Tensor:
    output = signal.new_empty(*signal.shape[:2], kernels.shape[2])
    for chunk, result in zip(_chunks(signal), _chunks(output), strict=True):
        products = torch.stack(list(map(onednn.product, _at_points(chunk, into), kernels)), dim=1)
        torch.bmm(out_of.expand(len(products), -1, -1), products, out=result.view(len(products), _TILE, -1))
    return output


class Winograd:
    """As `Polyphase`."""

    def __init__(self, weight: torch.Tensor) -> None:
        self._shape = weight.shape
        at_points = _OF_WEIGHTS @ weight.transpose(0, 1).reshape(-1, KERNEL).T
        self._kernels = at_points.view(_POINTS, -1, len(weight))  # [point, phase x fast channel, slow channel]

    def down(self, fast: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        slow = _correlate(folded_signal(fast), self._kernels, _INTO, _OUT_OF)
        return slow if bias is None else slow.add_(bias)

    def up(self, slow: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
        phases = _correlate(slow, self._kernels.mT, _INTO.flip(1), _OUT_OF.flip(0))  # Backwards in time.
        fast = phases.view(len(slow), -1, self._shape[1])
        return fast if bias is None else fast.add_(bias)

    def weight_gradient(self, fast: torch.Tensor, slow: torch.Tensor) -> torch.Tensor:
        totals = torch.zeros_like(self._kernels.mT, memory_format=torch.contiguous_format)
        for chunk, other in zip(_chunks(folded_signal(fast)), _chunks(slow), strict=True):
            spread = torch.tensordot(_OUT_OF.T, other.reshape(-1, _TILE, other.shape[2]), dims=([1], [1]))
            for total, left, right in zip(totals, spread, _at_points(chunk, _INTO), strict=True):
                total += onednn.product(left.T, right.contiguous())
        by_phase = totals.view(_POINTS, self._shape[0], STRIDE, -1).permute(1, 0, 2, 3).flatten(1, 2)
        return by_phase.mT @ _OF_WEIGHTS
