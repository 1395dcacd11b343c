"""Every reader, command and chapter at a usual size and at ten times that, each with an empty cache.

The speech is from data sets that no speed was tuned on. The F0 tables hold random numbers. The larger folders for
`load_corpus` repeat the smaller, so their copies are read in full and then left out.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import tonebook
from tonebook.corpus.recordings import load_recordings

SCALES = (1, 10)
_TOKENS, _POINTS = 2000, 40
_LARGE_BYTES = 500e6
_SWEEP = "chapter: chokri_classifiers\nparameters: {corpus: vietnamese, language: vie}\ngrid: {seed: [0, 1]}\n"


def _tables(folder: Path, tokens: int) -> dict[str, Path]:
    random, token = np.random.default_rng(0), np.arange(tokens)
    facts = pd.DataFrame({"token": token, "speaker": token // 200, "word": token % 50, "tone": token % 5 + 1})
    f0 = random.uniform(100, 200, (tokens, _POINTS)).round(2)
    wide = facts.join(pd.DataFrame(f0).add_prefix("f0_"))
    long = facts.loc[token.repeat(_POINTS)].assign(t_ms=np.tile(5 * np.arange(_POINTS), tokens), f0=f0.ravel())
    sauce = {"Filename": long["token"].astype(str) + ".mat", "Label": "ma" + long["tone"].astype(str), "seg_Start": 0}
    sauce |= {"seg_End": 200, "t_ms": long["t_ms"], "strF0": long["f0"]} | {f"H{n}c": long["f0"] for n in range(66)}
    paths = {name: folder / name for name in ("long.csv", "wide.csv", "wide.xlsx", "VoiceSauce.txt")}
    long.to_csv(paths["long.csv"], index=False)
    wide.to_csv(paths["wide.csv"], index=False)
    wide.to_excel(paths["wide.xlsx"], index=False)
    pd.DataFrame(sauce).to_csv(paths["VoiceSauce.txt"], sep="\t", index=False)
    return paths


def _copied(name: str, folder: Path, scale: int) -> Path:
    """So many tenths of a data set, as a user's folder."""
    sources = sorted(load_recordings(name).sources, key=lambda source: (source.speaker, source.recording))
    for source in sources[: len(sources) * scale // 10]:
        (speaker := folder / source.speaker[:16]).mkdir(parents=True, exist_ok=True)
        copy = Path(shutil.copyfile(source.path, speaker / source.path.name))
        if source.text:
            copy.with_suffix(".txt").write_text(source.text, encoding="utf-8")
    return folder


def _readers(folder: Path, scale: int) -> Iterator[tuple[str, Callable[[], object]]]:
    for name, path in _tables(folder, _TOKENS * scale).items():
        yield f"read_contours, {name}", lambda path=path: tonebook.read_contours(path)
    for name, title in (("audio-cmn", "one syllable to a file"), ("ljspeech", "TextGrids")):
        corpus = tonebook.load_corpus(name)
        for copy in range(scale):
            (speaker := folder / name / f"speaker{copy}").mkdir(parents=True)
            for source in load_recordings(name).sources:
                for path in filter(None, (source.path, source.textgrid)):
                    shutil.copyfile(path, speaker / path.name)
        yield f"load_corpus, {title}", lambda c=corpus: tonebook.load_corpus(folder / c.name, language=c.language)
    units = corpus.syllables.assign(recording=corpus.syllables["recording"].map(lambda name: Path(name).name))
    copies = [units.assign(recording=f"speaker{copy}/" + units["recording"]) for copy in range(scale)]
    pd.concat(copies)[["recording", "start", "end", "label"]].to_csv(table := folder / name / "units.csv", index=False)
    yield "load_corpus, a table of intervals", lambda: tonebook.load_corpus(table)


def _commands(folder: Path, scale: int) -> Iterator[tuple[str, Callable[[], object]]]:
    for name, place in (("common-voice-vi", "vietnamese"), ("librispeech-sample", "english"), ("audio-cmn", "single")):
        _copied(name, folder / place, scale)
    (folder / "sweep.yaml").write_text(_SWEEP, encoding="utf-8")
    vietnamese = "-p corpus vietnamese -p language vie"
    for line in (
        "tonebook notebooks chapters",
        "tonebook align vietnamese --language vie --out vietnamese",
        "tonebook align english --language eng --out english",
        "tonebook data check vietnamese --language vie",
        "tonebook run speech_primer -p corpus english -p language eng",
        f"tonebook run tone_encoding {vietnamese}",
        f"tonebook run fine_tuning {vietnamese}",
        f"tonebook run learning_trajectories {vietnamese}",
        f"tonebook run chokri_classifiers {vietnamese}",
        "tonebook run intonation_classes -p corpus english -p language eng",
        "papermill chapters/intonation_classes.ipynb out.ipynb -p corpus english -p language eng",
        "tonebook run ciwgan -p corpus single -p language cmn -p recipes pitch",
        "tonebook sweep sweep.yaml --out swept --jobs 2",
        "tonebook pretrain vietnamese --out pretrained -p steps 100",
        "tonebook fine-tune pretrained/step-100 vietnamese --language vie --out tuned -p steps 100",
    ):
        yield line, lambda line=line: _run(line, folder)


def _run(line: str, folder: Path) -> None:
    done = subprocess.run([sys.executable, "-m", *line.split()], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{line} failed:\n{done.stderr[-2000:]}")


def _time(jobs: Callable[[Path, int], Iterator[tuple[str, Callable[[], object]]]]) -> None:
    for scale in SCALES:
        with tempfile.TemporaryDirectory() as folder:
            for title, work in list(jobs(Path(folder), scale)):
                with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, TONEBOOK_CACHE=cache):
                    start = time.perf_counter()
                    work()
                    print(f"{scale:2}x {time.perf_counter() - start:7.1f} s  {title}", flush=True)


def _write_large_table(path: Path, *, is_wide: bool) -> None:
    """Few points to a token and narrow rows, so that there are as many tokens as the size allows."""
    random, points = np.random.default_rng(0), range(11)
    values = np.array([f"{hundredths / 100:.2f}" for hundredths in range(10_000, 30_000)], object)
    with path.open("w") as table:
        table.write(f"token,speaker,word,tone,{','.join(f'f0_{n}' for n in points) if is_wide else 't_ms,f0'}\n")
        for first in count(step=10_000):
            for token, f0 in enumerate(random.choice(values, (10_000, len(points))).tolist(), first):
                facts = f"{token},{token // 2000},{token % 50},{token % 5 + 1}"
                rows = [",".join(f0)] if is_wide else [f"{5 * point},{f0[point]}" for point in points]
                table.writelines(f"{facts},{row}\n" for row in rows)
            if table.tell() >= _LARGE_BYTES:
                return


def memory() -> None:
    """The peak memory of a process that reads a 500 MB table of F0."""
    for form in ("long", "wide"):
        with tempfile.TemporaryDirectory() as folder:
            _write_large_table(path := Path(folder, "f0.csv"), is_wide=form == "wide")
            code = f"import tonebook; print(len(tonebook.read_contours({str(path)!r})), 'tokens')"
            _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-c", code]).pid, 0)
            if status:
                raise SystemExit(f"Reading the {form} table failed.")
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            print(f"{form}: {peak / 1e9:.2f} GB at the peak, {usage.ru_utime + usage.ru_stime:.0f} s", flush=True)


def readers() -> None:
    _time(_readers)


def commands() -> None:
    _time(_commands)
