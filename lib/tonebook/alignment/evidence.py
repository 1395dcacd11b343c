"""What the aligner hears in a recording: a CTC model's letter probabilities, and a spectrum every 10 ms."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file, save
from scipy.fft import dct
from scipy.special import log_softmax
from transformers.audio_utils import mel_filter_bank

from tonebook import audio
from tonebook.cache import cache_entry, cache_root, code_digest, digest, is_intact
from tonebook.errors import InputError
from tonebook.networks.architectures import NETWORK_LIBRARIES, NETWORK_SOURCES, speech_checkpoint

DEFAULT_MODEL = "facebook/wav2vec2-base-960h"
ALPHABET = "abcdefghijklmnopqrstuvwxyz"
BLANK = len(ALPHABET)
STEP = 0.01  # Seconds. Spectral frame i covers i * STEP to (i + 1) * STEP; a letter frame covers two.
_HOP, _WINDOW, _CEPSTRA = 160, 400, 20
_LETTER_HOP = 2 * _HOP
_PASS, _OVERLAP = 1000 * _LETTER_HOP, 100 * _LETTER_HOP


class Evidence(NamedTuple):
    letters: np.ndarray  # [20 ms frame, 27] log probabilities: the alphabet, then the blank.
    cepstra: np.ndarray  # [10 ms frame, 20].


def cepstra_of(samples: np.ndarray) -> np.ndarray:
    bands = torch.from_numpy(mel_filter_bank(257, 40, 60, 7600, audio.RATE, mel_scale="htk")).float()
    margin = (_WINDOW - _HOP) // 2
    padded = torch.from_numpy(np.pad(samples, (margin + 1, margin), mode="reflect"))
    frames = (padded[1:] - 0.97 * padded[:-1]).unfold(0, _WINDOW, _HOP)
    window = torch.hann_window(_WINDOW)
    power = torch.cat([torch.fft.rfft(part * window, 512).abs().square() @ bands for part in frames.split(6000)])
    # A floor makes digital silence, a quiet room and a noise gate look alike.
    floor = 1e-5 * np.quantile(power.mean(dim=1).numpy(), 0.95) + 1e-20
    return np.ascontiguousarray(dct(np.log(power.numpy() + floor), norm="ortho")[:, :_CEPSTRA], np.float32)


class Listener:
    """Computes each recording's evidence once, and keeps it in the cache."""

    def __init__(self, model: str | Path) -> None:
        self.checkpoint = speech_checkpoint(model)
        code = code_digest((*NETWORK_SOURCES, "alignment/evidence.py"), NETWORK_LIBRARIES)
        self.recipe = digest(self.checkpoint.digest, code)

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
        network = ctc_network(self.checkpoint)
        silent = [tokenizer.pad_token_id, *([vocabulary["|"]] if "|" in vocabulary else [])]
        return network, [vocabulary[letter] for letter in ALPHABET], silent

    def _letters(self, samples: np.ndarray) -> np.ndarray:
        network, letters, silent = self._network
        passes = []
        for start in range(0, len(samples), _PASS):
            run_in = min(start, _OVERLAP)
            heard = samples[start - run_in : start + _PASS + _OVERLAP]
            logits = network.outputs(heard, hidden_states=False).logits[0].cpu().numpy()
            passes.append(logits[run_in // _LETTER_HOP :][: _PASS // _LETTER_HOP])
        logits = np.concatenate(passes)
        merged = np.column_stack([logits[:, letters], np.logaddexp.reduce(logits[:, silent], axis=1)])
        return np.ascontiguousarray(log_softmax(merged, axis=1), np.float32)

    def hear(self, path: Path, audio_digest: str) -> Evidence:
        kept = cache_root() / "evidence" / self.recipe[:32] / f"{audio_digest[:32]}.safetensors"
        if not is_intact(kept):
            samples = audio.read(path)
            with cache_entry(kept) as partial:
                partial.write_bytes(save({"letters": self._letters(samples), "cepstra": cepstra_of(samples)}))
        return Evidence(**load_file(kept))
