"""Build the HTML book. Only what is stale is run again."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tonebook.book.rendering import check_site, is_rendered, render
from tonebook.cache import digest
from tonebook.errors import InputError, suggestion
from tonebook.ownership import LEDGER, check_files
from tonebook.project import ROOT
from tonebook.runner.freshness import files_digest, fingerprint, installation_digest, is_fresh, mark_fresh, stamp_of
from tonebook.runner.needs import Needs
from tonebook.runner.outputs import adopt_earlier, check_run, not_newer
from tonebook.runner.profiles import parameters_for, runs_of
from tonebook.runner.sources import chapter_names


class Planned(NamedTuple):
    chapter: str
    run: str
    parameters: dict[str, Any]
    out: Path


def planned(chapters: Sequence[str], profile: str, out: Path) -> Iterator[Planned]:
    """A chapter's first run goes to `out`, and any other to `out/runs/NAME`."""
    for chapter in dict.fromkeys(chapters or chapter_names()):
        if chapter not in chapter_names():
            raise InputError(f"There is no chapter {chapter!r}. {suggestion(chapter, chapter_names())}")
        for number, run in enumerate(runs_of(profile, chapter)):
            parameters = parameters_for(chapter, f"{profile.partition('/')[0]}/{run}", {})
            yield Planned(chapter, run, parameters, out / "runs" / run if number else out)


def check_first(plans: Sequence[Planned], profile: str, *, fresh: Sequence[Planned] = ()) -> None:
    """Find every missing corpus and model before any long work, and then download."""
    needs = [Needs(plan.chapter, plan.parameters) for plan in plans]
    if problems := dict.fromkeys((each.chapter, problem) for each in needs for problem in each.problems()):
        lines = [f"  {chapter}: {problem}" for chapter, problem in problems]
        wanted = {plan.chapter for plan in (*plans, *fresh)} - {chapter for chapter, _ in problems}
        able = [chapter for chapter in chapter_names() if chapter in wanted]
        offer = f"These can run: tonebook build {' '.join(able)} --profile {profile}" if able else "No chapter can run."
        own = f"To give a chapter your own copy: tonebook run CHAPTER --profile {profile} -p corpus PATH"
        raise InputError("\n".join(["Nothing was run, because of what is missing.", *lines, offer, own]))
    for each in needs:
        each.download()


def _check_outputs(stale: Sequence[Planned], out: Path) -> None:
    html, card = out / "html", out / "results" / "scorecard.csv"
    if (html / ".sources").is_file() and not (html / LEDGER).exists() and card.is_file():  # From before the ledger.
        adopt_earlier(card.parent, not_newer([card], html / ".sources"), out)
    check_site(html)
    check_files(card, out / "studies.unfinished.ipynb")
    for plan in stale:
        check_run(plan.chapter, plan.out)
        check_files(stamp_of(plan.chapter, plan.out))


def _sources_digest(plans: Sequence[Planned], out: Path) -> str:
    files = [ROOT / "_config.yml", ROOT / "_toc.yml", *(ROOT / "book").rglob("*"), *(ROOT / "docs").rglob("*")]
    made = [out / "results" / "scorecard.csv", *(stamp_of(plan.chapter, plan.out) for plan in plans)]
    return digest(installation_digest(), files_digest(files, ROOT), files_digest(made, out))


def build(chapters: Sequence[str], *, profile: str, out: Path) -> Path:
    """Execute the chapters (all, if none is named) and render `out/html`. Returns its front page."""
    plans, html = list(planned(chapters, profile, out)), out / "html"
    fresh = [
        each for each in plans if is_fresh(each.chapter, fingerprint(each.chapter, each.parameters, out), each.out)
    ]
    stale = [plan for plan in plans if plan not in fresh]
    _check_outputs(stale, out)
    check_first(stale, profile, fresh=fresh)
    for plan in plans:
        if plan in fresh:
            print(f"{plan.chapter} ({plan.run}) is up to date", file=sys.stderr)
            continue
        from tonebook.runner.execution import execute  # Slow to import.

        print(f"Running {plan.chapter} ({plan.run})", file=sys.stderr)
        inputs = fingerprint(plan.chapter, plan.parameters, out)
        execute(plan.chapter, plan.parameters, plan.out, with_record=plan.out == out)
        mark_fresh(plan.chapter, inputs, plan.out)
    if not is_rendered(html, _sources_digest(plans, out)):
        from tonebook.book.staging import stage

        print("Rendering the book", file=sys.stderr)
        with tempfile.TemporaryDirectory() as source:
            stage(Path(source), {(plan.chapter, plan.run): plan.out for plan in plans}, out)
            render(Path(source), html, stamp=_sources_digest(plans, out))
    return html / "index.html"
