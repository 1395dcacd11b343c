"""Makers of test signals, files and models."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from time import monotonic, sleep

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from tonebook.project import ROOT

RATE = 16_000
ARCHITECTURES = ("wav2vec2", "wav2vec2-layer-norm", "wav2vec2-conformer", "wav2vec2-bert", "hubert", "wavlm", "whisper")


def voice(f0, seconds, rate=RATE):
    """A harmonic sound whose F0 runs linearly through the given values."""
    f0 = np.atleast_1d(f0)
    count = round(seconds * rate)
    phase = 2 * np.pi * np.cumsum(np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(f0)), f0)) / rate
    return (0.2 * sum(np.sin(k * phase) / k for k in range(1, 6))).astype(np.float32)


def noise(seconds, seed=0, level=0.1):
    return np.random.default_rng(seed).normal(0, level, round(seconds * RATE)).astype(np.float32)


def write_audio(path, samples=None, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, voice(150, 2, rate) if samples is None else samples, rate, **options)
    return path


def write_grid(path, tiers, seconds=2, command="Save as text file"):
    """Have Praat write {name: [(start, end, label)] or [(time, label)]}."""
    grid = call("Create TextGrid", 0, seconds, "first", "")
    for number, (name, items) in enumerate(tiers.items(), 2):
        is_points = bool(items) and len(items[0]) == 2
        call(grid, "Insert point tier" if is_points else "Insert interval tier", number, name)
        if is_points:
            for time, label in items:
                call(grid, "Insert point", number, time, label)
            continue
        for time in sorted({time for item in items for time in item[:2]} - {0, seconds}):
            call(grid, "Insert boundary", number, time)
        for start, end, label in items:
            call(
                grid, "Set interval text", number, call(grid, "Get interval at time", number, (start + end) / 2), label
            )
    call(grid, "Remove tier", 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    call(grid, command, str(path))
    assert isinstance(parselmouth.read(str(path)), parselmouth.TextGrid)
    return path


def in_a_row(labels, start=0.1, step=0.1):
    labels = labels.split() if isinstance(labels, str) else labels
    return [(round(start + n * step, 6), round(start + (n + 1) * step, 6), label) for n, label in enumerate(labels)]


def write_recording(path, tiers, samples=None):
    samples = voice(150, 2) if samples is None else samples
    write_audio(path.with_suffix(".wav"), samples, subtype="FLOAT")
    write_grid(path.with_suffix(".TextGrid"), tiers, len(samples) / RATE)
    return path.parent


def save_tiny_model(name, folder, seed=0, **changes):
    import torch
    import transformers

    torch.manual_seed(seed)
    if name == "whisper":
        sizes = {"d_model": 16, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32, "encoder_layers": 2, "decoder_layers": 1}
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        config, extractor = transformers.WhisperConfig(**sizes, **heads), transformers.WhisperFeatureExtractor()
    elif name == "wav2vec2-bert":
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
        config, extractor = (
            transformers.Wav2Vec2BertConfig(**sizes | changes),
            transformers.SeamlessM4TFeatureExtractor(),
        )
    else:
        settings = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
        settings |= {"conv_dim": (16,) * 7, "num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2}
        if name == "wav2vec2-layer-norm":
            settings |= {"feat_extract_norm": "layer", "do_stable_layer_norm": True}
        settings["conv_bias"] = name != "wav2vec2"
        config = transformers.AutoConfig.for_model(name.removesuffix("-layer-norm"), **settings | changes)
        extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=name != "hubert")
    model = transformers.AutoModel.from_config(config)
    with torch.no_grad():  # Biases start at 0 and norms at 1, which would hide a slip in either.
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return folder


@contextmanager
def files_limited_to(size):
    """Stands in for a full disk: a write past `size` bytes fails."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def command_line(*words, cwd=None):
    command = [sys.executable, "-m", "tonebook", *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


def run_chapter(chapter, folder, **parameters):
    """The page, which shows no local path, and the folder of results."""
    words = [word for name, value in parameters.items() for word in ("-p", name, value)]
    finished = command_line("run", chapter, *words, "--out", "out", cwd=folder)
    assert finished.returncode == 0, finished.stderr[-3000:]
    page = (folder / f"out/{chapter}.html").read_text(encoding="utf-8")
    assert str(folder) not in page
    return page, folder / "out/results" / chapter


def copy_lists(folder, count=3):
    """The first word lists of both embedded Mandarin voices, as a user's own folder."""
    for file in (ROOT / "book/sample/mandarin").glob(f"*/list0[1-{count}].*"):
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / file.parent.name)
    return folder


def started(*words, cwd=None, **options):
    command = [sys.executable, "-m", "tonebook", *map(str, words)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


def wait_until(condition, seconds=240):
    deadline = monotonic() + seconds
    while not (found := condition()):
        assert monotonic() < deadline
        sleep(0.05)
    return found


def tables_of(chapter, parameters, out):
    """Run a chapter, and read back what it saved."""
    from tonebook.runner.execution import execute
    from tonebook.runner.parameters import validate
    from tonebook.runner.results import read_results

    execute(chapter, validate(chapter, parameters), out)
    return read_results(out / "results" / chapter).tables
