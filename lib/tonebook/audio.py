"""Recordings as mono float32 samples at 16 kHz, whatever their format, rate and channels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tonebook.errors import InputError

RATE = 16_000
SUFFIXES = {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff"}
LONGEST_HOURS = 6
SHORTEST = 0.06  # Seconds: Praat needs three periods of the lowest pitch.
_BLOCK = 1 << 20


@contextmanager
def _opened(path: str | Path) -> Iterator[soundfile.SoundFile]:
    try:
        with soundfile.SoundFile(path) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"{path} cannot be read as audio ({error.error_string.rstrip('.')}). "
            "Export it again as WAV or FLAC, or remove it."
        ) from error


def _mono_blocks(sound: soundfile.SoundFile, path: str | Path) -> Iterator[np.ndarray]:
    if sound.frames > LONGEST_HOURS * 3600 * sound.samplerate:
        raise InputError(f"{path} is damaged or longer than {LONGEST_HOURS} hours. Export it again, in shorter parts.")
    # libsndfile's MP3 decoder loses its place between reads, so MP3 is read in one piece.
    size = -1 if sound.format == "MP3" else _BLOCK
    while len(block := sound.read(size, dtype="float32", always_2d=True)):
        mono = block @ np.full(sound.channels, 1 / sound.channels, np.float32) if sound.channels > 1 else block[:, 0]
        if not np.isfinite(mono).all():
            raise InputError(f"{path} holds samples that are not numbers. Export it again, or remove it.")
        yield mono


def checked_duration(path: Path) -> float:
    """Seconds of usable audio. Decodes it all, since a damaged file's header may be sound."""
    with _opened(path) as sound:
        blocks = [(len(block), block.any()) for block in _mono_blocks(sound, path)]
        seconds: float = sum(length for length, _ in blocks) / sound.samplerate
    if seconds < SHORTEST:
        raise InputError(
            f"{path} is too short: {seconds * 1000:.0f} ms, where analysis needs {SHORTEST * 1000:.0f} ms. "
            "Cut it with more context, or remove it."
        )
    if not any(sounding for _, sounding in blocks):
        raise InputError(f"{path} holds only digital silence. Export it again, or remove it.")
    return seconds


def read(path: str | Path) -> np.ndarray:
    """The whole recording, [sample]. Channels are averaged."""
    with _opened(path) as sound:
        blocks = _mono_blocks(sound, path)
        if sound.samplerate == RATE:
            parts = list(blocks)
        else:
            resampler = soxr.ResampleStream(sound.samplerate, RATE, 1, dtype="float32")
            parts = [resampler.resample_chunk(block) for block in blocks]
            parts.append(resampler.resample_chunk(np.empty(0, np.float32), last=True))
    return np.concatenate([np.empty(0, np.float32), *parts])


def excerpt(samples: np.ndarray, span: Sequence[float]) -> np.ndarray:
    """The samples between two times in seconds."""
    return samples[max(round(span[0] * RATE), 0) : round(span[1] * RATE)]
