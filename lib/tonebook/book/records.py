"""The recorded `open` runs: make one, or check that running it again gives the same."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from tonebook.cache import atomic_file
from tonebook.runner.execution import execute, parameters_for
from tonebook.runner.results import PRIVATE, RECORDED, Results, read_results, write_results

_RECORDED_WEIGHTS = "generators/male-*-0.safetensors"  # Those that ciwgan analyses by default.
# The table, its keys, the value, and how far that may move. Training magnifies a processor's rounding.
CHECKED = {
    "speech_primer": ("word_errors", ["recording"], "substitutions", 1),
    "tone_encoding": ("accuracy", ["features", "layer"], "accuracy", 0.01),
    "fine_tuning": ("effects", ["pair", "layer"], "difference", 0.04),
    "learning_trajectories": ("trajectory", ["model", "step", "task"], "accuracy", 0.04),
    "chokri_classifiers": ("scores", ["group", "feature_set", "classifier"], "macro_f1", 0.02),
    "intonation_classes": ("prediction", ["classifier", "feature_pool"], "accuracy", 0.04),
    "ciwgan": ("models", ["model", "recipe"], "tone_agreement", 0.15),
}


@contextmanager
def _open_run(chapter: str) -> Iterator[Path]:
    parameters = parameters_for(chapter, "open", {})
    with tempfile.TemporaryDirectory() as folder:
        execute(chapter, parameters, Path(folder), with_record=False, on_failure=Path(f"{chapter}.unfinished.ipynb"))
        yield Path(folder, "results", chapter)


def record(chapter: str) -> Path:
    """Run the `open` profile, and rewrite the tables that the chapter ends with."""
    with _open_run(chapter) as made:
        tables, provenance = read_results(made)
        for path in made.glob(_RECORDED_WEIGHTS):
            with atomic_file(RECORDED / chapter / path.relative_to(made)) as partial:
                shutil.copyfile(path, partial)
    public = {name: table for name, table in tables.items() if not name.endswith(PRIVATE)}
    write_results(RECORDED / chapter, Results(public, provenance))
    return RECORDED / chapter


def differences(chapter: str, recorded: Mapping[str, pd.DataFrame], new: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`table, rows, largest_difference, tolerance, agrees`. Rows with the same keys count by their median."""
    headline, keys, value, tolerance = CHECKED[chapter]
    rows = []
    for name in (name for name in (headline, f"second_{headline}") if name in recorded):
        old, fresh = (
            each.get(name, recorded[name][:0]).groupby(keys, dropna=False)[value].median() for each in (recorded, new)
        )
        largest = (old - fresh).abs().fillna(np.inf).max()  # A row that only one side has never agrees.
        rows.append((name, len(old), largest, tolerance, largest <= tolerance))
    return pd.DataFrame(rows, columns=["table", "rows", "largest_difference", "tolerance", "agrees"])


def verify(chapter: str) -> pd.DataFrame:
    with _open_run(chapter) as made:
        return differences(chapter, read_results(RECORDED / chapter).tables, read_results(made).tables)
