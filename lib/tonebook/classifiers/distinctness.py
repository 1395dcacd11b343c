"""Are the tones distinct? Permutation tests that suit the design.

Every word has a contour of its own, so a classifier can tell any two lists of words apart. Two tones are
distinct only if they differ by more than two lists of words drawn at random would, or within the same word.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from tonebook.acoustics.design import has_column
from tonebook.classifiers.tokens import usable
from tonebook.corpus.f0_tracks import contour_values

DISTINCT = "distinct"
_PERMUTATIONS, _LEVEL = 9999, 0.05


class _Design(NamedTuple):
    """Items, in order of stratum. Their tones are permuted within each stratum."""

    unit: str
    values: np.ndarray
    tones: np.ndarray
    strata: np.ndarray
    minimal_sets: int = 0

    @property
    def arrangements(self) -> float:
        counts = np.zeros((self.strata.max() + 1, self.tones.max() + 1))
        np.add.at(counts, (self.strata, self.tones), 1)
        return float(np.exp(min(gammaln(counts.sum(axis=1) + 1).sum() - gammaln(counts + 1).sum(), 100)))

    @property
    def smallest_p(self) -> float:
        """Tones of equal size can change places without changing the statistic."""
        return prod(map(factorial, Counter(np.bincount(self.tones)).values())) / self.arrangements

    def means(self) -> np.ndarray:
        return pd.DataFrame(self.values).groupby(self.tones).mean().to_numpy()


def _design(tokens: pd.DataFrame, values: np.ndarray, level: float) -> _Design | None:
    """The most general test that could reach `level`. It is chosen by the counts alone, never by the values."""
    tones, has_words = pd.factorize(tokens["tone"], sort=True)[0], has_column(tokens, "word")
    items, by_words = pd.DataFrame(values), None
    if has_words:
        means = items.groupby([tones, tokens["word"].to_numpy()]).mean()
        by_words = _Design("word", means.to_numpy(), means.index.codes[0], np.zeros(len(means), int))
        if by_words.smallest_p < level:
            return by_words
    sounds = tokens["syllable" if has_column(tokens, "syllable") else "word"] if has_words else tones * 0
    speakers, sets = pd.factorize(tokens["speaker"])[0], pd.factorize(sounds, use_na_sentinel=False)[0]
    cells = speakers * len(tokens) + sets
    rows = np.flatnonzero(pd.Series(tones).groupby(cells).transform("nunique") == tones.max() + 1)
    if not len(rows):
        return by_words
    rows, count = rows[np.argsort(cells[rows], kind="stable")], len(set(sets[rows])) * has_words
    means = items.iloc[rows].groupby([speakers[rows], tones[rows], sets[rows]]).mean().groupby(level=[0, 1]).mean()
    by_speakers = _Design("speaker", means.to_numpy(), means.index.codes[1], means.index.codes[0], count)
    if by_speakers.smallest_p < level:
        return by_speakers
    return _Design("token", values[rows], tones[rows], pd.factorize(cells[rows])[0], count)


def _every_arrangement(design: _Design) -> np.ndarray:
    strata = [np.flatnonzero(design.strata == each) for each in np.unique(design.strata)]
    choices = product(*(combinations(rows, design.tones[rows].sum()) for rows in strata))
    return np.array([np.bincount(sum(chosen, ()), minlength=len(design.tones)) for chosen in choices])


def _random_arrangements(design: _Design, count: int, seed: int) -> Iterator[np.ndarray]:
    random, size = np.random.default_rng(seed), max(1_000_000 // len(design.tones), 1)
    yield design.tones[None]
    for start in range(0, count, size):
        yield design.tones[np.argsort(design.strata + random.random((min(size, count - start), len(design.tones))))]


def _test(design: _Design, level: float, seed: int) -> tuple[float, float]:
    """The share of the variance within strata that lies between the tones, and its p value."""
    items = design.values - pd.DataFrame(design.values).groupby(design.strata).transform("mean").to_numpy()
    sizes, count = np.bincount(design.tones), max(_PERMUTATIONS, int(2 / level))

    def explained(tones: np.ndarray) -> np.ndarray:
        between = sum((((tones == tone) @ items) ** 2).sum(axis=-1) / size for tone, size in enumerate(sizes))
        return np.asarray(between / ((items**2).sum() or 1))

    is_exact = len(sizes) == 2 and design.arrangements <= count
    arrangements = [_every_arrangement(design)] if is_exact else _random_arrangements(design, count, seed)
    observed, null = float(explained(design.tones)), np.concatenate(list(map(explained, arrangements)))
    return observed, float(np.mean(null >= observed * (1 - 1e-9)))


def _pairs(tokens: pd.DataFrame, seed: int) -> Iterator[dict[str, Any]]:
    pairs = list(combinations(sorted(tokens["tone"].unique()), 2))
    for first, second in pairs:
        own, level = tokens[tokens["tone"].isin([first, second])], _LEVEL / len(pairs)
        own = own[(own.groupby("speaker")["tone"].transform("nunique") == 2).to_numpy()]
        row = {"first": first, "second": second, "verdict": "no speaker says both"}
        if len(own) and (design := _design(own, contour_values(own).to_numpy(float), level)):
            row |= {"permuted": design.unit, "items": len(design.tones), "minimal_sets": design.minimal_sets}
            row |= zip(("explained", "p"), _test(design, level, seed), strict=True)
            row["distance"] = np.sqrt(np.mean(np.diff(design.means(), axis=0) ** 2))
            row["verdict"] = "not shown" if design.smallest_p < level else f"too few {design.unit}s"
        yield row


def pair_tests(tokens: pd.DataFrame, *, by: str | None = None, seed: int = 0) -> pd.DataFrame:
    """Test whether each pair of tones has distinct contours, among the speakers who say both.

    With enough words, whole words are permuted between the tones. Otherwise minimal sets are tested within speakers:
    by swapping each speaker's two means if there are enough speakers, and else by permuting each one's tokens.

    :param tokens: as a rule from `normalise`, with `speaker`, `tone` and, if it is known, `word`.
    :param by: a column whose values are tested apart.
    :param seed: for the permutations.
    :returns: `first`, `second`, what was `permuted`, the number of such `items`, the `distance` between the means
        (root mean square, in the unit of F0), the share of variance `explained`, `p`, `p_holm` (corrected over the
        pairs), the `verdict`, and the `minimal_sets` that a test within speakers rests on.

    >>> tokens = pd.DataFrame({"speaker": "mei", "word": "ma", "tone": list("HL") * 6, "f0_0": [1, -1] * 6})
    >>> tonebook.pair_tests(tokens)[["first", "second", "permuted", "distance", "verdict"]]
      first second permuted  distance   verdict
    0     H      L    token       2.0  distinct
    """
    parts = tokens.groupby(by, sort=False) if by else [("", tokens)]
    rows = [{"group": group} | row for group, part in parts for row in _pairs(usable(part), seed)]
    names = "group first second permuted items distance explained p p_holm verdict minimal_sets"
    table = pd.DataFrame(rows, columns=names.split()).astype({"p": float})
    ordered = table.dropna(subset="p").sort_values("p").groupby("group")["p"]
    scaled = table["p"] * (ordered.cumcount(ascending=False) + 1)
    table["p_holm"] = scaled.loc[ordered.obj.index].groupby(table["group"]).cummax().clip(upper=1)
    table.loc[table["p_holm"] < _LEVEL, "verdict"] = DISTINCT
    return table.rename(columns={"group": by}) if by else table.drop(columns="group")


def cue_tests(tokens: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Test whether the tones differ in duration, or in intensity, each relative to its speaker's mean.

    :param tokens: as for `pair_tests`, with `duration` (seconds) or `intensity` (decibels).
    :param seed: for the permutations.
    :returns: `cue`, `unit`, `tone`, its `relative_mean`, and for all tones at once `permuted`, `explained` and `p`.

    >>> tokens = pd.DataFrame({"speaker": "mei", "tone": list("HL") * 6, "f0_0": 1, "duration": [0.2, 0.3] * 6})
    >>> tonebook.cue_tests(tokens)[["tone", "relative_mean", "p"]].round(3)
      tone  relative_mean      p
    0    H          -50.0  0.002
    1    L           50.0  0.002
    """
    rows, tokens = [], usable(tokens)
    for cue, scale, unit in (("duration", 1000, "ms"), ("intensity", 1, "dB")):
        if has_column(tokens, cue) and (own := tokens.dropna(subset=cue))[cue].round(6).nunique() > 1:
            relative = scale * (own[cue].to_numpy() - own.groupby("speaker")[cue].transform("mean").to_numpy())
            if design := _design(own, relative[:, None], _LEVEL):
                test, means = _test(design, _LEVEL, seed), zip(sorted(set(own["tone"])), design.means(), strict=True)
                rows += [(cue, unit, tone, mean.item(), design.unit, *test) for tone, mean in means]
    return pd.DataFrame(rows, columns=["cue", "unit", "tone", "relative_mean", "permuted", "explained", "p"])
