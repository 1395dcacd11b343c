"""One table of contours, from recordings or from tables of F0."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tonebook.acoustics.contours import measure_contours
from tonebook.cache import digest
from tonebook.corpus import manifest
from tonebook.corpus.contours import holds_contours, read_contours
from tonebook.corpus.loading import load_corpus
from tonebook.corpus.overview import skip_tables
from tonebook.corpus.records import Corpus, skip_table


class Contours(NamedTuple):
    name: str
    stands_in_for: str
    digest: str
    table: pd.DataFrame  # With `word`, `file` and `start` wherever they are known.
    skipped: pd.DataFrame
    speech: Corpus | None  # None for tables.

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a run saves about its data."""
        sizes = {"tokens": len(self.table), "speakers": self.table["speaker"].nunique()}
        facts = pd.DataFrame([{"corpus": self.name, "stands_in_for": self.stands_in_for} | sizes])
        return {"corpus": facts} | skip_tables(self.skipped)


def load_contours(source: str | Path, *, points: int, audio_options: dict[str, Any], **options: Any) -> Contours:
    """`options` are those that `load_corpus` and `read_contours` share."""
    if not holds_contours(source, options.get("columns") or {}):
        speech = load_corpus(source, **audio_options, **options)
        table = measure_contours(speech, points=points)
        return Contours(speech.name, speech.stands_in_for, speech.digest, table, speech.skipped, speech)
    table, dataset = read_contours(source, points=points, keep_unvoiced=True, **options), manifest.find(source)
    skipped = skip_table(table.attrs.pop("skipped"))
    # These names mean what was measured from audio; a table's own columns of those names are only text.
    table = table.drop(columns=["duration", "intensity", "repaired"], errors="ignore")
    name, stands_in_for = (dataset.name, dataset.stands_in_for) if dataset else (Path(source).resolve().name, "")
    return Contours(name, stands_in_for, digest(table.to_csv(lineterminator="\n")), table, skipped, None)
