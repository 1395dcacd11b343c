"""What a run hands back about each token: rows for a spreadsheet, and tiers for Praat."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tonebook.acoustics.scales import normalise, unit_of_f0
from tonebook.chapters.chokri_classifiers.experiments import best_of, everyone, fullest
from tonebook.classifiers.groups import EVERYONE
from tonebook.classifiers.labelling import PLACES
from tonebook.classifiers.tokens import NO_TONE, UNVOICED, names_of, omissions
from tonebook.corpus.f0_tracks import contour_values
from tonebook.corpus.records import Corpus
from tonebook.intonation.tiers import write_tiers

DOUBTFUL = 0.8


def token_table(cleaned: pd.DataFrame, tokens: pd.DataFrame, left_out: pd.DataFrame) -> pd.DataFrame:
    """Every token's own columns, why it was `left_out` if it was, and its contour on each scale that it can have."""
    unit, scarce = unit_of_f0(cleaned), left_out[left_out["group"] == EVERYONE].set_index("tone")["reason"]
    scales = {"hertz": cleaned} if unit == "hertz" else {}
    scales |= {"semitones": normalise(cleaned, scale="semitones")} if unit != "z" else {}
    contours = [
        contour_values(table).rename(columns=lambda point, name=name: point.replace("f0", name))
        for name, table in (scales | {"z": tokens}).items()
    ]
    facts = tokens.drop(columns=[*contour_values(tokens), "f0_unit"])
    first = facts.filter(["token", *PLACES, "speaker", "word", "tone", "duration"])
    facts = first.assign(**facts, left_out=omissions(tokens).fillna(tokens["tone"].map(scarce)))
    return facts.assign(**pd.concat(contours, axis=1))


def with_predictions(table: pd.DataFrame, predictions: pd.DataFrame, metrics: pd.DataFrame) -> pd.DataFrame:
    """The best classifier's held-out answer as `predicted`, and each one's from height and direction."""
    best = everyone(predictions).reset_index(names="row").merge(best_of(metrics)[["feature_set", "classifier"]])
    each = {
        f"predicted: {name}": part["predicted"] for name, part in fullest(predictions).groupby("classifier", sort=False)
    }
    return table.assign(predicted=best.set_index("row")["predicted"], **each)


def cleaning_counts(cleaned: pd.DataFrame) -> pd.DataFrame:
    flags = {"tokens": 1, "unvoiced": contour_values(cleaned).isna().any(axis=1)}
    flags |= {name: cleaned[name] & ~flags["unvoiced"] for name in ("repaired", "clipped")}
    return pd.DataFrame(flags).groupby(cleaned["tone"].fillna("(none)")).sum().astype(int).reset_index()


def omitted(tokens: pd.DataFrame) -> pd.DataFrame:
    """`reason, speaker, tokens, first` for the tokens left out for another cause than their voicing or lack of tone."""
    table = pd.DataFrame({"reason": omissions(tokens), "speaker": tokens["speaker"], "name": names_of(tokens)})
    counted = table[~table["reason"].isin([UNVOICED, NO_TONE])].dropna(subset="reason").fillna("")
    return counted.groupby(["reason", "speaker"])["name"].agg(tokens="size", first="first").reset_index()


def label_table(labelled: pd.DataFrame) -> pd.DataFrame:
    columns = labelled.filter(["token", "predicted_tone", "probability", *PLACES, "speaker", "word"])
    return columns.assign(doubtful=~(labelled["probability"] >= DOUBTFUL))


def write_columns(tokens: pd.DataFrame, speech: Corpus | None, folder: Path, tiers: Mapping[str, str]) -> None:
    """A TextGrid for each recording, with the units and, for each tier's name, a column. Tables have none."""
    if speech:
        rounded, columns = tokens.round({"probability": 2}), {"units": "label", **tiers}
        labelled = {name: tokens.assign(label=rounded[each].astype("str").fillna("")) for name, each in columns.items()}
        write_tiers(labelled, speech, folder)
