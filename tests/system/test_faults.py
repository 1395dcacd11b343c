"""Kill the work, or fill the disk. The next run must finish with the same result."""

import os
import random
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

from support import command_line, started, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and signals")
TRAINING = ["-p", "layers", 2, "-p", "width", 32, "-p", "channels", 16, "-p", "batch", 2, "-p", "parts", 2]
TRAINING += ["-p", "layer_drop", 0.3, "-p", "steps", 120]


@pytest.fixture(scope="module")
def unbroken(recordings, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    finished = command_line("pretrain", recordings, *TRAINING, "--out", out)
    assert finished.returncode == 0, finished.stderr
    return out


def test_a_killed_training_ends_with_the_same_weights(unbroken, recordings, tmp_path):
    training = started("pretrain", recordings, *TRAINING, "--out", tmp_path)
    wait_until((tmp_path / "step-15").exists)
    training.kill()
    assert training.wait() and not (tmp_path / "step-120").exists()
    assert command_line("pretrain", recordings, *TRAINING, "--out", tmp_path).returncode == 0
    ours, theirs = (load_file(out / "step-120/model.safetensors") for out in (tmp_path, unbroken))
    assert all(np.array_equal(ours[name], theirs[name]) for name in theirs)


def test_two_processes_train_as_one_does(unbroken, recordings, tmp_path):
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2, "-m", "tonebook"]
    words = [*launch, "pretrain", recordings, *TRAINING, "--out", tmp_path]
    finished = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    )
    assert finished.returncode == 0 and finished.stdout.count("Checkpoints:") == 1, finished.stderr
    ours, theirs = (pd.read_csv(out / "log.csv")["loss"] for out in (tmp_path, unbroken))
    assert ours[:5].tolist() == pytest.approx(theirs[:5].tolist(), rel=0.02) and len(ours) == 120


def test_fine_tuning_from_the_command_line_reports_held_out_errors(unbroken, recordings, tmp_path):
    words = ["fine-tune", unbroken / "step-120", recordings, "--language", "cmn", "-p", "steps", 5, "--out", tmp_path]
    finished = command_line(*words)
    assert "Held-out tone error rate" in finished.stdout and (tmp_path / "model/vocab.json").is_file(), finished.stderr
    assert "had been trained on them before" in finished.stdout
    assert "other settings" in command_line(*words, "--no-tones").stderr


def test_kills_and_a_full_disk_leave_the_last_book_and_change_no_table(cache, tmp_path):
    import resource

    words, tables = (
        ["build", "chokri_classifiers", "--out", tmp_path / "out"],
        tmp_path / "out/results/chokri_classifiers",
    )
    begun = time.monotonic()
    assert command_line(*words).returncode == 0
    seconds, page = time.monotonic() - begun, tmp_path / "out/html/notebooks/chokri_classifiers.html"
    scores, edition = (tables / "scores.csv").read_bytes(), page.read_bytes()
    assert "is up to date" in (again := command_line(*words).stderr) and "Rendering" not in again
    (tables / "scores.csv").unlink()
    command_line("cache", "clear")
    # No file may grow past 8 kB: writes fail part of the way through, as they do on a full disk.
    full = started(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)))
    assert full.wait() == 1 and page.read_bytes() == edition
    for share in random.Random(0).sample([0.1, 0.15, 0.2, 0.25, 0.3], 2):
        build = started(*words)
        time.sleep(share * seconds)
        build.kill()
        assert build.wait() and page.read_bytes() == edition
    assert (last := command_line(*words)).returncode == 0, last.stderr
    assert (tables / "scores.csv").read_bytes() == scores
