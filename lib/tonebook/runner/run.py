"""A notebook's link to the runner: it calls `start`, keeps its tables as it makes them, and saves at the end."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tonebook.errors import InputError
from tonebook.ownership import check_files, check_folder, owned_file, owned_folder, remove_ours
from tonebook.runner.claim import claim, release
from tonebook.runner.outputs import check_results, unfinished_folder
from tonebook.runner.parameters import merged, typed, validate
from tonebook.runner.provenance import check_device, environment
from tonebook.runner.results import PROVENANCE, Results, lay_out, new_run_folder, provenance_text, write_table
from tonebook.runner.sources import (
    Parameter,
    chapter_names,
    corpus_parameters,
    declared,
    known_parameters,
    parameters_in,
    tables_kept,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAME = re.compile(r"\w[\w-]*")
_NAME_WORDS = 6


def _declared_in(history: list[str], chapter: str) -> tuple[dict[str, Parameter], set[str]]:
    """The latest parameters cell, which is the one that declares `out`, and the names that papermill then injected."""
    injected: set[str] = set()
    for cell in reversed(history):
        if re.search(r"^out: str\b", cell, re.MULTILINE):
            return (corpus_parameters() if chapter in chapter_names() else {}) | parameters_in(cell), injected
        if cell.startswith("# Parameters\n"):
            injected |= set(parameters_in(cell))
    if chapter not in chapter_names():
        raise InputError('No parameters cell has been run. It needs at least the line: out: str = ""')
    return declared(chapter), injected


class Run:
    """One run of a notebook. `tonebook.start` makes it."""

    def __init__(self, chapter: str, parameters: Mapping[str, Parameter], namespace: dict[str, Any]) -> None:
        self.chapter, self._declared, self._namespace = chapter, parameters, namespace
        self._at_start = {name: namespace[name] for name in parameters}
        self._default_out = new_run_folder(chapter)
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self._tables: dict[str, pd.DataFrame] = {}
        self._data: dict[str, str] = {}
        self._models: list[dict[str, str]] = []
        self._captions: dict[str, str] = {}
        self._is_saved = False
        self._scratch = tempfile.TemporaryDirectory()
        self._figures = Path(self._scratch.name, "figures")
        self.folder = Path(self._scratch.name, "files")
        """Files written here, such as TextGrids, are saved beside the tables."""
        self._figures.mkdir()
        self.folder.mkdir()

    def _current(self, name: str) -> Any:
        value = self._namespace.get(name, self._at_start[name])
        if name not in known_parameters(self.chapter):
            return value
        return typed(self.chapter, self._declared, {name: value})[name]

    @property
    def parameters(self) -> dict[str, Any]:
        """As they stand now, should a cell have changed one. A name reused for another kind of thing is no change."""
        values = dict(self._at_start)
        for name in values:
            with suppress(InputError):  # As after `corpus = tonebook.load_corpus(corpus)`.
                values[name] = self._current(name)
        return values

    @property
    def reading(self) -> dict[str, Any]:
        """The corpus parameters, as in `tonebook.load_corpus(corpus, **run.reading)`."""
        return {
            name: self._current(name) if name in self._declared else copy(each.default)
            for name, each in corpus_parameters().items()
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those kept so far, by name, as `read_results` will give them."""
        return dict(self._tables)

    @property
    def _out(self) -> Path:
        return Path(str(self._namespace.get("out") or self._default_out)).expanduser()

    def _claim(self) -> None:
        results = self._out / "results" / self.chapter
        try:
            results.parent.mkdir(parents=True, exist_ok=True)
            claim(results)
        except OSError as error:
            raise InputError(f"Cannot write to {results} ({error.strerror}). Choose another `out`.") from error

    def _begin(self, injected: set[str]) -> None:
        from tonebook.runner import page

        check_results(self._out, self.chapter, tables_kept(self.chapter) if self.chapter in chapter_names() else ())
        self._claim()
        remove_ours(unfinished_folder(self._out, self.chapter))
        page.figure_keepers[:] = [self._keep_figure]
        page.figures_from("")
        defaults = {**self._declared, **(declared(self.chapter) if self.chapter in chapter_names() else {})}
        changed = [
            (name, page.without_paths(value))
            for name, value in self.parameters.items()
            if name != "out"
            if (name in injected if defaults[name].default is None else value != defaults[name].default)
        ]
        if changed:
            table = pd.DataFrame(changed, columns=["Parameter", "Value"])
            page.show_table(table, "The parameters of this run that differ from the defaults.")

    def _results(self, *, finished: bool) -> Results:
        parameters = self.parameters
        provenance = {
            "chapter": self.chapter,
            "parameters": {name: value for name, value in parameters.items() if name != "out"},
            "seed": parameters.get("seed"),
            "data": self._data,
            "models": list({(model["name"], model.get("precision")): model for model in self._models}.values()),
            "started": self._started.isoformat(timespec="seconds"),
            "seconds": round(time.monotonic() - self._clock, 1),
            "finished": finished,
        }
        return Results(self._tables, provenance | (environment() if finished else {}))

    def keep(self, **tables: pd.DataFrame) -> None:
        """Keep each table as `NAME.csv`. Until `save`, they lie in `results/CHAPTER.unfinished`."""
        check_files(*(self._out / "results" / self.chapter / f"{name}.csv" for name in tables))
        self._tables |= {name: table.copy() for name, table in tables.items()}
        if self._is_saved:
            self.save()
            return
        unfinished = unfinished_folder(self._out, self.chapter)
        for name, table in tables.items():
            write_table(unfinished / f"{name}.csv", table)
        with owned_file(unfinished / PROVENANCE) as partial:
            partial.write_bytes(provenance_text(self._results(finished=False)))

    def _keep_figure(self, figure: "Figure", name: str, caption: str) -> None:
        from tonebook.plot.saving import save_for_print

        if not name:  # Showing a figure again replaces it. Another whose caption starts alike gets a number.
            stem = name = "_".join(re.findall(r"\w+", caption.lower())[:_NAME_WORDS]) or "figure"
            while name in self._captions and not (caption and self._captions[name] == caption):
                name = f"{stem}_{sum(each.startswith(stem) for each in self._captions) + 1}"
        if not _NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a figure's file. Use letters, digits, _ and -.")
        check_files(*(self._out / "figures" / self.chapter / f"{name}.{kind}" for kind in ("svg", "pdf")))
        self._captions[name] = caption
        save_for_print(figure, self._figures / name)
        if self._is_saved:
            self.save()

    def save(self, *, data: Mapping[str, str] | None = None, models: Iterable[dict[str, str]] = ()) -> None:
        """Write the tables, the figures and the provenance, whole or not at all. What is kept later is saved at once.

        :param data: the digest of each corpus, by its name.
        :param models: the `origin` of each set of features.
        """
        self._data |= data or {}
        self._models += models
        self._claim()
        results = self._out / "results" / self.chapter
        with owned_folder(self._out / "figures" / self.chapter) as figures:
            shutil.copytree(self._figures, figures, dirs_exist_ok=True)
            check_folder(self._out / "figures" / self.chapter, (path.name for path in figures.iterdir()))
            with owned_folder(results) as partial:
                shutil.copytree(self.folder, partial, dirs_exist_ok=True)
                lay_out(partial, self._results(finished=True))
        remove_ours(unfinished_folder(self._out, self.chapter))
        release(results)
        self._is_saved = True


