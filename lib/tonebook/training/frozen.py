"""What a model's frozen layers make of each clip, computed once and kept on disk as [frame, dimension]."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch

from tonebook.cache import code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.encoders.speech import encode_utterances
from tonebook.feature_store import Features, store_array
from tonebook.networks.architectures import MODEL_CLASSES, NETWORK_LIBRARIES, NETWORK_SOURCES
from tonebook.networks.checkpoints import Checkpoint
from tonebook.networks.devices import arithmetic
from tonebook.training.clips import Clip, array_path, kept_arrays
from tonebook.training.top import WHOLE

FROZEN_SOURCES = (*NETWORK_SOURCES, "training/frozen.py")
# Kept apart, because a clip's last digits depend on the clips encoded with it, and training magnifies them.
Use = Literal["training", "testing"]


def _recipe(checkpoint: Checkpoint, layer: int, use: Use, precision: str) -> str:
    code = code_digest(FROZEN_SOURCES, NETWORK_LIBRARIES)
    return digest("frozen", use, checkpoint.digest, layer, arithmetic(precision), code)


def frozen_output(clips: Sequence[Clip], checkpoint: Checkpoint, layer: int, use: Use, precision: str) -> list[Path]:
    """For each clip, a file of what enters the block after `layer`, or of the spectral features for `WHOLE`."""

    @cache
    def network() -> Any:
        from tonebook.networks.speech import SpeechNetwork

        class_name, blocks = MODEL_CLASSES[checkpoint.config["model_type"]], max(layer, 0) + 1
        return SpeechNetwork(checkpoint, class_name, unpadded=True, blocks=blocks, precision=precision)

    def compute(shard: list[Clip]) -> Iterator[np.ndarray]:
        if layer == WHOLE:
            return (network().spectral_features(clip.samples()).cpu().numpy() for clip in shard)
        return (states[layer].cpu().numpy() for states in network().hidden_states([clip.samples() for clip in shard]))

    return kept_arrays(clips, compute, recipe=_recipe(checkpoint, layer, use, precision), name="Frozen layers")


def encode_parent(corpus: Corpus, checkpoint: Checkpoint, layer: int, precision: str) -> Features:
    """`encode`, which keeps the frozen output on its way, so that testing a fine-tuning need not run it again."""
    recipe = _recipe(checkpoint, layer, "testing", precision)

    def keep(utterance: Utterance, states: torch.Tensor) -> None:
        store_array(array_path(Clip.of(utterance), recipe), states[layer].cpu().numpy())

    return encode_utterances(utterances(corpus), checkpoint, "unpadded", precision=precision, on_states=keep)
