"""A text model's states for words and characters that it has read and never heard."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tonebook.cache import code_digest, digest
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import utterances
from tonebook.encoders.speech import pool
from tonebook.errors import InputError
from tonebook.feature_store import Features, stored
from tonebook.networks.architectures import NETWORK_LIBRARIES, NETWORK_SOURCES
from tonebook.networks.checkpoints import find_checkpoint, load_weights
from tonebook.networks.devices import arithmetic
from tonebook.networks.inference import for_inference

_MOST_WITHOUT_HANZI = 0.02


@dataclass(frozen=True)
class _Sentence:
    words: list[str]
    rows: np.ndarray

    @property
    def seconds(self) -> float:
        return len(self.words) / 3  # Roughly as spoken; it only sizes the shards.

    @property
    def key(self) -> str:
        return digest(self.words)


def without_hanzi(corpus: Corpus) -> int:
    """How many syllables have no character. Any other spelling of a tone language holds its tone."""
    return int(corpus.syllables.reindex(columns=["hanzi"])["hanzi"].isna().sum())


def has_hanzi(corpus: Corpus) -> bool:
    """Whether `encode_text` can read a corpus. A few syllables with no character do not stop it.

    :param corpus: from `load_corpus`.
    :returns: True if 98% of its syllables have a Chinese character.

    >>> tonebook.has_hanzi(tonebook.load_corpus("sample-mandarin"))
    False
    """
    return without_hanzi(corpus) <= _MOST_WITHOUT_HANZI * len(corpus.syllables)


def encode_words(
    sentences: Sequence[list[str]], model: str | Path, *, revision: str | None = None, rows: Sequence[np.ndarray] = ()
) -> Features:
    """A BERT's hidden states [word, layer, dimension], each word read within its sentence.

    Words are in order, unless `rows` gives each sentence's places.
    """
    checkpoint = find_checkpoint(model, revision)

    @cache
    def load() -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        network = for_inference(load_weights(checkpoint, AutoModel))
        return AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False), network

    def compute(sentence: _Sentence) -> np.ndarray:
        tokenizer, network = load()
        tokens = tokenizer(sentence.words, is_split_into_words=True, return_tensors="pt")
        if tokens.input_ids.shape[1] > network.config.max_position_embeddings:
            raise InputError(
                f"The sentence that begins {' '.join(sentence.words[:6])!r} is too long for {checkpoint.name!r}."
            )
        # A word that the tokenizer drops, such as a lone control character, takes the sentence's first state.
        bounds = np.array([tuple(tokens.word_to_tokens(index) or (0, 1)) for index in range(len(sentence.rows))])
        with torch.inference_mode():
            states = network(**tokens.to(network.device), output_hidden_states=True).hidden_states
        return pool(torch.cat(states), bounds)

    ends = np.cumsum([len(words) for words in sentences])
    places = rows or np.split(np.arange(ends[-1]), ends[:-1])
    jobs = [_Sentence(words, its_rows) for words, its_rows in zip(sentences, places, strict=True)]
    sources = (*NETWORK_SOURCES, "encoders/speech.py", "encoders/text.py", "feature_store.py")
    recipe = digest(checkpoint.digest, arithmetic(), code_digest(sources, NETWORK_LIBRARIES))
    return stored(jobs, compute, recipe=recipe, origin=checkpoint.origin | arithmetic())


def encode_text(corpus: Corpus, model: str | Path, *, revision: str | None = None) -> Features:
    """A text model's states for each syllable's character, read within its utterance: tone without sound.

    :param corpus: with transcripts or a tier in hanzi. Up to 2% of its syllables may lack a character, and are
        read as a question mark.
    :param model: a BERT, as a hub name, `name@revision` or a folder.
    :param revision: a commit, tag or branch on the hub.
    :returns: hidden states [syllable, layer, dimension], in the order of `corpus.syllables`.

    >>> from dataclasses import replace
    >>> corpus = tonebook.load_corpus("sample-mandarin")
    >>> first = replace(corpus, syllables=corpus.syllables.head(2).assign(hanzi=["你", "好"]))
    >>> tonebook.encode_text(first, "sentence-transformers/all-MiniLM-L6-v2")
    <Features: 2 units x 7 layers x 384 dimensions>
    """
    if not has_hanzi(corpus):
        raise InputError(
            f"{without_hanzi(corpus):,} syllables of {corpus.name!r} have no character. The text baseline needs "
            "transcripts or a tier in hanzi, because pinyin and Vietnamese spelling give the tone away."
        )
    hanzi, spoken = corpus.syllables["hanzi"].fillna("?").to_numpy(), utterances(corpus)
    return encode_words(
        [list(hanzi[each.rows]) for each in spoken], model, revision=revision, rows=[each.rows for each in spoken]
    )
