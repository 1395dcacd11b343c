"""Pool every layer of a speech model over each syllable (Shen et al., 2024, section 4.3)."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import torch
from joblib import cpu_count
from torch.nn import functional

from tonebook.cache import code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, samples_of, utterances
from tonebook.errors import InputError, suggestion
from tonebook.feature_store import Features, stored_by_shard
from tonebook.networks.architectures import MODEL_CLASSES, NETWORK_LIBRARIES, NETWORK_SOURCES, speech_checkpoint
from tonebook.networks.checkpoints import Checkpoint
from tonebook.networks.devices import arithmetic, chosen_device
from tonebook.networks.packing import PACK_FRAMES, runs

if TYPE_CHECKING:
    from tonebook.networks.speech import SpeechNetwork

ENCODINGS = ("model", "published", "unpadded", "trimmed")
_MARGIN = 0.2  # Seconds that a trimmed utterance keeps at each end.
_GPU_THREADS = 8  # While one has the GPU, the others decode audio and write features.


def frames_by_time(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """[unit, 2] first and past-the-last frame centred in each span; the nearest frame where none is."""
    bounds = np.searchsorted(times.round(6), spans.round(6))  # Rounding noise must not move a frame on an edge.
    empty = bounds[:, 0] == bounds[:, 1]
    nearest = np.abs(times - spans[empty].mean(axis=1, keepdims=True)).argmin(axis=1)
    bounds[empty] = nearest[:, None] + [0, 1]
    return bounds


def frames_by_proportion(spans: np.ndarray, seconds: float, frames: int) -> np.ndarray:
    """The authors' rule, ceil(t / duration * frames), held to at least one frame."""
    bounds = np.ceil(spans / seconds * frames).astype(int)
    first = bounds[:, 0].clip(0, frames - 1)
    return np.column_stack([first, bounds[:, 1].clip(first + 1, frames)])


def pool(states: torch.Tensor, bounds: np.ndarray) -> np.ndarray:
    """Mean of [layer, frame, dimension] between each pair of bounds, as [unit, layer, dimension]."""
    layers, frames, width = states.shape
    sizes = np.tile(bounds[:, 1] - bounds[:, 0], (layers, 1)).T.ravel()
    offsets, firsts = sizes.cumsum() - sizes, (bounds[:, :1] + frames * np.arange(layers)).ravel()
    rows = np.arange(sizes.sum()) + np.repeat(firsts - offsets, sizes)
    rows_there, offsets_there = (torch.from_numpy(each).to(states.device) for each in (rows, offsets))
    means = functional.embedding_bag(rows_there, states.reshape(-1, width), offsets_there, mode="mean")
    return means.view(-1, layers, width).cpu().numpy()


def encode(
    corpus: Corpus,
    model: str | Path,
    *,
    revision: str | None = None,
    untrained: bool = False,
    seed: int = 0,
    encoding: str = "model",
    precision: str = "float32",
) -> Features:
    """Average every layer of a speech model over each syllable. The result is cached.

    :param corpus: from `load_corpus`.
    :param model: a wav2vec2, wav2vec2-conformer, w2v-BERT, HuBERT, WavLM or Whisper, as a hub name,
        `name@revision` or a folder.
    :param revision: a commit, tag or branch on the hub.
    :param untrained: give the architecture random weights.
    :param seed: of those weights.
    :param encoding: with `"model"`, the model's processor prepares the audio and its stride times the frames.
        `"published"` follows the code of Shen et al.: the raw waveform, and frames in proportion to the utterance's
        length. `"unpadded"` is `"model"`, but Whisper hears the utterance without padding to 30 s.
        A Whisper from `fine_tune` always does. `"trimmed"` is `"unpadded"`, with only 0.2 s of what lies before an
        utterance's first unit and after its last.
    :param precision: `"float32"`, or `"bfloat16"`, which is faster and less exact. Where the hardware lacks it,
        float32 runs. The result's `origin` says which ran.
    :returns: hidden states [syllable, layer, dimension], in the order of `corpus.syllables`. Layer 0 is the first
        transformer block's input.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> first = replace(corpus, syllables=corpus.syllables.head(4))
    >>> tonebook.encode(first, "openai/whisper-tiny", encoding="unpadded")
    <Features: 4 units x 5 layers x 384 dimensions>
    """
    if encoding not in ENCODINGS:
        raise InputError(f"There is no encoding {encoding!r}. {suggestion(encoding, ENCODINGS)}")
    checkpoint, jobs = speech_checkpoint(model, revision), utterances(corpus)
    if encoding == "trimmed":
        jobs, encoding = [each.trimmed(_MARGIN) for each in jobs], "unpadded"
    return encode_utterances(jobs, checkpoint, encoding, seed if untrained else None, precision=precision)


