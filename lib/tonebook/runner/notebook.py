"""A chapter's link to the runner: its first cell calls `start`, and its last `Run.save`."""

import ast
import time
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from tonebook.errors import InputError
from tonebook.project import ROOT
from tonebook.runner.chapters import declared
from tonebook.runner.claim import claim, release
from tonebook.runner.parameters import validate
from tonebook.runner.provenance import environment
from tonebook.runner.results import Results, new_run_folder, read_results, write_results

RECORDED = ROOT / "book" / "recorded"


def _assigned(cell: str) -> set[str]:
    try:
        statements = ast.parse(cell).body
    except SyntaxError:
        return set()
    targets = [getattr(each, "targets", None) or [getattr(each, "target", None)] for each in statements]
    return {target.id for group in targets for target in group if isinstance(target, ast.Name)}


def _names_set(history: list[str], known: set[str]) -> set[str]:
    """What the parameters cell and papermill's injected cell assigned, in their latest run."""
    names: set[str] = set()
    for cell in reversed(history[:-1]):
        is_parameters_cell = len(_assigned(cell) & known) > len(known) / 2
        if is_parameters_cell or cell.startswith("# Parameters"):
            names |= _assigned(cell)
        if is_parameters_cell:
            break
    return names


class Run:
    def __init__(self, chapter: str, parameters: dict[str, Any]) -> None:
        self.chapter, self.parameters = chapter, parameters
        self.folder = Path(parameters["out"] or new_run_folder(chapter)).expanduser() / "results" / chapter
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            claim(self.folder)
        except OSError as error:
            raise InputError(f"Cannot write to {self.folder} ({error.strerror}). Choose another `out`.") from error
        self._started, self._clock = datetime.now(UTC), time.monotonic()

    def show_changed(self) -> None:
        """The parameters that differ from the defaults. A path shows only its last part."""
        from tonebook.report import page

        def shown(value: Any) -> str:
            if isinstance(value, dict):
                return ", ".join(f"{shown(key)}: {shown(each)}" for key, each in value.items())
            if isinstance(value, list):
                return ", ".join(map(shown, value))
            is_path = isinstance(value, str) and value.startswith(("/", "~", ".")) or Path(str(value)).drive
            return Path(value).name if is_path else str(value)

        defaults = declared(self.chapter)
        names = [name for name, value in self.parameters.items() if name != "out" and value != defaults[name].default]
        if names:
            changed = pd.DataFrame({"Parameter": names, "Value": [shown(self.parameters[name]) for name in names]})
            page.show_table(changed, "The parameters of this run that differ from the defaults.")

    def save(
        self, tables: Mapping[str, pd.DataFrame], *, data: Mapping[str, str], models: list[dict[str, str]]
    ) -> None:
        """`data` maps each corpus to its digest."""
        provenance = {
            "chapter": self.chapter,
            "parameters": {name: value for name, value in self.parameters.items() if name != "out"},
            "seed": self.parameters["seed"],
            "data": dict(data),
            "models": list({model["name"]: model for model in models}.values()),
            "started": self._started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self._clock, 1),
        }
        write_results(self.folder, Results(dict(tables), provenance | environment()))
        release(self.folder)

    def recorded(self) -> Results:
        """The chapter's recorded `open` run."""
        return read_results(RECORDED / self.chapter)


def start(chapter: str, namespace: dict[str, Any]) -> Run:
    """Check the parameters in a notebook's `globals()`, and convert each to its declared type in place."""
    warnings.filterwarnings("ignore", "IProgress not found")  # Our bars are plain text.
    known = set(declared(chapter))
    names = sorted(_names_set(namespace.get("In", []), known) - known) + list(declared(chapter))
    parameters = validate(chapter, {name: namespace.get(name) for name in names})
    namespace.update(parameters)
    return Run(chapter, parameters)
