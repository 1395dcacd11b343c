"""The unit of a table's F0: what its headings say, and whether its values can be in it."""

import re
from collections.abc import Sequence

import numpy as np

from tonebook.corpus.tables import Table
from tonebook.errors import InputError, listing

F0_UNITS = ("hertz", "semitones", "cents", "z")
_SPELLINGS = {"hertz": "hz|hertz", "semitones": "st|semitones?", "cents": "ct|cents?", "z": r"z.?scored?s?|z"}
_SPELLINGS |= {"mel": "mels?", "Bark": "bark", "ERB": "erbs?"}
UNIT_WORDS = "|".join(_SPELLINGS.values())
_UNIT = re.compile(rf"(?:(?<![a-z])|(?<=pitch))({UNIT_WORDS})(?![a-z])", re.IGNORECASE)
_MEDIANS = {"hertz": (30, 1500), "semitones": (-40, 130), "cents": (-4000, 13000), "z": (-4, 4)}
_TWO_OCTAVES = 24


def split_unit(heading: str) -> tuple[str, str | None]:
    """'F0 1 (Hz)' is 'F0 1' in hertz."""
    if not (match := _UNIT.search(heading)):
        return heading, None
    unit = next(unit for unit, words in _SPELLINGS.items() if re.fullmatch(words, match[1], re.IGNORECASE))
    brackets = re.search(rf"[(\[][^()]*{re.escape(match[1])}[^()]*[)\]]", heading) or match
    return (heading[: brackets.start()] + heading[brackets.end() :]).strip(" _."), unit


def _doubt(values: np.ndarray) -> str | None:
    """Why values that could be hertz are likelier to be something else."""
    low, median, high = np.percentile(values, [2, 50, 98])
    if len(values) < 20 or low == high:
        return None
    if not 60 < median < 700 or high > 12 * low:
        return f"they run from {low:g} to {high:g}"
    # A voice of 50 to 750 Hz is 68 to 115 semitones above 1 Hz, and varies by far less of that than of its hertz.
    if low > 60 and high < 115 and median < 100 and values.std() < 0.08 * median:
        return f"they stay between {low:g} and {high:g}, as semitones above 1 Hz do"
    return None


def check_unit(table: Table, headings: Sequence[str], unit: str | None) -> None:
    """Refuse a heading or values that belie `unit`. With no unit, hertz must be beyond doubt."""
    name, values = listing(headings, 2), f0_values(table, headings, unit)
    values = values[~np.isnan(values)] * (100 if unit == "cents" else 1)
    lowest, highest = _MEDIANS[unit or "hertz"]
    stated = next(filter(None, (split_unit(heading)[1] for heading in headings)), None)
    if stated not in (None, unit or "hertz"):
        cause = f"its heading says {stated}"
    elif len(values) and not lowest < np.median(values) < highest:
        cause = f"its median is {np.median(values):g}"
    elif len(values) and not (unit or stated) and (doubt := _doubt(values)):
        raise InputError(
            f"{table.path}: the values of {name} may not be hertz, since {doubt}. Say what they are with `f0_unit`: "
            f"{listing(F0_UNITS)}."
        )
    else:
        return
    raise _refusal(table, headings, unit, cause)


def _refusal(table: Table, headings: Sequence[str], unit: str | None, cause: str) -> InputError:
    return InputError(
        f"{table.path}: {listing(headings, 2)} is not F0 in {unit or 'hertz'}, since {cause}. Give its `f0_unit` "
        f"({listing(F0_UNITS)}), or export hertz, with missing values empty or 0."
    )


def f0_values(table: Table, headings: Sequence[str], unit: str | None) -> np.ndarray:
    """[row, heading], with cents as semitones, and NaN where missing."""
    f0 = np.column_stack([table.numbers(heading) for heading in headings]) / (100 if unit == "cents" else 1)
    is_hertz = unit in (None, "hertz")
    if is_hertz and (negative := (f0 < 0).any(axis=1)).any():
        raise _refusal(table, headings, unit, f"line {table.cells.index[negative.argmax()]} has a negative value")
    # On a logarithmic scale 0 is a value, unless it lies far below all the others.
    if is_hertz or (unit != "z" and not ((f0 != 0) & (f0 < _TWO_OCTAVES)).any()):
        f0[f0 == 0] = np.nan
    return f0
