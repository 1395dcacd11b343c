"""Execute a notebook through papermill."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from tonebook.errors import BuildError, InputError
from tonebook.ownership import is_unchanged, owned_file
from tonebook.runner.outputs import check_run
from tonebook.runner.sources import declared, read_notebook, source_of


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


def run_cells(
    document: nbformat.NotebookNode, parameters: Mapping[str, Any], name: str, failed: Path
) -> nbformat.NotebookNode:
    """Run in the current folder, so that relative paths mean what the user meant.

    If a cell fails for another reason than bad input, the notebook so far is left at `failed`.
    """
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(document, running := Path(folder, "running.ipynb"))
        try:
            papermill.execute_notebook(
                running, running, dict(parameters), kernel_name="python3", language="python", progress_bar=False,
                stderr_file=sys.stderr, request_save_on_cell_execute=False, **_kernel_options(folder),
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            if error.ename in ("InputError", "OSError"):
                raise InputError(error.evalue) from error
            with owned_file(failed) as partial:
                shutil.copyfile(running, partial)
            raise BuildError(f"{name} failed with {error.ename}: {error.evalue}. See {failed}.") from error
        except DeadKernelError as error:
            raise BuildError(f"The kernel of {name} was killed, perhaps for want of memory. Run it again.") from error
        if is_unchanged(failed):
            failed.unlink()
        return nbformat.read(running, as_version=4)


def execute(
    notebook: str,
    parameters: Mapping[str, Any],
    out: Path,
    *,
    with_record: bool = False,
    on_failure: Path | None = None,
) -> Path:
    """Returns the executed notebook, in `out`."""
    executed = out / f"{source_of(notebook).stem}.ipynb"
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out} ({error.strerror}). Choose another --out.") from error
    check_run(notebook, out)
    given = {**parameters, **({"out": str(out.absolute())} if "out" in declared(notebook) else {})}
    failed = on_failure or executed.with_suffix(".unfinished.ipynb")
    document = run_cells(read_notebook(notebook, with_record=with_record), given, executed.stem, failed)
    with owned_file(executed) as partial:
        nbformat.write(document, partial)
    return executed
