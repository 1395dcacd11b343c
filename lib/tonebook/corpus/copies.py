"""Copies of a token, found by content. On both sides of a split they would let a classifier score on noise.

The first is kept. A copy with another tone is kept too, and reported: nothing says which of the two is right.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from tonebook.annotations import Skip

COPY, OTHER_TONE = "copy", "copy with another tone (kept)"
_MARGIN = 10  # Bits. One table in a thousand may lose a token to a coincidence.
_SPEAKER_MARGIN, _NEARLY_ALL, _FEWEST_TRACKS = 2, 0.9, 8
_UNVOICED = -(2**40)


def copy_skip(name: str, place: str, original: str, tones: tuple[object, object] | None = None) -> Skip:
    """`tones` are those of the copy and the original, where they differ."""
    if tones:
        detail = f"{place} is a copy of {original}, but labelled {tones[0]} and not {tones[1]}. Correct or remove one."
        return Skip(name, OTHER_TONE, detail)
    return Skip(name, COPY, f"{place} is a copy of {original}, and is left out.")


def without_copied_units(
    units: pd.DataFrame, contents: Mapping[str, str], listed: Collection[str]
) -> tuple[pd.DataFrame, list[Skip]]:
    """Drop the units that are centred in a unit of an earlier recording with the same `contents`.

    Within a recording, only a table's rows (`listed`) with equal times are copies: tiers may overlap, as speakers do.
    """
    names, (starts, ends) = units["recording"].to_numpy(), units[["start", "end"]].to_numpy(float).T
    tones = units["tone"].fillna(units["label"]).fillna("").to_numpy(object)
    sounds = units["recording"].map(contents)
    is_repeat = units.duplicated(["recording", "start", "end"]) & units["recording"].isin(listed)
    is_doubtful = is_repeat | (units["recording"] != units["recording"].groupby(sounds).transform("first"))
    is_kept, skipped, rows_of = np.ones(len(units), bool), [], units.groupby(sounds).indices
    for row in np.flatnonzero(is_doubtful):
        rows, middle = rows_of[sounds.iat[row]], (starts[row] + ends[row]) / 2
        rows = rows[(rows < row) & is_kept[rows] & (starts[rows] < middle) & (middle < ends[rows])]
        rows = rows if is_repeat.iat[row] else rows[names[rows] != names[row]]
        if len(rows):
            first = rows[np.argmax(tones[rows] == tones[row])]
            is_kept[row] = tones[row] != tones[first]
            place, original = (f"{names[each]} at {starts[each]:.3f} s" for each in (row, first))
            skipped.append(copy_skip(names[row], place, original, (tones[row], tones[first]) if is_kept[row] else None))
    return units[is_kept].reset_index(drop=True), skipped


def _detail(tracks: Sequence[np.ndarray], is_first: np.ndarray) -> np.ndarray:
    """Bits: how surprising each track's start, slope and distinct bends are, among those of its neighbours.

    So flat, straight, short and coarsely rounded tracks have few, whatever the unit or the tracker.
    """
    values, owners = np.concatenate(tracks), np.repeat(np.arange(len(tracks)), list(map(len, tracks)))
    values, owners = values[values != _UNVOICED], owners[values != _UNVOICED]
    kinds = np.minimum(np.arange(len(owners)) - np.searchsorted(owners, owners), 2)
    slopes = np.diff(values, prepend=0)
    codes, found = pd.factorize(3 * np.choose(kinds, [values, slopes, np.diff(slopes, prepend=0)]) + kinds)
    counts, totals = np.bincount(codes, is_first[owners]), np.bincount(kinds, is_first[owners])
    bits = -np.log2((counts - 0.9) / totals[found % 3])  # A track is all but left out of its own count.
    owners, codes = np.divmod(pd.unique(owners * len(found) + codes), len(found))
    return np.bincount(owners, bits[codes], len(tracks))


def signatures(tracks: Sequence[np.ndarray], decimals: int) -> pd.DataFrame:
    """What `copied_tokens` needs to know of each track. Programs save numbers alike up to `decimals`."""
    values = np.nan_to_num(np.rint(np.concatenate(tracks) * 10**decimals), nan=_UNVOICED).astype(np.int64)
    ends = np.cumsum(list(map(len, tracks))).tolist()
    rounded = [values[start:end] for start, end in pairwise([0, *ends])]
    found = pd.DataFrame({"_content": [hash(each.tobytes()) for each in rounded]})
    found["_bits"] = _detail(rounded, ~found["_content"].duplicated().to_numpy()).astype(np.float32)
    found["_is_flat"] = [len(set(each.tolist()) - {_UNVOICED}) < 3 for each in rounded]
    return found


def copied_tokens(tokens: pd.DataFrame, signed: pd.DataFrame) -> tuple[np.ndarray, list[Skip]]:
    """Which tokens to keep. Equal tracks are copies only where chance cannot explain them:

    - they have too much detail for any two of so many tokens to agree by chance;
    - or nearly all of a speaker's tokens are there again, with the same words and tones;
    - or they agree in every column, and either have a name of their own or are in two files.
    """
    is_kept = np.ones(len(tokens), bool)
    ordered = np.sort(signed["_content"])  # A hash table of millions of tokens would be several times as large.
    if not (has_twin := signed["_content"].isin(ordered[1:][ordered[1:] == ordered[:-1]])).any():
        return is_kept, []
    twins, crowd = tokens[has_twin].assign(**signed[has_twin]), np.log2(len(tokens))

    def groups(*columns: str) -> pd.Series:
        return twins.groupby(list(columns), sort=False, dropna=False).ngroup()

    def first_of(values: pd.Series, group: pd.Series) -> pd.Series:
        return values.groupby(group).transform("first")

    bits = twins["_bits"].groupby(twins["_content"]).transform("min")
    is_sure = (bits > 2 * crowd + _MARGIN) & twins["_content"].duplicated()

    voice, alike = groups("speaker", "table"), groups("_content", "tone", "word")
    sizes = tokens.groupby(["speaker", "table"])["line"].transform("size")[has_twin]
    is_varied = twins["_content"].groupby(voice).transform("nunique") >= _FEWEST_TRACKS
    is_telling = is_varied & (bits.groupby(voice).transform("median") > crowd + _SPEAKER_MARGIN)
    elsewhere, within = voice != first_of(voice, alike), groups("speaker", "table", "_content", "tone", "word")
    for is_twin, is_later in ((elsewhere, elsewhere), (within.duplicated(keep=False), within.duplicated())):
        is_sure |= is_telling & is_later & (is_twin.groupby(voice).transform("sum") >= _NEARLY_ALL * sizes)

    row = groups(*twins.columns.difference(["table", "line", "_bits", "times", "track"]))
    is_named = twins.filter(["token", "repetition", "start"]).notna().any(axis=1)
    is_sure |= row.duplicated() & ~twins["_is_flat"] & (is_named | (voice != first_of(voice, row)))

    rows = twins.index.to_series()
    same_tone, same_track = first_of(rows, groups("_content", "tone")), first_of(rows, twins["_content"])
    is_kept[rows[is_sure & (same_tone != rows)]] = False
    files, lines, tones = (tokens[column].to_numpy() for column in ("table", "line", "tone"))
    skipped = []
    for copy, first in same_tone.where(same_tone != rows, same_track)[is_sure].items():
        place, original = (f"{files[each]}, line {lines[each]}," for each in (copy, first))
        labels = (tones[copy], tones[first]) if is_kept[copy] else None
        skipped.append(copy_skip(files[copy], place, original.rstrip(","), labels))
    return is_kept, skipped
