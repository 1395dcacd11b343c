"""Judge every claim on a set of runs."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters.chokri_classifiers import claims as gope
from tonebook.chapters.ciwgan import claims as schenck
from tonebook.chapters.intonation_classes import claims as reichel
from tonebook.chapters.tone_encoding import claims as shen
from tonebook.chapters.verdicts import UNTESTED, Claim, Finding
from tonebook.runner.results import Results, with_prefix

PAPERS = {"shen2024": shen.CLAIMS, "gope2024": gope.CLAIMS, "reichel": reichel.CLAIMS, "schenck2025": schenck.CLAIMS}
_PAPERS_OWN = ("thchs30", "vivos", "tone-perfect", "chokri", "ims-radio-news")
COLUMNS = ["claim", "published", "measured", "data", "verdict", "basis", "run", "paper", "section", "chapter", "anchor"]


def _judged(claim: Claim, results: Results | None) -> tuple[str, str, str, str]:
    """`measured, data, verdict, basis`."""
    tables = with_prefix(results.tables, claim.prefix) if results else {}
    found: Finding | None = claim.rule(tables) if tables else None
    if not (found and results):
        return "", f"It would take: {claim.would_test if results else 'A build with this chapter.'}", UNTESTED, ""
    corpora = [tables["corpus"]["corpus"].item(), *results.provenance["parameters"].get("more_corpora", ())]
    is_own = all(name in _PAPERS_OWN for name in corpora)
    basis = "miniature" if found.is_miniature else "the paper's corpus" if is_own else "stand-in"
    used = [model["name"] for model in results.provenance["models"]]
    if "features" in tables:  # A second corpus may go without the text model.
        used = [name for name in used if name in set(tables["features"]["features"])]
    models = found.models or ", ".join(used)
    return (
        found.measured,
        f"{basis.capitalize()}: {', '.join(corpora)}{f'; {models}' * bool(models)}",
        found.verdict,
        basis,
    )


def scorecard(runs: Mapping[str, Mapping[str, Results]]) -> pd.DataFrame:
    """A row for each claim and run. A run is the results of some chapters, by chapter."""
    rows = [
        (
            claim.text,
            claim.published,
            *_judged(claim, chapters.get(claim.chapter)),
            run,
            paper,
            claim.section,
            claim.chapter,
            claim.anchor,
        )
        for run, chapters in runs.items()
        for paper, claims in PAPERS.items()
        for claim in claims
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