def start(chapter: str, namespace: dict[str, Any]) -> Run:
    """Begin a notebook's run: check its parameters, convert each to its type in place, and claim its `out`.

    :param chapter: names the folders of results and figures, `OUT/results/CHAPTER` and `OUT/figures/CHAPTER`.
    :param namespace: the notebook's `globals()`.
    :returns: the `Run`, which keeps the tables.

    >>> run = tonebook.start("tone_encoding", {"out": "mine"})
    >>> run.keep(sizes=pd.DataFrame({"tokens": [3]}))
    >>> run.save()
    >>> tonebook.read_results("mine/results/tone_encoding").tables["sizes"]
       tokens
    0       3
    """
    if not _NAME.fullmatch(chapter):
        raise InputError(f"{chapter!r} cannot name a folder of results. Use letters, digits, _ and -.")
    parameters, injected = _declared_in(namespace.get("In", []), chapter)
    defaults = {name: each.default for name, each in parameters.items()}
    given = {name: namespace.get(name, defaults.get(name)) for name in [*sorted(injected - set(defaults)), *defaults]}
    # What a reader's own cell assigns is theirs, and stays as it is.
    checked = {name: value for name, value in given.items() if name in injected or name in known_parameters(chapter)}
    namespace.update(given | merged(defaults, validate(chapter, checked, parameters=parameters)))
    run = Run(chapter, parameters, namespace)
    check_device()
    run._begin(injected)
    return run
