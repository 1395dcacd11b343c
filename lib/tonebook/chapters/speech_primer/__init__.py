"""A primer on speech. It re-runs no paper."""

import pandas as pd

from tonebook.chapters.definition import Chapter, Headline, Verified


def _error_rates(errors: pd.DataFrame) -> pd.DataFrame:
    totals = errors.groupby("run", sort=False)[["words", "substitutions", "deletions", "insertions"]].sum()
    rates = totals.drop(columns="words").sum(axis=1) / totals["words"]
    return rates.rename("rate").reset_index().assign(of="all words")


CHAPTER = Chapter(
    Headline("word_errors", ["of"], "rate", "Word error rate", _error_rates),
    Verified("word_errors", ["recording"], "substitutions", 1),
    reads_labels=False,
)
