"""What the paper leaves open: what a leak would do, and whether tags add to length, and a text model to tags."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tonebook.intonation.prediction.evaluation import predict_classes
from tonebook.intonation.prediction.ngrams import NgramBayes
from tonebook.networks.defaults import text_model_for

TAGS, TAGS_AND_LENGTH, LEAKED = "POS", "POS and length", "POS and length, leaked"
LENGTH, EMBEDDING, REGRESSION, NETWORK = "length", "text model and length", "logistic regression", "network"
_COMPONENTS = 20


class _Components(TransformerMixin, BaseEstimator):
    """Principal components of all but the last column, and no more than a fifth as many as there are rows."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.pca_ = PCA(min(_COMPONENTS, len(X) // 5, X.shape[1] - 1), random_state=self.seed).fit(X[:, :-1])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.pca_.transform(X[:, :-1]), X[:, -1]])


def leaked_scores(
    features: pd.DataFrame, labels: ArrayLike, ngrams: NgramBayes, second: Mapping[str, Any], *, cv: Any
) -> pd.DataFrame:
    """The n-grams are fitted once, to all the phrases, before these are split."""
    seen = FrozenEstimator(clone(ngrams).fit(features, labels))
    bayes = predict_classes({LEAKED: features}, labels, {"Bayes": seen}, cv=cv)
    return pd.concat([bayes, predict_classes({LEAKED: seen.transform(features)}, labels, second, cv=cv)])


def embed_phrases(words: pd.DataFrame, model: str, language: str | None) -> tuple[np.ndarray | None, list[dict]]:
    """The last layer's mean over a phrase's words, and its first and last word; and the model's origin, if any."""
    if not model:
        return None, []
    from tonebook.encoders.text import encode_words  # Or every worker that fits a split would import torch.

    sentences = words.groupby("sentence")["word"].agg(list).tolist()
    states = encode_words(sentences, text_model_for(language) if model == "auto" else model)
    by_phrase = pd.DataFrame(states[:, -1]).groupby(words["phrase"])
    return np.hstack([by_phrase.mean(), by_phrase.first(), by_phrase.last()]), [states.origin]


def rival_features(
    phrases: pd.DataFrame, ngrams: NgramBayes, embeddings: np.ndarray | None, *, cv: Any, seed: int
) -> pd.DataFrame:
    """One classifier for all three, so that they differ only in what it is told."""
    lengths = np.log(phrases[["words"]])
    rivals = {LENGTH: (lengths, "passthrough"), TAGS_AND_LENGTH: (phrases[["tags"]].join(lengths), ngrams)}
    if embeddings is not None:
        rivals[EMBEDDING] = (np.column_stack([embeddings, lengths]), _Components(seed))
    scores = []
    for pool, (values, first_step) in rivals.items():
        regression = make_pipeline(first_step, StandardScaler(), LogisticRegression(max_iter=1000))
        scores.append(predict_classes({pool: values}, phrases["label"], {REGRESSION: regression}, cv=cv))
    return pd.concat(scores)


def text_facts(words: pd.DataFrame, syllables: pd.DataFrame) -> pd.DataFrame:
    """What the classifiers had to go on."""
    facts = {
        "words": len(words),
        "tags": words["tag"].nunique(),
        "tag_source": words["source"].iloc[0],
        "repeated_phrases": words.groupby("phrase")["word"].agg(" ".join).str.lower().duplicated(keep=False).mean(),
        "words_in_tier": words["in_tier"].sum(),
        "with_stress": syllables.reindex(columns=["stress"])["stress"]
        .groupby(syllables["word_number"])
        .count()
        .gt(0)
        .mean(),
    }
    return pd.DataFrame([facts])
