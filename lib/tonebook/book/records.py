"""The recorded `open` runs: make them, or check that running them again gives the same."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from tonebook.book.build import planned
from tonebook.cache import atomic_folder
from tonebook.chapters.definition import chapter_definition
from tonebook.errors import InputError, listing
from tonebook.ownership import files_in
from tonebook.runner.execution import execute
from tonebook.runner.parameters import validate
from tonebook.runner.results import PROVENANCE, RECORDED, Results, lay_out, read_results, recorded, shareable


def _open_runs(chapter: str, run: str, generators: Path | None) -> Iterator[tuple[str, Path]]:
    given = validate(chapter, {"generators": str(generators)}) if generators else {}
    with tempfile.TemporaryDirectory() as folder:
        for plan in planned([chapter], f"open/{run}", Path(folder)):
            execute(chapter, plan.parameters | given, plan.out, on_failure=Path(f"{chapter}.unfinished.ipynb"))
            yield plan.run, plan.out / "results" / chapter


def _record_files(chapter: str, run: str, folder: Path) -> list[Path]:
    """Those besides the tables."""
    globs = (files for its_run, files in chapter_definition(chapter).recorded_files if its_run == run)
    return [path for files in globs for path in folder.glob(files)]


def _check_record(chapter: str, folder: Path) -> None:
    """Recording replaces the whole folder, so it may hold nothing but the earlier record."""
    tables = read_results(folder).tables if (folder / PROVENANCE).exists() else {}
    record = {folder / PROVENANCE, *(folder / f"{name}.csv" for name in tables)}
    record.update(_record_files(chapter, folder.name, folder))
    if others := sorted(path for path in files_in(folder) if path not in record and path.name != ".DS_Store"):
        raise InputError(f"{listing(others, limit=5)} is no part of the record, and would be deleted. Move it away.")


def record(chapter: str, run: str = "", generators: Path | None = None) -> Path:
    """Run the `open` profile, or its one `run`, and rewrite the tables of the recorded study."""
    for plan in planned([chapter], f"open/{run}", Path()):
        _check_record(chapter, RECORDED / chapter / plan.run)
    for name, made in _open_runs(chapter, run, generators):
        tables, provenance = read_results(made)
        if generators:  # A local path. The models' digests say which they were.
            provenance["parameters"]["generators"] = ""
        with atomic_folder(RECORDED / chapter / name, replace=True) as partial:
            lay_out(partial, Results({name: tables[name] for name in shareable(tables)}, provenance))
            for path in _record_files(chapter, name, made):
                (copy := partial / path.relative_to(made)).parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)
    return RECORDED / chapter


def difference(chapter: str, old: Mapping[str, pd.DataFrame], new: Mapping[str, pd.DataFrame]) -> dict[str, object]:
    """`table, rows, largest_difference, tolerance, agrees`. Rows with the same keys count by their median."""
    table, keys, value, tolerance = chapter_definition(chapter).verified
    before, now = (each.get(table, old[table][:0]).groupby(keys, dropna=False)[value].median() for each in (old, new))
    largest = (before - now).abs().fillna(np.inf).max()  # A row that only one side has never agrees.
    found = {"table": table, "rows": len(before), "largest_difference": largest, "tolerance": tolerance}
    return found | {"agrees": largest <= tolerance}


def verify(chapter: str, run: str = "", generators: Path | None = None) -> pd.DataFrame:
    return pd.DataFrame(
        {"run": name} | difference(chapter, recorded(chapter, name).tables, read_results(made).tables)
        for name, made in _open_runs(chapter, run, generators)
    )
