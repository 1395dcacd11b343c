"""Align a folder of recordings and write its TextGrids."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tonebook.annotations import Skip
from tonebook.corpus.assembly import inspect_audio
from tonebook.corpus.layouts import find_sources
from tonebook.corpus.options import Options
from tonebook.corpus.textgrids import write_textgrid
from tonebook.corpus.transcribed import annotations_of
from tonebook.errors import InputError
from tonebook.languages import language_code

ALREADY_THERE = "TextGrid already there, and kept"


def align_folder(
    folder: Path,
    *,
    language: str | None,
    out: Path,
    model: str | None = None,
    dictionary: Path | None = None,
    tier: Sequence[str] = (),
) -> tuple[list[Path], list[Skip]]:
    """Write `out/NAME.TextGrid` for each transcribed recording, keeping subfolders. Nothing is overwritten.

    Returns the files written, and what was left out.
    """
    options = Options(language=language_code(language), aligner=model, dictionary=dictionary, tier=tier)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder for the TextGrids.")
    sources, skipped = find_sources(folder, options, for_alignment=True)
    if any(source.text is None for source in sources):  # Those may have a tier of utterances.
        tiered = {source.recording: source for source in find_sources(folder, options)[0] if source.textgrid}
        sources = [source if source.text is not None else tiered.get(source.recording, source) for source in sources]
    facts, unreadable = inspect_audio([source for source in sources if source.text is not None or source.textgrid])
    usable = [replace(source, rows=None) for source in sources if source.recording in facts]
    annotations, misfits = annotations_of(usable, {name: each.digest for name, each in facts.items()}, options)
    aligned = {recording: tiers for recording, (tiers, is_aligned) in annotations.items() if is_aligned}
    accounted = {*aligned, *(skip.recording for skip in unreadable + misfits)}
    skipped += unreadable + [
        Skip(each.recording, "no transcript", f"{each.path} has no .lab, .txt or tier of utterances of the same name.")
        for each in sources
        if each.recording not in accounted
    ]
    if not aligned and not misfits:
        raise InputError(f"Nothing in {folder} can be aligned. {skipped[0].detail}")
    existing = {path.with_suffix("") for path in out.rglob("*") if path.suffix.lower() == ".textgrid"}
    written = []
    for recording, tiers in aligned.items():
        path = out / f"{recording}.TextGrid"
        if out / recording in existing or path.exists():
            skipped.append(Skip(recording, ALREADY_THERE, f"{path}: remove it, or choose another --out."))
        else:
            write_textgrid(path, [each for each in tiers if not each.is_points], facts[recording].duration)
            written.append(path)
    return written, skipped + misfits
