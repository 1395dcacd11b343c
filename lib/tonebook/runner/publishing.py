"""An executed notebook as readers see it."""

from pathlib import Path

import nbformat

from tonebook.ownership import owned_file
from tonebook.project import ROOT
from tonebook.runner.citations import outside_the_book
from tonebook.runner.figure_numbers import FigureNumbers
from tonebook.runner.sources import RECORD_TAG, tags_of


def for_readers(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """With figures numbered, and without logs, progress bars, or the injected parameters and their local paths."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags_of(cell)]
    numbers = FigureNumbers()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for shown in (output.data for output in cell.outputs if "text/html" in output.get("data", ())):
            shown["text/html"] = numbers.label(shown["text/html"], recorded=RECORD_TAG in tags_of(cell))
    return notebook


def write_page(executed: Path) -> Path:
    """One self-contained HTML file beside the notebook. Its parameters cell may hold paths, and is left out."""
    from nbconvert import HTMLExporter

    notebook = for_readers(nbformat.read(executed, as_version=4))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = outside_the_book(cell.source)
        if {"hide-input", "remove-input", "parameters"} & set(tags_of(cell)):
            cell.metadata["transient"] = {"remove_source": True}
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True, mathjax_url="", require_js_url="")
    headings = (cell.source.partition("\n")[0] for cell in notebook.cells if cell.cell_type == "markdown")
    title = next(headings, executed.stem).lstrip("# ")
    markup, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
    style = (ROOT / "book" / "_static" / "tonebook.css").read_text(encoding="utf-8")
    with owned_file(page := executed.with_suffix(".html")) as partial:
        partial.write_text(markup.replace("</head>", f"<style>{style}</style></head>", 1), encoding="utf-8")
    return page
