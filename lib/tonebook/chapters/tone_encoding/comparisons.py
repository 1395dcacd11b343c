"""The orderings reported by Shen et al. (2024, section 5.1), each as paired differences that should be positive."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from tonebook.chapters.shen import matched, twins
from tonebook.chapters.tone_encoding.lineup import MODEL_KINDS, of_kind
from tonebook.chapters.verdicts import UNTESTED, Check, verdict
from tonebook.confounds import MAJORITY, is_confounded
from tonebook.probing.probes import Probes
from tonebook.probing.scores import interval

_PAPER_BASELINES = ("F0", "MFCC")
OVER_TEXT = "F0 and MFCC beat text alone"


def _names(kinds: pd.DataFrame, *wanted: str) -> list[str]:
    return list(of_kind(kinds, kinds, *wanted)["features"])


def _gains(probes: Probes, kinds: pd.DataFrame) -> Iterator[tuple[str, str, np.ndarray]]:
    best = {name: probes.is_right(name) for name in kinds["features"]}
    tonal, non_tonal, text = (_names(kinds, kind) for kind in ("tonal", "non-tonal", "text"))
    models = _names(kinds, *MODEL_KINDS)
    drop = {model: best[model] - probes.is_right((model, -1)) for model in models}
    for baseline, model in product(_PAPER_BASELINES, models):
        for layer in range(len(probes.predictions[model].classes)):
            lead = probes.is_right((model, layer)) - best[baseline]
            yield f"Every layer beats {baseline}", f"{model} layer {layer} - {baseline}", lead
    for baseline, reader in product(_PAPER_BASELINES, text):
        yield OVER_TEXT, f"{baseline} - {reader}", best[baseline] - best[reader]
    for first, second in matched(tonal, non_tonal):
        yield "Tonal training scores higher, at the best layer", f"{first} - {second}", best[first] - best[second]
    for model in non_tonal:
        yield "Non-tonal models drop by the last layer", f"{model} best - last", drop[model]
    for second, first in matched(tonal, non_tonal):
        yield "Tonal models drop less", f"drop of {first} - drop of {second}", drop[first] - drop[second]


def papers_orderings(probes: Probes, kinds: pd.DataFrame) -> pd.DataFrame:
    """`claim, comparison, difference, ci_low, ci_high`. `kinds` says how each set of features was trained."""
    claims, names, gains = zip(*_gains(probes, kinds), strict=True)
    table = pd.DataFrame({"claim": claims, "comparison": names})
    table[["difference", "ci_low", "ci_high"]] = interval(np.array(gains), probes.splits)
    return table


def twin_leads(probes: Probes, kinds: pd.DataFrame) -> pd.DataFrame:
    """`comparison, difference, ci_low, ci_high`: each multilingual Whisper's lead over its twin, at the best layers.

    With several pairs, three more rows set the last against the first: its lead, and each of its two models.
    """
    pairs = twins(_names(kinds, "tonal"), _names(kinds, "non-tonal"))
    leads = {f"{first} - {second}": probes.is_right(first) - probes.is_right(second) for first, second in pairs}
    if len(pairs) > 1:
        earliest, *_, latest = leads.values()
        leads[f"lead of {pairs[-1][0]} - lead of {pairs[0][0]}"] = latest - earliest
        for first, second in zip(pairs[-1], pairs[0], strict=True):
            leads[f"{first} - {second}"] = probes.is_right(first) - probes.is_right(second)
    found = interval(np.array(list(leads.values())), probes.splits) if leads else None
    return pd.DataFrame(found, pd.Index(leads, name="comparison"), ["difference", "ci_low", "ci_high"]).reset_index()


def check_baselines(best: pd.DataFrame) -> Check:
    """A baseline that does no better than a guess could not have beaten anything. `best` is `best_layers`."""
    lowest = best.loc[best["features"].isin(_PAPER_BASELINES), "ci_low"].min()
    guess = best.loc[best["features"] == MAJORITY, "accuracy"].item()
    said = f"the intervals of F0 and MFCC reach down to {lowest:.1%}, and must clear the majority class at {guess:.1%}"
    return Check(bool(lowest > guess), said)


def judge_orderings(
    comparisons: pd.DataFrame, confounds: pd.DataFrame, best: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`comparisons` with each claim's `verdict`. Where a confound gives the label away, nothing was tested."""
    verdicts = {claim: verdict(rows) for claim, rows in comparisons.groupby("claim")}
    if best is not None and not check_baselines(best).passed:
        verdicts[OVER_TEXT] = UNTESTED
    return comparisons.assign(verdict=UNTESTED if is_confounded(confounds) else comparisons["claim"].map(verdicts))


def protocol_gaps(protocols: pd.DataFrame) -> pd.Series:
    """Each probe's accuracy under the paper's protocol, less that under ours. The majority class is no probe."""
    scores = protocols.pivot(index="features", columns="protocol", values="accuracy").drop(MAJORITY)
    return scores["published"] - scores["nested"]


def peak_depths(accuracy: pd.DataFrame, kinds: pd.DataFrame) -> pd.Series:
    """For each model, the layer with the highest accuracy, as a share of its last."""
    curves = of_kind(accuracy, kinds, *MODEL_KINDS).set_index("layer").groupby("features", sort=False)["accuracy"]
    return curves.idxmax() / (curves.size() - 1)


def lost_by_last_layer(accuracy: pd.DataFrame, kinds: pd.DataFrame) -> pd.Series:
    """For each model, the share of its highest lead over the majority class that is gone at its last layer."""
    floor = accuracy.loc[accuracy["features"] == MAJORITY, "accuracy"].item()
    curves = of_kind(accuracy, kinds, *MODEL_KINDS).groupby("features", sort=False)["accuracy"]
    return (curves.max() - curves.last()) / (curves.max() - floor)
