"""Lay out the book's sources for Sphinx: the executed chapters, their downloads, and the computed pages."""

import re
import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import nbformat

from tonebook.book import scorecard_page as shown
from tonebook.book.appendices import downloads, tabulate_parameters
from tonebook.book.findings import front_matter
from tonebook.book.scorecard import all_records, scorecard
from tonebook.book.studies import draw_studies
from tonebook.corpus.manifest import datasets
from tonebook.project import ROOT
from tonebook.runner.outputs import SUBFOLDERS
from tonebook.runner.publishing import for_readers
from tonebook.runner.results import Results, read_results, shareable, write_table

_NOT_TABLES = shutil.ignore_patterns(*SUBFOLDERS, "sample")


def _credits() -> str:
    lines = []
    for dataset in datasets().values():
        stand_in = f" A stand-in for {dataset.stands_in_for}." if dataset.stands_in_for else ""
        lines += [f"`{dataset.name}`", f": {dataset.description}{stand_in}", ""]
        lines += [f"  Credit: {dataset.credit}.\\", f"  Licence: {dataset.licence.rstrip('.')}.", ""]
    return "\n".join(lines)


def _downloads(source: Path, chapter: str, folders: Mapping[str, Path], depth: int) -> nbformat.NotebookNode:
    """`folders` hold results inside `source`, by title."""
    tables = {}
    for title, folder in folders.items():
        names = [name for name, table in read_results(folder).tables.items() if len(table)]
        tables[title] = "../" * depth + folder.relative_to(source).as_posix(), shareable(names)
    return downloads(chapter, tables, "../" * depth + "docs/results.md")


def _stage_run(source: Path, chapter: str, run: str, folder: Path, *, is_first: bool) -> None:
    """A chapter's further runs get pages beneath it."""
    tables = shutil.copytree(folder / "results" / chapter, source / "built" / chapter / run, ignore=_NOT_TABLES)
    notebook = for_readers(nbformat.read(folder / f"{chapter}.ipynb", as_version=4))
    tabulate_parameters(notebook, chapter)
    notebook.cells.append(_downloads(source, chapter, {"This build": tables}, depth=1))
    page = chapter if is_first else f"{chapter}-{run}"
    if not is_first:
        notebook.cells[0].source = notebook.cells[0].source.replace("\n", f" ({run.capitalize()})\n", 1)
        study, toc = f"          - file: book/studies/{chapter}\n", source / "_toc.yml"
        entries = toc.read_text(encoding="utf-8").replace(study, f"          - file: notebooks/{page}\n{study}")
        toc.write_text(entries, encoding="utf-8")
    nbformat.write(notebook, source / "notebooks" / f"{page}.ipynb")


def stage(source: Path, runs: Mapping[tuple[str, str], Path], out: Path) -> None:
    """`runs` gives the folder of each (chapter, run). Also writes `out/results/scorecard.csv`.

    `<!-- name -->` in a page stands for something computed.
    """
    for folder in ("book", "docs"):
        shutil.copytree(ROOT / folder, source / folder, ignore=_NOT_TABLES, copy_function=shutil.copyfile)
    for file in ("_config.yml", "_toc.yml"):
        shutil.copyfile(ROOT / file, source / file)
    (source / "notebooks").mkdir()
    records, built = all_records(), defaultdict[str, dict[str, Results]](dict)
    for (chapter, run), place in runs.items():
        _stage_run(source, chapter, run, place, is_first=chapter not in built)
        built[chapter][run] = read_results(place / "results" / chapter)
    for chapter, study in draw_studies(out / "studies.unfinished.ipynb").items():
        folders = {run.capitalize(): source / "book" / "recorded" / chapter / run for run in records[chapter]}
        for_readers(study).cells.append(_downloads(source, chapter, folders, depth=2))
        nbformat.write(study, source / "book" / "studies" / f"{chapter}.ipynb")
        if chapter not in built:
            note = f"# `{chapter}`\n\nThis build left the chapter out. `tonebook build` runs them all.\n"
            (source / "notebooks" / f"{chapter}.md").write_text(note, encoding="utf-8")
    card = scorecard({shown.RECORD: records, shown.BUILD: built})
    for place in (out / "results", source / "book"):
        write_table(place / "scorecard.csv", card.drop(columns="anchor"))
    computed = {"credits": _credits(), "tally": shown.tally(card), "central": shown.central(card)}
    computed |= {paper: shown.in_full(card, paper) for paper in card["paper"].unique()} | front_matter()
    for path in (source / "book").glob("*.md"):
        text = re.sub(r"<!-- (\w+) -->", lambda match: computed[match[1]], path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")
