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
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from tonebook.cache import atomic_file
from tonebook.errors import BuildError, InputError
from tonebook.project import ROOT
from tonebook.report.citations import with_plain_citations
from tonebook.report.figure_numbers import FigureNumbers
from tonebook.runner.chapters import profile_parameters, source_of
from tonebook.runner.parameters import validate

# Marks the cells that draw the record, which are left out while it is being made.
_RECORD_TAG = "recorded"


class _OwnKernel(AsyncKernelManager):
    """Always this interpreter, whatever kernels the user has installed under the name python3."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def _kernel_options(folder: str) -> dict[str, Any]:
    """Where it can, the kernel talks through files that only this user can open, and not through ports."""
    channels = {"KernelManager": {"transport": "ipc", "ip": f"{folder}/k"}} if os.name == "posix" else {}
    # Its own log only reports being shut down. A cell's errors arrive by another way.
    quiet = ["--IPKernelApp.log_level=CRITICAL", "--HistoryManager.hist_file=:memory:"]  # SQLite needs file locks.
    return {"config": Config(channels), "extra_arguments": quiet, "kernel_manager_class": _OwnKernel}


def parameters_for(chapter: str, profile: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    return validate(chapter, profile_parameters(profile, chapter) | dict(overrides))


def execute(
    chapter: str, parameters: Mapping[str, Any], out: Path, *, with_record: bool = True, on_failure: Path | None = None
) -> Path:
    """Run in the current folder, so that relative paths mean what the user meant. Returns the executed notebook.

    If a cell fails for another reason than bad input, the notebook so far is left at `on_failure`, or in `out`.
    """
    notebook, executed = jupytext.read(source_of(chapter)), out / f"{chapter}.ipynb"
    if not with_record:
        notebook.cells = [cell for cell in notebook.cells if _RECORD_TAG not in cell.metadata.get("tags", ())]
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out} ({error.strerror}). Choose another --out.") from error
    failed = on_failure or executed.with_suffix(".unfinished.ipynb")
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, running := Path(folder, executed.name))
        try:
            given = {**parameters, "out": str(out.absolute())}
            papermill.execute_notebook(
                running, running, given, progress_bar=False, stderr_file=sys.stderr, request_save_on_cell_execute=False,
                **_kernel_options(folder),
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            if error.ename in ("InputError", "OSError"):
                raise InputError(error.evalue) from error
            shutil.copyfile(running, failed)
            raise BuildError(f"{chapter} failed with {error.ename}: {error.evalue}. See {failed}.") from error
        except DeadKernelError as error:
            raise BuildError(
                f"The kernel of {chapter} was killed, perhaps for want of memory. Run it again."
            ) from error
        with atomic_file(executed) as partial:
            shutil.copyfile(running, partial)
    failed.unlink(missing_ok=True)
    return executed


def for_readers(executed: Path) -> nbformat.NotebookNode:
    """With figures numbered, and without logs, progress bars, or the injected parameters and their local paths."""
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata.pop("papermill", None)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", ())]
    numbers = FigureNumbers()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for shown in (output.data for output in cell.outputs if "text/html" in output.get("data", ())):
            shown["text/html"] = numbers.label(
                shown["text/html"], recorded=_RECORD_TAG in cell.metadata.get("tags", ())
            )
    return notebook


def write_page(executed: Path) -> Path:
    """One self-contained HTML file beside the notebook."""
    from nbconvert import HTMLExporter

    notebook = for_readers(executed)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_plain_citations(cell.source)
        if {"hide-input", "remove-input"} & set(cell.metadata.get("tags", ())):
            cell.metadata["transient"] = {"remove_source": True}
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True, mathjax_url="", require_js_url="")
    title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
    markup, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
    style = (ROOT / "book" / "_static" / "tonebook.css").read_text(encoding="utf-8")
    with atomic_file(page := executed.with_suffix(".html")) as partial:
        partial.write_text(markup.replace("</head>", f"<style>{style}</style></head>", 1), encoding="utf-8")
    return page
