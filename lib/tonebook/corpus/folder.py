"""A user's own folder: audio, with TextGrids, a table, transcripts or labels in the file names."""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus import names
from tonebook.corpus.copies import COPY
from tonebook.corpus.elan import linked_recording
from tonebook.corpus.interval_table import apply_table, labels_recordings
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source
from tonebook.corpus.speakers import UNKNOWN_SPEAKER, speakers_from_folders
from tonebook.corpus.tables import TABLE_SUFFIXES, read_text
from tonebook.corpus.timed_text import is_timed
from tonebook.corpus.transcripts import split_transcript
from tonebook.errors import InputError, listing

MOST_FILES = 3_000_000
_UNSUPPORTED_AUDIO = (".mp4", ".mov", ".mpg", ".avi", ".mkv", ".3gp", ".caf", ".au", ".w64", ".wv", ".ape", ".nsp")
_OUR_OUTPUT = {"_build", "_runs", "__MACOSX"}


def _is_our_run(provenance: Path) -> bool:
    try:
        return {"chapter", "parameters"} <= set(json.loads(provenance.read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def list_files(root: Path) -> list[Path]:
    """Every visible file below `root`, through links but never through one folder twice."""
    files: list[Path] = []
    visited: set[str] = set()
    for folder, subfolders, its_files in os.walk(root, followlinks=True):
        # A run's results may lie inside the corpus, and their tables and TextGrids are no labels.
        is_ours = "provenance.json" in its_files and visited and _is_our_run(Path(folder, "provenance.json"))
        if (real := os.path.realpath(folder)) in visited or is_ours:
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


def _recordings(root: Path, files: Sequence[Path]) -> tuple[list[Source], list[Skip]]:
    """Where a recording is there in several formats, the most faithful is read."""
    sounds: dict[str, Path] = {}
    skipped = []
    for file in sorted(with_suffix(files, *audio.SUFFIXES), key=lambda each: audio.SUFFIXES.index(each.suffix.lower())):
        if (kept := sounds.setdefault(name := _name(file, root), file)) != file:
            skipped.append(Skip(name, COPY, f"{file} is taken for {kept.name} in another format, and is left out."))
    skipped += [
        Skip(_name(file, root), "audio format not supported", f"{file}: convert it to WAV or FLAC.")
        for file in with_suffix(files, *_UNSUPPORTED_AUDIO)
        if _name(file, root) not in sounds
    ]
    if not sounds:
        raise InputError(f"{root} holds no WAV, FLAC, MP3, Ogg or M4A file. Check the path, or convert the audio.")
    chosen = set(sounds.values())
    in_order = [file for file in files if file in chosen]
    speakers, sources = speakers_from_folders([file.relative_to(root) for file in in_order]), []
    for file, (speaker, sex) in zip(in_order, speakers, strict=True):
        sources.append(Source(_name(file, root), file, unicodedata.normalize("NFC", speaker), sex))
        sources[-1].read_from |= {"speaker": "folder names"} if speaker != UNKNOWN_SPEAKER else {}
    return sources, skipped


def _elan_files(sources: Sequence[Source], files: Sequence[Path], root: Path) -> dict[str, Path]:
    """Paired by name, or else by the recording that each links to."""
    paired, linked = _companions(sources, files, root), {}
    for file in sorted(set(files) - set(paired.values())):
        with suppress(InputError):
            if name := linked_recording(file):
                linked[file.with_name(f"{name}.eaf")] = file
    return {name: linked[file] for name, file in _companions(sources, list(linked), root).items()} | paired


def _apply_companions(
    sources: Sequence[Source], files: Sequence[Path], root: Path, *, for_alignment: bool
) -> list[Skip]:
    """Give each source its file of tiers, or else its transcript."""
    grids, elan = ([] if for_alignment else with_suffix(files, suffix) for suffix in (".textgrid", ".eaf"))
    from_elan, from_praat = _elan_files(sources, elan, root), _companions(sources, grids, root)
    texts = _companions(sources, with_suffix(files, ".txt"), root)
    labs = _companions(sources, with_suffix(files, ".lab"), root)
    for source in sources:
        source.textgrid = from_praat.get(source.recording) or from_elan.get(source.recording)
        found = () if source.textgrid else filter(None, (texts.get(source.recording), labs.get(source.recording)))
        for file in found:
            if not is_timed(text := read_text(file)):
                source.text, source.read_from["labels"] = text.strip(), f"{file.suffix} transcripts, aligned"
            elif not for_alignment:
                source.textgrid, source.text = file, None
                break
        if source.textgrid:
            source.read_from["labels"] = f"{source.textgrid.suffix} files"
    return [
        Skip(_name(file, root), "no audio file", f"{file} belongs to no one recording. Put it beside its audio.")
        for file in sorted({*grids, *elan} - {*from_praat.values(), *from_elan.values()})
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
        columns = {field: origin for field, origin in source.read_from.items() if origin.startswith("column")}
        source.read_from |= dict.fromkeys(fields or (), "file names") | columns
        source.columns = {key: value for key, value in (fields or {}).items() if key not in labels} | source.columns
        kept.append(source)
    return kept, skipped


def read_folder(
    root: Path, files: Sequence[Path], options: Options, *, table: Path | None = None, for_alignment: bool = False
) -> tuple[list[Source], list[Skip]]:
    """Sources for all audio below `root`. A `table` given by name is the only origin of labels."""
    sources, skipped = _recordings(root, files)
    tables = [table] if table else []
    if not table:
        skipped += _apply_companions(sources, files, root, for_alignment=for_alignment)
        if not all(source.textgrid for source in sources):
            candidates = [each for each in with_suffix(files, *TABLE_SUFFIXES) if each.stem.lower() != "speakers"]
            tables = [each for each in candidates if labels_recordings(each, options.columns, options.sheet)]
    if len({each.with_suffix("") for each in tables}) > 1:
        raise InputError(f"{listing(tables)} all label recordings. Give the one to use as the corpus.")
    for each in tables:  # One table in several formats. Its rows are found to be copies like any others.
        skipped += apply_table(each, sources, options)
    for source in sources:
        if source.text:
            source.text, source.hanzi = split_transcript(source.text, options.language)
    sources, unmatched = _apply_names(sources, options)
    return sources, skipped + unmatched
