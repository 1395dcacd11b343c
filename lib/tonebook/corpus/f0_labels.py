"""The speaker, word and tone of each token of an F0 table."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from tonebook.corpus import names
from tonebook.corpus.dividing import spelt_syllables
from tonebook.corpus.speakers import UNKNOWN_SPEAKER, sex_of, speakers_from_folders
from tonebook.corpus.tables import NOT_AVAILABLE
from tonebook.corpus.units import as_one
from tonebook.languages.records import SpellingError

Fields = Mapping[str, str | None]


def speakers_of_files(files: Sequence[Path]) -> tuple[list[tuple[str, str | None]], str]:
    """(speaker, sex) for tables with no such column, and where that comes from. The paths are relative."""
    tables = {file.with_suffix("") for file in files}
    if len(tables) == 1:
        return [(UNKNOWN_SPEAKER, None)] * len(files), "nothing, so it is 'unknown'"
    if len({table.name for table in tables}) == len(tables):
        return [(file.stem, None) for file in files], "file names"
    return speakers_from_folders(files), "folder names"


def _interpreted(facts: Fields, language: str | None, pattern: str | None) -> Fields:
    """What the pattern or a label's spelling adds."""
    found: dict[str, str | None] = {}
    if pattern:
        texts = filter(None, map(facts.get, ("label", "word", "file", "token")))
        tries = (names.match_pattern(pattern, each) for text in texts for each in (text, text.rpartition(".")[0]))
        if (fields := next(filter(None, tries), None)) is None:
            raise SpellingError(f"no label, word, file or token matches the pattern {pattern!r}")
        found |= fields
    facts = {**facts, **found}
    label = facts.get("label") or facts.get("word") or facts.get("syllable")
    if label and not facts.get("tone") and (language or "tone" not in facts):
        spelt = as_one(spelt_syllables(label, language))
        found |= {"tone": spelt.tone, "syllable": spelt.syllable}
    return found | {"word": facts.get("word") or label}


def _without_not_available(facts: pd.DataFrame) -> pd.DataFrame:
    """'NA' is no tone. It is no word either, unless words are written in capitals."""
    facts = facts.copy()
    for name in facts.columns.intersection(["tone", "sex", "word", "label"]):
        cells = facts[name].dropna().unique()
        marks = [cell for cell in cells if cell.lower() in NOT_AVAILABLE]
        if name in ("word", "label"):
            marks = [mark for mark in marks if mark in ("NA", "N/A", "#N/A", "NaN") and not "".join(cells).isupper()]
        facts[name] = facts[name].astype(object).where(~facts[name].isin(marks), None)
    return facts


def labelled(facts: pd.DataFrame, language: str | None, pattern: str | None) -> pd.DataFrame:
    """With `word` and `tone` filled in where they can be, and with `Fault` where a label cannot be read.

    A table's own columns are in lower case, so none has that name.
    """
    facts = _without_not_available(facts)
    used = list(
        facts.columns.intersection(["label", "word", "syllable", "tone", *(["file", "token"] if pattern else [])])
    )

    @cache
    def added(*cells: str | None) -> Fields:
        try:
            return _interpreted(dict(zip(used, cells, strict=True)), language, pattern)
        except SpellingError as error:
            return {"Fault": str(error)}

    found = pd.DataFrame([added(*cells) for cells in facts[used].to_numpy(object)], facts.index, dtype=object)
    facts = facts.assign(**{name: found[name].where(found[name].notna(), facts.get(name)) for name in found})
    return facts.assign(sex=facts["sex"].map(cache(sex_of))) if "sex" in facts else facts
