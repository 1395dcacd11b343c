"""Clips of one length, natural or generated, and what is known of each."""

import zlib
from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook.cache import digest

_FEWEST_CLIPS = 5


def checksums(waveforms: np.ndarray) -> list[int]:
    return [zlib.crc32(waveform.tobytes()) for waveform in waveforms]


class Waveforms(NamedTuple):
    """What `cut_waveforms` and `generate` return. Make your own to train on altered speech, or to judge a control.

    :param waveforms: [clip, sample], between -1 and 1.
    :param table: a row for each clip. Natural clips have `speaker` and `tone`, and generated ones `code`.
    :param sample_rate: in hertz.
    :param voice: names the set of speakers. Tables have it as `model`.

    >>> tonebook.Waveforms(np.zeros((1, 1024)), pd.DataFrame({"code": [0]}), 1600).voice
    'all'
    """

    waveforms: np.ndarray
    table: pd.DataFrame
    sample_rate: int
    voice: str = "all"

    @property
    def speakers(self) -> np.ndarray:
        """A number for each clip's speaker, or -1 for one with too few clips to show a range of pitch."""
        numbers = pd.factorize(self.table["speaker"], use_na_sentinel=False)[0]
        counts = np.bincount(numbers)
        return np.where(counts[numbers] < np.clip(counts.max(), 2, _FEWEST_CLIPS), -1, numbers)

    @property
    def digest(self) -> str:
        """Clips as they were cut go by their place in the recordings, which no machine's rounding changes."""
        contents = checksums(self.waveforms)
        names = self.table["key"].tolist() if contents == list(self.table.get("checksum", [])) else contents
        return digest(names, self.speakers.tolist())
