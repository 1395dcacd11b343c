"""The tasks of Shen et al. (2024, section 5.3): tones, consonants, each pair of tones and each group of consonants."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook.chapters.shen import neutral_tones
from tonebook.errors import InputError
from tonebook.probing.layers import Experiment
from tonebook.probing.splits import make_splits
from tonebook.probing.task import FEWEST_GROUPS, Task, make_task

TONE, CONSONANT = "tone", "consonant"
_MANDARIN_ONSETS = ("r", "sh", "ch", "s", "z", "j", "zh", "q", "c", "x")
# English listeners hear each group as one sound (Wang and Chen, 2020).
CONSONANT_GROUPS = {"sh-x": ("sh", "x"), "ch-zh-q": ("ch", "zh", "q"), "s-z-c": ("s", "z", "c")}
HARD_TONE_PAIRS = ("T1-T4", "T2-T3")  # For listeners without tones (Hao, 2012).


class Battery(NamedTuple):
    experiments: dict[str, Experiment]
    sizes: pd.DataFrame  # task, labels, units, tested, note.

    @property
    def main(self) -> dict[str, Experiment]:
        return {task: splits for task, splits in self.experiments.items() if task in (TONE, CONSONANT)}

    @property
    def contrasts(self) -> dict[str, Experiment]:
        return {task: splits for task, splits in self.experiments.items() if task not in self.main}


def _among(syllables: pd.DataFrame, target: str, group_by: str, labels: tuple[str, ...]) -> tuple[Task, str]:
    groups = syllables.groupby(target)[group_by].nunique()
    usable = [label for label in labels if groups.get(label, 0) >= FEWEST_GROUPS]
    rare = ", ".join(label for label in labels if label not in usable)
    note = f"too few {'rimes' if group_by == 'rime' else 'syllables'} with {rare}" if rare else ""
    if len(usable) < 2:
        raise InputError(note or "fewer than two labels")
    only = syllables.assign(**{target: syllables[target].where(syllables[target].isin(usable))})
    return make_task(only, target=target, group_by=group_by), note


def _experiment(task: Task, testable: np.ndarray, protocol: str, repeats: int, seed: int) -> Experiment:
    allowed = testable[task.units.index]
    design = [
        [split._replace(test=split.test[allowed[split.test]]) for split in repeat if allowed[split.test].any()]
        for repeat in make_splits(task, protocol=protocol, repeats=repeats, seed=seed)
    ]
    if not all(design):
        raise InputError("No syllable that the models never heard is left to test on. Add data.")
    return Experiment(task, design, selects_on_test=protocol == "published")


def battery(
    syllables: pd.DataFrame,
    language: str | None,
    *,
    protocol: str = "nested",
    repeats: int = 1,
    seed: int,
    testable: np.ndarray | None = None,
) -> Battery:
    """Each task has its own splits: by toneless syllable for tones, by rime for consonants.

    `testable` limits the test rows. A task that the corpus is too small for is listed with the reason.
    """
    tones = make_task(syllables, exclude=neutral_tones(language))
    testable = np.ones(len(syllables), bool) if testable is None else testable
    experiments = {TONE: _experiment(tones, testable, protocol, repeats, seed)}
    wanted: dict[str, tuple[str, str, tuple[str, ...]]] = {}
    if {"onset", "rime"} <= set(syllables):
        onsets = tuple(sorted(set(syllables["onset"].dropna()) - {""}))
        wanted[CONSONANT] = ("onset", "rime", _MANDARIN_ONSETS if language == "cmn" else onsets)
    for pair in combinations(tones.labels, 2):
        wanted["-".join(f"T{label}" if label.isdigit() else label for label in pair)] = ("tone", "segments", pair)
    if language == "cmn":
        wanted |= {name: ("onset", "rime", group) for name, group in CONSONANT_GROUPS.items()}
    notes = {TONE: ""}
    for name, (target, group_by, labels) in wanted.items():
        try:
            task, notes[name] = _among(syllables, target, group_by, labels)
            experiments[name] = _experiment(task, testable, protocol, repeats, seed)
        except InputError as error:
            notes[name] = f"not tested: {error}"
    sizes = {
        name: (" ".join(each.task.labels), len(each.task.units), len(np.unique(each.tested)))
        for name, each in experiments.items()
    }
    rows = [(name, *sizes.get(name, ("", 0, 0)), note) for name, note in notes.items()]
    return Battery(experiments, pd.DataFrame(rows, columns=["task", "labels", "units", "tested", "note"]))
