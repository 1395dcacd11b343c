"""A run's tables and provenance on disk."""

import json
import re
import uuid
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tonebook.cache import atomic_file
from tonebook.errors import InputError

FORMAT = 1
RUNNING = ".running"  # Starts the name of the file that a run in progress keeps in its folder.
PRIVATE = ("skipped", "suspects")  # Tables that hold local paths, or rows of the data itself.
_PROVENANCE = "provenance.json"
# Spreadsheets run a cell that starts like a formula. An apostrophe keeps it text, and is taken off on reading.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


class Results(NamedTuple):
    tables: dict[str, pd.DataFrame]
    provenance: dict[str, Any]

    def describe(self) -> str:
        facts = self.provenance
        hardware = facts["hardware"]["gpu"] or f"{facts['hardware']['cores']} processor cores"
        return (
            f"Recorded on {facts['started'][:10]} with seed {facts['seed']}, on {hardware}, by "
            f"“tonebook record {facts['chapter']}” (version {facts['versions']['tonebook']})."
        )


def new_run_folder(chapter: str) -> Path:
    """A folder of its own for a run that was given none."""
    return Path("_runs", f"{chapter}-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}")


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [str(name) for name in table if not pd.api.types.is_numeric_dtype(table[name])]


def _provenance(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _PROVENANCE).read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} holds no finished run: it has no readable {_PROVENANCE}.") from error


def write_table(path: Path, table: pd.DataFrame) -> None:
    guarded = {
        column: table[column].astype("str").str.replace(_FORMULA, "'", regex=True) for column in _text_columns(table)
    }
    with atomic_file(path) as partial:
        table.assign(**guarded).to_csv(partial, index=False, float_format="%.6g", lineterminator="\n")


def write_results(folder: Path, results: Results) -> None:
    """Replace an earlier run's tables, and touch no other file. The provenance comes last, and marks it whole."""
    earlier = _provenance(folder).get("tables", {}) if (folder / _PROVENANCE).is_file() else {}
    for name, table in results.tables.items():
        write_table(folder / f"{name}.csv", table)
    for name in set(earlier) - set(results.tables):
        (folder / f"{Path(name).name}.csv").unlink(missing_ok=True)
    tables = {name: _text_columns(table) for name, table in results.tables.items()}
    provenance = results.provenance | {"format": FORMAT, "tables": tables}
    with atomic_file(folder / _PROVENANCE) as partial:
        partial.write_text(json.dumps(provenance, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_results(folder: str | Path) -> Results:
    """A run's `tables`, by name, and its `provenance`. Labels stay text, even `01` and `nan`."""
    provenance, tables = _provenance(Path(folder)), {}
    for name, text in provenance["tables"].items():
        table = pd.read_csv(
            Path(folder, f"{name}.csv"), dtype=dict.fromkeys(text, "str"), keep_default_na=False, na_values=[""]
        )
        tables[name] = table.assign(**{column: table[column].str.replace(_GUARD, "", regex=True) for column in text})
    return Results(tables, provenance)


def with_prefix(tables: Mapping[str, pd.DataFrame], prefix: str) -> dict[str, pd.DataFrame]:
    """The tables whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): table for name, table in tables.items() if name.startswith(prefix)}
