"""Who speaks: from folder names, or from a table of speakers."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tonebook.annotations import Skip
from tonebook.corpus.tables import known_names, read_table
from tonebook.errors import InputError, listing

SPEAKER_NAMES = ("speaker", "speaker_id", "subject", "participant", "talker", "spk", "client_id")
SEX_NAMES = ("sex", "gender")
UNKNOWN_SPEAKER = "unknown"
_SEXES = dict.fromkeys(("f", "female", "females", "woman", "women", "female_feminine", "女"), "female")
_SEXES |= dict.fromkeys(("m", "male", "males", "man", "men", "male_masculine", "男"), "male")


def sex_of(label: object) -> str | None:
    """'female' or 'male' however they are spelt; any other label as it is."""
    return _SEXES.get(label.strip().lower(), label.strip()) or None if isinstance(label, str) else None


def speakers_from_folders(files: Sequence[Path]) -> list[tuple[str, str | None]]:
    """(speaker, sex) for relative paths. The speaker is the first level of folders at which files differ.

    A level whose folders are all named for a sex gives the sex, and the speakers are looked for below it.
    """
    folders = [file.parent.parts for file in files]
    levels = [{parts[depth] for parts in folders if len(parts) > depth} for depth in range(max(map(len, folders)))]
    sex_level = next((depth for depth, names in enumerate(levels) if {n.lower() for n in names} <= set(_SEXES)), None)
    others = [depth for depth in range(len(levels)) if depth != sex_level]
    level = next((depth for depth in others if len(levels[depth]) > 1), others[-1] if others else sex_level)
    found = []
    for parts in folders:
        sex = sex_of(parts[sex_level]) if sex_level is not None and len(parts) > sex_level else None
        found.append((parts[min(level, len(parts) - 1)] if parts and level is not None else UNKNOWN_SPEAKER, sex))
    pairs = set(found)
    return [(f"{sex}/{name}" if {(name, "female"), (name, "male")} <= pairs else name, sex) for name, sex in found]


def spelt_alike(speakers: pd.Series) -> list[Skip]:
    """One person under two names would be on both sides of a split by speaker."""
    spellings = defaultdict(list)
    for name in speakers.dropna().unique():
        spellings[unicodedata.normalize("NFKC", name).casefold().strip(" .,;")].append(name)
    return [
        Skip("", "speakers spelt alike (kept)", f"{listing(names)} count as different speakers. If not, respell one.")
        for names in spellings.values()
        if len(names) > 1
    ]


def with_speaker_table(rows: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, list[Skip]]:
    """Add the table's columns to `rows`. Also returns the speakers that it lacks, whose rows stay."""
    aliases = {"speaker": (*SPEAKER_NAMES, "id", "name"), "sex": SEX_NAMES}
    table = read_table(path, is_known=known_names(aliases, {}).__contains__)
    roles = table.roles(aliases, {})
    speaker = roles["speaker"][0] if "speaker" in roles else table.require("speaker")
    facts = table.cells[table.cells[speaker] != ""].drop_duplicates().set_index(speaker)
    facts = (
        facts.where(facts != "").rename(columns=dict.fromkeys(roles.get("sex", ()), "sex")).rename(columns=str.lower)
    )
    if facts.index.has_duplicates:
        twice = facts.index[facts.index.duplicated()]
        raise InputError(f"{path} describes {listing(twice)} in two different ways. Keep one row for each.")
    # Spreadsheets change case and drop leading zeros, so those match where nothing else does.
    loose = {name.casefold().lstrip("0"): name for name in facts.index}
    loose = loose if len(loose) == len(facts) else {}
    names = rows["speaker"].dropna().unique()
    matched = {name: name if name in facts.index else loose.get(name.casefold().lstrip("0")) for name in names}
    rows = rows.copy()
    for column in facts:
        values = rows["speaker"].map(matched).map(facts[column].to_dict())
        if column == "sex":
            rows["sex"] = values.map(sex_of).astype("str").fillna(rows["sex"].astype("str"))
        else:
            rows[f"speaker_{column}" if column in rows else column] = values
    absent = sorted(name for name, match in matched.items() if match is None)
    return rows, [Skip("", "speaker not in the table (kept)", f"{path} lacks {name!r}.") for name in absent]
