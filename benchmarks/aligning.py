"""Align 49 minutes of Common Voice from an empty cache, against MFA and against another checkout of tonebook."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mfa
from timing import race

from tonebook.corpus.recordings import load_recordings
from tonebook.project import PACKAGE

CORPUS = "common-voice-zh"


def _tonebook(library: Path, folder: Path, out: Path) -> None:
    command = [sys.executable, "-m", "tonebook", "align", folder / "ours", "--language", "cmn", "--out", out]
    settings = {"PYTHONPATH": str(library), "TONEBOOK_CACHE": f"{out}-cache"}
    subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)


def _rival(align: Callable[[Path], None], folder: Path) -> Callable[[], int]:
    out = Path(tempfile.mkdtemp(dir=folder), "grids")

    def work() -> int:
        align(out)
        return len(list(out.rglob("*.TextGrid")))

    return work


def an_hour(rounds: int, checkout: Path | None) -> None:
    """Each rival starts as a new process from the same WAV files, and must align nearly all of them."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, aligners = Path(scratch), {}
        mfa.write_corpus(CORPUS, folder)
        shutil.copytree(folder / "speech", folder / "ours")
        for source in load_recordings(CORPUS).sources:
            (folder / "ours" / source.speaker / f"{source.recording}.lab").write_text(source.text or "", "utf-8")
        if checkout:
            aligners[f"tonebook in {checkout.name}"] = partial(_tonebook, checkout.resolve() / "lib", folder)
        for title, short in (
            (("MFA, default recipe", False), ("MFA, short recipe", True)) if shutil.which("mfa") else ()
        ):
            aligners[title] = partial(mfa.train, folder, jobs=os.cpu_count() or 1, short=short)
        aligners["tonebook"] = partial(_tonebook, PACKAGE.parent, folder)
        rivals = {title: partial(_rival, align, folder) for title, align in aligners.items()}
        race(f"Aligning {CORPUS}", rivals, same=lambda *counts: min(counts) >= 0.98 * max(counts), rounds=rounds)
