"""Kim Thuong Muong (Nguyen, 2021): one table for each speaker, with F0 for each glottal cycle."""

from pathlib import Path

import numpy as np
import pandas as pd

from tonebook.corpus.f0_tokens import Tracks

_TONE_BY_REMAINDER = {1: "T5", 2: "T3", 3: "T2", 4: "T1", 0: "T4"}
_CONTEXTS = {0: "isolation", 3: "carrier"}
_LAST_SMOOTH_WORD = 60  # Those after it end in a stop, and have tones of their own.
_READ_FROM = {"F0": "column 'f0'", "word and tone": "column 'uid'", "duration": "the cycles", "speaker": "file names"}


def is_muong(path: Path) -> bool:
    return path.name.startswith("crdo-MTQ_KTM_")


def read_tracks(path: Path) -> Tracks:
    """The target words. A `uid` is word, context and repetition, and two speakers use one twice."""
    speaker = path.stem.rpartition("_")[2]
    cycles = pd.read_csv(path, sep="\t")
    tokens, times, f0 = {}, [], []
    for (uid, start), rows in cycles.groupby(["uid", "syl_begin"], sort=False):
        word, context = int(uid) // 100, int(uid) // 10 % 10
        if word <= _LAST_SMOOTH_WORD and context in _CONTEXTS:
            facts = {"speaker": speaker, "sex": speaker[0], "word": str(word), "tone": _TONE_BY_REMAINDER[word % 5]}
            facts |= {"token": str(uid), "context": _CONTEXTS[context], "file": path.name, "start": str(start)}
            rows = rows.sort_values("cyc_begin")
            times.append(rows["cyc_begin"].to_numpy())
            f0.append(rows["f0"].where(rows["f0"] > 0).to_numpy(float))
            tokens[int(rows.index.min()) + 2] = facts | {"duration": np.ptp(rows.filter(like="cyc_").to_numpy())}
    return Tracks(pd.DataFrame.from_dict(tokens, orient="index"), times, f0, _READ_FROM)
