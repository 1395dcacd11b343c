"""Tables as people save them: any common separator, a title above the header, padded cells, empty rows.

A table is read in blocks of rows, so that a large one need never be in memory as text.
"""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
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
NOT_AVAILABLE = {"--undefined--", "undefined", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
MISSING = {*NOT_AVAILABLE, "", "none", "-", "--", "."}
_HEADER_ROWS = 50
_BLOCK_CELLS = 500_000
_CLOCK = re.compile(r"(\d+:)+\d+([.,]\d+)?")
_composed = partial(unicodedata.normalize, "NFC")
Rows = Iterator[tuple[int, Sequence[str]]]
Score = Callable[[Sequence[str]], int]


class OtherKindError(InputError):
    """The file is not the kind of table that was looked for."""


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with its byte-order mark."""
    try:
        return _composed(webencodings.decode(path.read_bytes(), "utf-8", "strict")[0])
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}, is not UTF-8. Save the file again as UTF-8.") from error


def plain(name: str) -> str:
    """'F0 (Hz)' and 'f0_hz' are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def clock_seconds(time: str) -> float:
    """'01:02.5' and '62,5' are 62.5."""
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _number(cell: str) -> float:
    """NaN if missing, and infinite if unreadable."""
    try:
        return float(cell)
    except ValueError:
        return math.nan if cell.lower() in MISSING else math.inf


@dataclass(frozen=True)
class Table:
    """Text cells under the file's own headings, indexed by line number."""

    path: Path
    cells: pd.DataFrame
    decimal_signs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # Shared by a file's blocks.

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
        return {role: headings for role, headings in found.items() if headings}

    def text(self, headings: Sequence[str]) -> pd.Series:
        """The cells of one column, or of several joined. Empty cells are missing."""
        joined = self.cells[headings[0]]
        for heading in headings[1:]:
            joined = joined + "/" + self.cells[heading]
        return joined.where(joined != "")

    def numbers(self, heading: str) -> np.ndarray:
        """Floats, with a decimal point or a decimal comma; NaN where missing."""
        cells = self.cells[heading].to_numpy(object)
        text, signs = "\0".join(cells), self.decimal_signs[heading]
        signs |= {sign for sign in ",." if sign in text and re.search(rf"\{sign}\d", text)}
        readable = text.replace(",", ".").replace("_", "x").replace("\N{MINUS SIGN}", "-").split("\0")
        values = np.fromiter(map(_number, readable), float, len(cells))
        unreadable = np.isinf(values)
        if len(signs) > 1:
            unreadable |= [("," if "," in text else ".") in cell for cell in cells]
        if unreadable.any():
            row = unreadable.argmax()
            raise InputError(
                f"{self.path}, line {self.cells.index[row]}: {cells[row]!r} in column {heading!r} is not a plain "
                "number. Use one decimal sign, no units and no thousands separators; leave a missing value empty."
            )
        return values

    def is_numeric(self, heading: str) -> bool:
        """Whether most of its filled cells begin as numbers do."""
        cells = [cell for cell in self.cells[heading].iloc[:1000] if cell.lower() not in MISSING]
        return 2 * sum(bool(re.match(r"-?[.,]?\d", cell)) for cell in cells) > len(cells)

    def seconds(self, heading: str) -> np.ndarray:
        """Times: in seconds, as hh:mm:ss.ms, or in milliseconds if the heading says so."""
        if not any(map(_CLOCK.fullmatch, self.cells[heading])):
            return self.numbers(heading) / (1000 if is_in_milliseconds(heading) else 1)
        cells = self.cells[[heading]].map(lambda cell: str(clock_seconds(cell)) if _CLOCK.fullmatch(cell) else cell)
        return replace(self, cells=cells).numbers(heading)


def is_in_milliseconds(heading: str) -> bool:
    return bool(re.search(r"(?<!ss)(ms|msecs?|milliseconds?)$", plain(heading)))


def _delimited_rows(path: Path, lines: Iterable[str], separator: str, *, strict: bool = False) -> Rows:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for row in reader:
            if strict and reader.line_num > line + 1 and any("\n" in cell and separator in cell for cell in row):
                raise csv.Error("a quotation mark runs over several lines")
            yield (line := reader.line_num), row
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotation marks.") from error


def _best_header(rows: Rows, score: Score) -> int:
    return max((score(row) for _, row in islice(rows, _HEADER_ROWS)), default=0)


def _text_rows(path: Path, score: Score) -> Rows:
    """The rows under the separator whose best header names most known columns."""
    with path.open("rb") as stream:
        start, encoding = webencodings.decode(stream.read(200_000), "utf-8")
    scores = {each: _best_header(_delimited_rows(path, io.StringIO(start, None), each), score) for each in "\t,;| "}
    separator = max(scores, key=lambda each: scores[each] - (each == " "))
    try:
        with path.open(encoding="utf-8-sig" if encoding.name == "utf-8" else "utf-16", newline="") as lines:
            rows = _delimited_rows(path, (_composed(line).replace("\0", "") for line in lines), separator, strict=True)
            top = list(islice(rows, _HEADER_ROWS))
            # Unquoted and with commas, one cell too many is likelier a decimal comma.
            if (separator != "," or start.startswith('"')) and _has_row_names([row for _, row in top]):
                top[0] = (top[0][0], ["", *top[0][1]])
            yield from chain(top, rows)
    except UnicodeDecodeError:
        read_text(path)  # Which names the line.
        raise


def _has_row_names(rows: Sequence[Sequence[str]]) -> bool:
    """R's write.table starts each row with its number, and gives that column no heading."""
    body = [row for row in rows[1:] if row]
    numbers = {row[0] for row in body if len(row) == len(rows[0]) + 1 and re.fullmatch(r"[\d.]+", row[0])}
    return len(numbers) == len(body) and any(row[-1] for row in body)


def _sheet_rows(path: Path, score: Score, sheet: str | None) -> Rows:
    """The rows of `sheet`, or else of the sheet whose best header names most known columns."""
    try:
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error

    def rows(title: str) -> Rows:
        workbook[title].reset_dimensions()  # Some programs state them wrongly.
        for line, row in enumerate(workbook[title].values, 1):
            yield line, ["" if cell is None else _composed(str(cell)) for cell in row]

    titles = [each.title for each in workbook.worksheets]
    if sheet:
        names = {str(n): title for n, title in enumerate(titles, 1)} | {title.casefold(): title for title in titles}
        if (name := str(sheet).casefold()) not in names:
            raise InputError(f"{path} has no sheet {sheet!r}. {suggestion(name, titles)}")
        yield from rows(names[name])
        return
    scores = {title: _best_header(rows(title), score) for title in titles}
    best = [title for title in titles if scores[title] == max(scores.values())]
    # A list of speakers names far fewer columns than the data. A second sheet of data may lack one.
    rivals = [
        title for title in titles if scores[title] and (title in best or scores[title] >= max(4, scores[best[0]] - 1))
    ]
    if len(rivals) > 1:
        raise InputError(f"{path} has data on the sheets {listing(rivals)}. Choose one with `sheet`.")
    yield from rows(best[0])


def _cells(path: Path, rows: Rows, width: int, kept: Sequence[int], names: list[str]) -> Iterator[pd.DataFrame]:
    """Blocks of the `kept` columns, without empty rows and repeated headers. There is at least one."""
    size = max(_BLOCK_CELLS // width, 1)
    while True:
        lines, cells = [], list[str]()
        for line, row in islice(rows, size):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"{path}, line {line}, has more cells than its header. Quote cells that hold the separator."
                    )
                row = [*row, *[""] * width][:width]
            lines.append(line)
            cells += row  # A list for each row would keep the garbage collector busy.
        block = np.empty((len(kept), len(lines)), object)
        for column, index in zip(block, kept, strict=True):
            column[:] = list(map(str.strip, cells[index::width]))
        is_data = (block[0] != "") & (block[0] != names[0])
        doubtful = block.T[~is_data]
        is_data[~is_data] = (doubtful != "").any(axis=1) & (doubtful != np.array(names, object)).any(axis=1)
        yield pd.DataFrame(block.T[is_data], np.array(lines, int)[is_data], names, dtype=object, copy=False)
        if len(lines) < size:
            return


def read_blocks(
    path: Path,
    *,
    is_known: Callable[[str], bool],
    is_unwanted: Callable[[str], object] = lambda _: False,
    sheet: str | None = None,
) -> Iterator[Table]:
    """Read CSV, TSV or xlsx. The header is the first row with the most headings that are `is_known`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > LARGEST_MEGABYTES * 1e6:
        raise InputError(f"{path} is over {LARGEST_MEGABYTES} MB. Split it, for instance by speaker.")

    def score(row: Sequence[str]) -> int:
        return len({name for name in map(plain, row) if is_known(name)})

    rows = _sheet_rows(path, score, sheet) if path.suffix.lower() == ".xlsx" else _text_rows(path, score)
    top = list(islice(rows, _HEADER_ROWS))
    position = max(range(len(top)), key=lambda index: score(top[index][1]), default=0)
    if not top or not score(top[position][1]):
        raise OtherKindError(f"{path} has no header row with a column that we know. Name yours in `columns`.")
    header = [cell.strip() for cell in top[position][1]]
    if path.suffix.lower() == ".xlsx":  # Its rows are as long as they are filled, and notes may stand beside them.
        rows = ((line, row[: len(header)]) for line, row in chain(top[position + 1 :], rows))
    else:
        rows = chain(top[position + 1 :], rows)
    names = [name for name in header if name and not is_unwanted(name)]
    uses = Counter(re.sub(r"(?<!\d)\W|\W(?!\d)|_", "", name.casefold()) for name in names)  # F0 1.0 is not F0 10.
    if repeated := [name for name in names if is_known(plain(name)) and uses[plain(name)] > 1]:
        raise InputError(f"{path} has more than one column called {listing(sorted(set(repeated)))}. Rename one.")
    names, table = list(dict.fromkeys(names)), Table(path, pd.DataFrame())
    if not names:
        raise OtherKindError(f"{path} has no column that we can use. Name yours in `columns`.")
    for cells in _cells(path, rows, len(header), [header.index(name) for name in names], names):
        yield replace(table, cells=cells)


def whole(blocks: Iterable[Table]) -> Table:
    first, *rest = blocks
    return replace(first, cells=pd.concat(each.cells for each in (first, *rest)).astype(str))


def read_table(path: Path, *, is_known: Callable[[str], bool]) -> Table:
    return whole(read_blocks(path, is_known=is_known))


def known_names(aliases: Mapping[str, Sequence[str]], columns: Columns) -> set[str]:
    groups = [*aliases.values(), *([names] if isinstance(names, str) else names for names in columns.values())]
    return {plain(name) for names in groups for name in names}
