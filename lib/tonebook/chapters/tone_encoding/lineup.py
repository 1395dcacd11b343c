"""Everything that a probing study compares: models, an untrained network, a text model and the acoustics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tonebook.acoustics import contours, windows
from tonebook.corpus.records import Corpus
from tonebook.encoders.speech import encode
from tonebook.encoders.text import encode_text, has_hanzi
from tonebook.networks.architectures import speech_checkpoint
from tonebook.training.heard import refuse_heard

CONTOUR = "normalised F0"


class Lineup(NamedTuple):
    features: dict[str, Any]  # [unit, layer, dimension], by name.
    kinds: dict[str, str]  # tonal, non-tonal, unstated, untrained, text or acoustic.
    origins: list[dict[str, str]]


def line_up(
    corpus: Corpus, models: Mapping[str, str], *, text_model: str = "", encoding: str = "model", seed: int = 0
) -> Lineup:
    """`models` maps each model to its training. The first also appears untrained.

    The text model takes part only where the syllables' characters are known.
    """
    for model in models:  # Every unit is tested in some fold.
        refuse_heard(corpus, np.arange(len(corpus.syllables)), speech_checkpoint(model))
    encoded = [(encode(corpus, model, encoding=encoding), training) for model, training in models.items()]
    encoded.append((encode(corpus, next(iter(models)), untrained=True, seed=seed, encoding=encoding), "untrained"))
    if text_model and has_hanzi(corpus):
        encoded.append((encode_text(corpus, text_model), "text"))
    lineup = Lineup({}, {}, [features.origin for features, _ in encoded])
    named: list[tuple[str, Any, str]] = [(features.origin["name"], features, kind) for features, kind in encoded]
    named += [
        ("MFCC", windows.mfcc_windows(corpus), "acoustic"),
        ("F0", windows.f0_windows(corpus), "acoustic"),
        (CONTOUR, contours.contour_features(contours.normalise(contours.measure_contours(corpus))), "acoustic"),
    ]
    for name, features, kind in named:
        while name in lineup.features:  # Two folders may have one name.
            name += "'"
        lineup.features[name], lineup.kinds[name] = features, kind
    return lineup
