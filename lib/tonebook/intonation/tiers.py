"""The classes as TextGrids, to inspect in Praat beside the recordings."""

from pathlib import Path

import pandas as pd

from tonebook.annotations import Interval, Tier
from tonebook.cache import atomic_folder
from tonebook.corpus.textgrids import write_textgrid
from tonebook.intonation.inventory import Inventory, names


def class_intervals(inventory: Inventory) -> dict[str, pd.DataFrame]:
    """For each tier: `recording, speaker, start, end, label`."""
    syllables, segments = inventory.melody.syllables, inventory.local.segments
    ends = syllables["end"].to_numpy()[segments["opening"] + segments["syllables"] - 1]
    tiers = {
        "global class": inventory.phrases.assign(label=names("g", inventory.phrases["label"])),
        "local class": syllables.iloc[segments["opening"]].assign(end=ends, label=names("l", segments["label"])),
        "syllables": syllables,
    }
    return {name: table[["recording", "speaker", "start", "end", "label"]] for name, table in tiers.items()}


def write_class_tiers(inventory: Inventory, durations: pd.Series, folder: Path) -> None:
    """`folder/RECORDING.TextGrid`. The folder is this run's own, and replaces an earlier run's."""
    grids: dict[str, list[Tier]] = {}
    shared = inventory.phrases.groupby("recording")["speaker"].nunique() > 1
    for name, table in class_intervals(inventory).items():
        for (recording, speaker), rows in table.groupby(["recording", "speaker"]):
            intervals = list(map(Interval._make, rows[["start", "end", "label"]].to_numpy()))
            grids.setdefault(recording, []).append(
                Tier(f"{speaker} - {name}" if shared[recording] else name, intervals)
            )
    with atomic_folder(folder, replace=True) as partial:
        for recording, tiers in grids.items():
            write_textgrid(partial / f"{recording}.TextGrid", tiers, float(durations[recording]))
