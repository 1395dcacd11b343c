"""The claims of Shen et al. (2024) about what models encode. The paper prints no accuracies, so these are orderings."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from tonebook.chapters import verdicts as rules
from tonebook.chapters.shen import ORDERING, PAPER
from tonebook.chapters.tone_encoding.comparisons import OVER_TEXT, check_baselines
from tonebook.chapters.tone_encoding.lineup import of_kind
from tonebook.chapters.verdicts import Claim, Finding, Tables
from tonebook.confounds import MAJORITY

_ENGLISH, _MANDARIN = "facebook/wav2vec2-base", "kehanlu/mandarin-wav2vec2"
_CANTONESE = "wcfr/wav2vec2-conformer-rel-pos-base-cantonese"
_FINE_TUNED = "wav2vec2-base-960h|wav2vec2-aishell1|wav2vec2-base-vi-vlsp2020"
_LAYERS = "recorded-accuracy-of-the-probe-for"


def _compared(claim: str, tables: Tables) -> Finding | None:
    return rules.above(tables["comparisons"][tables["comparisons"]["claim"] == claim])


def _best(name: str, tables: Tables) -> pd.DataFrame:
    return tables["best_layers"][tables["best_layers"]["features"] == name]


def _encodes_tone(tables: Tables) -> Finding | None:
    models = of_kind(tables["best_layers"], tables["features"], "non-tonal")
    return rules.above(rules.unpaired(models, _best(MAJORITY, tables), "accuracy"))


def _every_layer_beats(baseline: str, tables: Tables) -> Finding | None:
    """The paper says so of its models before fine-tuning."""
    rows = tables["comparisons"][~tables["comparisons"]["comparison"].str.contains(_FINE_TUNED)]
    return _compared(f"Every layer beats {baseline}", {"comparisons": rows})


def _rises(tables: Tables) -> Finding | None:
    layers = of_kind(tables["accuracy"], tables["features"], "tonal").sort_values("accuracy")
    is_upper = layers["layer"] > layers.groupby("features")["layer"].transform("max") / 2
    upper, lower = (half.groupby("features").tail(1) for half in (layers[is_upper], layers[~is_upper]))
    return rules.above(rules.unpaired(upper, lower, "accuracy", on="features"))


def _against_english(model: str, tables: Tables) -> pd.DataFrame:
    return rules.unpaired(_best(model, tables), _best(_ENGLISH, tables), "accuracy")


def _encoding(
    text: str, measure: str, rule: Callable[[Tables], Finding | None], *, anchor: str = "", run: str = ""
) -> Claim:
    def checked(tables: Tables) -> Finding | None:
        return rules.checked(rule(tables), *rules.confound_checks(tables))

    figure = "" if anchor else run or _LAYERS
    return Claim(text, "5.1", ORDERING, "tone_encoding", checked, PAPER, anchor, run, f"{measure}.", figure)


_OVER_MAJORITY = "The probe's accuracy at each English model's best layer, minus that of the majority class"

CLAIMS = [
    _encoding(
        "Models trained without a tone language still encode Mandarin tone",
        _OVER_MAJORITY,
        _encodes_tone,
        anchor=_LAYERS,
    ),
    _encoding(
        "Models trained without a tone language encode Vietnamese tone", _OVER_MAJORITY, _encodes_tone, run="vietnamese"
    ),
    *(
        _encoding(
            f"Before fine-tuning, every layer of every model beats the {baseline} baseline",
            f"Accuracy at each layer minus that from {baseline}, with fine-tuned models left out",
            partial(_every_layer_beats, baseline),
        )
        for baseline in ("F0", "MFCC")
    ),
    _encoding(
        "The F0 and MFCC baselines beat BERT, which only reads",
        "Each baseline's accuracy minus that at BERT's best layer",
        lambda tables: rules.checked(_compared(OVER_TEXT, tables), check_baselines(tables["best_layers"])),
    ),
    _encoding(
        "Models trained on a tone language encode tone better",
        "Accuracy at the best layer of such a model, minus that of its English-only twin, or of each English model",
        partial(_compared, "Tonal training scores higher, at the best layer"),
        anchor=_LAYERS,
    ),
    _encoding(
        "In models trained on a tone language, tone increases in the higher layers",
        "The highest accuracy above a model's middle layer, minus the highest up to there",
        _rises,
    ),
    _encoding(
        "Models trained without a tone language lose tone in their last layers",
        "Accuracy at the best layer minus that at the last",
        partial(_compared, "Non-tonal models drop by the last layer"),
    ),
    _encoding(
        "Models trained on a tone language lose less tone in their last layers",
        "An English model's drop from its best layer to its last, minus that of its match with a tone language",
        partial(_compared, "Tonal models drop less"),
    ),
    _encoding(
        "On Vietnamese, the Cantonese model beats the English one",
        "Accuracy at the Cantonese model's best layer, minus that at the English model's",
        lambda tables: rules.above(_against_english(_CANTONESE, tables)),
        run="vietnamese",
    ),
    _encoding(
        "On Vietnamese, the Mandarin model does as the English one does",
        "Accuracy at the Mandarin model's best layer, minus that at the English model's",
        lambda tables: rules.equivalent(_against_english(_MANDARIN, tables)),
        run="vietnamese",
    ),
]
