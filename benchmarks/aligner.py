"""The aligner's accuracy, speed and refusals. It downloads five small data sets, or reads TONEBOOK_MIRROR."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from tonebook import audio, load_corpus
from tonebook.alignment.aligner import MISFIT, Transcribed, align
from tonebook.annotations import Interval
from tonebook.corpus.aligning import align_folder
from tonebook.corpus.splices import boundary_errors, splice
from tonebook.corpus.textgrids import read_textgrid

Truth = dict[str, list[Interval]]


def reference(name: str, unit: str, folder: Path) -> Truth:
    """Copy a data set's audio, with its reference labels as transcripts. Clips with unknown words are left out."""
    corpus, truth = load_corpus(name, unit=unit), {}
    for recording, units in corpus.syllables.groupby("recording"):
        if recording not in set(corpus.skipped["recording"]):
            copy = Path(shutil.copy(corpus.recordings.loc[recording, "path"], folder))
            copy.with_suffix(".lab").write_text((" " if unit == "word" else "").join(units["label"]), encoding="utf-8")
            truth[copy.stem] = list(map(Interval._make, units[["start", "end", "label"]].to_numpy()))
    return truth


def accuracy(title: str, folder: Path, truth: Truth, language: str, tier: int) -> None:
    cache = os.environ.get("TONEBOOK_CACHE", "")
    with tempfile.TemporaryDirectory() as os.environ["TONEBOOK_CACHE"]:
        start = time.perf_counter()
        written, _ = align_folder(folder, language=language, out=folder)
        seconds = time.perf_counter() - start
    os.environ["TONEBOOK_CACHE"] = cache
    names = [path.relative_to(folder).with_suffix("").as_posix() for path in written]
    found = [interval for path in written for interval in read_textgrid(path)[tier].intervals]
    errors, inside = boundary_errors(found, [interval for name in names for interval in truth[name]])
    speed = sum(audio.survey(path).duration for path in folder.rglob("*.wav")) / seconds
    print(
        f"{title}: {len(names)} of {len(truth)} recordings, {len(errors)} units, median start error "
        f"{1000 * np.median(np.abs(errors)):.0f} ms (signed {1000 * np.median(errors):+.0f}), "
        f"{inside.mean():.1%} of midpoints inside, {speed:.0f} times real time"
    )


def refusals(name: str) -> None:
    """Give every tenth recording the transcript of another, and count who is left out."""
    corpus = load_corpus(name)
    texts = corpus.syllables.groupby("recording")["label"].agg(" ".join).drop_duplicates()
    swapped = texts.index[::10]
    texts[swapped] = np.roll(texts[swapped], len(swapped) // 2)
    items = [Transcribed(n, *corpus.recordings.loc[n, ["path", "digest"]], text) for n, text in texts.items()]
    refused = {skip.recording for skip in align(items, language=corpus.language).skipped}
    print(
        f"{name}: {(corpus.skipped['reason'] == MISFIT).sum()} of its own transcripts are refused, "
        f"{len(corpus.recordings)} kept; {len(refused & set(swapped))} of {len(swapped)} swapped ones are refused"
    )


if __name__ == "__main__":
    for name, unit, language, tier in [("thchs30-aligned", "syllable", "cmn", 1), ("ljspeech", "word", "eng", 0)]:
        with tempfile.TemporaryDirectory() as folder:
            accuracy(name, Path(folder), reference(name, unit, Path(folder)), language, tier)
    for name in ("sample-mandarin", "audio-cmn"):
        with tempfile.TemporaryDirectory() as folder:
            truth = splice(load_corpus(name), Path(folder), sentences=20, seed=7)
            for speaker in sorted(Path(folder).iterdir()):
                own = {key.split("/")[1]: value for key, value in truth.items() if key.startswith(f"{speaker.name}/")}
                accuracy(f"spliced {name}, {speaker.name}", speaker, own, "cmn", 1)
    for name in ("common-voice-zh", "common-voice-vi"):
        refusals(name)
