"""Take a cue out of a corpus, or disturb it. Each function gives a corpus with the same rows in the same order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import parselmouth
import soundfile
from parselmouth.praat import call

from tonebook import audio
from tonebook.acoustics import pitch
from tonebook.acoustics.contours import Tracking, measure_contours, trackings
from tonebook.acoustics.overlap_add import overlap_add
from tonebook.acoustics.windows import LIBRARIES, SOURCES
from tonebook.cache import cache_entry, cache_root, code_digest, digest, is_intact
from tonebook.corpus.f0_tracks import contour_values
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import Utterance, utterances
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress

_TIMES = ["start", "end", "nucleus_start", "nucleus_end", "word_start"]
_SILENCE, _FADE = audio.SHORTEST / 2, 0.005  # Seconds, on each side of an excised unit.
_MOST_MOVED = 0.4  # Of the interval that a boundary moves into, so that none vanishes.

# What decides its samples, how to make them, its rows, and its start within their recording.
_Piece = tuple[object, Callable[[], np.ndarray], np.ndarray, float]
_Melody = Callable[[np.ndarray, np.ndarray], np.ndarray]  # From the times and F0 of voiced frames, their new F0.


def _rebuilt(corpus: Corpus, name: str, pieces: Sequence[_Piece]) -> Corpus:
    """Each piece becomes a recording in the cache."""
    code, recordings = code_digest((*SOURCES, "acoustics/alterations.py", "acoustics/overlap_add.py"), LIBRARIES), []
    numbers, offsets = np.zeros(len(corpus.syllables), int), np.zeros(len(corpus.syllables))
    for number, (recipe, make, rows, start) in enumerate(progress(pieces, name.capitalize(), unit=" recordings")):
        if not is_intact(path := cache_root() / "altered" / f"{digest(code, recipe)[:32]}.wav"):
            samples = make()
            with cache_entry(path) as unfinished:
                soundfile.write(unfinished, samples / max(np.abs(samples).max(), 1), audio.RATE, "PCM_16", format="WAV")
        recordings.append(
            {"path": str(path), "duration": soundfile.info(path).duration, "digest": audio.digest_of(path)}
        )
        numbers[rows], offsets[rows] = number, start
    sources = corpus.syllables["recording"].iloc[[rows[0] for _, _, rows, _ in pieces]]
    names = pd.Index([f"{source}#{number}" for number, source in enumerate(sources)], name="recording")
    table = corpus.recordings.loc[sources].set_axis(names).assign(**pd.DataFrame(recordings, names))
    syllables = corpus.syllables.assign(
        recording=names[numbers], **corpus.syllables.filter(_TIMES).sub(offsets, axis=0)
    )
    return replace(corpus, name=f"{corpus.name}, {name}", recordings=table, syllables=syllables)


def _resynthesised(job: Tracking, melody: _Melody) -> np.ndarray:
    samples, (floors, ceilings) = job.utterance.samples(), zip(*job.ranges, strict=True)
    limits = pitch.PitchRange(min(floors), max(ceilings))
    sound = parselmouth.Sound(samples.astype(float), audio.RATE)
    tracked = parselmouth.Sound(pitch.without_rumble(samples, limits), audio.RATE).to_pitch(pitch.STEP, *limits)
    if not (voiced := (f0 := tracked.selected_array["frequency"]) > 0).any():
        return samples
    points = np.column_stack([times := tracked.xs()[voiced], melody(times, f0[voiced])])
    return overlap_add(call([sound, tracked], "To Manipulation"), sound.duration, pitch=points)


def _with_melodies(corpus: Corpus, name: str, melody: Callable[..., np.ndarray], targets: np.ndarray) -> Corpus:
    """`melody` takes an utterance's spans and its rows of `targets`, and is then a `_Melody`."""
    pieces: list[_Piece] = []
    for job in trackings(corpus):
        own, utterance = targets[job.rows], job.utterance
        make = partial(_resynthesised, job, partial(melody, utterance.spans, own))
        pieces.append(([name, job.key, own.round(2).tolist()], make, job.rows, utterance.start))
    return _rebuilt(corpus, name, pieces)


def flatten_pitch(corpus: Corpus, *, amount: float = 1.0) -> Corpus:
    """Resynthesise a corpus on a monotone, at each speaker's median F0, by Praat's overlap-add.

    Stretches in which Praat finds no F0, as in creak, stay as they were.

    :param corpus: from `load_corpus`.
    :param amount: the share of each distance from the median, in semitones, that is taken away. 0 resynthesises
        with the pitch unchanged, which is the control.
    :returns: a corpus with the same rows, whose recordings are in the cache.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> flat = tonebook.flatten_pitch(replace(corpus, syllables=corpus.syllables.head(8)))
    >>> print(tonebook.measure_contours(flat)["f0_5"].std() < 5)
    True
    """
    if not 0 <= amount <= 1:
        raise InputError(f"amount is {amount}. Choose from 0, for the pitch unchanged, to 1, for a monotone.")

    def melody(spans: np.ndarray, medians: np.ndarray, times: np.ndarray, f0: np.ndarray) -> np.ndarray:
        median = np.interp(times, np.sort(spans, axis=None), medians.repeat(2))
        return np.where(median > 0, median**amount * f0 ** (1 - amount), f0)

    heights = contour_values(measure_contours(corpus)).median(axis=1)
    medians = heights.groupby(corpus.syllables["speaker"]).transform("median").round().to_numpy()
    return _with_melodies(corpus, f"pitch flattened by {float(amount)}", melody, medians)


