"""The whole `chokri_classifiers` chapter against that of another checkout, each in a new process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import race

from tonebook.chapters.chokri_classifiers import CHAPTER
from tonebook.corpus import download, manifest
from tonebook.project import PACKAGE

_KEY = ["group", "feature_set", "classifier"]


def _synthetic_table(path: Path, speakers: int) -> None:
    """The paper's design, 40 words said five times each, with tones that overlap about as much as Muong's."""
    random, time = np.random.default_rng(0), np.linspace(-1, 1, 11)
    tone, word, speaker, _ = np.indices((5, 8, speakers, 5)).reshape(4, -1)
    level_slope_curve = np.array([[4, 0, 0], [1.5, 0, 0], [-1, 0, 0], [-4, -1, 0], [-1, 2.5, 1]])[tone]
    level_slope_curve += random.normal(0, 0.4, (5, 8, 3))[tone, word] + random.normal(0, 0.7, (len(tone), 3))
    semitones = level_slope_curve @ time ** np.arange(3)[:, None] + random.normal(0, 0.2, (len(tone), 11))
    hertz = (np.where(speaker % 2, 210, 120) * random.lognormal(0, 0.1, speakers)[speaker])[:, None] * 2 ** (
        semitones / 12
    )
    facts = {"speaker": speaker, "sex": np.where(speaker % 2, "f", "m"), "word": 8 * tone + word, "tone": tone + 1}
    pd.DataFrame(facts).join(pd.DataFrame(hertz.round(1)).add_prefix("f0_")).to_csv(path, index=False)


def _rival(library: Path, corpus: Path, resplits: int, folder: str) -> Callable[[], pd.Series]:
    def work() -> pd.Series:
        out = tempfile.mkdtemp(dir=folder)
        command = [sys.executable, "-m", "tonebook", "run", "chokri_classifiers", "--out", out]
        command += ["-p", "corpus", str(corpus), "-p", "resplits", str(resplits)]
        settings = {"PYTHONPATH": str(library), "TONEBOOK_CACHE": f"{out}-cache"}
        subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
        return pd.read_csv(f"{out}/results/chokri_classifiers/scores.csv", index_col=_KEY)["macro_f1"]

    return work


def _agree(theirs: pd.Series, ours: pd.Series) -> bool:
    """Only the network may differ, as far as `tonebook verify` allows: early stopping magnifies a sum's last bit."""
    gaps = (ours.reindex(theirs.index) - theirs).abs()
    is_network = gaps.index.get_level_values("classifier") == "network"
    print(f"  Macro F1 differs by {gaps[is_network].max():.4f} for the network, and {gaps[~is_network].max():.4f} else")
    return bool((gaps <= np.where(is_network, CHAPTER.verified.tolerance, 1e-6)).all())


def chapter(rounds: int, checkout: Path | None, sizes: list[str]) -> None:
    """A size is `muong`, as the `open` profile runs it, or a number of synthetic speakers, with the defaults.

    Give six or more: the first release held out speakers even in a group of two, so its scores are of another design.
    """
    if checkout is None:
        print("classifiers: give --checkout, the folder of the tonebook to race")
        return
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            if size == "muong":
                corpus, resplits, title = download.fetch(manifest.datasets()["muong"]), 20, "Muong"
            else:
                corpus, resplits, title = Path(folder, "f0.csv"), 6, f"{size} synthetic speakers"
                _synthetic_table(corpus, int(size))
            libraries = {"the other checkout": checkout.resolve() / "lib", "this one": PACKAGE.parent}
            rivals = {name: partial(_rival, each, corpus, resplits, folder) for name, each in libraries.items()}
            race(f"chokri_classifiers on {title}", rivals, same=_agree, rounds=rounds)
