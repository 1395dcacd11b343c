"""The design of a table of tokens: which speakers and words it has. One odd row changes nothing for the rest."""

import numpy as np
import pandas as pd

from tonebook.resampling import GroupBootstrap


def has_column(tokens: pd.DataFrame, column: str) -> bool:
    """Whether most tokens have a value there."""
    return column in tokens and bool(tokens[column].notna().mean() > 0.5)


def knows_words(tokens: pd.DataFrame, by: str = "tone") -> bool:
    """Whether most tones have several words, so that words can be held out and resampled."""
    return has_column(tokens, "word") and bool((tokens.groupby(by)["word"].nunique() > 1).mean() > 0.5)


def codes(tokens: pd.DataFrame, column: str) -> np.ndarray:
    """A number for each value, in sorted order. Every token is its own "token"."""
    if column == "token":
        return np.arange(len(tokens))
    return pd.factorize(tokens[column], sort=True, use_na_sentinel=False)[0]


def bootstrap_of(tokens: pd.DataFrame, by: str = "tone") -> GroupBootstrap:
    """Resamples speakers and words, as far as there are several, and otherwise tokens."""
    columns = ["speaker"] * (tokens["speaker"].nunique() > 1) + ["word"] * knows_words(tokens, by)
    return GroupBootstrap([codes(tokens, column) for column in columns or ["token"]])