def _pairs(rows: Iterable[int], labels: np.ndarray) -> Iterable[tuple[int, int]]:
    """Each row goes with an earlier one of another label, if one is still single."""
    single: list[int] = []  # They all have one label.
    for row in rows:
        if single and labels[single[-1]] != labels[row]:
            yield single.pop(), row
        else:
            single.append(row)


def swap_contours(corpus: Corpus, *, by: str = "tone", exclude: Sequence[str] = (), seed: int = 0) -> Corpus:
    """Pair each speaker's units at random, always across labels, and resynthesise each with the other's F0 contour.

    :param corpus: from `load_corpus`.
    :param by: the column in which partners differ.
    :param exclude: labels whose units keep their own pitch, as do those with no contour or no partner.
    :param seed: for the pairing.
    :returns: a corpus with the same rows. Its column `pitch_from` has the partner's label, where there is one.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> swapped = tonebook.swap_contours(replace(corpus, syllables=corpus.syllables.head(8))).syllables
    >>> print((swapped["pitch_from"] == swapped["tone"]).any())
    False
    """
    if by not in (units := corpus.syllables):
        raise InputError(f"The corpus has no column {by!r}. {suggestion(by, units.columns)}")

    def melody(spans: np.ndarray, contours: np.ndarray, times: np.ndarray, f0: np.ndarray) -> np.ndarray:
        for (first, last), contour in zip(np.searchsorted(times, spans), contours, strict=True):
            if last > first and np.isfinite(contour).all():
                points = np.linspace(times[first], times[last - 1], len(contour))
                f0[first:last] = np.interp(times[first:last], points, contour)
        return f0

    contours, labels = contour_values(measure_contours(corpus)).to_numpy(), units[by].convert_dtypes().astype("str")
    can_swap = np.isfinite(contours).all(axis=1) & (labels.notna() & ~labels.isin(list(map(str, exclude)))).to_numpy()
    random, partner = np.random.default_rng(seed), np.full(len(units), -1)
    for rows in units.groupby("speaker").indices.values():
        for first, second in _pairs(random.permutation(rows[can_swap[rows]]), labels.to_numpy()):
            partner[[first, second]] = second, first
    if (is_single := partner < 0).all():
        raise InputError(f"No speaker has voiced units that differ in {by!r}, so no contours can be swapped.")
    swapped = _with_melodies(
        corpus, "contours swapped", melody, np.where(is_single[:, None], np.nan, contours[partner])
    )
    donors = labels.iloc[partner].set_axis(units.index).mask(is_single)
    return replace(swapped, syllables=swapped.syllables.assign(pitch_from=donors))


def _excised(utterance: Utterance, span: Sequence[float]) -> np.ndarray:
    samples = audio.excerpt(utterance.samples(), span)
    from_edge = np.minimum(steps := np.arange(len(samples)), steps[::-1]) / audio.RATE
    return np.pad(samples * (from_edge / _FADE).clip(max=1), round(_SILENCE * audio.RATE))


def isolate_units(corpus: Corpus) -> Corpus:
    """Cut each unit out as a recording of its own, so that a model hears it without its context.

    Each fades in and out over 5 ms, between 30 ms of silence. For Whisper use `encoding="unpadded"`, or every unit
    costs as much as 30 s.

    :param corpus: from `load_corpus`.
    :returns: a corpus with the same rows, whose recordings are in the cache.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> len(tonebook.isolate_units(replace(corpus, syllables=corpus.syllables.head(8))).recordings)
    8
    """
    pieces: list[_Piece] = [
        ([each.audio_digest, each.start, span], partial(_excised, each, span), row, each.start + span[0] - _SILENCE)
        for each in utterances(corpus)
        for row, span in zip(each.rows[:, None], each.spans.tolist(), strict=True)
    ]
    return _rebuilt(corpus, "units alone", pieces)


def move_boundaries(corpus: Corpus, *, seconds: float, seed: int = 0) -> Corpus:
    """Move every boundary earlier or later at random, as another aligner might. Units that touch stay touching.

    :param corpus: from `load_corpus`.
    :param seconds: how far. No boundary moves more than 40% of the way to the next, so that no unit vanishes.
    :param seed: for the directions.
    :returns: a corpus with the same rows and recordings, and another `start` and `end`.

    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> moved = tonebook.move_boundaries(corpus, seconds=0.02)
    >>> print((moved.syllables["end"] - corpus.syllables["end"]).abs().median().round(3))
    0.02
    """
    random, spans = np.random.default_rng(seed), corpus.syllables[["start", "end"]].to_numpy(float, copy=True)
    for name, rows in corpus.syllables.groupby("recording").indices.items():
        times, places = np.unique(spans[rows].round(6), return_inverse=True)
        room = _MOST_MOVED * np.diff(times, prepend=0, append=corpus.recordings["duration"][name]).clip(0)
        spans[rows] += random.choice([-seconds, seconds], len(times)).clip(-room[:-1], room[1:])[places]
    return replace(corpus, syllables=corpus.syllables.assign(start=spans[:, 0], end=spans[:, 1]))
