"""The chapters as .ipynb files, for a reader to edit."""

from collections.abc import Iterator
from pathlib import Path

import nbformat

from tonebook.ownership import is_unchanged, owned_file
from tonebook.runner.citations import outside_the_book
from tonebook.runner.sources import chapter_names, read_notebook


def copy_chapters(folder: Path, *, update: bool) -> Iterator[str]:
    """Says what it did with each. With `update`, a copy that nobody has changed is written again."""
    for chapter in chapter_names():
        path, aside = folder / f"{chapter}.ipynb", folder / f"{chapter}.before-upgrade.ipynb"
        if update and path.is_file() and not aside.exists() and b"tonebook.runner.notebook" in path.read_bytes():
            yield f"Renamed {path}, which is for an earlier release, to {path.rename(aside).name}"
        if path.exists() and not (update and is_unchanged(path)):
            yield f"Kept {path}, which " + (
                "has been changed. Remove it for a new copy" if update else "was there already"
            )
            continue
        notebook = read_notebook(chapter)
        notebook.metadata.pop("jupytext", None)  # Or JupyterLab would offer to keep it in step with the source.
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            cell.source = outside_the_book(cell.source)
        with owned_file(path) as partial:
            nbformat.write(notebook, partial)
        yield f"Wrote {path}"
