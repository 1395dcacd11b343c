"""Put every speaker's F0 on one scale, and average it."""

import logging

import numpy as np
import pandas as pd

from tonebook.acoustics.design import bootstrap_of, codes
from tonebook.acoustics.pitch import semitones
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError, listing, suggestion

SCALES = ("z", "semitones", "chao")
_FEWEST_TOKENS = 5
_CHAO_RANGE = (0.05, 0.95)  # Quantiles, since a speaker's very extremes are creak and errors of tracking.


def unit_of_f0(tokens: pd.DataFrame) -> str:
    return str(tokens["f0_unit"].iloc[0]) if "f0_unit" in tokens and len(tokens) else "hertz"


def levels(tokens: pd.DataFrame) -> np.ndarray:
    """[token, point], in semitones if the table is in hertz, and otherwise as it is."""
    values = contour_values(tokens).to_numpy(float, copy=True)
    if not values.size or "speaker" not in tokens:
        raise InputError("The table needs rows, and the columns speaker, f0_0, f0_1 and so on. See `read_contours`.")
    return semitones(values) if unit_of_f0(tokens) == "hertz" else values


def thin_speakers(tokens: pd.DataFrame) -> pd.DataFrame:
    """`speaker, tokens`: those with under five voiced tokens. In a smaller design, fewer than the fullest."""
    voiced = contour_values(tokens).notna().all(axis=1).groupby(tokens["speaker"]).sum()
    return voiced[voiced < np.clip(voiced.max(), 2, _FEWEST_TOKENS)].rename("tokens").reset_index()


def _rescaled(values: np.ndarray, scale: str) -> np.ndarray:
    voiced = values[~np.isnan(values)]
    if scale == "chao":
        bottom, top = np.quantile(voiced, _CHAO_RANGE)
        return 3 + 4 * (values - (bottom + top) / 2) / ((top - bottom) or 1)
    return (values - voiced.mean()) / ((voiced.std() or 1) if scale == "z" else 1)


def normalise(tokens: pd.DataFrame, *, scale: str = "z") -> pd.DataFrame:
    """Express each contour relative to its speaker's own voice. No label is used.

    A speaker with fewer than five voiced tokens is too thin to normalise; two will do where no speaker has more.
    Such a speaker's contours become NaN, and `attrs["thin_speakers"]` lists the names.

    :param tokens: from `measure_contours` or `read_contours`.
    :param scale: "z", in standard deviations of the speaker's semitones; "semitones" from the speaker's mean; or
        "chao", where 1 and 5 are the 5th and 95th percentiles of the speaker's semitones.
    :returns: the same rows, with `f0_0`... on that scale, which the column `f0_unit` names.

    >>> tokens = pd.DataFrame({"speaker": "mei", "f0_0": [100, 400], "f0_1": [200, 200]})
    >>> tonebook.normalise(tokens, scale="semitones").round()
      speaker  f0_0  f0_1    f0_unit
    0     mei -12.0   0.0  semitones
    1     mei  12.0   0.0  semitones
    """
    if scale not in SCALES:
        raise InputError(f"There is no scale {scale!r}. {suggestion(scale, SCALES)}")
    if scale == "semitones" and unit_of_f0(tokens) not in ("hertz", "semitones"):
        raise InputError(f"F0 in {unit_of_f0(tokens)!r} cannot become semitones. Choose the scale z or chao.")
    values, thin = levels(tokens), thin_speakers(tokens)["speaker"].tolist()
    scaled = np.full_like(values, np.nan)
    for speaker, rows in tokens.groupby("speaker").indices.items():
        if speaker not in thin:
            scaled[rows] = _rescaled(values[rows], scale)
    if thin:
        logging.getLogger("tonebook").warning("Too few voiced tokens to normalise, so left out: %s.", listing(thin))
    normalised = tokens.assign(**dict(zip(contour_values(tokens), scaled.T, strict=True)), f0_unit=scale)
    normalised.attrs["thin_speakers"] = thin
    return normalised