def encode_utterances(
    jobs: Sequence[Utterance],
    checkpoint: Checkpoint,
    encoding: str = "model",
    untrained_seed: int | None = None,
    *,
    precision: str = "float32",
    on_states: Callable[[Utterance, torch.Tensor], None] | None = None,
) -> Features:
    """`on_states` is shown the [layer, frame, dimension] of each utterance that the cache lacks."""
    published = encoding == "published"
    unpadded = checkpoint.is_whisper and (encoding == "unpadded" or checkpoint.config.get("trained_unpadded", False))
    on_gpu, one_at_a_time = chosen_device().type == "cuda", Lock()

    @cache
    def network() -> "SpeechNetwork":
        from tonebook.networks.speech import SpeechNetwork  # Slow, and not needed for a full cache.

        class_name = MODEL_CLASSES[checkpoint.config["model_type"]]
        return SpeechNetwork(
            checkpoint, class_name, raw=published, unpadded=unpadded, precision=precision, untrained_seed=untrained_seed
        )

    def pooled(pack: list[tuple[Utterance, torch.Tensor]]) -> np.ndarray:
        bounds, start = [], 0
        for utterance, states in pack:
            if published:
                own = frames_by_proportion(utterance.spans, utterance.seconds, states.shape[1])
            else:
                own = frames_by_time(utterance.spans, network().frame_times(states.shape[1]))
            bounds.append(start + own)
            start += states.shape[1]
        return pool(torch.cat([each for _, each in pack], 1) if pack[1:] else states, np.concatenate(bounds))

    def compute(shard: list[Utterance]) -> list[np.ndarray]:
        samples = samples_of(shard)
        with one_at_a_time:
            if (briefest := min(shard, key=lambda each: each.seconds)).seconds < network().shortest:
                raise InputError(
                    f"{briefest.path} is too short for {checkpoint.name!r}, which needs "
                    f"{network().shortest * 1000:.0f} ms. Cut it with more context, or remove it."
                )
            heard, found = zip(shard, network().hidden_states(samples), strict=True), []
            for pack in runs(heard, lambda each: each[1].shape[1], PACK_FRAMES["cuda"] if on_gpu else 0):
                if not np.isfinite(means := pooled(pack)).all():
                    path = next(each for each in pack if not np.isfinite(pooled([each])).all())[0].path
                    raise InputError(f"Model {checkpoint.name!r} gave non-numbers for {path}. Check its weights.")
                found.append(means)
                for each in pack if on_states else ():
                    on_states(*each)  # type: ignore[misc]
        return found

    code = code_digest((*NETWORK_SOURCES, "encoders/speech.py", "feature_store.py"), NETWORK_LIBRARIES)
    recipe = digest(checkpoint.digest, published, unpadded, untrained_seed, arithmetic(precision), code)
    origin = checkpoint.origin | arithmetic(precision)
    if untrained_seed is not None:
        origin["name"] += " (untrained)"
    return stored_by_shard(
        jobs, compute, recipe=recipe, origin=origin, threads=min(cpu_count(), _GPU_THREADS) if on_gpu else 1
    )
