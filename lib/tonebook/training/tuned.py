"""Use a fine-tuned model: its error rates, its layers by syllable, and a folder that transformers can read."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Self

import jiwer
import numpy as np
import pandas as pd
import safetensors.torch
import torch

from tonebook.cache import code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.encoders.speech import frames_by_time, pool
from tonebook.errors import InputError, listing
from tonebook.feature_store import Features, stored_by_shard
from tonebook.networks.architectures import NETWORK_LIBRARIES
from tonebook.networks.checkpoints import Checkpoint, load_feature_extractor
from tonebook.networks.devices import arithmetic, chosen_device, computing_in
from tonebook.networks.inference import for_inference
from tonebook.networks.packing import frame_geometry
from tonebook.ownership import owned_folder
from tonebook.progress import progress
from tonebook.training.clips import Clip
from tonebook.training.export import save_wav2vec2, save_whisper
from tonebook.training.frozen import FROZEN_SOURCES, encode_parent, frozen_output
from tonebook.training.heard import write_heard
from tonebook.training.spelling import BOUNDARY, is_tone_mark, spell
from tonebook.training.top import WHOLE, Top, load_body

_SOURCES = (*FROZEN_SOURCES, "training/tuned.py", "training/top.py", "training/fronts.py", "encoders/speech.py")


def error_rate(references: list[list[str]], guesses: list[list[str]], *, marks: bool) -> float:
    """Edits for each tone mark, or else for each letter."""

    def only(symbols: list[str]) -> str:
        return " ".join(symbol for symbol in symbols if symbol != BOUNDARY and is_tone_mark(symbol) == marks)

    pairs = [(only(said), only(guess)) for said, guess in zip(references, guesses, strict=True) if only(said)]
    return jiwer.wer([said for said, _ in pairs], [guess for _, guess in pairs]) if pairs else np.nan


def _loaded(path: Path) -> torch.Tensor:
    return torch.from_numpy(np.load(path))[None].to(chosen_device())


@dataclass(frozen=True, repr=False)
class FineTuned:
    """What `fine_tune` returns. Its `log` has the `loss` at each `step`.

    Layers 0 to `frozen` are the parent's. It is -1 if the whole model was trained.
    """

    parent: Checkpoint
    top: Top
    frozen: int
    symbols: list[str]
    tones: bool
    precision: str
    clips: list[Clip]  # Those trained on.
    too_fast: int  # Clips left out, for having more symbols than frames.
    log: pd.DataFrame
    checkpoints: dict[int, Path]  # By step.

    def at(self, step: int) -> Self:
        """The model as it was earlier in its training.

        :param step: one of `checkpoints`, which the setting of that name asks for.
        :returns: another `FineTuned`.
        """
        if not (kept := [each for each, path in self.checkpoints.items() if path.is_file()]) or step not in kept:
            remedy = f"Choose from {listing(kept)}." if kept else "Train with the setting `checkpoints`."
            raise InputError(f"There is no checkpoint of step {step}. {remedy}")
        top = deepcopy(self.top)
        top.load_state_dict(safetensors.torch.load_file(self.checkpoints[step]))
        return replace(self, top=top, log=self.log.head(step))

    def _inputs(self, clips: Sequence[Clip]) -> list[Path]:
        return frozen_output(clips, self.parent, self.frozen, "testing", self.precision)

    def _for_inference(self) -> Top:
        import transformers

        top = deepcopy(self.top)
        top.config = transformers.PreTrainedConfig()  # It has no convolutions to swap.
        top.front = None  # Tuning would strip the weight norm, whose class the copy shares with the original.
        for_inference(top, self.precision).front = self.top.front
        return top

    def error_rates(self, clips: Sequence[Clip]) -> pd.DataFrame:
        """Transcribe speech by greedy decoding, and count the edits that would put it right.

        :param clips: transcribed speech that the model was not trained on.
        :returns: one row of `letter_error_rate` and `tone_error_rate`, as edits for each symbol. The second is
            empty if the targets had no tone marks.
        """
        said, guesses, top = [spell(clip.said, tones=self.tones) for clip in clips], [], self._for_inference()
        for path in progress(self._inputs(clips), "Transcribing"):
            with torch.inference_mode(), computing_in(self.precision, chosen_device()):
                best = top(_loaded(path))[0].argmax(1).tolist()
            guesses.append([self.symbols[number] for number, _ in groupby(best) if number])
        letters, tones = (error_rate(said, guesses, marks=marks) for marks in (False, True))
        return pd.DataFrame({"letter_error_rate": [letters], "tone_error_rate": [tones]})

    def save(self, folder: str | Path) -> Path:
        """Write a `Wav2Vec2ForCTC`, or a Whisper's encoder and `ctc_head`, which any chapter can take as a model.

        :param folder: only files that tonebook wrote there, and that are unchanged, are replaced.
        :returns: the folder.
        """
        body = load_body(self.parent)
        # A `Top` shares its modules with the body that it is made of, so this puts the trained weights in their places.
        (shell := Top(body, self.frozen, len(self.symbols), 0)).load_state_dict(self.top.state_dict())
        vocabulary = {symbol: number for number, symbol in enumerate(self.symbols)}
        with owned_folder(Path(folder)) as partial:
            (save_whisper if self.parent.is_whisper else save_wav2vec2)(body, shell.head, partial, self.parent)
            (partial / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
            write_heard(partial, self.clips, parent=self.parent)
        return Path(folder)

    def encode_trained_layers(self, corpus: Corpus) -> Features:
        """`tonebook.encode` for those layers, at the cost of those alone. The parent's are cached on the way.

        :param corpus: from `load_corpus`.
        :returns: hidden states [syllable, layer, dimension], of the layers above `frozen`.
        """
        import transformers

        if self.frozen != WHOLE:
            encode_parent(corpus, self.parent, self.frozen, self.precision)
        jobs, top = utterances(corpus), self._for_inference()
        extractor = load_feature_extractor(self.parent, transformers.AutoFeatureExtractor)
        if self.parent.is_whisper:
            stride, width = 2 * extractor.hop_length, 0
        else:
            stride, width = frame_geometry(transformers.Wav2Vec2Config.from_pretrained(self.parent.folder))
            top.norm = torch.nn.Identity()  # `tonebook.encode` reads its blocks before any final norm.

        @cache
        def inputs() -> dict[Clip, Path]:
            clips = list(map(Clip.of, jobs))
            return dict(zip(clips, self._inputs(clips), strict=True))

        def compute(shard: list[Utterance]) -> Iterator[np.ndarray]:
            for utterance in shard:
                hidden = _loaded(inputs()[Clip.of(utterance)])
                with torch.inference_mode(), computing_in(self.precision, chosen_device()):
                    states = torch.cat(top.states(hidden)).float()
                times = (np.arange(hidden.shape[1]) * stride + width / 2) / extractor.sampling_rate
                yield pool(states, frames_by_time(utterance.spans, times))

        weights = hashlib.sha256(safetensors.torch.save(self.top.state_dict())).hexdigest()
        origin = {"name": f"{self.parent.origin['name']} (fine-tuned)", "revision": "", "digest": weights}
        origin |= arithmetic(self.precision)
        recipe = digest(self.parent.digest, origin, code_digest(_SOURCES, NETWORK_LIBRARIES))
        return stored_by_shard(jobs, compute, recipe=recipe, origin=origin)
