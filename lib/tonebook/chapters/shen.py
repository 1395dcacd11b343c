"""What the three chapters on Shen et al. (2024) share."""

from collections.abc import Iterable

import pandas as pd

from tonebook.chapters.verdicts import UNCLEAR, UNTESTED, Finding, Tables
from tonebook.confounds import is_confounded

ORDERING = "An ordering, shown in a figure"
PAPER = "The paper profile, with its corpora and models."


def neutral_tones(language: str | None) -> list[str]:
    """The paper leaves Mandarin's out."""
    return ["5"] if language == "cmn" else []


def distinct(names: Iterable[str]) -> list[str]:
    """Two folders may have one name. Later ones are numbered."""
    given = list(names)
    return [f"{name} ({given[:at].count(name) + 1})" if name in given[:at] else name for at, name in enumerate(given)]


def qualified(finding: Finding | None, models: pd.Series, tables: Tables, *, is_miniature: bool) -> Finding | None:
    """Nothing follows where a label is confounded, or where only one of two miniatures heard the probed voices."""
    if not finding:
        return None
    finding = finding._replace(models=", ".join(models.unique()), is_miniature=is_miniature)
    if is_confounded(tables.get("confounds", pd.DataFrame())):
        return finding._replace(verdict=UNTESTED, measured="The labels can be guessed here without listening.")
    is_unfair = is_miniature and tables["pretraining"]["hears_probed_voices"].any()
    return finding._replace(verdict=UNCLEAR) if is_unfair and finding.verdict != UNTESTED else finding
