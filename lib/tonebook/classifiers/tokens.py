"""From contours as measured to the tokens that classifiers see. Cleaning never looks at a token's tone."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from tonebook.acoustics.design import has_column
from tonebook.acoustics.octaves import undo_octave_jumps
from tonebook.acoustics.scales import levels, unit_of_f0
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError, listing

DIRECTION, HEIGHT_AND_DIRECTION = "direction", "height and direction"
UNVOICED, NO_TONE, ONE_TONE = "too little voicing", "no tone", "the speaker says only one tone"
_FENCE, _LEAST_REACH = 4.0, 6.0  # Robust standard deviations from the speaker's median; semitones.
_LOPSIDED = 0.25


def clean_contours(tokens: pd.DataFrame) -> pd.DataFrame:
    """Undo octave jumps, and clip outliers. No token is deleted, since a creaky tone would go with them.

    An outlier lies over four robust standard deviations, and half an octave, from its speaker's median.

    :param tokens: from `measure_contours` or `read_contours`. Z-scores are left as they are.
    :returns: the same rows in the same unit, with whether each was `repaired` or `clipped`, and its `mean_pitch`
        (semitones above 1 Hz, if F0 is in hertz).

    >>> tokens = pd.DataFrame({"speaker": ["mei"], "f0_0": [200], "f0_1": [200], "f0_2": [100]})
    >>> tonebook.clean_contours(tokens)[["f0_2", "repaired", "clipped"]]
        f0_2  repaired  clipped
    0  200.0      True    False
    """
    measured, unit = levels(tokens), unit_of_f0(tokens)
    voiced, was_tracked = np.isfinite(measured).all(axis=1), "repaired" in tokens  # And repaired frame by frame.
    level = measured.copy()
    if unit != "z" and not was_tracked:
        level[voiced] = np.reshape([undo_octave_jumps(each) for each in measured[voiced]], (-1, level.shape[1]))
    repaired, inside = tokens.get("repaired", (level != measured).any(axis=1) & voiced), level.copy()
    for rows in tokens.groupby("speaker").indices.values():
        if unit != "z" and len(rows := rows[voiced[rows]]):
            lower, middle, upper = np.quantile(level[rows], [0.25, 0.5, 0.75])
            reach = max(_FENCE * (upper - lower) / 1.349, _LEAST_REACH)
            inside[rows] = level[rows].clip(middle - reach, middle + reach)
    points = contour_values(tokens)
    values = np.where(inside == measured, points, 2 ** (inside / 12) if unit == "hertz" else inside)
    flags = {"repaired": repaired, "clipped": (inside != level).any(axis=1) & voiced}
    return tokens.assign(**dict(zip(points, values.T, strict=True)), **flags, mean_pitch=inside.mean(axis=1))


def _contour(tokens: pd.DataFrame) -> np.ndarray:
    return contour_values(tokens).to_numpy(float)


def _with_height(tokens: pd.DataFrame) -> np.ndarray:
    if "mean_pitch" not in tokens:
        raise InputError("Height is the column mean_pitch. Call `clean_contours` before `normalise` to get it.")
    return np.column_stack([_contour(tokens), tokens["mean_pitch"]])


FEATURES: dict[str, Callable[[pd.DataFrame], np.ndarray]] = {
    "level": lambda tokens: _contour(tokens).mean(axis=1, keepdims=True),
    "shape": lambda tokens: _contour(tokens) - _contour(tokens).mean(axis=1, keepdims=True),
    DIRECTION: _contour,
    HEIGHT_AND_DIRECTION: _with_height,
}


def _one_tone_speakers(tokens: pd.DataFrame) -> pd.Index:
    """Those who say the other tones under a quarter as often as the corpus does. Their tone is not told from voice."""
    shares = tokens.groupby(["speaker", "tone"]).size().unstack(fill_value=0)
    shares = shares.div(shares.sum(axis=1), axis=0)
    usual = shares.idxmax(axis=1).map(tokens["tone"].value_counts(normalize=True)) if len(shares) else 1
    return shares.index[1 - shares.max(axis=1) < _LOPSIDED * (1 - usual)]


def omissions(tokens: pd.DataFrame) -> pd.Series:
    """Why each token cannot be used to compare tones, or NaN."""
    if absent := [name for name in ("speaker", "tone", "f0_0") if name not in tokens]:
        raise InputError(f"The tokens have no column {listing(absent)}. See `measure_contours` and `read_contours`.")
    unvoiced, optional = contour_values(tokens).isna().any(axis=1), tokens.reindex(columns=["mean_pitch", "word"])
    reasons = {
        "no speaker": tokens["speaker"].isna(),
        "the speaker has too few tokens to normalise": unvoiced & optional["mean_pitch"].notna(),
        UNVOICED: unvoiced,
        NO_TONE: tokens["tone"].isna(),
        "no word, where most tokens have one": optional["word"].isna() & has_column(tokens, "word"),
    }
    reasons[ONE_TONE] = tokens["speaker"].isin(_one_tone_speakers(tokens[~np.any(list(reasons.values()), axis=0)]))
    found = pd.Series(np.select(list(reasons.values()), list(reasons), ""), tokens.index)
    return found.where(found != "")


def names_of(tokens: pd.DataFrame) -> list[str]:
    """How a message points to each token."""
    if "line" in tokens:
        tables = tokens.get("table", [""] * len(tokens))
        return [f"{table} line {line}".strip() for table, line in zip(tables, tokens["line"], strict=True)]
    return list(map(str, tokens.get("token", tokens.index)))


def usable(tokens: pd.DataFrame) -> pd.DataFrame:
    """The tokens without an omission, with their tones as text. The others are logged."""
    reasons = omissions(tokens)
    for reason, rows in tokens.groupby(reasons.to_numpy()):
        logging.getLogger("tonebook").warning("Left out, %s x %s: %s.", len(rows), reason, listing(names_of(rows), 3))
    if len(tokens) and reasons.notna().all():
        raise InputError(f"No token can show a difference between tones: {listing(reasons.unique())}.")
    return tokens[reasons.isna().to_numpy()].astype({"tone": "str"})
