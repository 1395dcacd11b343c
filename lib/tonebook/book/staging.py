"""Lay out the book's sources for Sphinx: the executed chapters, their downloads, and the computed pages."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import nbformat

from tonebook.book import scorecard_page as shown
from tonebook.book.findings import front_matter
from tonebook.book.scorecard import PAPERS, scorecard
from tonebook.corpus.manifest import datasets
from tonebook.project import ROOT
from tonebook.runner.execution import for_readers
from tonebook.runner.results import PRIVATE, RECORDED, Results, read_results, write_table
from tonebook.runner.sources import chapter_names


def _credits() -> str:
    lines = []
    for dataset in datasets().values():
        stand_in = f" A stand-in for {dataset.stands_in_for}." if dataset.stands_in_for else ""
        lines += [f"`{dataset.name}`", f": {dataset.description}{stand_in}", ""]
        lines += [f"  Credit: {dataset.credit}.\\", f"  Licence: {dataset.licence.rstrip('.')}.", ""]
    return "\n".join(lines)


def _stage_chapter(source: Path, chapter: str, out: Path, runs: Mapping[str, Results]) -> None:
    shutil.copytree(
        out / "results" / chapter, source / "built" / chapter, ignore=shutil.ignore_patterns("textgrids", "generators")
    )
    lines = ["## Downloads", "", "The button at the top of the page gives the notebook. These are the tables.", ""]
    for (title, results), folder in zip(runs.items(), ("book/recorded", "built"), strict=True):
        names = [name for name in results.tables if not name.endswith(PRIVATE)]
        links = ", ".join(f"[{name}](path:../{folder}/{chapter}/{name}.csv)" for name in names)
        lines += [title.capitalize(), f": {links}", ""]
    notebook = for_readers(out / f"{chapter}.ipynb")
    notebook.cells.append(nbformat.v4.new_markdown_cell("\n".join(lines)))
    nbformat.write(notebook, source / "notebooks" / f"{chapter}.ipynb")


def stage(source: Path, chapters: Sequence[str], out: Path) -> None:
    """Also writes `out/results/scorecard.csv`. `<!-- name -->` in a page stands for something computed."""
    for folder in ("book", "docs"):
        shutil.copytree(ROOT / folder, source / folder, copy_function=shutil.copyfile)
    for file in ("_config.yml", "_toc.yml"):
        shutil.copyfile(ROOT / file, source / file)
    recorded = {chapter: read_results(RECORDED / chapter) for chapter in chapter_names()}
    built = {chapter: read_results(out / "results" / chapter) for chapter in chapters}
    (source / "notebooks").mkdir()
    for chapter in chapter_names():
        if chapter in built:
            _stage_chapter(source, chapter, out, {shown.RECORD: recorded[chapter], shown.BUILD: built[chapter]})
        else:
            note = f"# `{chapter}`\n\nThis build left the chapter out. `tonebook build` runs them all.\n"
            (source / "notebooks" / f"{chapter}.md").write_text(note, encoding="utf-8")
    card = scorecard({shown.RECORD: recorded, shown.BUILD: built})
    for place in (out / "results", source / "book"):
        write_table(place / "scorecard.csv", card.drop(columns="anchor"))
    computed = {"credits": _credits(), "tally": shown.tally(card), "central": shown.central(card)}
    computed |= {paper: shown.in_full(card, paper) for paper in PAPERS} | front_matter(recorded)
    for path in (source / "book").glob("*.md"):
        text = re.sub(r"<!-- (\w+) -->", lambda match: computed[match[1]], path.read_text(encoding="utf-8"))
        path.write_text(text, encoding="utf-8")
