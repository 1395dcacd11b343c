"""Render staged sources to HTML. The last good book stays until a new one is whole."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from tonebook.errors import BuildError, InputError
from tonebook.ownership import LEDGER, check_folder, files_in, is_unchanged, is_whole, owned_folder
from tonebook.project import ROOT
from tonebook.runner.citations import outside_the_book
from tonebook.runner.outputs import adopt_earlier, not_newer

_STAMP = ".sources"


def _pages(source: Path) -> list[str]:
    return re.findall(r"(?:file|root): (\S+)", (source / "_toc.yml").read_text(encoding="utf-8"))


def check_site(html: Path) -> None:
    """Refuse, unless `html` is absent, empty, or a book of ours that nobody has edited."""
    if (stamp := html / _STAMP).is_file() and not (html / LEDGER).exists():  # From before the ledger.
        adopt_earlier(html, not_newer(files_in(html), stamp), html.parent)
    if html.exists() and not (html / LEDGER).is_file() and (html.is_file() or any(html.glob("[!.]*"))):
        raise InputError(f"{html} is not a book that tonebook built, and would be replaced. Choose another --out.")
    check_folder(html, ["index.html", *(f"{page}.html" for page in _pages(ROOT))])


def is_rendered(html: Path, stamp: str) -> bool:
    return is_unchanged(html / _STAMP) and (html / _STAMP).read_text(encoding="utf-8") == stamp and is_whole(html)


def _write_page_texts(html: Path, pages: list[str]) -> None:
    """For the snippets on the search page."""
    texts = {}
    for page in (f"{each}.html" for each in pages):
        article = BeautifulSoup((html / page).read_bytes(), "html.parser").select("article")[0]
        for mark in article.select(".headerlink"):
            mark.decompose()
        texts[page] = " ".join(article.get_text().split())
    (html / "_static" / "page-texts.js").write_text(f"window.pageTexts = {json.dumps(texts)};", encoding="utf-8")


def _free_notebooks(html: Path) -> None:
    """Those that readers download are read outside the book, where its citations and links mean nothing."""
    for path in (html / "_sources").rglob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("## Downloads")]
        for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
            cell.source = outside_the_book(cell.source)
        nbformat.write(notebook, path)


def render(source: Path, html: Path, *, stamp: str = "") -> None:
    """Sphinx renders and never executes. Any warning, or a page that did not appear, is a failure."""
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", str(source)]
    sphinx = subprocess.run([*command, "-W", "-n", "--keep-going"], capture_output=True, text=True, errors="replace")
    missing = [page for page in _pages(source) if not (source / "_build" / "html" / f"{page}.html").is_file()]
    if sphinx.returncode or missing:
        raise BuildError(f"The book did not render (pages missing: {missing or 'none'}).\n{sphinx.stderr[-4000:]}")
    with owned_folder(html) as partial:
        shutil.copytree(source / "_build" / "html", partial, dirs_exist_ok=True)
        _write_page_texts(partial, _pages(source))
        _free_notebooks(partial)
        (partial / _STAMP).write_text(stamp, encoding="utf-8")
