"""Choose tokens, and divide them into the groups that are compared."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tonebook.acoustics.design import has_column
from tonebook.classifiers.tokens import ONE_TONE, omissions
from tonebook.errors import InputError, listing, suggestion

EVERYONE = "all"
MOST_TOKENS, MOST_TONES, MOST_GROUPS = 200_000, 40, 20
_SEXES = {"female": "women", "male": "men"}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _column(tokens: pd.DataFrame, name: str) -> pd.Series:
    """As text. A fact about speakers that a row lacks is taken from the speaker's other rows."""
    found = next((column for column in (name, name.lower()) if column in tokens), None)
    if found is None:
        known = [column for column in map(str, tokens) if not column.startswith("f0_")]
        raise InputError(f"The tokens have no column {name!r}. {suggestion(name, known)}")
    values = tokens[found].astype("str")
    of_speaker = values.groupby(tokens["speaker"].to_numpy())
    return values.fillna(of_speaker.transform("first")) if of_speaker.nunique().max() == 1 else values


def _matches(values: pd.Series, wanted: str) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce")
    if bound := re.fullmatch(r"([<>]=?)\s*(-?\d*\.?\d+)", wanted):
        return _COMPARISONS[bound[1]](numbers, float(bound[2]))
    found = (values == wanted) | (numbers == pd.to_numeric(wanted, errors="coerce"))
    if not found.any():
        raise InputError(f"No token has {values.name} {wanted!r}. {suggestion(wanted, values.dropna().unique())}")
    return found


def select_tokens(tokens: pd.DataFrame, *, where: Mapping[str, Any]) -> pd.DataFrame:
    """Keep or drop speakers and tokens. A value that no token has is an error, so that a misspelling shows.

    :param tokens: a table with a column `speaker`.
    :param where: for each column, a value or a list. `A` keeps A, `not A` drops it, and `< 40` or `>= 0.1` is a bound.
    :returns: the rows that have one of the values to keep, none to drop, and lie within every bound.

    >>> tokens = pd.DataFrame({"speaker": ["mei", "jun", "lan"], "age": [20, 30, 70]})
    >>> tonebook.select_tokens(tokens, where={"age": "< 40", "speaker": "not jun"})
      speaker  age
    0     mei   20
    """
    kept = np.ones(len(tokens), bool)
    for name, wanted in where.items():
        values, alternatives = _column(tokens, name), []
        for each in map(str, wanted if isinstance(wanted, list | tuple) else [wanted]):
            found = _matches(values, each.removeprefix("not ").strip()).to_numpy(bool)
            if each.startswith(("not ", "<", ">")):
                kept &= found != each.startswith("not ")
            else:
                alternatives.append(found)
        kept &= np.any(alternatives or [True], axis=0)
    if not kept.any():
        raise InputError(f"No token meets all of {dict(where)}. Loosen `where`.")
    return tokens[kept]


def _members(tokens: pd.DataFrame, by: str) -> dict[str, np.ndarray]:
    values = _column(tokens, by)
    numbers = pd.to_numeric(values, errors="coerce")
    if by == "sex":
        return {group: (values == sex).to_numpy() for sex, group in _SEXES.items()}
    if by != "speaker" and numbers.nunique() > 4 and numbers.count() > values.count() / 2:
        middle = min(numbers.median(), numbers[numbers < numbers.max()].max())
        return {
            f"{by} ≤ {middle:g}": (numbers <= middle).to_numpy(),
            f"{by} > {middle:g}": (numbers > middle).to_numpy(),
        }
    if values.nunique() > MOST_GROUPS:
        raise InputError(f"{by} has {values.nunique()} values, and at most {MOST_GROUPS} groups can be compared.")
    names = sorted(values.dropna().unique())
    return {f"{by} {name}" if name == EVERYONE else name: (values == name).to_numpy() for name in names}


def _scarce_tones(tokens: pd.DataFrame, fewest_tokens: int, exclude: Sequence[str]) -> pd.DataFrame:
    sizes = tokens.groupby("tone").agg(tokens=("speaker", "size"), speakers=("speaker", "nunique")).reset_index()
    reasons = {
        "excluded": sizes["tone"].isin(exclude),
        f"fewer than {fewest_tokens} tokens": sizes["tokens"] < fewest_tokens,
        "only one speaker": sizes["speakers"] < min(2, tokens["speaker"].nunique()),
    }
    reason = np.select(list(reasons.values()), list(reasons), "")
    if (reason == "").sum() < 2:
        reason = np.where(reason == "", "no other tone to compare", reason)
    return sizes.assign(reason=reason)[reason != ""]


def group_tokens(
    tokens: pd.DataFrame, *, by: str = "sex", fewest_tokens: int = 10, exclude: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Stack the tokens that can be compared: those of each group, and then all together, as the group `all`.

    :param tokens: at most 200,000, of at most 40 tones.
    :param by: any column of up to 20 values, or "" for none. Over four different numbers are split at their median.
    :param fewest_tokens: a tone with fewer in a group, or with only one of its speakers, is left out of it.
    :param exclude: tones to leave out.
    :returns: the tokens under their own index, with a column `group`, and a table of the tones left out. The first
        is empty if too few tokens have a tone at all, or no speaker says more than one.

    >>> tokens = pd.DataFrame({"speaker": list("ab") * 20, "age": [20, 70] * 20, "tone": list("HHLL") * 10, "f0_0": 1})
    >>> groups, left_out = tonebook.group_tokens(tokens, by="age")
    >>> groups["group"].value_counts().to_dict()
    {'all': 40, '20': 20, '70': 20}
    """
    reasons = omissions(tokens)
    if len(tokens) > MOST_TOKENS or tokens["tone"].nunique() > MOST_TONES:
        raise InputError(
            f"There are {len(tokens):,} tokens of {tokens['tone'].nunique()} tones, and the limits are "
            f"{MOST_TOKENS:,} and {MOST_TONES}. Take a sample, or check where the tone labels come from."
        )
    is_usable = reasons.isna().to_numpy()
    members = {name: rows & is_usable for name, rows in _members(tokens, by).items()} if by else {}
    members = {name: rows for name, rows in members.items() if 0 < rows.sum() < is_usable.sum()}
    groups, left_out = [], []
    for name, rows in (members | {EVERYONE: is_usable}).items():
        left_out.append(_scarce_tones(tokens[rows], fewest_tokens, exclude).assign(group=name))
        groups.append(tokens[rows & ~tokens["tone"].isin(left_out[-1]["tone"]).to_numpy()].assign(group=name))
    if groups[-1].empty and not reasons.eq(ONE_TONE).any() and has_column(tokens, "tone"):
        found = [f"{tone}: {count}" for tone, count in tokens["tone"][is_usable].value_counts().items()]
        raise InputError(
            f"Classifying needs two tones, each with {fewest_tokens} voiced tokens and, if there are several "
            f"speakers, two of them. Tokens by tone are {listing(found) or 'none'}, and those left out have "
            f"{listing(reasons.dropna().unique()) or 'no fault'}. Check `language`, `columns` and `pattern`."
        )
    columns = ["group", "tone", "tokens", "speakers", "reason"]
    return pd.concat(groups if len(groups[-1]) else groups[-1:]), pd.concat(left_out, ignore_index=True)[columns]
