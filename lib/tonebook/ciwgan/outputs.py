"""What a generator says, and the F0 of that (section 3.2 of the paper)."""

from collections.abc import Iterator

import numpy as np
import parselmouth
import soxr
import torch
from scipy import ndimage

from tonebook.acoustics.pitch import STEP, WIDE_RANGE, PitchRange, fitted_range
from tonebook.ciwgan.networks import LATENT, Generator, latent
from tonebook.ciwgan.training import Ciwgan, Weights

POINTS = 50
_GATE = 10 ** (-30 / 20)  # Of full scale.
_LOWEST_RATE = 4000  # Praat needs several samples to a period.
_CHUNK = 64


def generator_of(weights: Weights, recipe: Ciwgan) -> Generator:
    with torch.device("meta"):
        generator = Generator(recipe.channels)
    generator.load_state_dict({name: value.float() for name, value in weights.items()}, assign=True)
    return generator.to("cuda" if torch.cuda.is_available() else "cpu").requires_grad_(False)


def fixed_inputs(count: int, codes: int, *, value: float, seed: int) -> tuple[torch.Tensor, np.ndarray]:
    """Inputs and their code numbers: each of `count` noise vectors with each code. Every model gets the same."""
    noise = torch.from_numpy(np.random.default_rng(seed).uniform(-1, 1, (count, LATENT - codes))).float()
    numbers = torch.arange(codes).repeat(count)
    return latent(numbers, noise.repeat_interleave(codes, 0), value), numbers.numpy()


def layer_signals(generator: Generator, inputs: torch.Tensor) -> Iterator[list[np.ndarray]]:
    """For each chunk of inputs, every layer's mean over channels, [clip, time]. The last is the waveform."""
    for chunk in inputs.to(generator.dense.weight.device).split(_CHUNK):
        yield [layer.mean(2).cpu().numpy() for layer in generator.layers(chunk)]


def speak(generator: Generator, inputs: torch.Tensor) -> np.ndarray:
    return np.concatenate([layers[-1] for layers in layer_signals(generator, inputs)])


def as_audio(signals: np.ndarray, samples: int) -> np.ndarray:
    """A layer's signals stretched to the output's length by linear interpolation, centred, with a peak of 1."""
    stretched = torch.nn.functional.interpolate(torch.from_numpy(signals)[None], samples, mode="linear")[0].numpy()
    centred = stretched - stretched.mean(axis=1, keepdims=True)
    return centred / np.abs(centred).max(axis=1, keepdims=True).clip(1e-12)


def _contour(waveform: np.ndarray, rate: int, pitch_range: PitchRange) -> np.ndarray:
    if rate < _LOWEST_RATE:
        waveform, rate = soxr.resample(waveform, rate, _LOWEST_RATE), _LOWEST_RATE
    pitch = parselmouth.Sound(waveform.astype(float), rate).to_pitch(STEP, *pitch_range)
    times, f0 = pitch.xs(), pitch.selected_array["frequency"]
    peaks = ndimage.maximum_filter1d(np.abs(waveform), round(2 * STEP * rate))[(times * rate).astype(int)]
    kept = (f0 >= pitch_range.floor) & (f0 <= pitch_range.ceiling) & (peaks > _GATE)
    if kept.sum() < 2:
        return np.full(POINTS, np.nan)
    return np.interp(np.linspace(times[kept][0], times[kept][-1], POINTS), times[kept], f0[kept])


def contours_of(waveforms: np.ndarray, rate: int, pitch_range: PitchRange) -> np.ndarray:
    """[clip, 50] in hertz over the voiced span. A clip with under two voiced frames above the gate is NaN."""
    return np.array([_contour(waveform, rate, pitch_range) for waveform in waveforms])


def range_of(waveforms: np.ndarray, speakers: np.ndarray, rate: int) -> PitchRange:
    """A pitch range that holds each speaker's own."""
    wide = contours_of(waveforms, rate, WIDE_RANGE)
    floors, ceilings = zip(*(fitted_range(wide[speakers == each]) for each in np.unique(speakers)), strict=True)
    return PitchRange(min(floors), min(max(ceilings), rate / 2))
