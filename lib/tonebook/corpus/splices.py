"""A check on the aligner: real syllables spliced into sentences, so that every join is known."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from tonebook import audio
from tonebook.annotations import Interval
from tonebook.corpus.records import Corpus

_SYLLABLES, _MARGIN = 12, 0.3


def _trimmed(samples: np.ndarray) -> np.ndarray:
    level = np.sqrt(np.convolve(samples**2, np.ones(160), "same"))
    sounding = np.flatnonzero(level > 0.02 * level.max())
    return samples[sounding[0] : sounding[-1]]


def splice(corpus: Corpus, folder: Path, *, sentences: int, seed: int = 0) -> dict[str, list[Interval]]:
    """Write each speaker's sentences and transcripts under `folder`. Returns the true syllables by recording."""
    random, truth, margin = np.random.default_rng(seed), {}, np.zeros(round(_MARGIN * audio.RATE))
    for speaker, units in corpus.syllables.groupby("speaker"):
        (folder / speaker).mkdir(parents=True, exist_ok=True)
        for number in range(sentences):
            chosen = units.sample(_SYLLABLES, random_state=random)
            paths, spans = corpus.recordings["path"][chosen["recording"]], chosen[["start", "end"]].to_numpy()
            clips = [_trimmed(audio.excerpt(audio.read(path), span)) for path, span in zip(paths, spans, strict=True)]
            joins = _MARGIN + np.cumsum([0, *map(len, clips)]) / audio.RATE
            name, samples = f"{speaker}/{number:03}", np.concatenate([margin, *clips, margin])
            soundfile.write(folder / f"{name}.wav", samples + random.normal(0, 3e-4, len(samples)), audio.RATE)
            (folder / f"{name}.lab").write_text(" ".join(chosen["label"]), encoding="utf-8")
            truth[name] = list(map(Interval, joins, joins[1:], chosen["label"]))
    return truth


def boundary_errors(found: Sequence[Interval], reference: Sequence[Interval]) -> tuple[np.ndarray, np.ndarray]:
    """Each start's error in seconds, positive when late, and whether each midpoint lies in its reference."""
    pairs = list(zip(found, reference, strict=True))
    errors = [ours.start - theirs.start for ours, theirs in pairs]
    return np.round(errors, 6), np.array([theirs.start <= ours.middle <= theirs.end for ours, theirs in pairs])
