"""Mandarin's third tone before another: do the models hear the second tone that is spoken, or the third beneath?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.chapters.shen import BASELINE
from tonebook.chapters.tone_encoding.rivals import DIFFERENCE
from tonebook.confounds import MAJORITY
from tonebook.corpus.tone_labels import PAUSE
from tonebook.errors import InputError
from tonebook.languages.mandarin import NEUTRAL
from tonebook.probing.probes import fit_probes, group_splits
from tonebook.probing.scores import shares_by_layer
from tonebook.probing.transfer import trained_on

SANDHI, TRUE_SECOND, OTHER_THIRD = "3 before 3", "2 before 3", "other 3"
TOLD_APART = "told apart"
_FEWEST = 20  # Tokens of each kind.


def sandhi_contexts(syllables: pd.DataFrame) -> pd.Series:
    """Each syllable's kind, if it has one. In a run of third tones, only the last but one is sure to change."""
    if "citation_tone" not in syllables:
        raise InputError("`third_tone_sandhi` needs Mandarin syllables. Set `language` to cmn, or turn it off.")
    following = syllables.groupby(["recording", "speaker"])[["start", "spoken_tone"]].shift(-1)
    before_third = (following["spoken_tone"] == "3") & (following["start"] - syllables["end"] < PAUSE)
    cited, spoken = syllables["citation_tone"], syllables["spoken_tone"]
    kinds = pd.Series(None, syllables.index, dtype="str").mask(spoken == "3", OTHER_THIRD)
    kinds = kinds.mask(before_third & (cited == "3"), SANDHI).mask(before_third & (cited == "2"), TRUE_SECOND)
    if min(counts := [(kinds == kind).sum() for kind in (SANDHI, TRUE_SECOND)]) < _FEWEST:
        raise InputError(
            f"The corpus has {counts[0]} third tones and {counts[1]} second tones right before a third, where "
            f"`third_tone_sandhi` needs {_FEWEST} of each. Add connected speech, or turn it off."
        )
    return kinds


def _readings(
    units: pd.DataFrame, features: Mapping[str, Any], design: Mapping[str, Any], alphas: Sequence[float]
) -> Iterator[pd.DataFrame]:
    splits = group_splits(units, target="spoken_tone", exclude=[NEUTRAL], **design)
    task = splits.task
    unchanged = trained_on(
        splits, ((task.units["citation_tone"] != "3") | (task.units["spoken_tone"] == "3")).to_numpy()
    )
    probes = fit_probes(features, unchanged, alphas=alphas)
    answers = {name: probes.predictions[name] for name in features}
    for kind in (SANDHI, TRUE_SECOND, OTHER_THIRD):
        is_kind = (task.units["context"] == kind).to_numpy()
        for tone in "23":
            table = shares_by_layer(answers, splits, np.full(len(is_kind), task.labels.index(tone)), is_kind)
            yield table.assign(
                syllables=kind, measure=f"read as {tone}", tokens=is_kind[np.unique(splits.tested)].sum()
            )


def probe_sandhi(
    syllables: pd.DataFrame,
    models: Mapping[str, Any],
    cues: pd.DataFrame,
    *,
    estimator: Any,
    alphas: Sequence[float],
    **design: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`features, layer, syllables, measure, share, ci_low, ci_high, tokens`, and the leads in telling the two apart.

    For the readings, a probe learns the tones from all syllables but the changed third tones. To tell those from
    true second tones, one learns from just these two kinds. The baseline gets that probe, and `estimator` too.
    """
    units, boosted = syllables.assign(context=sandhi_contexts(syllables)), f"{BASELINE}, boosted"
    features, splits = (
        {**models, BASELINE: cues},
        group_splits(units, target="context", exclude=[OTHER_THIRD], **design),
    )
    apart = fit_probes(features, splits, alphas=alphas) | fit_probes({boosted: cues}, splits, estimator=estimator)
    told = apart.by_layer().assign(syllables="both", measure=TOLD_APART, tokens=len(np.unique(splits.tested)))
    table = pd.concat([*_readings(units, features, design, alphas), told], ignore_index=True)
    columns = ["features", "layer", "syllables", "measure", "share", "ci_low", "ci_high", "tokens"]
    pairs = [(name, rival) for name in models for rival in (BASELINE, boosted, MAJORITY)]
    leads = pd.DataFrame(pairs, columns=["features", "against"]).join(apart.differences(pairs)[DIFFERENCE])
    return table.rename(columns={"accuracy": "share"})[columns], leads
