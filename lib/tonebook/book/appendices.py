"""What the book adds to a notebook: its parameters as a table, and its tables as downloads."""

import re
from collections.abc import Mapping, Sequence

import nbformat
import pandas as pd

from tonebook.project import ROOT
from tonebook.runner.page import table_markup
from tonebook.runner.sources import declared, tags_of


def tabulate_parameters(notebook: nbformat.NotebookNode, chapter: str) -> None:
    """The cell itself stays in the notebook that a reader downloads."""
    place = next(number for number, cell in enumerate(notebook.cells) if "parameters" in tags_of(cell))
    notebook.cells[place].metadata["tags"] = ["parameters", "remove-cell"]
    rows = [(name, each.meaning, repr(each.default)) for name, each in declared(chapter).items()]
    table = table_markup(
        pd.DataFrame(rows, columns=["Parameter", "Meaning", "Default"]), "Set one with `-p NAME VALUE`."
    )
    table = re.sub(r"`([^`<]+)`", r"<code>\1</code>", table)
    markup = (
        f'<details class="tonebook parameters"><summary>The parameters</summary>{" ".join(table.split())}</details>'
    )
    notebook.cells.insert(place, nbformat.v4.new_markdown_cell(markup))


def _described(chapter: str) -> dict[str, str]:
    """The manual's description of each table. Several may share one."""
    manual = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    section = manual.partition(f"## `{chapter}`\n")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| (\**`.*?) \| (.*) \|$", re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", section))
    return {name: content for names, content in rows for name in re.findall(r"`(\w+)`", names)}


def downloads(chapter: str, tables: Mapping[str, tuple[str, Sequence[str]]], manual: str) -> nbformat.NotebookNode:
    """`tables` has a folder's address and the names in it, by the run's title."""
    described, lines = _described(chapter), ["## Downloads", ""]
    lines += [f"The button at the top gives the notebook. [The manual]({manual}) has more on these tables."]
    for title, (address, names) in tables.items():
        links: dict[str, list[str]] = {content: [] for content in described.values()}
        for name in names:
            content = described.get(name, "What was read, and what was left out")
            links.setdefault(content, []).append(f"[{name}](path:{address}/{name}.csv)")
        lines += ["", f":::{{dropdown}} {title}", "| Table | Content |", "|---|---|"]
        lines += [f"| {', '.join(found)} | {content} |" for content, found in links.items() if found]
        lines += [":::"]
    return nbformat.v4.new_markdown_cell("\n".join(lines))
