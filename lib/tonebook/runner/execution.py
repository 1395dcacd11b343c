"""Execute a chapter through papermill, and write its notebook and its page."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from traitlets.config import Config

from tonebook.cache import atomic_file
from tonebook.errors import BuildError, InputError
from tonebook.project import ROOT
from tonebook.runner.chapters import profile_parameters, source_of
from tonebook.runner.notebook import RECORDED
from tonebook.runner.parameters import validate
from tonebook.runner.results import read_results, write_results

# Marks the cells that draw the record, which are left out while it is being made.
_RECORD_TAG = "recorded"
_NEVER_RECORDED = ("skipped", "suspects")  # They hold local paths, or rows of the data itself.
_RECORDED_WEIGHTS = "generators/male-*-0.safetensors"  # Those that ciwgan analyses by default.


def _kernel_options(folder: str) -> dict[str, Any]:
    """Where it can, the kernel talks through files that only this user can open, and not through ports."""
    channels = {"KernelManager": {"transport": "ipc", "ip": f"{folder}/k"}} if os.name == "posix" else {}
    # Its own log only reports being shut down. A cell's errors arrive by another way.
    return {"config": Config(channels), "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"]}


def parameters_for(chapter: str, profile: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    return validate(chapter, profile_parameters(profile, chapter) | dict(overrides))


def execute(chapter: str, parameters: Mapping[str, Any], out: Path, *, with_record: bool = True) -> Path:
    """Run in the current folder, so that relative paths mean what the user meant. Returns the executed notebook."""
    notebook, executed = jupytext.read(source_of(chapter)), out / f"{chapter}.ipynb"
    if not with_record:
        notebook.cells = [cell for cell in notebook.cells if _RECORD_TAG not in cell.metadata.get("tags", ())]
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out} ({error.strerror}). Choose another --out.") from error
    failed = executed.with_suffix(".unfinished.ipynb")
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, template := Path(folder, executed.name))
        try:
            given = {**parameters, "out": str(out.absolute())}
            papermill.execute_notebook(
                template, failed, given, progress_bar=False, stderr_file=sys.stderr, **_kernel_options(folder)
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == "InputError":
                raise InputError(error.evalue) from error
            raise BuildError(f"{chapter} failed with {error.ename}: {error.evalue}. See {failed}.") from error
    return failed.replace(executed)


def for_readers(executed: Path) -> nbformat.NotebookNode:
    """The notebook without logs, progress bars, or the injected parameters and their local paths."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata.pop("papermill", None)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def write_page(executed: Path) -> Path:
    """One self-contained HTML file beside the notebook."""
    from nbconvert import HTMLExporter

    notebook = for_readers(executed)
    for cell in notebook.cells:
        if {"hide-input", "remove-input"} & set(cell.metadata.get("tags", ())):
            cell.metadata["transient"] = {"remove_source": True}
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True, mathjax_url="", require_js_url="")
    title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
    markup, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
    style = (ROOT / "book" / "_static" / "tonebook.css").read_text(encoding="utf-8")
    with atomic_file(page := executed.with_suffix(".html")) as partial:
        partial.write_text(markup.replace("</head>", f"<style>{style}</style></head>", 1), encoding="utf-8")
    return page


def record(chapter: str) -> Path:
    """Run the `open` profile, and rewrite the tables that the chapter ends with."""
    parameters = parameters_for(chapter, "open", {})
    with tempfile.TemporaryDirectory() as folder:
        execute(chapter, parameters, Path(folder), with_record=False)
        results = read_results(made := Path(folder, "results", chapter))
        for path in made.glob(_RECORDED_WEIGHTS):
            with atomic_file(RECORDED / chapter / path.relative_to(made)) as partial:
                shutil.copyfile(path, partial)
    tables = {name: table for name, table in results.tables.items() if not name.endswith(_NEVER_RECORDED)}
    write_results(RECORDED / chapter, results._replace(tables=tables))
    return RECORDED / chapter
