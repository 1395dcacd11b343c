"""Find a corpus of recordings, by its name in the manifest or by its path."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus import manifest
from tonebook.corpus.download import fetch
from tonebook.corpus.layouts import files_of, find_sources, layout_language
from tonebook.corpus.options import Options
from tonebook.corpus.records import Source
from tonebook.errors import InputError
from tonebook.languages import language_code


@dataclass(frozen=True)
class Located:
    path: Path
    files: Sequence[Path]
    language: str | None
    dataset: manifest.Dataset  # For a user's own path, one that permits nothing.

    def sources(self, options: Options) -> tuple[list[Source], list[Skip]]:
        sources, skipped = find_sources(self.path, options, files=self.files)
        if self.dataset.is_selection:
            skipped = [skip for skip in skipped if skip.reason != "no audio file"]  # Never part of the selection.
        for source in sources if self.dataset.speaker else ():
            source.speaker, source.sex = self.dataset.speaker, self.dataset.sex
            source.read_from["speaker"] = "the manifest"
        for source in sources:
            source.path = audio.with_channel(source.path, options.channel)
        return sources, skipped


def locate(corpus: str | Path, language: str | None) -> Located:
    """A data set of the manifest is downloaded if need be."""
    dataset, language = manifest.find(corpus), language_code(language)
    if dataset is None:
        files = files_of(path := Path(corpus).expanduser())
        own = manifest.Dataset(name=path.resolve().name, description="", language="", licence="", credit="")
        return Located(path, files, language or layout_language(files), own)
    if dataset.kind != "speech":
        raise InputError(f"{corpus!r} holds {dataset.kind}, and no audio. Give a corpus of recordings.")
    if language not in (None, dataset.language):
        raise InputError(f"{corpus!r} is in language {dataset.language!r}, not {language!r}. Leave `language` out.")
    path = fetch(dataset) / dataset.subfolder
    return Located(path, files_of(path), dataset.language, dataset)
