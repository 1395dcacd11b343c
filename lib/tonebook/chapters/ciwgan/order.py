"""The order in which a model's tones appear."""

import numpy as np
import pandas as pd

_APPEARED = 0.5


def _first_lasting(rows: pd.DataFrame) -> float:
    lasting = rows["share"].gt(_APPEARED)[::-1].cummin()[::-1]
    return float(rows.loc[lasting, "step"].min()) if lasting.any() else np.inf


def appearances(tones: pd.DataFrame) -> pd.DataFrame:
    """`model, recipe, seed, tone, step`: from when a tone's share stays above one half. Infinite if it never does."""
    groups = tones.sort_values("step", kind="stable").groupby(["model", "recipe", "seed", "tone"], sort=False)
    return pd.DataFrame([(*keys, _first_lasting(rows)) for keys, rows in groups], columns=[*groups.keys, "step"])


def as_children(appeared: pd.DataFrame) -> pd.Series:
    """For each run on Mandarin: did tones 1 and 4 appear before tone 2, and tone 2 before tone 3?"""
    steps = appeared.pivot(index=["model", "recipe", "seed"], columns="tone", values="step").reindex(
        columns=list("1234")
    )
    return (steps[["1", "4"]].max(axis=1) < steps["2"]) & (steps["2"] < steps["3"])
