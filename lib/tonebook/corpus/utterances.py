"""A corpus as utterances: the pieces of its recordings that features are computed from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np

from tonebook import audio
from tonebook.cache import digest
from tonebook.corpus.records import Corpus
from tonebook.errors import InputError
from tonebook.pauses import LONGEST_UNIT, cut


@dataclass(frozen=True)
class Utterance:
    path: Path
    audio_digest: str
    start: float
    end: float
    rows: np.ndarray  # Positions in `corpus.syllables`.
    spans: np.ndarray  # [unit, 2], seconds from `start`.

    @property
    def key(self) -> str:
        return digest(self.audio_digest, self.start, self.end, self.spans.round(6).tolist())

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def samples(self) -> np.ndarray:
        return samples_of([self])[0]

    def trimmed(self, margin: float) -> Self:
        """With at most `margin` seconds before its first unit, and after its last."""
        spare = max(float(self.spans.min()) - margin, 0.0)
        end = min(self.start + float(self.spans.max()) + margin, self.end)
        return replace(self, start=self.start + spare, end=end, spans=self.spans - spare)


@lru_cache(maxsize=1)
def _recording(path: Path, expected_digest: str) -> np.ndarray:
    # Features of changed audio must never be stored under the old audio's digest.
    if not audio.file_of(path).is_file() or audio.digest_of(path) != expected_digest:
        raise InputError(f"{path} has changed or moved since the corpus was read. Load the corpus again.")
    return audio.read(path)


def samples_of(pieces: Iterable[Utterance]) -> list[np.ndarray]:
    """Reads a recording once for all its pieces, though other threads be reading others."""
    found = []
    for recording, its_pieces in groupby(pieces, lambda each: (each.path, each.audio_digest)):
        with _reading(recording):
            whole = _recording(*recording)
        found += [audio.excerpt(whole, (each.start, each.end)) for each in its_pieces]
    return found


@lru_cache(maxsize=64)
def _reading(_: tuple[Path, str]) -> Lock:
    return Lock()


def utterances(corpus: Corpus) -> list[Utterance]:
    """Every unit of the corpus, in exactly one utterance."""
    times = corpus.syllables[["start", "end"]].to_numpy(float)
    recordings = corpus.recordings.to_dict("index")
    found = []
    for name, rows in corpus.syllables.groupby("recording", sort=False).indices.items():
        recording = recordings[name]
        rows = rows[np.argsort(times[rows, 0], kind="stable")]
        spans = times[rows]
        if np.ptp(spans, axis=1).max() > LONGEST_UNIT:
            raise InputError(
                f"{recording['path']} has a labelled interval longer than {LONGEST_UNIT} s. "
                "Choose a tier of syllables, words or phones."
            )
        for start, end, units in cut(spans, recording["duration"]):
            path = Path(recording["path"])
            found.append(Utterance(path, recording["digest"], start, end, rows[units], spans[units] - start))
    return found
