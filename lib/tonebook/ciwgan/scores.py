"""Tables about generated contours. Each model, step and layer is taken by itself, against its own natural voice."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.ciwgan.agreement import UNVOICED, Agreement, agreement, by_chance, diversity, tones_in_means
from tonebook.ciwgan.gam import adjusted_r2, permutation_p
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError, suggestion
from tonebook.progress import progress
from tonebook.resampling import GroupBootstrap, bounds

KEYS = ["model", "recipe", "seed"]
AGREEMENTS = {"tone_agreement": "tone", "shape_agreement": "shape_tone", "lenient_agreement": "likeliest_tone"}
MEASURES = (
    "voiced_share", "adjusted_r2", *AGREEMENTS, "heard_share", "tones_in_means", "chance", "agreement_p",
    "difference_p", "diversity",
)  # fmt: skip


class _Group(NamedTuple):
    keys: dict[str, Any]
    rows: pd.DataFrame
    natural: pd.DataFrame
    tones: list[str]
    heard: np.ndarray  # Places in `tones`.
    matched: Agreement


def _places(heard: pd.Series, tones: list[str]) -> np.ndarray:
    return pd.Index(tones).get_indexer(pd.Index(heard))


def _groups(outputs: pd.DataFrame, natural: pd.DataFrame) -> Iterator[_Group]:
    groups = outputs.groupby(keys := [key for key in (*KEYS, "step", "layer") if key in outputs], sort=False)
    for values, rows in progress(groups, "Measuring", total=groups.ngroups):
        own = natural[natural["model"] == values[0]]
        if own.empty:
            raise InputError(
                f"`natural` has no voice {values[0]!r}. {suggestion(values[0], natural['model'].unique())}"
            )
        tones = sorted(own["tone"].unique())
        heard = _places(rows["tone"], tones)
        matched = agreement(rows["code"].to_numpy(), heard, len(tones))
        yield _Group(dict(zip(keys, values, strict=True)), rows, own, tones, heard, matched)


def score_codes(
    outputs: pd.DataFrame, natural: pd.DataFrame, *, measures: Sequence[str] = MEASURES, seed: int = 0
) -> pd.DataFrame:
    """Measure whether a generator's codes are tones. The manual's page on ciwGAN defines each measure.

    :param outputs: from `ToneJudge.label`, or several such tables joined.
    :param natural: `ToneJudge.natural`, for each voice among the outputs.
    :param measures: any of the columns below.
    :param seed: for the permutations, and the contours that `diversity` compares.
    :returns: a row for each model and step. The paper's criteria are `adjusted_r2`, `tones_in_means` and
        `difference_p`. Ours are `tone_agreement`, with its `chance` level and `agreement_p`, `shape_agreement`,
        `lenient_agreement`, `voiced_share`, `heard_share` and `diversity`.

    >>> said = pd.DataFrame({"model": "all", "code": [0, 1] * 4, "tone": ["4", "2"] * 4, "f0_0": 200.0})
    >>> tonebook.score_codes(said, said, measures=["tone_agreement"])
      model  tone_agreement
    0   all             1.0
    """
    for name in set(measures) - set(MEASURES):
        raise InputError(f"There is no measure {name!r}. {suggestion(name, MEASURES)}")
    table = []
    for group in _groups(outputs, natural):
        contours, codes = contour_values(group.rows).to_numpy(), group.rows["code"].to_numpy()
        found = {"voiced_share": np.mean(~np.isnan(contours[:, 0])), "heard_share": np.mean(group.heard != UNVOICED)}
        spoken = contour_values(group.natural).to_numpy()
        for name in set(measures) & set(AGREEMENTS):
            found[name] = agreement(codes, _places(group.rows[AGREEMENTS[name]], group.tones), len(group.tones)).share
        if "adjusted_r2" in measures:
            found["adjusted_r2"] = adjusted_r2(contours, codes)
        if "tones_in_means" in measures:
            found["tones_in_means"] = tones_in_means(contours, codes, spoken, group.natural["tone"].to_numpy())
        if {"chance", "agreement_p"} & set(measures):
            chance = by_chance(codes, group.heard, len(group.tones), seed=seed)
            found |= {"chance": chance.mean(), "agreement_p": np.append(chance >= group.matched.share, True).mean()}
        if "difference_p" in measures:
            found["difference_p"] = permutation_p(contours, codes, seed=seed)
        if "diversity" in measures:
            found["diversity"] = diversity(spoken, contours, seed=seed)
        table.append(group.keys | {name: found[name] for name in measures})
    return pd.DataFrame(table)


def match_codes(outputs: pd.DataFrame, natural: pd.DataFrame) -> pd.DataFrame:
    """Match codes with tones one to one, on the first half of each model's outputs, however poor the match.

    :param outputs: from `ToneJudge.label`, or several such tables joined.
    :param natural: `ToneJudge.natural`, for each voice among the outputs.
    :returns: for each model and step, `code` and `tone`. A code that is left over has the tone "none".

    >>> said = pd.DataFrame({"model": "all", "code": [0, 1] * 4, "tone": ["4", "2"] * 4})
    >>> tonebook.match_codes(said, said)["tone"].tolist()
    ['4', '2']
    """
    return pd.DataFrame(
        group.keys | {"code": code, "tone": group.tones[tone] if tone < len(group.tones) else "none"}
        for group in _groups(outputs, natural)
        for code, tone in enumerate(group.matched.tone_of_code)
    )


def _correlation(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    both = ~np.isnan(first[:, 0] + second[:, 0])
    if both.sum() < 5:
        return {"r": np.nan, "ci_low": np.nan, "ci_high": np.nan, "voiced_share": both.mean()}
    x, y = first[both], second[both]
    sums = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=2).sum(axis=1)
    n, sx, sy, xx, yy, xy = np.vstack([sums.sum(0), GroupBootstrap([np.arange(len(x))]).totals(sums)]).T
    r = (n * xy - sx * sy) / np.sqrt(((n * xx - sx**2) * (n * yy - sy**2)).clip(1e-12))
    low, high = bounds(r[1:])
    return {"r": r[0], "ci_low": low, "ci_high": high, "voiced_share": both.mean()}


def correlate_layers(hidden: pd.DataFrame, outputs: pd.DataFrame) -> pd.DataFrame:
    """Correlate the F0 of a generator's hidden layers with its output's, over all points of clips voiced in both.

    :param hidden: from `ToneJudge.label`, on `generate(gan, layer=...)`.
    :param outputs: the same for the output, with the same noise and `code_value`.
    :returns: for each model and `layer`: `sample_rate` and `nyquist` in hertz, Pearson's `r`, `ci_low` and `ci_high`
        from resampling whole clips, and `voiced_share`.

    >>> said = pd.DataFrame({"model": "all", "layer": "Conv2", "layer_rate": 400, "code": 0, "vector": range(20)})
    >>> said["f0_0"] = 100.0 + said["vector"]
    >>> tonebook.correlate_layers(said, said)[["nyquist", "r"]]
       nyquist    r
    0    200.0  1.0
    """
    table, keys = [], [key for key in KEYS if key in hidden]
    for (*values, layer, rate), rows in hidden.groupby([*keys, "layer", "layer_rate"], sort=False):
        said = rows.filter([*keys, "step", "vector", "code"]).merge(outputs, how="left")
        facts = dict(zip(keys, values, strict=True)) | {"layer": layer, "sample_rate": rate, "nyquist": rate / 2}
        table.append(facts | _correlation(contour_values(rows).to_numpy(), contour_values(said).to_numpy()))
    return pd.DataFrame(table)
