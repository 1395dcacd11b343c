"""Recordings as mono float32 samples at 16 kHz, whatever their format, rate and channels.

A path that ends in `#channel=2` stands for one channel of a file, so the choice goes wherever the path does.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import soundfile
import soxr
from av.container import InputContainer

from tonebook.cache import digest, file_digest
from tonebook.errors import InputError

RATE = 16_000
_DEMUXERS = {".sph": "nistsphere", ".m4a": "mov", ".aac": "aac", ".webm": "webm", ".wma": "asf", ".amr": "amr"}
SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".ogg", ".oga", ".opus", ".mp3", *_DEMUXERS)  # The most faithful first.
LONGEST_HOURS = 6
SHORTEST = 0.06  # Seconds: Praat needs three periods of the lowest pitch.
_BLOCK = 1 << 20
_MP3_FRAME = 1152
_CHANNEL = re.compile(r"(.*)#channel=(\d+)", re.DOTALL)
Blocks = Iterator[np.ndarray]  # Each is [sample, channel].


def with_channel(path: Path, channel: int | None) -> Path:
    """The path of one channel, counted from 1. With none, of them all."""
    return Path(f"{file_of(path)}#channel={channel}") if channel else file_of(path)


def file_of(path: str | Path) -> Path:
    return Path(match[1] if (match := _CHANNEL.fullmatch(str(path))) else path)


def channel_of(path: str | Path) -> int | None:
    return int(match[2]) if (match := _CHANNEL.fullmatch(str(path))) else None


def digest_of(path: str | Path) -> str:
    """Of the file's bytes, and of the channel if one is chosen."""
    content = file_digest(file_of(path))
    return digest(content, channel) if (channel := channel_of(path)) else content


@contextmanager
def _demuxed(file: Path) -> Iterator[tuple[InputContainer, int]]:
    """The file as FFmpeg opens it, and the rate of its first sound track."""
    # With its format named, FFmpeg cannot take the file for a playlist and open what that lists.
    with av.open(str(file.absolute()), "r", format=_DEMUXERS.get(file.suffix.lower(), "mp3")) as media:
        codec = media.streams.audio[0].codec_context if media.streams.audio else None
        if not codec or not codec.sample_rate:
            raise InputError(f"{file} cannot be read as audio (it has no sound track). Export it again, or remove it.")
        yield media, codec.sample_rate


