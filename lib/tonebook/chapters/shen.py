"""What the three chapters on Shen et al. (2024) share."""

from collections.abc import Iterable

import pandas as pd

from tonebook.chapters.verdicts import Check, Finding, Tables, checked, confound_checks

ORDERING = "As claimed, in a figure. The text gives no numbers"
PAPER = "A run of the paper profile, with the paper's corpora and models."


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
    checks = confound_checks(tables)
    if is_miniature and tables["pretraining"]["hears_probed_voices"].any():
        checks.append(Check(False, "only one of the two miniatures has heard the probed voices"))
    return checked(finding, *checks)
