"""A pitch tracker that has a gradient, and the shape of the contour that it finds.

Each frame's spectrum is matched against harmonic templates, in the manner of SWIPE' (Camacho and Harris, 2008).
"""

import math

import numpy as np
import torch
from torch import nn

_LOWEST, _HIGHEST, _STEPS_AN_OCTAVE = 60.0, 500.0, 24
_HARMONICS = (1, 2, 3, 5, 7)  # The first and the primes: an octave too low then matches only one of them.
_WINDOW, _HOP = 0.06, 0.01
_SHARPNESS = 30.0
_REACH = 8.0  # Semitones.
_CHUNK = 256


def middle_and_spread(shapes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Of each term: its median, and the standard deviation of a normal with its quartiles."""
    low, middle, high = shapes.quantile(torch.tensor([0.25, 0.5, 0.75]), 0).contiguous()
    return middle.clone(), ((high - low) / 1.35).clamp(min=0.05)


def squashed(shapes: torch.Tensor, middle: torch.Tensor, spread: torch.Tensor) -> torch.Tensor:
    """In standard deviations, but never beyond two, which keeps tracking errors from claiming a class."""
    return 2 * torch.tanh((shapes - middle) / spread / 2)


def _templates(frequencies: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
    """[frequency, candidate]: a peak at each harmonic, and a trough on either side."""
    ratio = frequencies[:, None] / candidates
    distance = (ratio[..., None] - torch.tensor(_HARMONICS)).abs()
    lobes = ((distance < 0.25) + 0.5 * ((distance >= 0.25) & (distance < 0.75))).sum(-1)
    templates = lobes * torch.cos(2 * math.pi * ratio) / ratio.clamp(min=0.25).sqrt()
    return templates / templates.clamp(min=0).norm(dim=0).clamp(min=1e-6)


class SoftPitch(nn.Module):
    window: torch.Tensor
    semitones: torch.Tensor
    templates: torch.Tensor

    def __init__(self, rate: int) -> None:
        super().__init__()
        self.hop, length = round(_HOP * rate), round(_WINDOW * rate)
        self.size = 2 ** math.ceil(math.log2(2 * length))
        octaves = torch.arange(math.log2(_LOWEST), math.log2(min(_HIGHEST, rate / 2)), 1 / _STEPS_AN_OCTAVE)
        frequencies = torch.fft.rfftfreq(self.size, 1 / rate)
        buffers = {"window": torch.hann_window(length), "semitones": 12 * octaves}
        for name, value in (buffers | {"templates": _templates(frequencies, 2**octaves)}).items():
            self.register_buffer(name, value, persistent=False)

    def track(self, waveforms: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Semitones re 1 Hz, and a voicing weight between 0 and 1, each [clip, frame]. Gain changes neither."""
        padded = nn.functional.pad(waveforms, (len(self.window) // 2,) * 2)
        spectra = torch.fft.rfft(padded.unfold(1, len(self.window), self.hop) * self.window, self.size)
        power = spectra.real.square() + spectra.imag.square()
        power = power / (power.sum(2).amax(1)[:, None, None] + 1e-12)
        magnitude = (power + 1e-9).sqrt()
        strength = (magnitude / magnitude.norm(dim=2, keepdim=True)) @ self.templates
        belief = (_SHARPNESS * strength).softmax(2)
        loud = power.sum(2) / (power.sum(2) + 0.03)
        periodic = torch.sigmoid(15 * ((belief * strength).sum(2) - 0.5))
        return belief @ self.semitones, loud * periodic

    def of_clips(self, waveforms: np.ndarray) -> torch.Tensor:
        return torch.cat([self(chunk) for chunk in torch.from_numpy(waveforms).float().split(_CHUNK)])

    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        """[clip, (height, slope, curvature)] in semitones: Legendre coefficients over the voiced span."""
        semitones, weight = self.track(waveforms)
        with torch.no_grad():
            # Frames far from the clip's commonest pitch are noise, creak or octave errors.
            nearness = torch.exp(-(((semitones[:, None] - semitones[..., None]) / _REACH) ** 4))
            centre = (weight * (nearness @ weight[..., None])[..., 0]).argmax(1)
            weight = weight * nearness[torch.arange(len(centre), device=centre.device), centre] + 1e-6
        weight = weight / weight.sum(1, keepdim=True)
        time = 2 * (weight.cumsum(1) - weight / 2) - 1
        basis = torch.stack([torch.ones_like(time), 3**0.5 * time, 5**0.5 * (1.5 * time**2 - 0.5)], dim=2)
        height = (weight * semitones).sum(1, keepdim=True)
        shape = (basis[..., 1:] * (weight * (semitones - height))[..., None]).sum(1)
        return torch.cat([height, shape], dim=1)