def _ffmpeg_blocks(media: InputContainer, rate: int) -> Blocks:
    floats = av.AudioResampler("fltp", rate=rate, frame_size=_BLOCK // 16)
    for frame in chain(media.decode(audio=0), [None]):
        yield from (each.to_ndarray().T for each in floats.resample(frame))


def _libsndfile_blocks(sound: soundfile.SoundFile) -> Blocks:
    # libsndfile's MP3 decoder loses its place between reads, so MP3 is read in one piece.
    while len(block := sound.read(-1 if sound.format == "MP3" else _BLOCK, dtype="float32", always_2d=True)):
        yield block


def _would_stop_early(sound: soundfile.SoundFile, file: Path) -> bool:
    """Without a Xing header, libsndfile guesses an MP3's length from its first frame, and reads no further."""
    if sound.format != "MP3":
        return False
    with _demuxed(file) as (media, _):
        stream = media.streams.audio[0]
        seconds = sum(packet.duration or 0 for packet in media.demux(stream)) * (stream.time_base or 0)
        padding = 3 * _MP3_FRAME if stream.start_time else 0  # Which a header tells decoders to leave out.
    return bool(seconds * sound.samplerate - sound.frames > padding + _MP3_FRAME / 2)


def _too_long(file: Path) -> InputError:
    return InputError(f"{file} is damaged or longer than {LONGEST_HOURS} hours. Export it again, in shorter parts.")


def _checked(blocks: Blocks, rate: int, path: str | Path) -> Blocks:
    channel, file, length = channel_of(path), file_of(path), 0
    for block in blocks:
        if (length := length + len(block)) > LONGEST_HOURS * 3600 * rate:
            raise _too_long(file)
        if channel and channel > block.shape[1]:
            raise InputError(f"{file} has no channel {channel}, only {block.shape[1]}. Change `channel`.")
        chosen = block[:, [channel - 1]] if channel else block
        if not np.isfinite(chosen).all():
            raise InputError(f"{file} holds samples that are not numbers. Export it again, or remove it.")
        yield chosen


@contextmanager
def _decoded(path: str | Path) -> Iterator[tuple[int, Blocks]]:
    """The rate, and the samples of the chosen channel or else of all."""
    file = file_of(path)
    try:
        if file.suffix.lower() not in _DEMUXERS:
            with soundfile.SoundFile(file) as sound:
                if not _would_stop_early(sound, file):
                    if sound.frames > LONGEST_HOURS * 3600 * sound.samplerate:
                        raise _too_long(file)
                    yield sound.samplerate, _checked(_libsndfile_blocks(sound), sound.samplerate, path)
                    return
        with _demuxed(file) as (media, rate):
            yield rate, _checked(_ffmpeg_blocks(media, rate), rate, path)
    except (soundfile.LibsndfileError, av.FFmpegError) as error:
        cause = error.strerror if isinstance(error, av.FFmpegError) else error.error_string.rstrip(".")
        raise InputError(
            f"{file} cannot be read as audio ({cause}). Export it again as WAV or FLAC, or remove it."
        ) from error


class _Mixer:
    """Averages channels, and keeps their sums of products."""

    def __init__(self) -> None:
        self.products = np.zeros((1, 1))

    def mono(self, block: np.ndarray) -> np.ndarray:
        if (channels := block.shape[1]) == 1:
            return block[:, 0]
        self.products = self.products + block.T @ block
        return block @ np.full(channels, 1 / channels, np.float32)

    @property
    def instead(self) -> int | None:
        """The loudest channel, if their sum has under half the power that unrelated channels would give."""
        cancels = self.products.sum() < self.products.trace() / 2
        return int(self.products.diagonal().argmax()) + 1 if cancels else None

    @property
    def are_unlike(self) -> bool:
        """Whether some channel that is not all but silent has little in common with the loudest."""
        power = self.products.diagonal()
        shared = self.products[power.argmax()] ** 2 / (power * power.max() + 1e-30)
        return bool(((shared < 0.25) & (power > power.max() / 100)).any())


class Survey(NamedTuple):
    duration: float  # Seconds.
    content: str  # Equal for equal samples, whatever file holds them.
    channels: int
    are_unlike: bool  # The averaged channels hold different signals.
    instead: int | None  # The channel that is read, because their average would cancel.


def survey(path: Path) -> Survey:
    """Decodes it all, since a damaged file's header may be sound."""
    mixer, length, is_silent = _Mixer(), 0, True
    with _decoded(path) as (rate, blocks):
        content = hashlib.sha256(str(rate).encode())
        for mono in map(mixer.mono, blocks):
            content.update(np.ascontiguousarray(mono).data)
            length, is_silent = length + len(mono), is_silent and not mono.any()
    if mixer.instead:
        return survey(with_channel(path, mixer.instead))._replace(instead=mixer.instead)
    if (seconds := length / rate) < SHORTEST:
        raise InputError(
            f"{path} is too short: {seconds * 1000:.0f} ms, where analysis needs {SHORTEST * 1000:.0f} ms. "
            "Cut it with more context, or remove it."
        )
    if is_silent:
        raise InputError(f"{path} holds only digital silence. Export it again, or remove it.")
    return Survey(seconds, content.hexdigest(), len(mixer.products), mixer.are_unlike, None)


def rate_of(path: str | Path) -> int:
    """The file's own sampling rate, in hertz."""
    with _decoded(path) as (rate, _):
        return rate


def read(path: str | Path, rate: int = RATE) -> np.ndarray:
    """The whole recording, [sample]. Channels are averaged, unless one is chosen or they would cancel."""
    mixer = _Mixer()
    with _decoded(path) as (own_rate, blocks):
        if own_rate == rate:
            parts = list(map(mixer.mono, blocks))
        else:
            resampler = soxr.ResampleStream(own_rate, rate, 1, dtype="float32")
            parts = [resampler.resample_chunk(mixer.mono(block)) for block in blocks]
            parts.append(resampler.resample_chunk(np.empty(0, np.float32), last=True))
    if mixer.instead:
        return read(with_channel(Path(path), mixer.instead), rate)
    return np.concatenate([np.empty(0, np.float32), *parts])


def excerpt(samples: np.ndarray, span: Sequence[float]) -> np.ndarray:
    """The samples between two times in seconds."""
    return samples[max(round(span[0] * RATE), 0) : round(span[1] * RATE)]
