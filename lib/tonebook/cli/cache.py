"""`tonebook cache`: show and clear what is kept between runs."""

from typing import Annotated

import typer

from tonebook.errors import InputError, listing, suggestion

app = typer.Typer(help="Show or clear the cache.", rich_markup_mode=None)
_COSTLY = ("data", "training")


@app.callback(invoke_without_command=True)
def _by_default(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        show()


@app.command()
def show() -> None:
    """Where the cache is, and the size of each part."""
    from tonebook.cache import cache_root
    from tonebook.cli.cache_parts import PARTS, entries, megabytes

    print(cache_root())
    for name, part in PARTS.items():
        print(f"  {name:12}{megabytes(entries(name)):10,.0f} MB  {part.content}")


@app.command()
def clear(parts: Annotated[list[str] | None, typer.Argument(help="Parts by name, or all.")] = None) -> None:
    """Delete what tonebook wrote in parts of the cache. Data sets and trained models stay, unless named."""
    from tonebook.cache import cache_root
    from tonebook.cli.cache_parts import PARTS, clear_part
    from tonebook.ownership import files_in

    chosen = list(PARTS) if parts == ["all"] else parts or [part for part in PARTS if part not in _COSTLY]
    for part in chosen:
        if part not in PARTS:
            raise InputError(f"The cache has no part {part!r}. {suggestion(part, [*PARTS, 'all'])}")
    for part in (part for part in chosen if (cache_root() / part).is_dir()):
        print(f"Cleared {part}: {clear_part(part):,.0f} MB")
        if files_in(cache_root() / part):
            others = listing(sorted((cache_root() / part).iterdir()), limit=3)
            print(f"  Kept {others}: not written by tonebook, or changed since.")
    if kept := [part for part in _COSTLY if (cache_root() / part).is_dir() and not parts]:
        print(f"Kept {' and '.join(kept)}. To delete those too: tonebook cache clear all")
