"""Inputs of any size for a machine without the network. They are for timing: their results mean nothing."""

import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pympi
import soundfile
import transformers
from joblib import Parallel, delayed

import tonebook
from tonebook import audio
from tonebook.corpus.utterances import utterances

_SYLLABLES, _SECONDS = 24, 0.25  # A sentence of 6 s.


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def model() -> str:
    """wav2vec2-base with random weights."""
    folder = Path(_folder().name, "wav2vec2-base-untrained")
    transformers.set_seed(0)
    transformers.Wav2Vec2Model(transformers.Wav2Vec2Config()).save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return str(folder)


def _write_sentence(path: Path, syllables: list[tuple[str, np.ndarray]], gain: float) -> None:
    soundfile.write(path, gain * np.concatenate([samples for _, samples in syllables]), audio.RATE)
    ends = np.cumsum([len(samples) for _, samples in syllables]) / audio.RATE
    grid = pympi.TextGrid(xmax=ends[-1])
    tier = grid.add_tier("syllables")
    for (label, _), start, end in zip(syllables, [0, *ends], ends, strict=False):
        tier.add_interval(start, end, label)
    grid.to_file(path.with_suffix(".TextGrid"))


@cache
def sentences(minutes: float) -> tonebook.Corpus:
    """The middles of the sample's syllables, strung together at random. Lengths and gains differ."""
    sample, random = tonebook.load_corpus("sample-mandarin"), np.random.default_rng(0)
    labels, said = sample.syllables["label"], []
    for utterance in utterances(sample):
        samples = utterance.samples()
        for row, middle in zip(utterance.rows, utterance.spans.mean(axis=1), strict=True):
            half = _SECONDS * random.uniform(0.3, 0.7)
            said.append((labels[row], audio.excerpt(samples, (max(middle - half, 0), middle + half))))
    folder = Path(tempfile.mkdtemp(dir=_folder().name))
    drawn = random.integers(len(said), size=(round(60 * minutes / _SYLLABLES / _SECONDS), _SYLLABLES))
    Parallel(os.cpu_count(), "threading")(
        delayed(_write_sentence)(folder / f"{number}.wav", [said[each] for each in row], random.uniform(0.3, 1))
        for number, row in enumerate(drawn)
    )
    return tonebook.load_corpus(folder, language="cmn")
