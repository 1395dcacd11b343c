"""Use a fine-tuned model: its error rates, its layers by syllable, and a folder that transformers can read."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from itertools import groupby
from pathlib import Path

import jiwer
import numpy as np
import safetensors.torch
import torch

from tonebook.cache import atomic_folder, code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.encoders.speech import frames_by_time, pool
from tonebook.feature_store import Features, stored_by_shard
from tonebook.networks.architectures import NETWORK_LIBRARIES
from tonebook.networks.checkpoints import load_feature_extractor, load_weights
from tonebook.networks.inference import for_inference
from tonebook.networks.packing import frame_geometry
from tonebook.progress import progress
from tonebook.training.clips import Clip
from tonebook.training.export import save_model
from tonebook.training.fine_tuning import BOUNDARY, FineTuned, Top, spell
from tonebook.training.frozen import FROZEN_SOURCES, frozen_output
from tonebook.training.heard import write_heard


def _inputs(tuned: FineTuned, clips: Sequence[Clip]) -> list[Path]:
    return frozen_output(clips, tuned.parent, tuned.frozen, "testing")


def _loaded(path: Path, top: Top) -> torch.Tensor:
    return torch.from_numpy(np.load(path))[None].to(top.head.weight.device)


def _for_inference(top: Top) -> Top:
    import transformers

    top = deepcopy(top)
    top.config = transformers.PreTrainedConfig()  # It has no convolutions to swap.
    return for_inference(top)


def _error_rate(references: list[list[str]], heard: list[list[str]]) -> float:
    pairs = [(" ".join(said), " ".join(guess)) for said, guess in zip(references, heard, strict=True) if said]
    return jiwer.wer([said for said, _ in pairs], [guess for _, guess in pairs]) if pairs else np.nan


@torch.inference_mode()
def error_rates(tuned: FineTuned, clips: Sequence[Clip]) -> dict[str, float]:
    """Edits for each letter, and for each tone mark, under greedy decoding."""
    references, heard = [spell(clip.said, tones=tuned.tones) for clip in clips], []
    top = _for_inference(tuned.top)
    for path in progress(_inputs(tuned, clips), "Transcribing"):
        best = top(_loaded(path, top))[0].argmax(1).tolist()
        heard.append([tuned.symbols[number] for number, _ in groupby(best) if number])

    def only(spelt: list[list[str]], marks: bool) -> list[list[str]]:
        return [[symbol for symbol in each if symbol != BOUNDARY and (len(symbol) > 1) == marks] for each in spelt]

    kinds = {"letter_error_rate": False, "tone_error_rate": True}
    return {name: _error_rate(only(references, marks), only(heard, marks)) for name, marks in kinds.items()}


def export(tuned: FineTuned, folder: Path) -> Path:
    """A `Wav2Vec2ForCTC` with its vocabulary, which any chapter can take as a model."""
    import transformers

    body = load_weights(tuned.parent, transformers.Wav2Vec2Model)
    body.encoder.layers = body.encoder.layers[: tuned.frozen] + tuned.top.blocks
    if body.config.do_stable_layer_norm:
        body.encoder.layer_norm = tuned.top.norm
    body.config.update({"vocab_size": len(tuned.symbols), "pad_token_id": 0})
    with torch.device("meta"):
        model = transformers.Wav2Vec2ForCTC(body.config)
    model.wav2vec2, model.lm_head = body, tuned.top.head
    with atomic_folder(folder, replace=True) as partial:
        save_model(
            model, partial, extractor=load_feature_extractor(tuned.parent, transformers.Wav2Vec2FeatureExtractor)
        )
        vocabulary = {symbol: number for number, symbol in enumerate(tuned.symbols)}
        (partial / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
        write_heard(partial, tuned.clips, parent=tuned.parent)
    return folder


def encode_trained_layers(corpus: Corpus, tuned: FineTuned) -> Features:
    """`encode` for the layers above `tuned.frozen`, at the cost of those layers alone."""
    import transformers

    config = transformers.Wav2Vec2Config.from_pretrained(tuned.parent.folder)
    stride, width = frame_geometry(config)
    rate = load_feature_extractor(tuned.parent, transformers.Wav2Vec2FeatureExtractor).sampling_rate
    jobs, top = utterances(corpus), _for_inference(tuned.top)
    top.norm = torch.nn.Identity()  # `encode` reads each block before any final norm.

    @cache
    def inputs() -> dict[Clip, Path]:
        clips = list(map(Clip.of, jobs))
        return dict(zip(clips, _inputs(tuned, clips), strict=True))

    @torch.inference_mode()
    def compute(shard: list[Utterance]) -> Iterator[np.ndarray]:
        for utterance in shard:
            hidden = _loaded(inputs()[Clip.of(utterance)], top)
            times = (np.arange(hidden.shape[1]) * stride + width / 2) / rate
            yield pool(torch.cat(top.states(hidden)), frames_by_time(utterance.spans, times))

    weights = hashlib.sha256(safetensors.torch.save(tuned.top.state_dict())).hexdigest()
    code = code_digest(
        (*FROZEN_SOURCES, "training/tuned.py", "training/fine_tuning.py", "encoders/speech.py"), NETWORK_LIBRARIES
    )
    origin = {"name": f"{tuned.parent.origin['name']} (fine-tuned)", "revision": "", "digest": weights}
    return stored_by_shard(jobs, compute, recipe=digest(tuned.parent.digest, weights, code), origin=origin)
