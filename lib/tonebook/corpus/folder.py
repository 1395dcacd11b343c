"""A user's own folder: audio, with TextGrids, a table, transcripts or labels in the file names."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus import interval_table, names
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import speakers_from_folders
from tonebook.corpus.tables import TABLE_SUFFIXES, read_text
from tonebook.errors import InputError, listing

MOST_FILES = 3_000_000
_UNSUPPORTED_AUDIO = {".m4a", ".aac", ".wma", ".mp4", ".webm", ".amr"}
_OUR_OUTPUT = {"_build", "_runs", "__MACOSX"}


def list_files(root: Path) -> list[Path]:
    """Every visible file below `root`, through links but never through one folder twice."""
    files: list[Path] = []
    visited: set[str] = set()
    for folder, subfolders, its_files in os.walk(root, followlinks=True):
        # A run's results may lie inside the corpus, and their tables and TextGrids are no labels.
        if (real := os.path.realpath(folder)) in visited or ("provenance.json" in its_files and visited):
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name not in _OUR_OUTPUT)
        files += [Path(folder, name) for name in sorted(its_files) if not name.startswith((".", "~$"))]
        if len(files) > MOST_FILES:
            raise InputError(f"{root} holds over {MOST_FILES:,} files. Give the corpus's own folder.")
    return files


def with_suffix(files: Sequence[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]


def speaker_table_in(files: Sequence[Path]) -> Path | None:
    found = [file for file in with_suffix(files, *TABLE_SUFFIXES) if file.stem.lower() == "speakers"]
    if len(found) > 1:
        raise InputError(f"There are several speaker tables: {listing(found)}. Choose one with `speakers`.")
    return found[0] if found else None


def _name(file: Path, root: Path) -> str:
    return unicodedata.normalize("NFC", file.relative_to(root).with_suffix("").as_posix())


def _companions(sources: Sequence[Source], files: Sequence[Path], root: Path) -> dict[str, Path]:
    """Pair each file with the recording of its name: beside it, or else in a parallel folder."""
    by_tail: dict[tuple[str, ...], list[Source]] = defaultdict(list)
    beside = defaultdict(list)
    for source in sources:
        name = _name(source.path, root).casefold()
        beside[name].append(source)
        for depth in range(name.count("/") + 1):
            by_tail[tuple(name.split("/")[depth:])].append(source)
    paired: dict[str, Path] = {}
    elsewhere = defaultdict(list)
    audio_folders = {source.path.parent for source in sources}
    for file in files:
        name = _name(file, root)
        parts = tuple(name.casefold().split("/"))
        if near := beside.get(name.casefold()):
            for source in [each for each in near if _name(each.path, root) == name] or near:
                paired.setdefault(source.recording, file)
            continue
        matches = next((by_tail[parts[depth:]] for depth in range(len(parts)) if parts[depth:] in by_tail), [])
        # A file among other audio has lost its own recording; it is not a namesake's.
        if len(matches) == 1 and file.parent not in audio_folders:
            elsewhere[matches[0].recording].append(file)
    for recording, candidates in elsewhere.items():
        if recording not in paired and len(candidates) > 1:
            raise InputError(f"{listing(candidates)} all fit the recording {recording!r}. Keep one of them.")
        paired.setdefault(recording, candidates[0])
    return paired


def _recordings(root: Path, files: Sequence[Path]) -> list[Source]:
    sounds = with_suffix(files, *audio.SUFFIXES)
    if not sounds:
        raise InputError(f"{root} holds no WAV, FLAC, MP3, Ogg or Opus file. Check the path, or convert the audio.")
    speakers = speakers_from_folders([sound.relative_to(root) for sound in sounds])
    uses = Counter(_name(sound, root) for sound in sounds)
    if twins := [name for name, count in uses.items() if count > 1]:
        raise InputError(
            f"{root} holds {listing(twins, limit=3)} in several formats, which would count each token twice. "
            "Keep one format in the folder."
        )
    return [
        Source(_name(sound, root), sound, unicodedata.normalize("NFC", speaker), sex)
        for sound, (speaker, sex) in zip(sounds, speakers, strict=True)
    ]


def _apply_names(sources: list[Source], options: Options) -> tuple[list[Source], list[Skip]]:
    # Among labelled files, an unlabelled take12.wav is not a syllable with tone 12.
    only_names = not any(source.textgrid or source.rows or source.text is not None for source in sources)
    kept, skipped = [], []
    for source in sources:
        if options.pattern:
            fields = names.match_pattern(options.pattern, source.recording, source.path.suffix)
            if fields is None:
                detail = f"{source.path} does not match {options.pattern!r}. Change the pattern or the name."
                skipped.append(Skip(source.recording, "name does not match the pattern", detail))
                continue
        else:
            fields = names.guess_fields(source.path.stem, options.language) if only_names else None
        labels = {field: value for field, value in (fields or {}).items() if field in names.LABEL_FIELDS}
        if labels and not (source.textgrid or source.rows):
            label = labels.get("label") or labels.get("syllable") or labels.get("word")
            source.rows = [{"label": label, **labels}]
        elif "tone" in labels:
            source.columns["tone"] = labels["tone"]
        source.columns = {key: value for key, value in (fields or {}).items() if key not in labels} | source.columns
        kept.append(source)
    return kept, skipped


def read_folder(
    root: Path, files: Sequence[Path], options: Options, *, table: Path | None = None, for_alignment: bool = False
) -> tuple[list[Source], list[Skip]]:
    """Sources for all audio below `root`. A `table` given by name is the only origin of labels."""
    sources = _recordings(root, files)
    skipped = [
        Skip(_name(file, root), "audio format not supported", f"{file}: convert it to WAV or FLAC.")
        for file in with_suffix(files, *_UNSUPPORTED_AUDIO)
    ]
    tables = [table] if table else []
    if not table:
        grids = [] if for_alignment else with_suffix(files, ".textgrid")
        paired = _companions(sources, grids, root)
        transcripts = _companions(sources, with_suffix(files, ".txt"), root)
        transcripts |= _companions(sources, with_suffix(files, ".lab"), root)
        for source in sources:
            source.textgrid = paired.get(source.recording)
            if not source.textgrid and source.recording in transcripts:
                source.text = read_text(transcripts[source.recording]).strip()
        skipped += [
            Skip(_name(grid, root), "no audio file", f"{grid} belongs to no one recording. Put it beside its audio.")
            for grid in sorted(set(grids) - set(paired.values()))
        ]
        if not all(source.textgrid for source in sources):
            candidates = with_suffix(files, *TABLE_SUFFIXES)
            tables = [each for each in candidates if interval_table.labels_recordings(each, options.columns)]
    if len(tables) > 1:
        raise InputError(f"{listing(tables)} all label recordings. Give the one to use as the corpus.")
    for each in tables:
        skipped += interval_table.apply_table(each, sources, options.columns)
    sources, unmatched = _apply_names(sources, options)
    return sources, skipped + unmatched
