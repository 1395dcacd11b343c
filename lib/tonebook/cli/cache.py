"""`tonebook cache`: show and clear what is kept between runs."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from tonebook.errors import InputError, suggestion

app = typer.Typer(help="Show or clear the cache.", rich_markup_mode=None)
# Only these are ever deleted: TONEBOOK_CACHE may name a folder that holds other things.
_PARTS = {
    "features": "layers, F0 and MFCCs",
    "evidence": "what the aligner heard",
    "alignments": "aligned transcripts",
    "downloads": "unfinished downloads",
    "data": "data sets",
    "training": "trained models",
}
_COSTLY = ("data", "training")


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


@app.callback(invoke_without_command=True)
def _by_default(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        show()


@app.command()
def show() -> None:
    """Where the cache is, and the size of each part."""
    from tonebook.cache import cache_root

    print(cache_root())
    for part, content in _PARTS.items():
        print(f"  {part:12}{_megabytes(cache_root() / part):10,.0f} MB  {content}")


@app.command()
def clear(parts: Annotated[list[str] | None, typer.Argument(help="Parts by name, or all.")] = None) -> None:
    """Delete parts of the cache. Data sets and trained models stay, unless named."""
    from tonebook.cache import cache_root

    chosen = list(_PARTS) if parts == ["all"] else parts or [part for part in _PARTS if part not in _COSTLY]
    for part in chosen:
        if part not in _PARTS:
            raise InputError(f"The cache has no part {part!r}. {suggestion(part, [*_PARTS, 'all'])}")
    for folder in (cache_root() / part for part in chosen if (cache_root() / part).is_dir()):
        print(f"Cleared {folder.name}: {_megabytes(folder):,.0f} MB")
        # A data set's folder counts as whole while it exists, so it goes in one step.
        doomed = folder.with_name(f".{folder.name}.cleared")
        shutil.rmtree(doomed, ignore_errors=True)
        shutil.rmtree(folder.rename(doomed))
    if kept := [part for part in _COSTLY if (cache_root() / part).is_dir() and not parts]:
        print(f"Kept {' and '.join(kept)}. To delete everything: tonebook cache clear all")
