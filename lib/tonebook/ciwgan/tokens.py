"""A corpus's syllables as a ciwGAN hears them: one to a clip, all of one length, with a peak of 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import soxr

from tonebook import audio
from tonebook.acoustics.pitch import WIDE_RANGE, without_rumble
from tonebook.cache import digest
from tonebook.ciwgan.training import Speech
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import utterances
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress

_QUIET = 0.01  # 40 dB below a clip's peak: silence at its edges is trimmed.
MOST_BYTES = 8e9
EVERYONE = "all"


class Tokens(NamedTuple):
    waveforms: np.ndarray  # [token, sample]
    table: pd.DataFrame  # speaker, sex, tone, key, and whether the token was cut short.
    rate: int

    def where(self, rows: np.ndarray) -> "Tokens":
        return Tokens(self.waveforms[rows], self.table[rows].reset_index(drop=True), self.rate)

    @property
    def unlabelled(self) -> Speech:
        speakers = pd.factorize(self.table["speaker"])[0]
        return Speech(self.waveforms, speakers, digest(self.table["key"].tolist(), speakers.tolist()))


def _clip(samples: np.ndarray, rate: int) -> np.ndarray:
    resampled = soxr.resample(samples, audio.RATE, rate)
    sounding = np.flatnonzero(np.abs(resampled) > _QUIET * np.abs(resampled).max(initial=0))
    return resampled[sounding[0] : sounding[-1] + 1] if len(sounding) else resampled[:0]


def cut_tokens(corpora: Sequence[Corpus], *, rate: int, samples: int) -> Tokens:
    """Short syllables are padded, and long ones cut short. Hum below the lowest voice is filtered out."""
    count = sum(len(corpus.syllables) for corpus in corpora)
    if 4 * count * samples > MOST_BYTES:
        raise InputError(
            f"{count:,} clips of {samples:,} samples pass the limit of {MOST_BYTES / 1e9:.0f} GB. Use fewer."
        )
    waveforms = np.zeros((count, samples), np.float32)
    rows: list[tuple[object, ...]] = []
    for corpus in corpora:
        facts = corpus.syllables[["speaker", "sex", "tone"]].to_numpy()
        for utterance in progress(utterances(corpus), f"Cutting {corpus.name}"):
            clean = without_rumble(utterance.samples(), WIDE_RANGE)
            for row, span in zip(utterance.rows, utterance.spans, strict=True):
                clip = _clip(audio.excerpt(clean, span), rate)
                kept = clip[:samples]
                waveforms[len(rows), : len(kept)] = kept / max(np.abs(kept).max(initial=0), 1e-12)
                key = digest(utterance.audio_digest, (utterance.start + span).round(4).tolist())[:16]
                rows.append((*facts[row], key, len(clip) > samples))
    return Tokens(waveforms, pd.DataFrame(rows, columns=["speaker", "sex", "tone", "key", "cut_short"]), rate)


def voice_groups(tokens: Tokens, names: Sequence[str]) -> dict[str, Tokens]:
    """Each name is all, male, female or a speaker. With none: whichever of the first three differ."""
    table = tokens.table
    known = {EVERYONE: np.ones(len(table), bool)}
    known |= {sex: (table["sex"] == sex).to_numpy() for sex in ("male", "female") if (table["sex"] == sex).any()}
    names = names or [name for name, rows in known.items() if name == EVERYONE or not rows.all()]
    known = {speaker: (table["speaker"] == speaker).to_numpy() for speaker in table["speaker"].unique()} | known
    for name in names:
        if name not in known:
            raise InputError(
                f"The corpus has no voice {name!r}. {suggestion(name, known)} Sex comes from speakers.csv."
            )
    return {name: tokens.where(known[name]) for name in names}
