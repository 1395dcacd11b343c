"""Race every heavy step against the usual way. Run nothing else meanwhile."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import aligning
import classifiers
import encoding
import gan
import probe
import stand_ins
import torch
import wide

from tonebook import Corpus
from tonebook.networks.devices import chosen_device


def book() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tonebook", "build", "--out", f"{folder}/book"]
        for title in ("The quick book, with an empty cache", "The same, with nothing changed"):
            start = time.perf_counter()
            subprocess.run(
                command, env=os.environ | {"TONEBOOK_CACHE": f"{folder}/cache"}, check=True, capture_output=True
            )
            print(f"{title}: {time.perf_counter() - start:.1f} s", flush=True)


def speech(name: str, minutes: float) -> Corpus:
    minutes = options.minutes or minutes
    return stand_ins.sentences(minutes) if options.stand_ins else encoding.first(name, minutes)


def model() -> str:
    return stand_ins.model() if options.stand_ins else encoding.MODEL


if __name__ == "__main__":
    rows = {
        "probe": lambda: probe.one_probe(options.rounds),
        "analysis": lambda: probe.whole_analysis(options.long_rounds, options.layers),
        "sentences": lambda: encoding.race_encoding("sentences", speech("sample-english", 4), options.rounds, model()),
        "syllables": lambda: encoding.syllables(options.rounds, speech("sample-mandarin", 4), model()),
        "whisper": lambda: encoding.whisper(options.rounds, options.corpus),
        "tables": lambda: encoding.audio_to_tables(options.long_rounds, speech(options.corpus, 30), model()),
        "miniature": lambda: gan.updates(options.rounds, "miniature"),
        "full-gan": lambda: gan.updates(options.long_rounds, "paper's size"),
        "acoustics": lambda: encoding.acoustics(options.rounds),
        "aligning": lambda: aligning.an_hour(options.long_rounds, options.checkout),
        "classifiers": lambda: classifiers.chapter(options.long_rounds, options.checkout, options.sizes),
        "book": book,
        "readers": wide.readers,
        "memory": wide.memory,
        "commands": wide.commands,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(rows)}; by default, all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--long-rounds", type=int, default=1, help="for the rows that take minutes")
    parser.add_argument("--layers", type=int, default=1, help="on which scikit-learn is raced in `analysis`")
    parser.add_argument("--corpus", default="common-voice-zh", help="Mandarin sentences, for `whisper` and `tables`")
    parser.add_argument("--minutes", type=float, help="of speech, for `sentences`, `syllables` and `tables`")
    parser.add_argument("--stand-ins", action="store_true", help="for those rows: random weights, and no download")
    parser.add_argument("--checkout", type=Path, help="another tonebook, to race in `aligning` and `classifiers`")
    parser.add_argument("--sizes", nargs="+", default=["muong", "40"], help="for `classifiers`: muong, or speakers")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"there is no row {unknown.pop()}")
    gpu = torch.cuda.get_device_name() if chosen_device().type == "cuda" else "no CUDA"
    print(f"{os.cpu_count()} cores, {platform.machine()}, {gpu}", flush=True)
    for name in options.rows or rows:
        rows[name]()
