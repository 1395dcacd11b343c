"""Our boundaries against those of the Montreal Forced Aligner, trained on the same corpus. Needs `mfa` on PATH.

MFA's TextGrids are kept in the folder given, so a second comparison does not train again.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import soundfile
import yaml

from tonebook import Corpus, audio, languages, load_corpus
from tonebook.annotations import Interval
from tonebook.corpus.recordings import load_recordings
from tonebook.corpus.textgrids import read_textgrid
from tonebook.corpus.tiers import TierIndex
from tonebook.languages.phones import broad_class
from tonebook.languages.records import SpellingError

CORPORA = ("common-voice-zh", "common-voice-vi", "kerstin")
# MFA's default recipe is for hundreds of hours. These sizes suit one, and train several times faster.
RECIPE = [
    {"monophone": {"subset": 0, "num_iterations": 25, "max_gaussians": 1000, "boost_silence": 1.25}},
    {"triphone": {"subset": 0, "num_iterations": 15, "num_leaves": 600, "max_gaussians": 4000}},
    {"sat": {"subset": 0, "num_iterations": 15, "num_leaves": 800, "max_gaussians": 6000}},
]


def write_corpus(name: str, folder: Path) -> None:
    """Audio as we decode it, with a dictionary of our pronunciations. `w7x2x3` has syllables of 2 and 3 phones."""
    recordings, tokens = load_recordings(name), {}
    for source in recordings.sources:
        try:
            words = languages.read(source.text or "", recordings.language)
        except SpellingError:
            continue
        said = [tuple(syllable.phones for syllable in word.syllables) for word in words]
        for word in said:
            tokens.setdefault(word, "x".join([f"w{len(tokens)}", *(str(len(phones)) for phones in word)]))
        (speaker := folder / "speech" / source.speaker).mkdir(parents=True, exist_ok=True)
        soundfile.write(speaker / f"{source.recording}.wav", audio.read(source.path).clip(-1, 1), audio.RATE)
        (speaker / f"{source.recording}.lab").write_text(" ".join(map(tokens.get, said)))
    entries = [f"{token}\t{' '.join(sum(word, ()))}\n" for word, token in tokens.items()]
    (folder / "dictionary.txt").write_text("".join(entries), encoding="utf-8")
    (folder / "recipe.yaml").write_text(yaml.safe_dump({"training": RECIPE}))


def train(folder: Path, out: Path, jobs: int, *, short: bool = True) -> None:
    """Train on what `write_corpus` wrote, by the short recipe or MFA's default, and write the TextGrids."""
    command = ["mfa", "train", folder / "speech", folder / "dictionary.txt", folder / "model.zip", "--clean"]
    command += ["--output_directory", out, *(["--config_path", folder / "recipe.yaml"] if short else [])]
    command += ["--temporary_directory", folder / "work", "--num_jobs", str(jobs), "--no_use_postgres"]
    subprocess.run([*command, "--use_mp" if jobs > 1 else "--no_use_mp"], check=True, stdout=sys.stderr)


def syllables_in(grids: Path) -> pd.DataFrame:
    rows = []
    for path in sorted(grids.rglob("*.TextGrid")):
        words, phones = read_textgrid(path)
        index = TierIndex(phones)
        for word in words.intervals:
            remaining = iter(index.inside(word))
            for size in word.label.split("x")[1:]:
                own: list[Interval] = [next(remaining) for _ in range(int(size))]
                vowel = next((phone.start for phone in own if broad_class(phone.label) == "vowel"), None)
                rows.append((path.stem, own[0].start, own[-1].end, vowel))
    return pd.DataFrame(rows, columns=["recording", "start", "end", "nucleus_start"])


def paired(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Syllables side by side, in the recordings where both have as many."""

    def numbered(units: pd.DataFrame) -> pd.DataFrame:
        recordings = units.groupby("recording")
        return units.assign(place=recordings.cumcount(), of=recordings["start"].transform("size"))

    return numbered(ours).merge(numbered(theirs), on=["recording", "place", "of"], suffixes=("", "_mfa"))


def with_no_language(corpus: Corpus) -> pd.DataFrame:
    """Align it again from the letters of its pinyin or its Vietnamese spelling."""
    spelt = corpus.syllables["label"].groupby(corpus.syllables["recording"]).agg(" ".join)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in spelt.items():
            Path(shutil.copy(corpus.recordings.loc[name, "path"], folder)).with_suffix(".lab").write_text(text, "utf-8")
        return load_corpus(folder).syllables


def report(title: str, pairs: pd.DataFrame) -> None:
    inside = ((pairs["start"] + pairs["end"]) / 2).between(pairs["start_mfa"], pairs["end_mfa"]).mean()
    print(
        f"{title}: {pairs['recording'].nunique()} recordings, {len(pairs)} syllables, {inside:.1%} of midpoints inside"
    )
    for column in ("start", "nucleus_start", "end"):
        errors = (1000 * (pairs[column] - pairs[f"{column}_mfa"])).dropna().round()
        print(
            f"  {column:14} median {errors.abs().median():.0f} ms, signed {errors.median():+.0f}, "
            f"{(errors.abs() <= 20).mean():.0%} within 20 ms, {(errors.abs() <= 50).mean():.0%} within 50 ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where MFA's TextGrids are kept")
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--default-recipe", action="store_true", help="MFA's own; give it another folder")
    parser.add_argument("--train-only", action="store_true")
    options = parser.parse_args()
    for name in options.corpora:
        if not (grids := options.folder / name).is_dir():
            if not shutil.which("mfa"):
                parser.error("`mfa` is not on PATH. Install montreal-forced-aligner from conda-forge.")
            with tempfile.TemporaryDirectory() as scratch:
                write_corpus(name, Path(scratch))
                train(Path(scratch), Path(scratch, "grids"), options.jobs, short=not options.default_recipe)
                shutil.copytree(Path(scratch, "grids"), grids)
        if not options.train_only:
            corpus, theirs = load_corpus(name), syllables_in(grids)
            report(name, paired(corpus.syllables, theirs))
            if corpus.language != "deu":  # German's letters do not give its syllables.
                report(f"{name}, with no language", paired(with_no_language(corpus), theirs))
