"""The claims of Shen et al. (2024) about what models encode. The paper prints no accuracies, so these are orderings."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.shen import ORDERING, PAPER
from tonebook.chapters.tone_encoding.lineup import of_kind
from tonebook.chapters.verdicts import Claim, Finding, Tables
from tonebook.confounds import MAJORITY, is_confounded

_ENGLISH, _MANDARIN = "facebook/wav2vec2-base", "kehanlu/mandarin-wav2vec2"
_CANTONESE = "wcfr/wav2vec2-conformer-rel-pos-base-cantonese"


def _compared(claim: str, tables: Tables) -> Finding | None:
    return rules.above(tables["comparisons"][tables["comparisons"]["claim"] == claim])


def _best(name: str, tables: Tables) -> pd.DataFrame:
    return tables["best_layers"][tables["best_layers"]["features"] == name]


def _encodes_tone(tables: Tables) -> Finding | None:
    models = of_kind(tables["best_layers"], tables["features"], "non-tonal")
    return rules.above(rules.unpaired(models, _best(MAJORITY, tables), "accuracy"))


def _rises(tables: Tables) -> Finding | None:
    layers = of_kind(tables["accuracy"], tables["features"], "tonal").groupby("features")
    return rules.above(rules.unpaired(layers.tail(1), layers.head(1), "accuracy", on="features"))


def _against_english(model: str, tables: Tables) -> pd.DataFrame:
    return rules.unpaired(_best(model, tables), _best(_ENGLISH, tables), "accuracy")


def _encoding(text: str, *, rule: Callable[[Tables], Finding | None], anchor: str = "", run: str = "") -> Claim:
    def unless_confounded(tables: Tables) -> Finding | None:
        return None if is_confounded(tables["confounds"]) else rule(tables)

    return Claim(text, "5.1", ORDERING, "tone_encoding", unless_confounded, PAPER, anchor=anchor, run=run)


_LAYERS = "recorded-accuracy-of-the-probe-for"

CLAIMS = [
    _encoding("Models trained without a tone language still encode Mandarin tone", rule=_encodes_tone, anchor=_LAYERS),
    _encoding("They encode Vietnamese tone too", rule=_encodes_tone, run="vietnamese"),
    _encoding("Every layer of every model beats the F0 baseline", rule=partial(_compared, "Every layer beats F0")),
    _encoding("Every layer of every model beats the MFCC baseline", rule=partial(_compared, "Every layer beats MFCC")),
    _encoding(
        "The F0 and MFCC baselines beat BERT, which only reads", rule=partial(_compared, "F0 and MFCC beat text alone")
    ),
    _encoding(
        "Models trained on a tone language encode tone better",
        rule=partial(_compared, "Tonal training scores higher, at the best layer"),
        anchor=_LAYERS,
    ),
    _encoding("In those models, the last layer holds more tone than the first", rule=_rises),
    _encoding(
        "The other models lose tone in their last layers",
        rule=partial(_compared, "Non-tonal models drop by the last layer"),
    ),
    _encoding("Models trained on a tone language lose less there", rule=partial(_compared, "Tonal models drop less")),
    _encoding(
        "On Vietnamese, the Cantonese model beats the English one",
        run="vietnamese",
        rule=lambda tables: rules.above(_against_english(_CANTONESE, tables)),
    ),
    _encoding(
        "On Vietnamese, the Mandarin model does as the English one does",
        run="vietnamese",
        rule=lambda tables: rules.equivalent(_against_english(_MANDARIN, tables)),
    ),
]
