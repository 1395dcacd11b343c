"""Make the embedded sample from three Debian packages. Needs dpkg-deb and ffmpeg.

    apt-get download gcin-voice asterisk-core-sounds-en asterisk-core-sounds-en-g722
    python scripts/make_sample.py FOLDER_OF_DEBS

It prints the sizes and checksums for data_manifest.yaml.
"""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from pypinyin.constants import PINYIN_DICT
from pypinyin.contrib.tone_convert import to_normal
from pypinyin.style.bopomofo import converter

from tonebook import audio
from tonebook.annotations import Interval, Tier
from tonebook.corpus.aligning import align_folder
from tonebook.corpus.download import tree_checksum
from tonebook.corpus.textgrids import write_textgrid
from tonebook.project import ROOT

SAMPLE = ROOT / "book" / "sample"
VOICES = {"3.ogg": "man", "5.ogg": "woman"}
FOLDER_DIGITS = {"1": "", "2": "2", "3": "3", "4": "4"}  # In gcin, no digit is tone 1 and 1 is neutral.
LIST_LENGTH, PAUSE = 24, 0.12


def write_ogg(path: Path, samples: np.ndarray, codec: str, compression: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", audio.RATE, 1, codec, compression_level=compression) as sound:
        for start in range(0, len(samples), audio.RATE):  # The Vorbis encoder overflows on long writes.
            sound.write(samples[start : start + audio.RATE])


def mandarin(packages: Path) -> None:
    """The syllables that both voices say in all four tones, in shuffled lists."""
    clips = packages / "usr/share/gcin-voice/ogg"
    spellings = sorted({to_normal(reading) for entry in PINYIN_DICT.values() for reading in entry.split(",")})
    zhuyin = {converter.to_bopomofo(pinyin + "1"): pinyin for pinyin in reversed(spellings)}
    tokens = []
    for symbols, pinyin in sorted(zhuyin.items()):
        folders = {pinyin + tone: clips / (symbols + digit) for tone, digit in FOLDER_DIGITS.items()}
        if all((folder / voice).is_file() for folder in folders.values() for voice in VOICES):
            tokens += folders.items()
    random, pause = np.random.default_rng(0), np.zeros(round(PAUSE * audio.RATE), np.float32)
    for voice, speaker in VOICES.items():
        order = random.permutation(len(tokens))
        for number, first in enumerate(range(0, len(order), LIST_LENGTH), 1):
            pieces, intervals = [pause], []
            for label, folder in (tokens[index] for index in order[first : first + LIST_LENGTH]):
                start, clip = sum(map(len, pieces)), audio.read(folder / voice)
                intervals.append(Interval(start / audio.RATE, (start + len(clip)) / audio.RATE, label))
                pieces += [clip, pause]
            samples, path = np.concatenate(pieces), SAMPLE / "mandarin" / speaker / f"list{number:02}.ogg"
            write_ogg(path, samples, "VORBIS", compression=0.45)
            write_textgrid(path.with_suffix(".TextGrid"), [Tier("syllables", intervals)], len(samples) / audio.RATE)
    (SAMPLE / "mandarin" / "speakers.csv").write_text("speaker,sex\nman,male\nwoman,female\n")
    shutil.copy(packages / "usr/share/doc/gcin-voice/copyright", SAMPLE / "mandarin" / "LICENSE")


def english(packages: Path) -> None:
    """The prompts of six words or more whose text is all spoken, aligned by our own aligner."""
    documents, folder = packages / "usr/share/doc/asterisk-core-sounds-en", SAMPLE / "english"
    prompts = gzip.decompress((documents / "core-sounds-en.txt.gz").read_bytes()).decode()
    (sounds,) = (packages / "usr/share/asterisk/sounds").iterdir()
    for name, text in re.findall(r"^([\w/-]+): (.*)$", prompts, re.MULTILINE):
        source = sounds / f"{name}.g722"
        if len(text.split()) < 6 or re.search(r"[\[(<]", text) or not source.is_file():
            continue
        command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(source), "-f", "f32le", "-"]
        samples = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)
        path = folder / f"{name.replace('/', '-')}.ogg"
        write_ogg(path, samples, "OPUS", compression=0.935)
        path.with_suffix(".lab").write_text(text.replace("*", " star ").replace("#", " pound ").strip() + "\n")
    _, skipped = align_folder(folder, language="eng", out=folder)
    for skip in skipped:
        print("Left out:", skip.detail)
        for path in folder.glob(f"{skip.recording}.*"):
            path.unlink()
    shutil.copy(documents / "copyright", folder / "LICENSE")


def main(debs: Path) -> None:
    with tempfile.TemporaryDirectory() as packages:
        for deb in debs.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", deb, packages], check=True)
        for make in (mandarin, english):
            folder = SAMPLE / make.__name__
            shutil.rmtree(folder, ignore_errors=True)
            make(Path(packages))
            files = [path for path in folder.rglob("*") if path.is_file()]
            checksum = tree_checksum(folder, [path.relative_to(folder).as_posix() for path in files])
            print(folder.name, "size:", sum(path.stat().st_size for path in files), "checksum:", checksum)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
