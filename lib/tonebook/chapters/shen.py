"""What the claims of the three chapters on Shen et al. (2024) share."""

import pandas as pd

from tonebook.chapters.verdicts import UNCLEAR, Finding, Tables

ORDERING = "An ordering, shown in a figure"
PAPER = "The paper profile, with its corpora and models."


def marked(finding: Finding | None, rows: pd.DataFrame, column: str, tables: Tables) -> Finding | None:
    """Of two miniatures, one may have heard the probed voices. Nothing follows from such a run."""
    if not finding:
        return None
    is_miniature = bool((rows["source"] == "scratch").any())
    is_confounded = is_miniature and tables["pretraining"]["hears_probed_voices"].any()
    names = ", ".join(rows[column].unique())
    return finding._replace(
        verdict=UNCLEAR if is_confounded else finding.verdict, models=names, is_miniature=is_miniature
    )
