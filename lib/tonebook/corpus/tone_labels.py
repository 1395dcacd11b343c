"""From the tones that the labels give to the tones that the user asked for."""

import logging
from collections.abc import Mapping

import pandas as pd

from tonebook.corpus.options import Options
from tonebook.errors import listing
from tonebook.languages import SPELL_THEIR_TONES, mandarin, unnamed, vietnamese

PAUSE = 0.1  # Seconds of silence that stop sandhi.
_NO_TONE = "none"  # In `tone_map`, for spellings that leave one tone unmarked.


def _cited_and_spoken(units: pd.DataFrame) -> pd.DataFrame:
    units = units.sort_values(["recording", "speaker"], kind="stable")
    turn = units[["recording", "speaker"]]
    apart = (units["start"] - units["end"].shift() >= PAUSE) | (turn != turn.shift()).any(axis=1)
    syllables, tones, hanzi = (units[name].tolist() for name in ("syllable", "tone", "hanzi"))
    cited, spoken = [], []
    for rows in units.groupby(apart.cumsum()).indices.values():
        stretch = slice(rows[0], rows[-1] + 1)
        cited += mandarin.citation_tones(syllables[stretch], tones[stretch], hanzi[stretch])
        spoken += mandarin.sandhi_tones(tones[stretch], hanzi[stretch])
    return pd.DataFrame({"citation_tone": cited, "spoken_tone": spoken}, index=units.index, dtype="str")


def merged(tones: pd.Series, tone_map: Mapping[str, str]) -> pd.Series:
    tone_map = {str(old): str(new) for old, new in tone_map.items()}
    tones = tones.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)  # As programs write a numeric column with gaps.
    tones = tones.fillna(_NO_TONE) if _NO_TONE in tone_map else tones
    if unused := sorted(set(tone_map) - set(tones)):
        logging.getLogger("tonebook").warning("tone_map names %s, which no token has.", listing(unused))
    return tones.map(lambda tone: tone_map.get(tone, tone)).astype("str")


def settle_tones(units: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Apply the language's settings and `tone_map`. `spelt_tone` stays only where it disagrees with `tone`."""
    units = units.copy()
    tones, spelt = units["tone"].astype("str"), units["spelt_tone"].astype("str")
    if options.language in SPELL_THEIR_TONES:
        tones = tones.str.replace(r"^(?:[Tt](?:one)? ?)?(\d)$", r"\1", regex=True)
    if options.language == "cmn":
        tones = tones.replace("0", mandarin.NEUTRAL)
        spelt = spelt.mask(units["label"].astype("str").str.fullmatch("[A-Za-zü:]+"))  # Bare pinyin says nothing.
    spelt = spelt.mask(spelt.map(unnamed.is_accent).astype(bool))  # A tone tier has other names for them.
    units["tone"], units["spelt_tone"] = tones, spelt.where(spelt != tones)
    if options.language == "cmn" and options.unit == "syllable":
        units[["citation_tone", "spoken_tone"]] = _cited_and_spoken(units)
        units["tone"] = units["spoken_tone" if options.sandhi else "tone"]
    if options.language == "vie" and options.vietnamese_tones == 6:
        units["tone"] = units["tone"].replace(vietnamese.SIX_TONES, regex=True)
    units["tone"] = merged(units["tone"], options.tone_map)
    return units
