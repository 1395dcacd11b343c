"""Published corpora, each recognised by a file that only its layout has."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.folder import list_files, read_folder, with_suffix
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import UNKNOWN_SPEAKER, sex_of
from tonebook.corpus.tables import TABLE_SUFFIXES, read_table, read_text
from tonebook.corpus.transcripts import split_transcript
from tonebook.errors import InputError

Reader = Callable[[Path], Iterator[Source]]


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def keyed_lines(path: Path) -> dict[str, str]:
    """Lines of the form `KEY the rest`."""
    return {line.split()[0]: " ".join(line.split()[1:]) for line in _lines(path)}


def _thchs30(transcript: Path) -> Iterator[Source]:
    sound, lines = transcript.with_suffix(""), _lines(transcript)
    # The split folders only point into data/. Where one stands alone, its pointer is followed.
    if transcript.parent.name in ("train", "dev", "test") and len(lines) == 1 and lines[0].endswith(".trn"):
        original = transcript.parent / lines[0]
        if not original.is_file():
            raise InputError(f"{transcript} points to {original}, which is missing. Unpack the whole corpus.")
        sound, lines = original.resolve().with_suffix(""), _lines(original)
    if len(lines) < 2:
        raise InputError(f"{transcript} should hold a line of hanzi and a line of pinyin. Unpack it again.")
    hanzi, pinyin = (re.sub(r"\bl =", "", line) for line in lines[:2])  # A stray in B11_374.
    yield Source(sound.stem, sound, sound.stem.split("_")[0], text=pinyin, hanzi=hanzi)


def _vivos(prompts: Path) -> Iterator[Source]:
    genders = prompts.with_name("genders.txt")
    sexes = keyed_lines(genders) if genders.is_file() else {}
    for name, text in keyed_lines(prompts).items():
        speaker = name.split("_")[0]
        sound = prompts.parent / "waves" / speaker / f"{name}.wav"
        yield Source(name, sound, speaker, sexes.get(speaker), text, columns={"split": prompts.parent.name})


def _librispeech(transcripts: Path) -> Iterator[Source]:
    for name, text in keyed_lines(transcripts).items():
        yield Source(name, transcripts.with_name(f"{name}.flac"), name.split("-")[0], text=text)


def _magicdata(transcripts: Path) -> Iterator[Source]:
    for name, rest in list(keyed_lines(transcripts).items())[1:]:
        speaker, _, text = rest.partition(" ")
        text = re.sub(r"\[[A-Z]+\]", "", text)  # Noise marks such as [FIL].
        yield Source(Path(name).stem, transcripts.parent / speaker / name, speaker, text=text)


def _aishell_1(transcripts: Path) -> Iterator[Source]:
    root = transcripts.parent.parent
    sounds = {sound.stem: sound for sound in with_suffix(list_files(root / "wav"), *audio.SUFFIXES)}
    if not sounds:
        raise InputError(f"{root / 'wav'} holds no recordings. Unpack the archive of each speaker there.")
    about = root.parent / "resource_aishell" / "speaker.info"
    sexes = keyed_lines(about) if about.is_file() else {}
    for name, text in keyed_lines(transcripts).items():
        speaker, sound = name[6:11], sounds.get(name, root / "wav" / f"{name}.wav")  # BAC009S0002W0122
        split = {"split": sound.parent.parent.name} if sound.parent.parent.name in ("train", "dev", "test") else {}
        yield Source(name, sound, speaker, sexes.get(speaker[1:]), text, columns=dict(split))


def _aishell_3(content: Path) -> Iterator[Source]:
    about = content.parent.parent / "spk-info.txt"
    speakers = keyed_lines(about) if about.is_file() else {}
    for file, text in keyed_lines(content).items():
        speaker, (pinyin, hanzi) = file[:7], split_transcript(text, "cmn")
        facts = dict(zip(("age_group", "sex", "accent"), speakers.get(speaker, "").split(), strict=False))
        sound, sex = content.parent / "wav" / speaker / file, facts.pop("sex", None)
        yield Source(sound.stem, sound, speaker, sex, pinyin, hanzi, columns={"split": content.parent.name, **facts})


def _common_voice_source(row: dict[str, str], clips: Path) -> Source:
    sound = clips / row["path"]
    return Source(sound.stem, sound, row["client_id"][:12], sex_of(row.get("gender")), row["sentence"])


def _common_voice(listing: Path) -> Iterator[Source]:
    # Its sentences hold unpaired quotation marks, so this is not quoted CSV.
    header, *rows = (line.split("\t") for line in re.split(r"\r?\n", read_text(listing)) if line.strip())
    for row in rows:
        if (tabs := len(row) - len(header)) > 0:  # The only cell that contributors write is the sentence.
            pieces = slice(start := header.index("sentence"), start + tabs + 1)
            row[pieces] = [" ".join(row[pieces]).strip()]
        yield _common_voice_source(dict(zip(header, row, strict=False)), listing.parent / "clips")


def _common_voice_workbook(workbook: Path) -> Iterator[Source]:
    table = read_table(workbook, is_known={"path", "sentence"}.__contains__)
    for row in table.cells.to_dict("records"):
        yield _common_voice_source(row, workbook.parent / "audio_records")


def _ljspeech_metadata(metadata: Path) -> Iterator[Source]:
    """`name|text` or `name|text|normalised text`, as LJSpeech and many voice data sets have it."""
    folder = metadata.parent / "wavs" if (metadata.parent / "wavs").is_dir() else metadata.parent
    sounds = {sound.stem: sound for sound in with_suffix(list_files(folder), *audio.SUFFIXES)}
    for name, *texts in (line.split("|") for line in _lines(metadata)):
        yield Source(name, sounds.get(name, folder / f"{name}.wav"), UNKNOWN_SPEAKER, text=(texts or [""])[-1])


def _layout_of(file: Path) -> tuple[Reader, str | None] | None:
    """The reader that `file` calls for, and the layout's language."""
    name = file.name
    if name.endswith(".wav.trn"):
        return _thchs30, "cmn"
    if name == "prompts.txt" and file.with_name("waves").is_dir():
        return _vivos, "vie"
    if re.fullmatch(r"\d+-\d+\.trans\.txt", name):
        return _librispeech, "eng"
    if name == "TRANS.txt":
        return _magicdata, "cmn"
    if re.fullmatch(r"aishell_transcript.*\.txt", name):
        return _aishell_1, "cmn"
    if name == "content.txt" and file.with_name("wav").is_dir() and re.match(r"SSB\d{8}\.wav", read_text(file)):
        return _aishell_3, "cmn"
    if name == "validated.tsv" and file.with_name("clips").is_dir():
        return _common_voice, None
    if name == "audio_record_details.xlsx":
        return _common_voice_workbook, "vie"
    if name == "metadata.csv" and re.match(r"[^|,;\t]+\|.* ", read_text(file)[:2000]):
        return _ljspeech_metadata, None
    return None


