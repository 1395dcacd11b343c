"""Random changes to a clip that keep its pitch, so that Q cannot go by the vowel, the loudness or the phase."""

import torch
from torch import nn

_KNOTS = 6
_SPREAD = 1.0  # Of the log gain at a knot: about 9 dB.
_NOISE = 0.1


class Altering(nn.Module):
    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        def curve(length: int) -> torch.Tensor:
            knots = torch.randn(len(waveforms), 1, _KNOTS, device=waveforms.device)
            return _SPREAD * nn.functional.interpolate(knots, length, mode="linear", align_corners=True)[:, 0]

        spectra = torch.fft.rfft(waveforms.float())
        response = torch.polar(curve(spectra.shape[1]).exp(), 2 * torch.pi * curve(spectra.shape[1]))
        altered = torch.fft.irfft(spectra * response) * curve(waveforms.shape[1]).exp()
        altered = altered / (altered.abs().amax(1, keepdim=True) + 1e-6)
        return altered + _NOISE * torch.randn_like(altered)
