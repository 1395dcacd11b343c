"""Two models from scratch, on equally much speech: one in the probed language, and one in another."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tonebook import languages
from tonebook.cache import digest
from tonebook.corpus.locating import locate
from tonebook.corpus.records import Corpus
from tonebook.probing.reserve import reserve
from tonebook.training.clips import Clip, excised, limited
from tonebook.training.pretraining import Pretrained, Pretraining, pretrain
from tonebook.training.reading import load_clips


class Scratch(NamedTuple):
    name: str
    kind: str  # tonal, non-tonal or unstated.
    corpus: str  # As the user gave it. Empty for the probed corpus itself.
    corpus_name: str
    clips: list[Clip]
    skipped: int
    trained: Pretrained


def _kind(language: str | None) -> str:
    return "tonal" if language in languages.SPELL_THEIR_TONES else "non-tonal" if language else "unstated"


def unheard_rows(probed: Corpus, *, is_trained_on: bool, seed: int) -> np.ndarray:
    """The rows that `pretrain_pair` keeps from its models."""
    return (
        ~reserve(probed.syllables, seed=seed).for_pretraining if is_trained_on else np.ones(len(probed.syllables), bool)
    )


def pretrain_pair(
    probed: Corpus, *, own_corpus: str, other_corpus: str, recipe: Pretraining, seed: int
) -> list[Scratch]:
    """Without `own_corpus`, the first model hears the part of `probed` that is not reserved for testing."""
    sources = []
    for corpus in (own_corpus, other_corpus):
        if corpus:
            located, (clips, skipped) = locate(corpus, None), load_clips(corpus)
            sources.append((corpus, located.dataset.name, located.language, clips, len(skipped)))
        else:
            sources.append(
                (
                    "",
                    probed.name,
                    probed.language,
                    excised(probed, reserve(probed.syllables, seed=seed).for_pretraining),
                    0,
                )
            )
    seconds = min(sum(clip.seconds for clip in source[3]) for source in sources)
    models: list[Scratch] = []
    for corpus, corpus_name, language, clips, left_out in sources:
        name = languages.LANGUAGES[language].title() if language else corpus_name
        name += " (other)" * any(model.name == name for model in models)
        matched = limited(clips, seconds, seed=seed)
        trained = pretrain(matched, recipe, seed=seed, name=f"Pre-training on {name}")
        kind = "tonal" if not (corpus or language) else _kind(language)  # The probed corpus has tones.
        models.append(Scratch(name, kind, corpus, corpus_name, matched, left_out, trained))
    return models


def digests(models: list[Scratch]) -> dict[str, str]:
    return {f"{model.corpus_name} (pre-training)": digest([clip.key for clip in model.clips]) for model in models}


def binned(log: pd.DataFrame, bins: int = 60) -> pd.DataFrame:
    """Means over equal stretches of a training log, each at its last step."""
    stretches = log.groupby(np.arange(len(log)) * bins // len(log))
    return stretches.mean().assign(step=stretches["step"].max())


def pretraining_tables(models: list[Scratch], probed: Corpus) -> dict[str, pd.DataFrame]:
    if not models:
        return {}
    facts = [
        {
            "model": model.name,
            "corpus": model.corpus_name,
            "minutes": sum(clip.seconds for clip in model.clips) / 60,
            "skipped": model.skipped,
            "steps": len(model.trained.log),
            "hears_probed_voices": not model.corpus and reserve(probed.syllables).speakers is None,
        }
        for model in models
    ]
    logs = pd.concat({model.name: binned(model.trained.log) for model in models}, names=["model"])
    return {"pretraining": pd.DataFrame(facts), "pretraining_log": logs.reset_index("model")}
