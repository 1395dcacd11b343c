"""Transcribed speech to fine-tune on, and the part of the probed corpus that is left to test on."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.cache import digest
from tonebook.chapters.miniatures import language_kind, language_name
from tonebook.corpus.locating import locate
from tonebook.corpus.records import Corpus
from tonebook.errors import InputError
from tonebook.probing.reserve import reserve
from tonebook.training.clips import Clip, cut_clips, draw, duration
from tonebook.training.fine_tuning import recipe_for, tunable
from tonebook.training.reading import load_clips
from tonebook.training.tuned import FineTuned

_PAUSE = 0.1  # Seconds. A word list falls into single syllables, and a sentence into phrases.
_MOST_HELD_OUT = 900.0  # Seconds of speech for error rates.
_HELD_OUT_SHARE = 0.05


class Lessons(NamedTuple):
    clips: list[Clip]
    held_out: list[Clip]
    withheld: set[str]  # Syllables that the clips hold, and whose tones are not to be taught.
    is_reserved: np.ndarray  # For each row of the probed corpus: its type's tones are never taught.
    is_unheard: np.ndarray
    has_new_voices: bool


class OtherLanguage(NamedTuple):
    name: str
    kind: str
    clips: list[Clip]
    held_out: list[Clip]
    batch: int


def refuse_shared(probed: Corpus, clips: Iterable[Clip]) -> None:
    if shared := {clip.audio_digest for clip in clips} & set(probed.recordings["digest"]):
        raise InputError(
            f"The speech to fine-tune on holds {len(shared):,} of the recordings of {probed.name}, on which the model "
            "would be tested. Give corpora that share none."
        )


def plan_lessons(probed: Corpus, own_corpus: str = "", *, seeds: int = 1, seed: int = 0) -> list[Lessons]:
    """For each seed another third of the syllable types is reserved. Without `own_corpus`, so is the speech to test."""
    own = load_clips(own_corpus, language=probed.language, transcribed=True)[0] if own_corpus and seeds else []
    refuse_shared(probed, own)
    units, planned = probed.syllables, []
    for turn in range(seeds):
        reserved = reserve(units, turn=turn, seed=seed)
        is_unheard = ~reserved.for_pretraining | bool(own)
        clips = own or cut_clips(probed, ~is_unheard, pause=_PAUSE)
        held_out = draw(cut_clips(probed, is_unheard, pause=np.inf if own else _PAUSE), _MOST_HELD_OUT, seed=seed)[0]
        withheld = set(units["syllable"][reserved.types]) & {spelt for clip in clips for spelt, _ in clip.said}
        has_new_voices = {clip.speaker for clip in clips}.isdisjoint(units["speaker"][is_unheard])
        planned.append(Lessons(clips, held_out, withheld, reserved.types, is_unheard, has_new_voices))
    return planned


def other_language(corpus: str, like: Lessons, model: str, settings: dict[str, Any], *, seed: int) -> OtherLanguage:
    """As many minutes as `like` has, if the corpus allows, in batches that last as long."""
    located, (everything, _) = locate(corpus, None), load_clips(corpus, transcribed=True)
    held_out, rest = draw(everything, min(_HELD_OUT_SHARE * duration(everything), _MOST_HELD_OUT), seed=seed)
    if not (clips := rest and draw(rest, duration(like.clips), seed=seed)[0]):
        raise InputError(f"{corpus} has one utterance, which is needed for testing. Add recordings.")
    lengths = [duration(each) / len(each) for each in (like.clips, clips)]
    batch = max(round(recipe_for(tunable(model), settings).batch * lengths[0] / lengths[1]), 1)
    name = f"on {language_name(located.language, located.dataset.name)}"
    return OtherLanguage(name, language_kind(located.language), clips, held_out, batch)


def digests(clips: Sequence[Clip]) -> dict[str, str]:
    return {"fine-tuning": digest([clip.key for clip in clips])} if clips else {}


def run_facts(tuned: FineTuned, held_out: Sequence[Clip], name: str, seed: int) -> pd.DataFrame:
    """A row of the table `training`."""
    facts = {"model": name, "seed": seed, "frozen_layers": tuned.frozen, "steps": len(tuned.log)}
    facts |= {"minutes": duration(tuned.clips) / 60, "too_fast": tuned.too_fast}
    return pd.DataFrame([facts]).join(tuned.error_rates(held_out))
