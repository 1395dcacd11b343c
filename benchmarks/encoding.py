"""Work on audio, with an empty cache, against the libraries' own calls. Both sides load the model."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import librosa
import numpy as np
import parselmouth
import probe
import soundfile
import torch
import transformers
from timing import race

import tonebook
import tonebook.networks.speech  # Imported off the clock, as the baseline's libraries are.
from tonebook import audio
from tonebook.acoustics import pitch, windows
from tonebook.corpus.utterances import utterances
from tonebook.encoders.speech import frames_by_time, pool

MODEL = "facebook/wav2vec2-base-960h"


def stock(corpus: tonebook.Corpus) -> np.ndarray:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = transformers.Wav2Vec2Model.from_pretrained(MODEL).to(device)
    extractor, pooled = transformers.Wav2Vec2FeatureExtractor.from_pretrained(MODEL), []
    for utterance in utterances(corpus):
        inputs = extractor(utterance.samples(), sampling_rate=audio.RATE, return_tensors="pt").to(device)
        with torch.inference_mode():
            states = torch.cat(model(**inputs, output_hidden_states=True).hidden_states)
        pooled.append(pool(states, frames_by_time(utterance.spans, 0.0125 + 0.02 * np.arange(states.shape[1]))))
    return np.concatenate(pooled)


def ours(corpus: tonebook.Corpus) -> np.ndarray:
    return np.asarray(tonebook.encode(corpus, MODEL))


def stock_to_tables(corpus: tonebook.Corpus) -> dict[str, np.ndarray]:
    return probe.with_scikit_learn(stock(corpus), probe.papers_tasks(corpus.syllables))


def ours_to_tables(corpus: tonebook.Corpus) -> dict[str, np.ndarray]:
    return probe.with_tonebook(tonebook.encode(corpus, MODEL), probe.papers_tasks(corpus.syllables))


def loop_over_files(corpus: tonebook.Corpus) -> np.ndarray:
    found, around = [], np.arange(-10, 11)
    for utterance in utterances(corpus):
        samples, centres = utterance.samples(), utterance.spans.mean(axis=1, keepdims=True)
        track = parselmouth.Sound(samples.astype(float), audio.RATE).to_pitch(0.01, 60, 650)
        f0 = track.selected_array["frequency"].take(
            np.rint((centres - track.xs()[0]) / 0.01).astype(int) + around, mode="clip"
        )
        mfcc = librosa.feature.mfcc(
            y=samples, sr=audio.RATE, n_mfcc=40, n_mels=40, n_fft=400, hop_length=160, dct_type=3
        )
        frames = mfcc.T.take(np.rint(centres / 0.01).astype(int) + around, axis=0, mode="clip")
        found.append(np.hstack([f0, frames.reshape(len(f0), -1)]))
    return np.concatenate(found)


def our_acoustics(corpus: tonebook.Corpus) -> np.ndarray:
    return np.hstack([windows.f0_windows(corpus)[:, 0], windows.mfcc_windows(corpus)[:, 0]])


def _cold(work: Callable[[tonebook.Corpus], Any], corpus: tonebook.Corpus) -> Callable[[], Any]:
    def run() -> Any:
        with tempfile.TemporaryDirectory() as os.environ["TONEBOOK_CACHE"]:
            return work(corpus)

    return run


def _first(name: str, minutes: float) -> tonebook.Corpus:
    corpus = tonebook.load_corpus(name)
    short = corpus.recordings[corpus.recordings["duration"] < 30]
    chosen = short[short["duration"].cumsum() <= 60 * minutes]
    units = corpus.syllables[corpus.syllables["recording"].isin(chosen.index)]
    return replace(corpus, recordings=chosen, syllables=units.reset_index(drop=True))


def _matrix_peak() -> float:
    """Floating-point operations a second, by the faster of torch's two libraries."""
    left, right = torch.randn(2048, 2048), torch.randn(2048, 2048)
    times = []
    for operands in [(left, right), (left.to_mkldnn(), right.to_mkldnn())] * 8:
        start = time.perf_counter()
        torch.nn.functional.linear(*operands)
        times.append(time.perf_counter() - start)
    return 2 * 2048**3 / min(times)


def _race_encoding(title: str, corpus: tonebook.Corpus, rounds: int) -> None:
    def within_tolerance(reference: np.ndarray, found: np.ndarray) -> bool:
        norm = partial(np.linalg.norm, axis=(0, 2))
        errors = [(norm(reference[u.rows] - found[u.rows]) / norm(reference[u.rows])).max() for u in utterances(corpus)]
        print(f"  largest relative error in a layer of an utterance: {max(errors):.1e}")
        return max(errors) < 1e-4

    rivals = {"stock transformers": partial(_cold, stock, corpus), "tonebook.encode": partial(_cold, ours, corpus)}
    audio_seconds = corpus.recordings["duration"].sum()
    seconds = race(
        f"Encoding {len(corpus.recordings)} {title}, {audio_seconds:.0f} s",
        rivals,
        same=within_tolerance,
        rounds=rounds,
    )
    if not torch.cuda.is_available():  # wav2vec2-base takes 13.9 GFLOP for a second of audio, besides attention.
        print(
            f"  {13.9e9 * audio_seconds / seconds / (peak := _matrix_peak()):.0%} of a peak of {peak / 1e9:.0f} GFLOP/s"
        )


def sentences(rounds: int) -> None:
    _race_encoding("sentences", _first("sample-english", 4), rounds)


def syllables(rounds: int) -> None:
    lists = _first("sample-mandarin", 4)
    with tempfile.TemporaryDirectory() as folder:
        for utterance in utterances(lists):
            for row, span in zip(utterance.rows, utterance.spans, strict=True):
                path = Path(folder, f"{lists.syllables['label'][row]}.wav")
                soundfile.write(path, audio.excerpt(utterance.samples(), span), audio.RATE)
        _race_encoding("single syllables", tonebook.load_corpus(folder, language="cmn"), rounds)


def audio_to_tables(rounds: int) -> None:
    corpus = _first("common-voice-zh", 30)
    rivals = {
        "transformers, scikit-learn": partial(_cold, stock_to_tables, corpus),
        "tonebook": partial(_cold, ours_to_tables, corpus),
    }
    race("30 minutes of speech to eleven tasks on 13 layers", rivals, same=probe.nearly_equal, rounds=rounds)


def acoustics(rounds: int) -> None:
    for name in ("sample-mandarin", "common-voice-zh"):
        corpus = tonebook.load_corpus(name)
        rivals = {
            "a loop over files": partial(_cold, loop_over_files, corpus),
            "tonebook": partial(_cold, our_acoustics, corpus),
        }
        title = f"F0 and MFCC for {corpus.recordings['duration'].sum() / 60:.0f} minutes"
        race(title, rivals, same=partial(np.allclose, atol=0.01), rounds=rounds)
        sounds, start = [each.samples() for each in utterances(corpus)], time.perf_counter()
        for samples in sounds:
            pitch.track(samples)
        print(f"  Praat's tracker alone, which uses every core on both sides: {time.perf_counter() - start:.2f} s")
