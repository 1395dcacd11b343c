"""What the aligner hears in a recording: a CTC model's letter probabilities, and a spectrum every 10 ms."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save
from scipy.fft import dct
from scipy.ndimage import minimum_filter1d
from scipy.special import log_softmax
from transformers.audio_utils import mel_filter_bank

from tonebook import audio
from tonebook.cache import cache_entry, cache_root, code_digest, digest, is_intact
from tonebook.errors import InputError
from tonebook.networks.architectures import NETWORK_LIBRARIES, NETWORK_SOURCES, speech_checkpoint
from tonebook.networks.devices import arithmetic
from tonebook.progress import progress

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
ALPHABET = "abcdefghijklmnopqrstuvwxyz"
BLANK = len(ALPHABET)
STEP = 0.01  # Seconds. Spectral frame i covers i * STEP to (i + 1) * STEP; a letter frame covers two.
_HOP, _WINDOW, _CEPSTRA = 160, 400, 20
_LETTER_HOP = 2 * _HOP
_PASS, _OVERLAP = 1000 * _LETTER_HOP, 100 * _LETTER_HOP
_SHORTEST, _BATCH = 3 * _LETTER_HOP, 60 * audio.RATE
_MARGIN, _SHORTEST_SOUND = 12, 7  # Frames of 20 ms, and of 10 ms.
_SURELY_SOUND = 15  # Below the loud frames' first cepstrum: about 10 dB.
_SILENCE = log_softmax(np.append(np.zeros(BLANK), 15)).astype(np.float32)
_PRECISION = "bfloat16"  # Where the hardware has it.


class Evidence(NamedTuple):
    letters: np.ndarray  # [20 ms frame, 27] log probabilities: the alphabet, then the blank.
    cepstra: np.ndarray  # [10 ms frame, 20].


class Stretch(NamedTuple):
    path: Path
    audio_digest: str
    frames: tuple[int, int] | None  # From and to, in steps of 10 ms. None is the whole recording.


@cache
def _mel_bands() -> torch.Tensor:
    return torch.from_numpy(mel_filter_bank(257, 40, 60, 7600, audio.RATE, mel_scale="htk")).float()


def cepstra_of(samples: np.ndarray) -> np.ndarray:
    bands = _mel_bands()
    margin = (_WINDOW - _HOP) // 2
    padded = torch.from_numpy(np.pad(samples, (margin + 1, margin), mode="reflect"))
    frames = (padded[1:] - 0.97 * padded[:-1]).unfold(0, _WINDOW, _HOP)
    window = torch.hann_window(_WINDOW)
    power = torch.cat([torch.fft.rfft(part * window, 512).abs().square() @ bands for part in frames.split(6000)])
    # A floor makes digital silence, a quiet room and a noise gate look alike.
    floor = 1e-5 * np.quantile(power.mean(dim=1).numpy(), 0.95) + 1e-20
    return np.ascontiguousarray(dct(np.log(power.numpy() + floor), norm="ortho")[:, :_CEPSTRA], np.float32)


def is_loud(cepstra: np.ndarray) -> np.ndarray:
    level = cepstra[:, 0]
    quiet, loud = np.quantile(level, [0.05, 0.95])
    return level >= quiet + 0.35 * (loud - quiet)


def _sounding(cepstra: np.ndarray) -> tuple[int, int]:
    """The first and last 20 ms frame that may hold speech, with a margin. A click is too short to count."""
    is_sound = is_loud(cepstra) | (cepstra[:, 0] > np.quantile(cepstra[:, 0], 0.95) - _SURELY_SOUND)
    frames = np.flatnonzero(minimum_filter1d(is_sound, _SHORTEST_SOUND)) // 2
    return (max(frames[0] - _MARGIN, 0), frames[-1] + _MARGIN) if len(frames) else (0, len(cepstra))


class Listener:
    """Computes each recording's evidence once, and keeps it in the cache."""

    def __init__(self, model: str | Path) -> None:
        self.checkpoint = speech_checkpoint(model)
        code = code_digest((*NETWORK_SOURCES, "alignment/evidence.py"), NETWORK_LIBRARIES)
        self.recipe = digest(self.checkpoint.digest, code, arithmetic(_PRECISION))

    @cached_property
    def _network(self) -> tuple[Any, list[int], list[int]]:
        from transformers import Wav2Vec2CTCTokenizer

        from tonebook.networks.speech import ctc_network

        config, folder = self.checkpoint.config, self.checkpoint.folder
        refusal = InputError(
            f"Model {self.checkpoint.name!r} cannot align. Use a CTC model with 20 ms frames whose "
            f"vocabulary has the letters a to z, such as {DEFAULT_MODEL!r}."
        )
        if not (folder / "vocab.json").is_file() or np.prod(config.get("conv_stride", 0)) != _LETTER_HOP:
            raise refusal
        tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(folder)
        vocabulary = {token.lower(): index for token, index in tokenizer.get_vocab().items()}
        if not set(ALPHABET) <= set(vocabulary):
            raise refusal
        network = ctc_network(self.checkpoint, _PRECISION)
        silent = [tokenizer.pad_token_id, *([vocabulary["|"]] if "|" in vocabulary else [])]
        return network, [vocabulary[letter] for letter in ALPHABET], silent

    def _letters(self, clips: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        network, letters, silent = self._network
        starts = [range(0, len(clip), _PASS) for clip in clips]
        heard = [
            clip[max(at - _OVERLAP, 0) : at + _PASS + _OVERLAP]
            for clip, own in zip(clips, starts, strict=True)
            for at in own
        ]
        passes = (each.cpu().numpy() for each in network.logits(heard))
        for own in starts:
            logits = np.concatenate(
                [next(passes)[min(at, _OVERLAP) // _LETTER_HOP :][: _PASS // _LETTER_HOP] for at in own]
            )
            merged = np.column_stack([logits[:, letters], np.logaddexp.reduce(logits[:, silent], axis=1)])
            yield np.ascontiguousarray(log_softmax(merged, axis=1), np.float32)

    def _heard(self, clips: Sequence[np.ndarray]) -> Iterator[Evidence]:
        """The model is spared the silence at each end, which is a third of a usual clip."""
        spectra = list(map(cepstra_of, clips))
        spans = list(map(_sounding, spectra))
        inner = [
            clip[first * _LETTER_HOP : last * _LETTER_HOP] for clip, (first, last) in zip(clips, spans, strict=True)
        ]
        for cepstra, (first, _), heard in zip(spectra, spans, self._letters(inner), strict=True):
            letters = np.tile(_SILENCE, (len(cepstra) // 2, 1))
            letters[first : first + len(heard)] = heard
            yield Evidence(letters, cepstra)

    def _entry(self, stretch: Stretch) -> Path:
        name = digest(stretch.audio_digest, stretch.frames) if stretch.frames else stretch.audio_digest
        return cache_root() / "evidence" / self.recipe[:32] / f"{name[:32]}.safetensors"

    def listen(self, stretches: Sequence[Stretch]) -> None:
        """Put in the cache whatever evidence is not there whole. Several stretches go through the model together."""
        missing = [stretch for stretch in stretches if not is_intact(self._entry(stretch))]
        read = lru_cache(1)(audio.read)
        batch: dict[Stretch, np.ndarray] = {}
        for stretch in progress(missing, "Listening", unit=" utterances"):
            first, last = (frame * _HOP for frame in stretch.frames) if stretch.frames else (0, None)
            clip = read(stretch.path)[first:last]
            batch[stretch] = np.pad(clip, (0, max(_SHORTEST - len(clip), 0)))
            if sum(map(len, batch.values())) >= _BATCH or stretch is missing[-1]:
                for each, evidence in zip(batch, self._heard(list(batch.values())), strict=True):
                    with cache_entry(self._entry(each)) as partial:
                        partial.write_bytes(save(evidence._asdict()))
                batch = {}

    def evidence(self, stretch: Stretch) -> Evidence:
        """Of a stretch that `listen` was given."""
        return Evidence(**load_file(self._entry(stretch)))
