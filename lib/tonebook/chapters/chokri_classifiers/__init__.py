"""Are these tones distinct, and by what? After Gope et al. (2024)."""

from collections.abc import Mapping

import pandas as pd

from tonebook.chapters.definition import Chapter, Headline, Verified


def _paired_runs(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    from tonebook.chapters.chokri_classifiers.paired_runs import paired_runs  # Brings scikit-learn with it.

    return paired_runs(tables.get("tokens", pd.DataFrame(columns=["run"])))


CHAPTER = Chapter(
    Headline(
        "scores",
        ["group", "classifier"],
        "macro_f1",
        "Macro F1 from height and direction",
        lambda table: table[table["feature_set"] != "direction"],
    ),
    Verified("scores", ["group", "feature_set", "classifier"], "macro_f1", 0.02),
    lambda values: [("measure", {"points": values["points"]})],
    _paired_runs,
    paper="gope2024",
)
