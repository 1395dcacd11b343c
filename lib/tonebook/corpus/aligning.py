"""Align a folder of recordings and write its TextGrids."""

from pathlib import Path

from tonebook.alignment.aligner import Transcribed, align
from tonebook.annotations import Skip
from tonebook.corpus.assembly import inspect_audio
from tonebook.corpus.layouts import find_sources
from tonebook.corpus.options import Options
from tonebook.corpus.textgrids import write_textgrid
from tonebook.errors import InputError
from tonebook.languages import language_code

ALREADY_THERE = "TextGrid already there, and kept"


def align_folder(folder: Path, *, language: str, out: Path, model: str | None = None) -> tuple[list[Path], list[Skip]]:
    """Write `out/NAME.TextGrid` for each transcribed recording, keeping subfolders. Nothing is overwritten.

    Returns the files written, and what was left out.
    """
    options = Options(language=language_code(language))
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder for the TextGrids.")
    sources, skipped = find_sources(folder, options, for_alignment=True)
    skipped += [
        Skip(source.recording, "no transcript", f"{source.path} has no .lab or .txt of the same name.")
        for source in sources
        if source.text is None
    ]
    facts, unreadable = inspect_audio([source for source in sources if source.text is not None])
    skipped += unreadable
    items = [
        Transcribed(source.recording, source.path, facts[source.recording].digest, source.text or "")
        for source in sources
        if source.recording in facts
    ]
    if not items:
        raise InputError(f"Nothing in {folder} can be aligned. {skipped[0].detail}")
    alignment = align(items, language=options.language, model=model)
    existing = {path.with_suffix("") for path in out.rglob("*") if path.suffix.lower() == ".textgrid"}
    written = []
    for recording, tiers in alignment.tiers.items():
        path = out / f"{recording}.TextGrid"
        if out / recording in existing or path.exists():
            skipped.append(Skip(recording, ALREADY_THERE, f"{path}: remove it, or choose another --out."))
        else:
            write_textgrid(path, tiers, facts[recording].duration)
            written.append(path)
    return written, skipped + alignment.skipped
