"""Tables that show what a corpus holds, and what is wrong with it."""

import logging
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from tonebook.annotations import Skip
from tonebook.corpus.records import Corpus, skip_table

FEW_TOKENS = 10


def report_skipped(name: str, skipped: Iterable[Skip]) -> None:
    """Log one line for each reason, with its count and its first case."""
    details = defaultdict(list)
    for skip in skipped:
        details[skip.reason].append(skip.detail)
    for reason, cases in details.items():
        logging.getLogger("tonebook").warning("%s: %s x %s. First: %s", name, len(cases), reason, cases[0])


def counts(units: pd.DataFrame) -> pd.DataFrame:
    """Tokens by speaker and tone."""
    return pd.crosstab(units["speaker"], units["tone"].fillna("none"), margins=True, margins_name="all")


def thin_speakers(units: pd.DataFrame) -> pd.DataFrame:
    """Speakers with very few tokens, who are often another speaker misspelt."""
    tokens = units["speaker"].value_counts(ascending=True).rename("tokens")
    return tokens[tokens < FEW_TOKENS].reset_index()


def lacking(units: pd.DataFrame, column: str) -> pd.DataFrame:
    """Where to find the tokens that have nothing in `column`."""
    place = ["table", "line", "word"] if "line" in units and "table" in units else ["recording", "start", "label"]
    return units[units[column].isna()].filter([name for name in (*place, "speaker", "tone") if name != column])


def disagreements(units: pd.DataFrame) -> pd.DataFrame:
    """Units whose spelling gives another tone than their tone tier or column, which is the one used."""
    columns = ["recording", "start", "label", "spelt_tone", "tone"]
    return units.reindex(columns=columns).dropna(subset="spelt_tone")


def skip_counts(skipped: pd.DataFrame) -> pd.DataFrame:
    return skipped["reason"].value_counts().rename_axis("reason").reset_index()


def summary(corpus: Corpus) -> dict[str, object]:
    return {
        "corpus": corpus.name,
        "stands_in_for": corpus.stands_in_for,
        "language": corpus.language or "",
        "minutes": round(corpus.recordings["duration"].sum() / 60, 1),
        "recordings": len(corpus.recordings),
        "speakers": corpus.syllables["speaker"].nunique(),
        "units": len(corpus.syllables),
        "skipped": len(corpus.skipped),
    }


def skip_tables(skipped: Iterable[Skip] | pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Every case, which may name local paths, and the counts, which may go on a page."""
    table = skip_table(skipped)
    return {"skipped": table, "skip_counts": skip_counts(table)}


def tables(corpus: Corpus, **facts: object) -> dict[str, pd.DataFrame]:
    """What a run saves about its corpus."""
    return {"corpus": pd.DataFrame([summary(corpus) | facts])} | skip_tables(corpus.skipped)
