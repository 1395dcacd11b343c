"""Everything that is predicted from text, as tables."""

import numpy as np
import pandas as pd

from tonebook.encoders.text import encode_words
from tonebook.intonation.inventory import Inventory
from tonebook.intonation.prediction import significance
from tonebook.intonation.prediction.experiment import predict_global
from tonebook.intonation.prediction.local import predict_local
from tonebook.intonation.prediction.ngrams import TagSequences, relative_entropies
from tonebook.intonation.prediction.tags import tagged_words
from tonebook.networks.defaults import text_model_for


def _phrase_embeddings(words: pd.DataFrame, model: str) -> tuple[np.ndarray, dict[str, str]]:
    """The last layer's mean over a phrase's words, and its first and last word, each read in its sentence."""
    states = encode_words([sentence.tolist() for _, sentence in words.groupby("sentence")["word"]], model)
    by_phrase = pd.DataFrame(states[:, -1]).groupby(words["phrase"])
    return np.hstack([by_phrase.mean(), by_phrase.first(), by_phrase.last()]), states.origin


def predict_from_text(
    inventory: Inventory, language: str | None, *, pos_tier: str, text_model: str, splits: int, seed: int
) -> tuple[dict[str, pd.DataFrame], list[dict[str, str]]]:
    """The tables, and the text model's origin. `text_model` may be "auto", or empty for none."""
    words, tag_source = tagged_words(inventory, language, tier=pos_tier)
    sequences = TagSequences(words.groupby("phrase")["tag"].agg(list).tolist())
    labels, lengths = inventory.phrases["label"].to_numpy(), inventory.phrases["words"].to_numpy()
    model = text_model_for(language) if text_model == "auto" else text_model
    embeddings, origin = _phrase_embeddings(words, model) if model else (None, {})
    scores = predict_global(sequences, lengths, labels, embeddings=embeddings, splits=splits, seed=seed)
    local_scores = predict_local(inventory, words, splits=splits, seed=seed)
    repeated = words.groupby("phrase")["word"].agg(" ".join).str.lower().duplicated(keep=False).mean()
    facts = {
        "words": len(words),
        "tags": words["tag"].nunique(),
        "tag_source": tag_source,
        "repeated_phrases": repeated,
    }
    tables = {
        "text": pd.DataFrame([facts | {"text_model": origin.get("name", ""), "splits": splits}]),
        "relative_entropy": relative_entropies(sequences, labels),
        "prediction": significance.mean_accuracies(scores),
        "significance": significance.pairwise_tests(scores),
        "local_prediction": significance.mean_accuracies(local_scores),
        "local_significance": significance.pairwise_tests(local_scores),
    }
    return tables, [origin] if origin else []
