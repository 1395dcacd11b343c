"""Speech to train on: stretches of audio, with what is said in them where that is known."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tonebook.cache import cache_root, digest, is_intact
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.feature_store import in_shards, store_array
from tonebook.progress import progress

Said = tuple[tuple[str, str | None], ...]  # Each syllable and its tone. In a language without tone, each word.
_CONTEXT = 0.15  # Seconds of a pause kept beside a syllable.
_SHORTEST = 0.1


@dataclass(frozen=True)
class Clip:
    """Pieces of one recording, end to end."""

    path: Path
    audio_digest: str
    pieces: tuple[tuple[float, float], ...]
    speaker: str
    said: Said = ()

    @classmethod
    def of(cls, utterance: Utterance) -> Self:
        return cls(utterance.path, utterance.audio_digest, ((utterance.start, utterance.end),), "")

    @property
    def key(self) -> str:
        return digest(self.audio_digest, self.pieces)

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.pieces)

    def samples(self) -> np.ndarray:
        nothing = np.empty(0)
        parts = (Utterance(self.path, self.audio_digest, *piece, nothing, nothing) for piece in self.pieces)
        return np.concatenate([part.samples() for part in parts])


def _said(units: pd.DataFrame) -> Said:
    if units["tone"].isna().all() and "word_start" in units:
        return tuple((word.lower(), None) for word in units.drop_duplicates("word_start")["word"].dropna())
    return tuple(
        (spelt, None if pd.isna(tone) else tone)
        for spelt, tone in units[["syllable", "tone"]].fillna({"syllable": ""}).to_numpy()
    )


def cut_clips(corpus: Corpus, keep: np.ndarray, *, trim: bool = True, pause: float = np.inf) -> list[Clip]:
    """Speech to train on, with the audio of some syllables cut out so that they can be tested on.

    :param corpus: from `load_corpus`.
    :param keep: true for each row of `corpus.syllables` that a model may hear.
    :param trim: also take the silence off the ends of an utterance that is kept whole.
    :param pause: in seconds. Start a new clip after any pause this long. Short clips teach spelling sooner.
    :returns: a clip for each utterance, with its `seconds`, its `samples()`, and the syllables and tones `said`.

    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> clips = tonebook.cut_clips(corpus, corpus.syllables["label"] == "ma3")
    >>> clips[0].said
    (('ma', '3'),)
    """
    clips, kept = [], np.asarray(keep, bool)
    for utterance in utterances(corpus):
        starts, ends = (utterance.spans + utterance.start).T
        # Context stops at a neighbour's edge, so none of a unit that is left out comes with it.
        firsts = np.maximum(starts - _CONTEXT, np.append(utterance.start, np.maximum.accumulate(ends)[:-1]))
        lasts = np.minimum(ends + _CONTEXT, np.append(starts[1:], utterance.end))
        is_kept = kept[utterance.rows]
        for phrase in np.split(np.arange(len(starts)), 1 + np.flatnonzero(starts[1:] - ends[:-1] >= pause)):
            runs = [list(run) for wanted, run in groupby(phrase, is_kept.__getitem__) if wanted]
            pieces = tuple(
                (float(firsts[run[0]]), float(lasts[run[-1]])) for run in runs if lasts[run[-1]] > firsts[run[0]]
            )
            if is_kept[phrase].sum() == len(starts) and not trim:
                pieces = ((utterance.start, utterance.end),)
            if sum(end - start for start, end in pieces) >= _SHORTEST:
                units = corpus.syllables.iloc[utterance.rows[phrase[is_kept[phrase]]]]
                speaker = units["speaker"].iloc[0]
                clips.append(Clip(utterance.path, utterance.audio_digest, pieces, speaker, _said(units)))
    return clips


def duration(clips: Sequence[Clip]) -> float:
    return sum(clip.seconds for clip in clips)


def draw(clips: Sequence[Clip], seconds: float, *, seed: int) -> tuple[list[Clip], list[Clip]]:
    """Random clips until there are `seconds` of them, and the rest."""
    order = np.random.default_rng(seed).permutation(len(clips))
    count = np.searchsorted(np.cumsum([clips[each].seconds for each in order]), seconds - 1e-6) + 1
    return [clips[each] for each in np.sort(order[:count])], [clips[each] for each in np.sort(order[count:])]


def array_path(clip: Clip, recipe: str) -> Path:
    return cache_root() / "features" / recipe[:32] / f"{clip.key[:32]}.npy"


def kept_arrays(
    clips: Sequence[Clip], compute: Callable[[list[Clip]], Iterable[np.ndarray]], *, recipe: str, name: str
) -> list[Path]:
    """A .npy file in the cache for each clip. `compute` is called on those that have none yet."""
    paths = {clip.key: array_path(clip, recipe) for clip in clips}
    missing = [clip for clip in clips if not is_intact(paths[clip.key])]
    with progress(description=name, total=len(missing), unit=" clips") as bar:
        for shard in in_shards(missing):  # type: ignore[type-var]
            for clip, values in zip(shard, compute(shard), strict=True):
                store_array(paths[clip.key], values)
                bar.update()
    return [paths[clip.key] for clip in clips]
