"""Judge every claim on a set of runs."""

from collections.abc import Iterator, Mapping
from importlib import import_module

import pandas as pd

from tonebook.chapters.definition import chapter_definition
from tonebook.chapters.verdicts import UNTESTED, Claim, Finding
from tonebook.runner.profiles import runs_of
from tonebook.runner.results import Results, recorded
from tonebook.runner.sources import chapter_names

Runs = Mapping[str, Mapping[str, Results]]  # By chapter, and then by the name of the run.
WOULD_TAKE = "It would take: "
_PAPERS_OWN = ("thchs30", "vivos", "tone-perfect", "chokri", "ims-radio-news")
COLUMNS = ["claim", "published", "measured", "data", "verdict", "basis", "run", "paper", "section", "chapter"]
COLUMNS += ["measure", "criterion", "check", "figure", "anchor"]


def _judged(claim: Claim, runs: Mapping[str, Results]) -> dict[str, str]:
    """The columns that depend on the run."""
    results = runs.get(claim.run or next(iter(runs), ""))
    tables = results.tables if results else {}
    found: Finding | None = claim.rule(tables) if tables else None
    if not (found and results):
        return {
            "data": f"{WOULD_TAKE}{claim.would_test if runs else 'A build with this chapter.'}",
            "verdict": UNTESTED,
        }
    corpora = [tables["corpus"]["corpus"].item(), *results.provenance["parameters"].get("more_corpora", ())]
    is_own = all(name in _PAPERS_OWN for name in corpora)
    basis = "miniature" if found.is_miniature else "the paper's corpus" if is_own else "stand-in"
    used = [model["name"] for model in results.provenance["models"]]
    models = found.models or ", ".join(used)
    data = f"{basis.capitalize()}: {', '.join(corpora)}{f'; {models}' * bool(models)}"
    if found.verdict == UNTESTED:  # The run failed its own check.
        data += f". {WOULD_TAKE}{claim.would_test}"
    return found._asdict() | {"data": data, "basis": basis}


def _claims() -> Iterator[tuple[str, Claim]]:
    for chapter in chapter_names():
        if paper := chapter_definition(chapter).paper:
            yield from ((paper, claim) for claim in import_module(f"tonebook.chapters.{chapter}.claims").CLAIMS)


def all_records() -> dict[str, dict[str, Results]]:
    return {chapter: {run: recorded(chapter, run) for run in runs_of("open", chapter)} for chapter in chapter_names()}


def scorecard(editions: Mapping[str, Runs]) -> pd.DataFrame:
    """A row for each claim and each set of runs, such as the record and this build."""
    rows = [
        claim._asdict()
        | {"claim": claim.text, "run": edition, "paper": paper}
        | {"figure": f"studies/{claim.chapter}.html#{claim.anchor or claim.figure}".removesuffix("#")}
        | _judged(claim, runs.get(claim.chapter, {}))
        for edition, runs in editions.items()
        for paper, claim in _claims()
    ]
    return pd.DataFrame(rows, columns=COLUMNS).fillna("")
