"""One table of tokens, from recordings or from tables of F0."""

import inspect
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tonebook.acoustics.contours import measure_contours, tracks_of
from tonebook.acoustics.scales import normalise, unit_of_f0
from tonebook.cache import digest
from tonebook.classifiers.tokens import clean_contours
from tonebook.corpus import manifest
from tonebook.corpus.contours import holds_contours, read_contours
from tonebook.corpus.f0_tracks import contour_values
from tonebook.corpus.loading import load_corpus
from tonebook.corpus.overview import skip_tables
from tonebook.corpus.records import Corpus, skip_table
from tonebook.corpus.speakers import UNKNOWN_SPEAKER
from tonebook.errors import InputError


class Source(NamedTuple):
    name: str
    stands_in_for: str
    digest: str
    tokens: pd.DataFrame
    skipped: pd.DataFrame
    speech: Corpus | None  # None for tables.
    given: pd.DataFrame | None = None  # A table's own `times` and `track` for each token.

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a run saves about its data."""
        sizes = {"tokens": len(self.tokens), "speakers": self.tokens["speaker"].nunique()}
        facts = pd.DataFrame([{"corpus": self.name, "stands_in_for": self.stands_in_for} | sizes])
        return {"corpus": facts} | skip_tables(self.skipped)

    def tracks(self, cleaned: pd.DataFrame) -> pd.DataFrame:
        """Some tokens as they were tracked or given, and as they were cleaned."""
        if self.speech:
            raw = tracks_of(self.speech, cleaned.index)
        else:
            assert self.given is not None
            raw = [((times - times[0]) / np.ptp(times), f0) for times, f0 in self.given.loc[cleaned.index].to_numpy()]
        rows = []
        for number, (track, contour) in enumerate(zip(raw, contour_values(cleaned).to_numpy(), strict=True), 1):
            rows += [(number, "raw", *frame) for frame in zip(*track, strict=True)]
            rows += [(number, "cleaned", *each) for each in zip(np.linspace(0, 1, len(contour)), contour, strict=True)]
        return pd.DataFrame(rows, columns=["token", "stage", "position", "f0"]).assign(f0_unit=unit_of_f0(cleaned))


def load(corpus: str | Path, *, points: int, f0_unit: str = "", **reading: Any) -> Source:
    """By `measure_contours` for recordings, and by `read_contours` for tables."""
    if not holds_contours(corpus, reading.get("columns") or {}, reading.get("sheet") or None):
        speech = load_corpus(corpus, **reading)
        tokens = measure_contours(speech, points=points).reset_index(drop=True)
        return Source(speech.name, speech.stands_in_for, speech.digest, tokens, speech.skipped, speech)
    options = {name: value for name, value in reading.items() if name in inspect.signature(read_contours).parameters}
    tokens = read_contours(corpus, points=points, f0_unit=f0_unit, keep_unvoiced=True, keep_tracks=True, **options)
    skipped, dataset = skip_table(tokens.attrs.pop("skipped")), manifest.find(corpus)
    given = pd.concat([tokens.pop("times"), tokens.pop("track")], axis=1).reset_index(drop=True)
    # A table's own columns are text, and these names have a meaning here.
    tokens = tokens.rename(columns={name: f"given_{name}" for name in ("repaired", "clipped")}).reset_index(drop=True)
    tokens = tokens.assign(**tokens.filter(["duration", "intensity"]).apply(pd.to_numeric, errors="coerce"))
    name, stands_in_for = (dataset.name, dataset.stands_in_for) if dataset else (Path(corpus).resolve().name, "")
    return Source(name, stands_in_for, digest(tokens.to_csv(lineterminator="\n")), tokens, skipped, None, given)


def load_unlabelled(corpus: str, *, pattern: str, columns: dict[str, Any], **options: Any) -> Source:
    """With the options of the labelled corpus, but for those that look for a tone or for its own speakers."""
    pattern = re.sub(r"\{tone\}[-_ .]|[-_ .]?\{tone\}", "", pattern)
    columns = {name: heading for name, heading in columns.items() if name != "tone"}
    options.update(language="", speakers="", tone_map={})
    return load(corpus, pattern=pattern, columns=columns, **options)


def normalise_new(new: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Cleaned z-scores. A named speaker who is in both tables is normalised over both, so a few new tokens will do."""
    if unit_of_f0(new) != unit_of_f0(known):
        raise InputError(f"F0 is in {unit_of_f0(known)} in `corpus`, and in {unit_of_f0(new)} in `to_label`.")
    new = clean_contours(new)
    pooled = pd.concat([new, known[known["speaker"] != UNKNOWN_SPEAKER].reindex(columns=new.columns)])
    return normalise(pooled[pooled["speaker"].isin(new["speaker"]).to_numpy()]).iloc[: len(new)]
