"""The page beneath each chapter that draws its whole recorded study."""

from pathlib import Path

import nbformat

from tonebook.project import ROOT
from tonebook.runner.execution import run_cells
from tonebook.runner.sources import RECORD_TAG, chapter_names, read_notebook, tags_of


def draw_studies(failed: Path) -> dict[str, nbformat.NotebookNode]:
    """Executed, by chapter. They share a kernel, since starting one takes longer than drawing a page."""
    pages = {chapter: read_notebook(str(ROOT / "book" / "studies" / f"{chapter}.py")) for chapter in chapter_names()}
    forget = nbformat.v4.new_code_cell("%reset -f")
    cells = [
        cell
        for page in pages.values()
        for cell in (nbformat.from_dict(forget | {"id": page.cells[0].id[::-1]}), *page.cells)
    ]
    executed = run_cells(nbformat.v4.new_notebook(cells=cells), {}, "A recorded study", failed)
    remaining = iter(executed.cells)
    for page in pages.values():
        page.cells, page.metadata = [next(remaining) for _ in range(len(page.cells) + 1)][1:], executed.metadata
        for cell in page.cells:
            cell.metadata["tags"] = sorted({*tags_of(cell), RECORD_TAG})
    return pages
