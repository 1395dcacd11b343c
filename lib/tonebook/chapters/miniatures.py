"""Speech for two models from scratch, equally much for each: one in the probed language, and one in another."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook import languages
from tonebook.cache import digest
from tonebook.corpus.loading import load_corpus
from tonebook.corpus.locating import locate
from tonebook.corpus.records import Corpus
from tonebook.networks.architectures import speech_checkpoint
from tonebook.probing.layers import Experiment
from tonebook.probing.reserve import reserve
from tonebook.training.clips import Clip, cut_clips, draw, duration
from tonebook.training.heard import refuse_heard
from tonebook.training.pretraining import Pretrained
from tonebook.training.reading import load_clips


class TrainingSet(NamedTuple):
    name: str
    kind: str  # tonal, non-tonal or unstated.
    corpus: str
    clips: list[Clip]
    skipped: int = 0
    hears_probed_voices: bool = False


def language_name(language: str | None, corpus: str) -> str:
    return languages.LANGUAGES[language].title() if language else corpus


def language_kind(language: str | None) -> str:
    return "tonal" if language in languages.SPELL_THEIR_TONES else "non-tonal" if language else "unstated"


def _whole(corpus: str) -> TrainingSet:
    located, (clips, skipped) = locate(corpus, None), load_clips(corpus)
    name, language = located.dataset.name, located.language
    return TrainingSet(language_name(language, name), language_kind(language), name, clips, len(skipped))


def _unreserved(corpus: Corpus, seed: int, *, is_probed: bool) -> TrainingSet:
    reserved, name = reserve(corpus.syllables, seed=seed), language_name(corpus.language, corpus.name)
    clips, is_heard = cut_clips(corpus, reserved.for_pretraining), is_probed and reserved.speakers is None
    kind = language_kind(corpus.language) if corpus.language else "tonal"
    return TrainingSet(name, kind, corpus.name, clips, hears_probed_voices=is_heard)


def training_sets(
    probed: Corpus, other_corpus: str, *, own_corpus: str = "", reserve_own: bool = False, seed: int
) -> list[TrainingSet]:
    """None without `other_corpus`. Without `own_corpus`, the first is the part of `probed` that is not reserved."""
    if not other_corpus:
        return []
    if own_corpus and not reserve_own:
        own = _whole(own_corpus)
    else:
        labelled = load_corpus(own_corpus, language=probed.language) if own_corpus else probed
        own = _unreserved(labelled, seed, is_probed=labelled.digest == probed.digest)
    other = _whole(other_corpus)
    sets = [own, other._replace(name=other.name + " (other)" * (other.name == own.name))]
    seconds = min(duration(each.clips) for each in sets)
    return [each._replace(clips=draw(each.clips, seconds, seed=seed)[0]) for each in sets]


def check_unheard(corpus: Corpus, splits: Iterable[Experiment], models: Iterable[str | Path]) -> None:
    """Refuse a model that was trained on audio which these splits test."""
    tested = np.concatenate([test for each in splits for _, test in each.split()])
    for model in models:
        refuse_heard(corpus, tested, speech_checkpoint(model))


def digests(sets: Sequence[TrainingSet]) -> dict[str, str]:
    return {f"{each.corpus} (pre-training)": digest([clip.key for clip in each.clips]) for each in sets}


def stacked_logs(logs: Mapping[Any, pd.DataFrame], keys: list[str], *, bins: int) -> pd.DataFrame:
    """Means over equal stretches of each training log, each at its last step."""
    stretches = {key: log.groupby(np.arange(len(log)) * bins // len(log)) for key, log in logs.items()}
    means = {key: each.mean().assign(step=each["step"].max()) for key, each in stretches.items()}
    return pd.concat(means, names=keys).reset_index(keys).reset_index(drop=True)


def pretraining_tables(sets: Sequence[TrainingSet], trained: Mapping[str, Pretrained]) -> tuple[pd.DataFrame, ...]:
    """A row for each run, and their logs."""
    facts = [
        {"model": each.name, "corpus": each.corpus, "minutes": duration(each.clips) / 60, "skipped": each.skipped}
        | {"steps": len(trained[each.name].log), "hears_probed_voices": each.hears_probed_voices}
        for each in sets
    ]
    return pd.DataFrame(facts), stacked_logs({name: run.log for name, run in trained.items()}, ["model"], bins=60)
