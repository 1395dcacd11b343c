"""A corpus's syllables as a ciwGAN hears them: one to a clip, all of one length, with a peak of 1."""

from collections.abc import Hashable, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd
import soxr

from tonebook import audio
from tonebook.acoustics.pitch import WIDE_RANGE, without_rumble
from tonebook.cache import digest
from tonebook.ciwgan.waveforms import Waveforms, checksums
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import utterances
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress

_QUIET = 0.01  # 40 dB below a clip's peak: silence at its edges is trimmed.
_MOST_BYTES = 8e9
_RATES = (1600, 1400, 1200)  # A lower rate fits a longer syllable into the miniature's 1,024 samples.
_MOST_CUT_SHORT = 0.1


def _clip(samples: np.ndarray, rate: int) -> np.ndarray:
    resampled = soxr.resample(samples, audio.RATE, rate)
    sounding = np.flatnonzero(np.abs(resampled) > _QUIET * np.abs(resampled).max(initial=0))
    return resampled[sounding[0] : sounding[-1] + 1] if len(sounding) else resampled[:0]


def _cut(corpora: Sequence[Corpus], samples: int, rate: int) -> Waveforms:
    count = sum(len(corpus.syllables) for corpus in corpora)
    if 4 * count * samples > _MOST_BYTES:
        raise InputError(
            f"{count:,} clips of {samples:,} samples pass the limit of {_MOST_BYTES / 1e9:.0f} GB. Use fewer."
        )
    waveforms = np.zeros((count, samples), np.float32)
    rows: list[dict[Hashable, object]] = []
    for corpus in corpora:
        facts = corpus.syllables.to_dict("records")
        for utterance in progress(utterances(corpus), f"Cutting {corpus.name}"):
            clean = without_rumble(utterance.samples(), WIDE_RANGE)
            for row, span in zip(utterance.rows, utterance.spans, strict=True):
                clip = _clip(audio.excerpt(clean, span), rate)
                kept = clip[:samples]
                waveforms[len(rows), : len(kept)] = kept / max(np.abs(kept).max(initial=0), 1e-12)
                key = digest(utterance.audio_digest, (utterance.start + span).round(4).tolist())[:16]
                rows.append(facts[row] | {"key": key, "cut_short": len(clip) > samples})
    return Waveforms(waveforms, pd.DataFrame(rows).assign(checksum=checksums(waveforms)), rate)


def _voices(table: pd.DataFrame, names: Sequence[str]) -> dict[str, np.ndarray]:
    known = {"all": np.ones(len(table), bool)}
    known |= {sex: (table["sex"] == sex).to_numpy() for sex in ("male", "female") if (table["sex"] == sex).any()}
    names = names or [name for name, rows in known.items() if name == "all" or not rows.all()]
    known = {speaker: (table["speaker"] == speaker).to_numpy() for speaker in table["speaker"].unique()} | known
    for name in names:
        if name not in known:
            raise InputError(
                f"The corpus has no voice {name!r}. {suggestion(name, known)} Sex comes from speakers.csv."
            )
    return {name: known[name] for name in names}


def cut_waveforms(
    corpus: Corpus | Sequence[Corpus],
    *,
    voices: Sequence[str] = (),
    samples: int = 1024,
    sample_rate: int | None = None,
) -> dict[str, Waveforms]:
    """Cut out each syllable for a ciwGAN: filtered above 78 Hz, resampled, trimmed, and scaled to a peak of 1.

    :param corpus: one, or a list.
    :param voices: each is "all", "male", "female" or a speaker. By default, those of the first three that differ.
    :param samples: the length to which a clip is padded or cut.
    :param sample_rate: in hertz. By default, the highest of 1,600, 1,400 and 1,200 at which nine in ten clips fit.
    :returns: the `Waveforms` of each voice. Their table has the corpus's columns, and `cut_short`.

    >>> tonebook.cut_waveforms(tonebook.load_corpus("sample-mandarin"))["male"].waveforms.shape
    (552, 1024)
    """
    cut = cache(partial(_cut, [corpus] if isinstance(corpus, Corpus) else corpus, samples))
    rates, found = [sample_rate] if sample_rate else _RATES, {}
    for voice, rows in _voices(cut(rates[0]).table, [voices] if isinstance(voices, str) else voices).items():
        rate = next((each for each in rates if cut(each).table["cut_short"][rows].mean() <= _MOST_CUT_SHORT), rates[-1])
        found[voice] = Waveforms(cut(rate).waveforms[rows], cut(rate).table[rows].reset_index(drop=True), rate, voice)
    return found
