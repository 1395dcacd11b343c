"""A run's tables and provenance on disk."""

import json
import re
import uuid
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tonebook.errors import InputError
from tonebook.ownership import owned_file, owned_folder
from tonebook.project import ROOT
from tonebook.runner.profiles import runs_of

FORMAT = 1
RECORDED = ROOT / "book" / "recorded"
PRIVATE = ("skipped", "suspects", "tokens", "labelled")  # Tables that hold local paths, or rows of the data itself.
PROVENANCE = "provenance.json"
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


def shareable(tables: Iterable[str]) -> list[str]:
    return [name for name in tables if not name.endswith(PRIVATE)]


def new_run_folder(chapter: str) -> Path:
    """A folder of its own for a run that was given none."""
    return Path("_runs", f"{chapter}-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}")


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [str(name) for name in table if not pd.api.types.is_numeric_dtype(table[name])]


def _provenance(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / PROVENANCE).read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} holds no finished run: it has no readable {PROVENANCE}.") from error


def table_text(table: pd.DataFrame) -> bytes:
    """As CSV, in which no cell or heading is a formula."""
    guarded = table.assign(
        **{
            column: table[column].astype("str").str.replace(_FORMULA, "'", regex=True)
            for column in _text_columns(table)
        }
    ).rename(columns=lambda name: _FORMULA.sub("'", str(name)))
    return str(guarded.to_csv(index=False, float_format="%.6g", lineterminator="\n")).encode()


def write_table(path: Path, table: pd.DataFrame) -> None:
    with owned_file(path) as partial:
        partial.write_bytes(table_text(table))


def provenance_text(results: Results) -> bytes:
    tables = {name: _text_columns(table) for name, table in results.tables.items()}
    facts = results.provenance | {"format": FORMAT, "tables": tables}
    return (json.dumps(facts, indent=1, ensure_ascii=False, default=str) + "\n").encode()


def lay_out(folder: Path, results: Results) -> None:
    """Write into a folder that nobody reads yet."""
    for name, table in results.tables.items():
        (folder / f"{name}.csv").write_bytes(table_text(table))
    (folder / PROVENANCE).write_bytes(provenance_text(results))


def write_results(folder: Path, results: Results) -> None:
    """Replace an earlier run's files, all at once or not at all, and no other file."""
    with owned_folder(folder) as partial:
        lay_out(partial, results)


def read_results(folder: str | Path) -> Results:
    """Read back what a run saved. Labels stay text, even `01` and `nan`.

    :param folder: `DIR/results/CHAPTER`.
    :returns: a pair of `tables`, which maps each name to a DataFrame, and `provenance`.

    >>> from tonebook.runner.results import RECORDED
    >>> tables, provenance = tonebook.read_results(RECORDED / "tone_encoding" / "mandarin")
    >>> list(tables["accuracy"])
    ['features', 'layer', 'accuracy', 'ci_low', 'ci_high']
    """
    provenance, tables = _provenance(Path(folder)), {}
    for name, text in provenance["tables"].items():
        types = dict.fromkeys([*text, *(f"'{column}" for column in text)], "str")
        table = pd.read_csv(Path(folder, f"{name}.csv"), dtype=types, keep_default_na=False, na_values=[""])
        table = table.rename(columns=lambda heading: _GUARD.sub("", heading))
        tables[name] = table.assign(**{column: table[column].str.replace(_GUARD, "", regex=True) for column in text})
    return Results(tables, provenance)


def recorded(chapter: str, run: str = "") -> Results:
    """A recorded run of the `open` profile, from which the book's findings come.

    :param chapter: as in `tone_encoding`.
    :param run: its name in the profile, such as `vietnamese`. By default, the first.
    :returns: `tables` and `provenance`, as from `read_results`.

    >>> tonebook.recorded("tone_encoding", "vietnamese").provenance["parameters"]["corpus"]
    'common-voice-vi'
    """
    return read_results(RECORDED / chapter / next(iter(runs_of(f"open/{run}", chapter))))
