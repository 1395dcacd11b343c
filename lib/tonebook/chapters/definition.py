"""What the book and the sweeps need to know of a chapter. Each chapter's package states it as `CHAPTER`."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, cast

import pandas as pd

from tonebook.runner.sources import chapter_names, results_name

Work = tuple[str, dict[str, Any]]  # A kind of task in `sweeps.work`, and its arguments.


class Headline(NamedTuple):
    """The figures by which runs are compared. `reduce` takes the table of all runs, which has a column `run`."""

    table: str
    rows: list[str]
    value: str
    label: str
    reduce: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table


class Verified(NamedTuple):
    """What `tonebook verify` compares with the record. Training magnifies a processor's rounding."""

    table: str
    keys: list[str]
    value: str
    tolerance: float


class Chapter(NamedTuple):
    headline: Headline
    verified: Verified
    # From the parameters, the features of `corpus` that runs side by side should compute only once.
    shared_work: Callable[[Mapping[str, Any]], Iterable[Work]] = lambda _: ()
    # From the joined tables of a sweep: `run, compared_with`, what is compared, and `difference, ci_low, ci_high`.
    paired_runs: Callable[[Mapping[str, pd.DataFrame]], pd.DataFrame] | None = None
    reads_labels: bool = True
    recorded_files: tuple[tuple[str, str], ...] = ()  # A run, and a glob of what its record holds besides tables.
    paper: str = ""  # Its key in references.bib, if the package has a module `claims`.


def chapter_definition(chapter: str) -> Chapter:
    return cast(Chapter, import_module(f"tonebook.chapters.{chapter}").CHAPTER)


def definition_of(notebook: str) -> Chapter | None:
    """That of the chapter which a notebook is, or is a copy of. None for any other."""
    return chapter_definition(name) if (name := results_name(notebook)) in chapter_names() else None


def encodings(models: Iterable[str], values: Mapping[str, Any], **options: Any) -> list[Work]:
    """A task of encoding for each model, with the run's own settings."""
    settings = {name: values[name] for name in ("encoding", "precision") if name in values}
    return [("encode", {"model": model} | settings | options) for model in models]
