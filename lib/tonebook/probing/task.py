"""What a probe predicts, for which rows, and what must stay apart between training and test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tonebook.errors import InputError, listing, suggestion

FEWEST_GROUPS = 3  # One to test on, one to choose the penalty on, one to train on.
MOST_CLASSES = 200


@dataclass(frozen=True)
class Task:
    units: pd.DataFrame  # The rows that take part, indexed by their position in the corpus.
    target: str
    group_by: str
    hold_out: tuple[str, ...]
    left_out: pd.DataFrame  # reason, units.
    table_rows: int

    @property
    def labels(self) -> list[str]:
        return sorted(self.units[self.target].unique())

    @property
    def classes(self) -> np.ndarray:
        return self.codes(self.target)

    def codes(self, column: str) -> np.ndarray:
        """The column's values as numbers, in sorted order."""
        return pd.factorize(self.units[column], sort=True, use_na_sentinel=False)[0]

    def shuffled(self, seed: int) -> "Task":
        """The same task with its labels dealt out at random."""
        labels = np.random.default_rng(seed).permutation(self.units[self.target].to_numpy())
        return replace(self, units=self.units.assign(**{self.target: labels}))


def _check_classes(units: pd.DataFrame, target: str, group_by: str) -> None:
    groups = units.groupby(target)[group_by].nunique()
    if not 2 <= len(groups) <= MOST_CLASSES:
        raise InputError(
            f"Column {target!r} has {len(groups)} distinct labels ({listing(groups.index, 5)}). A probe needs "
            f"2 to {MOST_CLASSES}. Check `target`, `language` and `tier`."
        )
    if len(small := groups[groups < FEWEST_GROUPS]):
        raise InputError(
            f"Too small to split: {target} {listing(small.index)}, with {listing(small)} distinct values of "
            f"{group_by!r} where {FEWEST_GROUPS} are needed. Add data, leave these labels out with `exclude`, "
            "merge them with `tone_map`, or change `group_by`."
        )


def make_task(
    syllables: pd.DataFrame,
    *,
    target: str = "tone",
    group_by: str = "segments",
    hold_out: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Task:
    """Predict `target` for values of `group_by`, and of each `hold_out` column, that training never saw.

    Rows with a label in `exclude`, or with an empty cell in any of these columns, are counted and left out.
    """
    hold_out, exclude = ([each] if isinstance(each, str) else each for each in (hold_out, exclude))
    columns = list(dict.fromkeys([target, group_by, *hold_out]))
    for column in columns:
        if column not in syllables:
            raise InputError(f"The corpus has no column {column!r}. {suggestion(column, syllables.columns)}")
    if target in (group_by, *hold_out):
        raise InputError(f"{target!r} cannot be both predicted and held out. Change `group_by` or `hold_out`.")
    units = syllables.reset_index(drop=True)
    units[columns] = units[columns].convert_dtypes().astype("str")  # One empty cell must not turn 5 into "5.0".
    units[target] = units[target].replace("", "none")  # No onset, or no coda, is a class of its own.
    left_out = []
    reasons = {f"no {column}": units[column].isna() for column in columns}
    reasons |= {f"{target} {label} excluded": units[target] == str(label) for label in exclude}
    kept = pd.Series(True, units.index)
    for reason, applies in reasons.items():
        if count := int((applies & kept).sum()):
            left_out.append((reason, count))
        kept &= ~applies
    if not kept.any():
        causes = ", ".join(f"{count} with {reason}" for reason, count in left_out)
        raise InputError(f"No unit is left to probe: {causes}. Check `target`, `group_by`, `language` and `tier`.")
    _check_classes(units[kept], target, group_by)
    others = tuple(columns[2:])
    return Task(units[kept], target, group_by, others, pd.DataFrame(left_out, columns=["reason", "units"]), len(units))
