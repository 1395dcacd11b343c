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
from tonebook.encoders.speech import frames_by_time
from tonebook.networks.devices import PRECISIONS, chosen_device, precision_that_runs

MODEL, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-tiny"


def stock(corpus: tonebook.Corpus, model: str = MODEL, precision: str = "float32") -> np.ndarray:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if model == WHISPER:
        network = transformers.WhisperModel.from_pretrained(model, dtype=precision).encoder
        extractor, first_centre = transformers.WhisperFeatureExtractor.from_pretrained(model), 0.0
    else:
        network = transformers.Wav2Vec2Model.from_pretrained(model, dtype=precision)
        extractor, first_centre = transformers.Wav2Vec2FeatureExtractor.from_pretrained(model), 0.0125
    network.to(chosen_device())
    pooled = []
    for utterance in utterances(corpus):
        inputs = extractor(utterance.samples(), sampling_rate=audio.RATE, return_tensors="pt")
        with torch.inference_mode():
            states = network(**inputs.to(network.device).to(network.dtype), output_hidden_states=True).hidden_states
        times = first_centre + 0.02 * np.arange(states[0].shape[1])
        layers, bounds = torch.cat(states).float(), frames_by_time(utterance.spans, times).tolist()
        pooled.append(torch.stack([layers[:, first:last].mean(1) for first, last in bounds]).cpu().numpy())
    return np.concatenate(pooled)


def ours(corpus: tonebook.Corpus, model: str = MODEL, **settings: str) -> np.ndarray:
    return np.asarray(tonebook.encode(corpus, model, **settings))


def stock_to_tables(corpus: tonebook.Corpus, model: str) -> dict[str, np.ndarray]:
    return probe.with_scikit_learn(stock(corpus, model), probe.papers_tasks(corpus.syllables))


def ours_to_tables(corpus: tonebook.Corpus, model: str, precision: str) -> dict[str, np.ndarray]:
    features = tonebook.encode(corpus, model, precision=precision)
    return probe.with_tonebook(features, probe.papers_tasks(corpus.syllables))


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


def _cold(work: Callable[..., Any], corpus: tonebook.Corpus, **settings: str) -> Callable[[], Any]:
    torch.ones(1, device=chosen_device()).item()  # Starts a GPU off the clock.

    def run() -> Any:
        with tempfile.TemporaryDirectory() as os.environ["TONEBOOK_CACHE"]:
            return work(corpus, **settings)

    return run


def first(name: str, minutes: float, seconds: tuple[float, float] = (0, 30)) -> tonebook.Corpus:
    corpus = tonebook.load_corpus(name)
    fitting = corpus.recordings[corpus.recordings["duration"].between(*seconds)]
    chosen = fitting[fitting["duration"].cumsum() <= 60 * minutes]
    units = corpus.syllables[corpus.syllables["recording"].isin(chosen.index)]
    return replace(corpus, recordings=chosen, syllables=units.reset_index(drop=True))


def _matrix_peak(precision: str) -> float:
    """Floating-point operations a second, by the faster of torch's two libraries."""
    left, right = torch.randn(2, 2048, 2048, dtype=getattr(torch, precision))
    times = []
    for operands in [(left, right), (left.to_mkldnn(), right.to_mkldnn())] * 8:
        start = time.perf_counter()
        torch.nn.functional.linear(*operands)
        times.append(time.perf_counter() - start)
    return 2 * 2048**3 / min(times)


def _precisions() -> list[str]:
    return [each for each in PRECISIONS if precision_that_runs(each) == each]


def race_encoding(title: str, corpus: tonebook.Corpus, rounds: int, model: str = MODEL) -> None:
    rivals = {}
    for name, work in {"stock": stock, "tonebook": ours}.items():
        for precision in _precisions():
            rivals[f"{name}, {precision}"] = partial(_cold, work, corpus, model=model, precision=precision)
    if model == WHISPER:  # Other features, so no tolerance: accuracy.py judges them.
        for precision in _precisions():
            settings = {"model": model, "precision": precision, "encoding": "unpadded"}
            rivals[f"tonebook, {precision}, unpadded"] = partial(_cold, ours, corpus, **settings)

    def within_tolerance(reference: np.ndarray, *answers: np.ndarray) -> bool:
        def error(found: np.ndarray, rows: Any) -> float:
            norm = partial(np.linalg.norm, axis=(0, 2))
            return (norm(reference[rows] - found[rows]) / norm(reference[rows])).max()

        is_near = True
        for name, found in zip(list(rivals)[1:], answers, strict=True):
            whole, worst = error(found, slice(None)), max(error(found, each.rows) for each in utterances(corpus))
            print(f"  {name}: the worst layer's relative error is {whole:.1e}, and {worst:.1e} in the worst utterance")
            is_near &= {"tonebook, float32": worst < 1e-4, "tonebook, bfloat16": whole < 0.1}.get(name, True)
        return is_near

    audio_seconds = corpus.recordings["duration"].sum()
    title = f"Encoding {len(corpus.recordings)} {title}, {audio_seconds:.0f} s, with {model}"
    seconds = race(title, rivals, same=within_tolerance, rounds=rounds)
    if model == MODEL and chosen_device().type == "cpu":
        # wav2vec2-base takes 13.9 GFLOP for a second of audio, besides attention.
        rate, peak = 13.9e9 * audio_seconds / seconds, _matrix_peak(_precisions()[-1])
        print(f"  The last runs at {rate / peak:.0%} of a peak of {peak / 1e9:.0f} GFLOP/s")


def syllables(rounds: int, lists: tonebook.Corpus, model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for utterance in utterances(lists):
            for row, span in zip(utterance.rows, utterance.spans, strict=True):
                path = Path(folder, f"{row // 5000}", f"{lists.syllables['label'][row]}_{row}.wav")
                path.parent.mkdir(exist_ok=True)
                soundfile.write(path, audio.excerpt(utterance.samples(), span), audio.RATE)
        race_encoding("single syllables", tonebook.load_corpus(folder, language="cmn"), rounds, model)


def whisper(rounds: int, corpus_name: str, minutes: float = 8) -> None:
    race_encoding("sentences of 5 to 7 s", first(corpus_name, minutes, (5, 7)), rounds, WHISPER)


def audio_to_tables(rounds: int, corpus: tonebook.Corpus, model: str) -> None:
    minutes = corpus.recordings["duration"].sum() / 60
    rivals = {"transformers, scikit-learn": partial(_cold, stock_to_tables, corpus, model=model)}
    for precision in _precisions():
        rivals[f"tonebook, {precision}"] = partial(_cold, ours_to_tables, corpus, model=model, precision=precision)

    def same(reference: Any, exact: Any, *rounded: Any) -> bool:
        return probe.nearly_equal(reference, exact) and all(probe.nearly_equal(exact, each, 0.95) for each in rounded)

    race(f"{minutes:.0f} minutes of speech to eleven tasks on 13 layers", rivals, same=same, rounds=rounds)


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
