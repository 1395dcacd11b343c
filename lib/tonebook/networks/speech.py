"""One face for every speech architecture: samples in; hidden states and their times out."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from tonebook.audio import RATE
from tonebook.errors import InputError
from tonebook.networks.architectures import MODEL_CLASSES
from tonebook.networks.checkpoints import Checkpoint, load_weights, reading_config
from tonebook.networks.devices import chosen_device, computing_in, precision_that_runs
from tonebook.networks.inference import for_inference
from tonebook.networks.inputs import Inputs
from tonebook.networks.packing import can_pack, frame_geometry, packed_states
from tonebook.networks.self_check import SelfCheck
from tonebook.networks.whisper import whisper_states

_FILTERBANK_HOP, _FILTERBANK_WIDTH = 160, 400  # Samples. w2v-BERT's feature extractor fixes both.


def _untrained(checkpoint: Checkpoint, model_class: Any, seed: int) -> Any:
    with torch.random.fork_rng(devices=[]), reading_config(checkpoint):
        torch.default_generator.manual_seed(seed)
        return model_class(model_class.config_class.from_pretrained(checkpoint.folder)).eval()


class SpeechNetwork:
    """Layer 0 is the first transformer block's input, and layer n the output of block n.

    `raw` feeds it the bare waveform, `unpadded` spares Whisper its padding, and `blocks` keeps only so many of
    the first. Outputs are float32 in either precision.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        class_name: str,
        *,
        raw: bool = False,
        unpadded: bool = False,
        precision: str = "float32",
        untrained_seed: int | None = None,
        blocks: int | None = None,
    ) -> None:
        model_class = getattr(transformers, class_name)
        self._device, self.precision = chosen_device(), precision_that_runs(precision)
        self._padding: dict[str, Any] = {}
        self._is_whisper = checkpoint.is_whisper
        if untrained_seed is None:
            model = load_weights(checkpoint, model_class, part="encoder." if self._is_whisper else "")
        else:
            model = _untrained(checkpoint, model_class, untrained_seed)
        self._inputs = Inputs(checkpoint, raw=raw)
        self._extractor, self._rate = self._inputs.extractor, self._inputs.rate
        if self._is_whisper:
            model = model.encoder
            # Its frames are centred on multiples of the stride, so they need no run-in.
            self._stride, self._width = self._extractor.hop_length * model.conv2.stride[0], 0
            if unpadded:
                self._padding = {"padding": "longest", "pad_to_multiple_of": self._stride}
        elif checkpoint.config["model_type"] == "wav2vec2-bert":
            self._stride = _FILTERBANK_HOP * self._extractor.stride
            self._width = self._stride - _FILTERBANK_HOP + _FILTERBANK_WIDTH
            self._padding = {"pad_to_multiple_of": None}  # Or it may add a frame that needs a mask.
        else:
            self._stride, self._width = frame_geometry(model.config)
        if class_name.endswith("ForCTC") and getattr(model.config, "add_adapter", False):
            self._stride *= model.config.adapter_stride**model.config.num_adapter_layers  # The logits' own.
        if blocks is not None:
            encoder = model if self._is_whisper else model.base_model.encoder
            encoder.layers = encoder.layers[:blocks]
        self._model = for_inference(model, self.precision)
        self._can_pack = can_pack(self._model.base_model, SelfCheck(self._device, self.precision))

    @property
    def shortest(self) -> float:
        """Seconds of audio that make one frame."""
        return max(self._width, self._stride + 1 if self._padding else 1) / self._rate

    def frame_times(self, frames: int) -> np.ndarray:
        """Each frame's centre, in seconds."""
        return (np.arange(frames) * self._stride + self._width / 2) / self._rate

    def _prepared(self, samples: np.ndarray) -> torch.Tensor:
        if self._is_whisper and len(samples) > self._extractor.chunk_length * RATE + 1:
            raise InputError(f"This Whisper hears {self._extractor.chunk_length} s at most. Use shorter recordings.")
        return self._inputs(samples, **self._padding)

    @torch.inference_mode()
    def outputs(self, samples: np.ndarray, *, hidden_states: bool) -> Any:
        """The model's own output for one utterance alone: padding would change wav2vec2's features."""
        inputs = self._prepared(samples)[None].to(self._device)
        with computing_in(self.precision, self._device):
            outputs = self._model(inputs, output_hidden_states=hidden_states)
        if "logits" in outputs:
            outputs.logits = outputs.logits.float()
        return outputs

    def _states_alone(self, samples: np.ndarray) -> torch.Tensor:
        if not self._is_whisper:
            return torch.cat(self.outputs(samples, hidden_states=True).hidden_states).float()
        mel, frames = self._prepared(samples)[None].to(self._device), -(-len(samples) // self._stride)
        with computing_in(self.precision, self._device):
            return torch.cat(whisper_states(self._model, mel, frames))

    @torch.inference_mode()
    def hidden_states(self, utterances: Sequence[np.ndarray]) -> Iterator[torch.Tensor]:
        """[layer, frame, dimension] for each utterance's samples, without the frames of Whisper's padding."""
        if self._can_pack:
            yield from packed_states(self._model.base_model, list(map(self._prepared, utterances)), self.precision)
        else:
            yield from map(self._states_alone, utterances)

    @torch.inference_mode()
    def spectral_features(self, samples: np.ndarray) -> torch.Tensor:
        """[frame, feature]: Whisper's log-mel frames in pairs, or the output of wav2vec2's convolutions."""
        prepared = self._prepared(samples)
        if self._is_whisper:
            return prepared.T.reshape(-1, 2 * len(prepared))
        with computing_in(self.precision, self._device):
            return self._model.feature_extractor(prepared[None].to(self._device))[0].T.float()

    @torch.inference_mode()
    def logits(self, utterances: Sequence[np.ndarray]) -> Iterator[torch.Tensor]:
        """[frame, token] for each utterance's samples, from a `ctc_network`."""
        if not self._can_pack or self._model.config.add_adapter:
            yield from (self.outputs(samples, hidden_states=False).logits[0] for samples in utterances)
            return
        for states in self.hidden_states(utterances):
            with computing_in(self.precision, self._device):
                logits = self._model.lm_head(states[-1])
            yield logits.float()


def ctc_network(checkpoint: Checkpoint, precision: str = "float32") -> SpeechNetwork:
    """The model with its CTC head, whose outputs have `logits`."""
    class_name = MODEL_CLASSES[checkpoint.config["model_type"]].replace("Model", "ForCTC")
    return SpeechNetwork(checkpoint, class_name, precision=precision)
