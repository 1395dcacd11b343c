"""Tables of labelled intervals as TextGrids, to inspect in Praat beside the recordings."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tonebook.annotations import Interval, Tier
from tonebook.corpus.records import Corpus
from tonebook.corpus.textgrids import write_textgrid
from tonebook.ownership import owned_folder


def intervals_of(table: pd.DataFrame) -> list[Interval]:
    return [Interval(start, end, str(label)) for start, end, label in table[["start", "end", "label"]].to_numpy()]


def write_tiers(tiers: Mapping[str, pd.DataFrame], corpus: Corpus, folder: str | Path) -> None:
    """Write tables of intervals as TextGrids. Where a recording has several speakers, each gets their own tiers.

    :param tiers: for each tier's name, a table with `recording`, `speaker`, `start`, `end` and `label`.
    :param corpus: holds the recordings.
    :param folder: gets `RECORDING.TextGrid`. An earlier call's files are replaced, unless one has been edited.
    :returns: nothing.

    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> tonebook.write_tiers({"tones": corpus.syllables.assign(label=corpus.syllables["tone"])}, corpus, "grids")
    """
    grids: dict[str, list[Tier]] = {}
    is_shared = corpus.syllables.groupby("recording")["speaker"].nunique() > 1
    for name, table in tiers.items():
        for (recording, speaker), rows in table.sort_values("start").groupby(["recording", "speaker"]):
            tier = Tier(f"{speaker} - {name}" if is_shared[recording] else name, intervals_of(rows))
            grids.setdefault(recording, []).append(tier)
    with owned_folder(Path(folder).expanduser()) as partial:
        for recording, grid in grids.items():
            write_textgrid(partial / f"{recording}.TextGrid", grid, float(corpus.recordings["duration"][recording]))