def _means(tokens: pd.DataFrame, by: str) -> pd.DataFrame:
    is_voiced = contour_values(tokens).notna().all(axis=1)
    voiceless, voiced = (~is_voiced).groupby(tokens[by].to_numpy()).sum(), tokens[is_voiced]
    values, label_of, bootstrap = contour_values(voiced).to_numpy(float), codes(voiced, by), bootstrap_of(voiced, by)
    sums = np.zeros((bootstrap.cells, label_of.max() + 1, values.shape[1] + 1))
    np.add.at(sums, (bootstrap.cell_of, label_of), np.column_stack([values, np.ones(len(values))]))
    totals, tables = bootstrap.totals(sums), []
    for number, label in enumerate(sorted(voiced[by].unique())):
        own, drawn = values[label_of == number], totals[totals[:, number, -1] > 0, number]
        low, high = np.quantile(drawn[:, :-1] / drawn[:, -1:], [0.025, 0.975], axis=0)
        lower, upper = np.quantile(own, [0.25, 0.75], axis=0)
        columns = {"label": label, "position": np.linspace(0, 1, own.shape[1]), "mean": own.mean(axis=0)}
        columns |= {"ci_low": low, "ci_high": high, "lower_quartile": lower, "upper_quartile": upper}
        tables.append(pd.DataFrame(columns | {"tokens": len(own), "voiceless": voiceless[label]}))
    never_voiced = voiceless.drop(voiced[by].unique()).rename_axis("label").reset_index(name="voiceless")
    tables += [never_voiced.assign(position=0.0, tokens=0)] * (len(never_voiced) > 0)
    return pd.concat(tables, ignore_index=True).assign(f0_unit=unit_of_f0(tokens))


def mean_contours(tokens: pd.DataFrame, *, by: str = "tone", panel: str | None = None) -> pd.DataFrame:
    """Average the contours of each tone. The 95% intervals resample speakers and words.

    :param tokens: contours, as a rule from `normalise`.
    :param by: the column that holds the labels.
    :param panel: a column, such as `speaker` or `village`, whose values are averaged apart.
    :returns: `label`, `position` (0 to 1), `mean`, `ci_low`, `ci_high`, the quartiles, counts of the `tokens`
        averaged and of the `voiceless` ones without a contour, `f0_unit`, and `panel` if one was given.

    >>> tokens = pd.DataFrame({"speaker": "mei", "tone": "rise", "f0_0": [100, 110], "f0_1": [200, 220]})
    >>> tonebook.mean_contours(tokens)[["label", "position", "mean"]]
      label  position   mean
    0  rise       0.0  105.0
    1  rise       1.0  210.0
    """
    for column in filter(None, (by, panel, "speaker")):
        if column not in tokens:
            raise InputError(f"The tokens have no column {column!r}. {suggestion(column, map(str, tokens))}")
    if tokens.empty:
        return pd.DataFrame(columns=[*["panel"] * bool(panel), "label", "position", "mean"])
    labelled = tokens.dropna(subset=by)
    parts = labelled.groupby(panel, sort=False, observed=True) if panel else [("", labelled)]
    tables = {name: _means(part, by) for name, part in parts if len(contour_values(part).dropna())}
    if not tables:
        raise InputError(f"No token has both a {by} and a contour. Check the labels, and that intervals cover vowels.")
    means = pd.concat(tables, names=["panel"]).reset_index("panel").reset_index(drop=True)
    return means if panel else means.drop(columns="panel")


def chao_numbers(tokens: pd.DataFrame, *, by: str = "tone", panel: str | None = None) -> pd.DataFrame:
    """Write each tone's mean contour in Chao's numbers, such as 55 or 214.

    They are its levels at 10% and 90% of the token, which spares the edges' perturbations, and any turn between.
    Ends within half a level of each other count as equal.

    :param tokens: contours on any scale. They are normalised to `chao`, unless they already are.
    :param by: the column that holds the labels.
    :param panel: a column whose values are described apart.
    :returns: `label` and `chao` (text), after `panel` if one was given.

    >>> tokens = pd.DataFrame({"speaker": "mei", "tone": ["fall", "high"], "f0_0": 200, "f0_1": [100, 200]})
    >>> tonebook.chao_numbers(tokens)["chao"].tolist()
    ['51', '55']
    """
    scaled, rows = tokens if unit_of_f0(tokens) == "chao" or tokens.empty else normalise(tokens, scale="chao"), []
    keys = [scaled[name].to_numpy() for name in filter(None, (panel, by))]
    for key, part in contour_values(scaled).groupby(keys):
        if len(part := part.dropna()):
            level = np.interp(np.linspace(0.1, 0.9, 17), np.linspace(0, 1, part.shape[1]), part.mean()).clip(1, 5)
            ends = level[[0, -1]]
            ends[:] = ends if np.ptp(ends) > 0.5 else ends.mean()  # Or rounding would make a level tone a contour.
            turn = max(level.min(), level.max(), key=lambda each: abs(each - each.clip(ends.min(), ends.max())))
            is_turn = abs(turn - turn.clip(ends.min(), ends.max())) > 0.25 and turn.round() not in ends.round()
            rows.append((*key, "".join(f"{each:.0f}" for each in (ends[0], *[turn] * bool(is_turn), ends[1]))))
    return pd.DataFrame(rows, columns=[*["panel"] * bool(panel), "label", "chao"])