def layout_language(files: Sequence[Path]) -> str | None:
    return next((layout[1] for layout in map(_layout_of, files) if layout), None)


def files_of(path: Path) -> list[Path]:
    """The files of a corpus given as a folder, as a table beside its audio, or as one recording."""
    if path.is_dir():
        return list_files(path)
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if path.suffix.lower() in {*TABLE_SUFFIXES, ".txt"}:
        return list_files(path.parent)
    return sorted(file for file in path.parent.iterdir() if file.stem == path.stem and file.is_file())


def find_sources(
    path: Path, options: Options, *, files: Sequence[Path] | None = None, for_alignment: bool = False
) -> tuple[list[Source], list[Skip]]:
    """The recordings at `path`, in a published layout or else as a user's own folder."""
    files = files_of(path) if files is None else files
    listings = [(file, layout[0]) for file in (files if path.is_dir() else [path]) if (layout := _layout_of(file))]
    if not listings:
        table = path if path.is_file() and path.suffix.lower() in {*TABLE_SUFFIXES, ".txt"} else None
        root = path if path.is_dir() else path.parent
        return read_folder(root, files, options, table=table, for_alignment=for_alignment)
    listed = {source.recording: source for file, read in reversed(listings) for source in read(file)}
    grids = {} if for_alignment else {grid.stem: grid for grid in with_suffix(files, ".textgrid")}
    sources, skipped = [], []
    for name, source in sorted(listed.items()):
        if re.search(r"[/\\]|^\.", name):
            raise InputError(f"{listings[0][0]} lists {name!r}, which is a path. Give names without folders.")
        source.textgrid = grids.get(name)
        source.read_from["labels"] = ".TextGrid files" if source.textgrid else "the corpus's transcripts, aligned"
        source.read_from |= {"speaker": "the corpus's listing"} if source.speaker != UNKNOWN_SPEAKER else {}
        if source.path.is_file():
            sources.append(source)
        else:
            skipped.append(Skip(name, "no audio file", f"{source.path} is listed, and is not there."))
    skipped += [
        Skip(sound.stem, "no labels", f"{sound} is not listed in {listings[0][0].name}.")
        for sound in with_suffix(files, *audio.SUFFIXES)
        if sound.stem not in listed
    ]
    return sources, skipped
