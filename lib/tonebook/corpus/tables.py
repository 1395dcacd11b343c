"""Tables as people save them: any common separator, a title above the header, padded cells, empty rows."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import webencodings

from tonebook.corpus.options import Columns
from tonebook.errors import InputError, listing, suggestion

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx"}
LARGEST_MEGABYTES = 1000
MISSING = {"", "--undefined--", "undefined", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "."}
_HEADER_ROWS = 50
Rows = Iterator[tuple[int, Sequence[str]]]


class NoHeaderError(InputError):
    """No row names any column that the reader knows."""


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with its byte-order mark."""
    try:
        return unicodedata.normalize("NFC", webencodings.decode(path.read_bytes(), "utf-8", "strict")[0])
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}, is not UTF-8. Save the file again as UTF-8.") from error


def plain(name: str) -> str:
    """'F0 (Hz)' and 'f0_hz' are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Table:
    """Text cells under the file's own headings, indexed by line number."""

    path: Path
    cells: pd.DataFrame

    def heading(self, *names: str) -> str | None:
        """The file's spelling of the first of `names` that it has."""
        headings = {plain(heading): heading for heading in self.cells}
        return next((headings[plain(name)] for name in names if plain(name) in headings), None)

    def require(self, name: str) -> str:
        if found := (name if name in self.cells else self.heading(name)):
            return found
        raise InputError(f"{self.path} has no column {name!r}. {suggestion(name, self.cells.columns)}")

    def roles(self, aliases: Mapping[str, Sequence[str]], columns: Columns) -> dict[str, list[str]]:
        """The headings that play each of our roles: those that `columns` names, or else the first alias."""
        found = {}
        for role, names in columns.items():
            if role not in aliases:
                raise InputError(f"`columns` has the unknown key {role!r}. {suggestion(role, aliases)}")
            found[role] = [self.require(name) for name in ([names] if isinstance(names, str) else names)]
        for role, names in aliases.items():
            if role not in found and (heading := self.heading(*names)):
                found[role] = [heading]
        return found

    def text(self, headings: Sequence[str]) -> pd.Series:
        """The cells of one column, or of several joined. Empty cells are missing."""
        joined = self.cells[headings[0]]
        for heading in headings[1:]:
            joined = joined + "/" + self.cells[heading]
        return joined.where(joined != "")

    def numbers(self, heading: str) -> pd.Series:
        """Floats, with a decimal point or a decimal comma; NaN where missing."""
        cells = self.cells[heading].drop_duplicates()  # A long table repeats its times for every token.
        places = pd.Index(cells).get_indexer(self.cells[heading])
        cells = cells.where(~cells.str.lower().isin(MISSING))
        commas = cells.str.contains(",", regex=False)
        values = pd.to_numeric(cells.str.replace(",", ".", regex=False), errors="coerce").astype(float)
        unreadable = cells.notna() & ~(values.abs() < float("inf"))
        if commas.any() and cells.str.contains(".", regex=False).any():
            unreadable |= commas
        if unreadable.any():
            line = unreadable.idxmax()
            raise InputError(
                f"{self.path}, line {line}: {cells[line]!r} in column {heading!r} is not a plain number. "
                "Use one decimal sign, no units and no thousands separators; leave a missing value empty."
            )
        return values.take(places).set_axis(self.cells.index)


def _delimited_rows(path: Path, text: str, separator: str, *, strict: bool = False) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            if strict and "\n" in "".join(row) and any("\n" in cell and separator in cell for cell in row):
                raise csv.Error("a quotation mark runs over several lines")
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from error


def _readings(path: Path, score: Callable[[Sequence[str]], int]) -> Rows:
    """The rows of the sheet, or under the separator, whose best header names most known columns."""

    def best_header(rows: Iterable[tuple[int, Sequence[str]]]) -> int:
        return max((score(row) for _, row in islice(rows, _HEADER_ROWS)), default=0)

    if path.suffix.lower() != ".xlsx":
        text = read_text(path)
        start = text[:100_000]
        separator = max("\t,;| ", key=lambda each: best_header(_delimited_rows(path, start, each)) - (each == " "))
        return _delimited_rows(path, text, separator, strict=True)
    try:
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error
    sheets = {
        sheet.title: [(n, ["" if c is None else str(c) for c in row]) for n, row in enumerate(sheet.values, 1)]
        for sheet in workbook.worksheets
    }
    scores = {title: best_header(rows) for title, rows in sheets.items()}
    best = [title for title in sheets if scores[title] == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise InputError(f"{path} has data on the sheets {listing(best)}. Save each as a file of its own.")
    return iter(sheets[best[0]])


def read_table(
    path: Path, *, is_known: Callable[[str], bool], is_unwanted: Callable[[str], object] = lambda _: False
) -> Table:
    """Read CSV, TSV or xlsx. The header is the first row with the most headings that are `is_known`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > LARGEST_MEGABYTES * 1e6:
        raise InputError(f"{path} is over {LARGEST_MEGABYTES} MB. Split it, for instance by speaker.")

    def score(row: Sequence[str]) -> int:
        return len({name for name in map(plain, row) if is_known(name)})

    rows = _readings(path, score)
    top = list(islice(rows, _HEADER_ROWS))
    position = max(range(len(top)), key=lambda index: score(top[index][1]), default=0)
    if not top or not score(top[position][1]):
        raise NoHeaderError(f"{path} has no header row with a column that we know. Name yours in `columns`.")
    header = [cell.strip() for cell in top[position][1]]
    kept = [index for index, name in enumerate(header) if name and not is_unwanted(name)]
    names = [header[index] for index in kept]
    if repeated := {name for name in names if is_known(plain(name)) and list(map(plain, names)).count(plain(name)) > 1}:
        raise InputError(f"{path} has more than one column called {listing(sorted(repeated))}. Rename one.")
    lines, cells = [], []
    for line, row in chain(top[position + 1 :], rows):
        if len(row) != len(header):
            if "".join(row[len(header) :]).strip():
                raise InputError(
                    f"{path}, line {line}, has more cells than its header. Quote cells that hold the separator."
                )
            row = [*row, *[""] * (len(header) - len(row))]
        values = [row[index].strip() for index in kept]
        if any(values) and values != names:
            lines.append(line)
            cells += values  # A list for each row would keep the garbage collector busy.
    table = pd.DataFrame(np.array(cells, object).reshape(len(lines), len(names)), lines, names, dtype=str)
    return Table(path, table.loc[:, ~table.columns.duplicated()])


def known_names(aliases: Mapping[str, Sequence[str]], columns: Columns) -> set[str]:
    groups = [*aliases.values(), *([names] if isinstance(names, str) else names for names in columns.values())]
    return {plain(name) for names in groups for name in names}
