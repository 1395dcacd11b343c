"""Pool the convolutional layers of a speech model, which come before its transformer, over each syllable."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from tonebook.cache import code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.encoders.speech import frames_by_time, pool
from tonebook.errors import InputError
from tonebook.feature_store import Features, stored
from tonebook.networks.architectures import MODEL_CLASSES, NETWORK_LIBRARIES, NETWORK_SOURCES, speech_checkpoint
from tonebook.networks.checkpoints import Checkpoint, load_weights
from tonebook.networks.devices import chosen_device
from tonebook.networks.inputs import Inputs


def has_convolutions(checkpoint: Checkpoint) -> bool:
    return bool(checkpoint.config["model_type"] != "wav2vec2-bert")


class _FrontEnd:
    """The stock model's convolutions, each with its norm and activation."""

    def __init__(self, checkpoint: Checkpoint, *, raw: bool) -> None:
        import transformers  # Slow, and not needed for a full cache.

        model_class = getattr(transformers, MODEL_CLASSES[checkpoint.config["model_type"]])
        model = load_weights(checkpoint, model_class, part="encoder." * checkpoint.is_whisper)
        self._inputs, self._device = Inputs(checkpoint, raw=raw), chosen_device()
        if checkpoint.is_whisper:
            self._layers = [nn.Sequential(each, nn.GELU()) for each in (model.encoder.conv1, model.encoder.conv2)]
            self._first_centre, self._hop = 0.0, self._inputs.extractor.hop_length
        else:
            self._layers, self._first_centre, self._hop = list(model.feature_extractor.conv_layers), 0.5, 1

    def pooled(self, utterance: Utterance) -> Iterator[np.ndarray]:
        """[unit, 1, channel] for each layer."""
        hidden = torch.atleast_2d(self._inputs(utterance.samples(), padding="longest"))[None].to(self._device)
        centre, hop = self._first_centre, self._hop
        for layer in self._layers:
            hidden = layer.to(self._device)(hidden)
            convolution: Any = next(each for each in layer.modules() if isinstance(each, nn.Conv1d))
            centre += hop * ((convolution.kernel_size[0] - 1) / 2 - convolution.padding[0])
            hop *= convolution.stride[0]
            times = (centre + hop * np.arange(hidden.shape[2])) / self._inputs.rate
            yield pool(hidden.mT, frames_by_time(utterance.spans, times))


def encode_convolutions(corpus: Corpus, model: str | Path, *, raw: bool = False) -> Features:
    """Average each convolutional layer of a speech model over each syllable, in float32. The result is cached.

    :param corpus: from `load_corpus`.
    :param model: as for `encode`, but not a w2v-BERT, which has none. wav2vec2 has seven, and Whisper two.
    :param raw: feed a model that takes a waveform the bare one, as `encoding="published"` does.
    :returns: outputs [syllable, layer, channel], with the first convolution as layer 0. A layer with fewer channels
        than the rest is filled up with zeros.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> tonebook.encode_convolutions(replace(corpus, syllables=corpus.syllables.head(4)), "openai/whisper-tiny")
    <Features: 4 units x 2 layers x 384 dimensions>
    """
    if not has_convolutions(checkpoint := speech_checkpoint(model)):
        raise InputError(f"Model {checkpoint.name!r} has no convolutions before its transformer. Use `encode`.")
    front_end = cache(lambda: _FrontEnd(checkpoint, raw=raw))

    @torch.inference_mode()
    def compute(utterance: Utterance) -> np.ndarray:
        layers = list(front_end().pooled(utterance))
        widest = max(each.shape[2] for each in layers)
        return np.hstack([np.pad(each, ((0, 0), (0, 0), (0, widest - each.shape[2]))) for each in layers])

    sources = (*NETWORK_SOURCES, "encoders/speech.py", "encoders/convolutions.py", "feature_store.py")
    recipe = digest(checkpoint.digest, raw, str(chosen_device()), code_digest(sources, NETWORK_LIBRARIES))
    return stored(utterances(corpus), compute, recipe=recipe, origin=checkpoint.origin)
