"""The aligner's accuracy and refusals. It downloads five small data sets, or reads TONEBOOK_MIRROR."""

import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np

from tonebook import load_corpus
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
            spelt = units["label"] if unit == "word" else units["syllable"] + units["tone"]
            copy = Path(shutil.copy(corpus.recordings.loc[recording, "path"], folder))
            copy.with_suffix(".lab").write_text(" ".join(spelt), encoding="utf-8")
            truth[copy.stem] = list(map(Interval._make, units[["start", "end", "label"]].to_numpy()))
    return truth


def accuracy(title: str, folder: Path, truth: Truth, language: str | None, tier: int) -> None:
    folder, speech = Path(tempfile.mkdtemp(dir=folder.parent)), folder
    written, _ = align_folder(speech, language=language, out=folder)
    names = [path.relative_to(folder).with_suffix("").as_posix() for path in written]
    found = [interval for path in written for interval in read_textgrid(path)[tier].intervals]
    errors, inside = boundary_errors(found, [interval for name in names for interval in truth[name]])
    print(
        f"{title}, as {language or 'no language'}: {len(names)} of {len(truth)} recordings, {len(errors)} units, "
        f"median start error {1000 * np.median(np.abs(errors)):.0f} ms (signed {1000 * np.median(errors):+.0f}), "
        f"{inside.mean():.1%} of midpoints inside"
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
    with tempfile.TemporaryDirectory() as scratch:
        for name, unit, language, tier in [("thchs30-aligned", "syllable", "cmn", 1), ("ljspeech", "word", "eng", 0)]:
            (folder := Path(scratch, name)).mkdir()
            truth = reference(name, unit, folder)
            for given in (language, None):
                accuracy(name, folder, truth, given, tier)
        for name in ("sample-mandarin", "audio-cmn"):
            truth = splice(load_corpus(name), Path(scratch, name), sentences=20, seed=7)
            for speaker, given in itertools.product(sorted(Path(scratch, name).iterdir()), ("cmn", None)):
                own = {key.split("/")[1]: value for key, value in truth.items() if key.startswith(f"{speaker.name}/")}
                accuracy(f"spliced {name}, {speaker.name}", speaker, own, given, 1)
    for name in ("common-voice-zh", "common-voice-vi"):
        refusals(name)
