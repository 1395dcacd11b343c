"""Build the HTML book. Only what is stale is run again, and the last good book stays until a new one is whole."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tonebook.cache import atomic_folder, digest
from tonebook.errors import BuildError, InputError
from tonebook.project import ROOT
from tonebook.runner.execution import execute, parameters_for
from tonebook.runner.freshness import files_digest, fingerprint, installation_digest, is_fresh, mark_fresh
from tonebook.runner.needs import Needs
from tonebook.runner.sources import chapter_names, source_of

_STAMP = ".sources"


def render(source: Path, html: Path, *, stamp: str = "") -> None:
    """Sphinx renders and never executes. Any warning, or a page that did not appear, is a failure."""
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", str(source)]
    sphinx = subprocess.run([*command, "-W", "-n", "--keep-going"], capture_output=True, text=True, errors="replace")
    pages = re.findall(r"(?:file|root): (\S+)", (source / "_toc.yml").read_text(encoding="utf-8"))
    missing = [page for page in pages if not (source / "_build" / "html" / f"{page}.html").is_file()]
    if sphinx.returncode or missing:
        raise BuildError(f"The book did not render (pages missing: {missing or 'none'}).\n{sphinx.stderr[-4000:]}")
    with atomic_folder(html, replace=True) as partial:
        shutil.copytree(source / "_build" / "html", partial, dirs_exist_ok=True)
        (partial / _STAMP).write_text(_stamp(stamp, partial), encoding="utf-8")


def _stamp(sources: str, html: Path) -> str:
    return digest(sources, files_digest((path for path in html.rglob("*") if path.name != _STAMP), html))


def check_first(plans: Mapping[str, Mapping[str, Any]], profile: str, *, fresh: Sequence[str] = ()) -> None:
    """Find every missing corpus and model before any long work, and then download."""
    needs = [Needs(*plan) for plan in plans.items()]
    problems = {each.chapter: found for each in needs if (found := each.problems())}
    if problems:
        lines = [f"  {chapter}: {problem}" for chapter, found in problems.items() for problem in found]
        able = [chapter for chapter in chapter_names() if chapter in (*plans, *fresh) and chapter not in problems]
        offer = f"These can run: tonebook build {' '.join(able)} --profile {profile}" if able else "No chapter can run."
        own = f"To give a chapter your own copy: tonebook run CHAPTER --profile {profile} -p corpus PATH"
        raise InputError("\n".join(["Nothing was run, because of what is missing.", *lines, offer, own]))
    for each in needs:
        each.download()


def _sources_digest(chapters: Sequence[str], out: Path) -> str:
    files = [ROOT / "_config.yml", ROOT / "_toc.yml", *(ROOT / "book").rglob("*"), *(ROOT / "docs").rglob("*")]
    made = [out / "results" / "scorecard.csv", *(out / f".{chapter}.stamp" for chapter in chapters)]
    return digest(installation_digest(), files_digest(files, ROOT), files_digest(made, out))


def build(chapters: Sequence[str], *, profile: str, out: Path) -> Path:
    """Execute the chapters (all, if none is named) and render `out/html`. Returns its front page."""
    html = out / "html"
    if html.exists() and not (html / ".buildinfo").is_file() and (html.is_file() or any(html.iterdir())):
        raise InputError(f"{html} is not a built book, and would be replaced. Choose another --out.")
    plans = {source_of(name).stem: parameters_for(name, profile, {}) for name in chapters or chapter_names()}
    fresh = [name for name, parameters in plans.items() if is_fresh(name, fingerprint(name, parameters, out), out)]
    check_first({name: plans[name] for name in plans if name not in fresh}, profile, fresh=fresh)
    for chapter, parameters in plans.items():
        print(f"{chapter} is up to date" if chapter in fresh else f"Running {chapter} ({profile})", file=sys.stderr)
        if chapter not in fresh:
            inputs = fingerprint(chapter, parameters, out)
            execute(chapter, parameters, out)
            mark_fresh(chapter, inputs, out)
    stamp = html / _STAMP
    if not stamp.is_file() or stamp.read_text(encoding="utf-8") != _stamp(_sources_digest(list(plans), out), html):
        from tonebook.book.staging import stage  # Slow to import.

        print("Rendering the book", file=sys.stderr)
        with tempfile.TemporaryDirectory() as source:
            stage(Path(source), list(plans), out)
            render(Path(source), html, stamp=_sources_digest(list(plans), out))
    return html / "index.html"
