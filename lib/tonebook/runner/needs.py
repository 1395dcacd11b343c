"""The data and models that a run's parameters name. A parameter means the same in every chapter."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tonebook.corpus import download, manifest
from tonebook.errors import InputError
from tonebook.languages import language_code
from tonebook.networks.checkpoints import find_checkpoint
from tonebook.networks.defaults import ALIGNER, text_model_for
from tonebook.runner.sources import corpus_parameters, known_parameters, plain_defaults, results_name

_CORPORA = ("corpus", "own_corpus", "other_corpus", "transfer_corpus", "text_corpus", "to_label", "more_corpora")
_MODELS = ("model", "models", "reference_models", "text_model")


def _texts(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list | dict) else [value]) if isinstance(each, str) and each]


def _local(text: str) -> Path | None:
    with suppress(OSError, RuntimeError):  # Too long for a path, or the home of nobody.
        return path if (path := Path(text).expanduser()).exists() else None
    return None


def _names_something(text: str) -> bool:
    """A reader's own `model` may be "ridge", and their `corpus` a mere label."""
    return "/" in text or text in manifest.datasets() or bool(_local(text))


class Needs:
    def __init__(self, chapter: str, parameters: Mapping[str, Any]) -> None:
        self.chapter = chapter
        self.values = plain_defaults(chapter) | dict(parameters)
        known = known_parameters(results_name(chapter))
        self._known = {name: value for name, value in self.values.items() if name in known}

    def _named(self, *names: str) -> list[str]:
        named = ((name, text) for name in names for text in _texts(self.values.get(name)))
        return list(dict.fromkeys(text for name, text in named if name in self._known or _names_something(text)))

    @property
    def corpora(self) -> list[str]:
        return self._named(*_CORPORA)

    @property
    def files(self) -> dict[str, Path]:
        return {name: Path(path).expanduser() for name in ("speakers", "dictionary") if (path := self.values.get(name))}

    @property
    def readers_files(self) -> list[Path]:
        """Those that a reader's own parameters name."""
        texts = self._named(*sorted(self.values.keys() - self._known.keys()))
        return [path for path in map(_local, texts) if path and path.is_file()]

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `load_corpus` for `corpus`."""
        return {name: self.values[name] for name in corpus_parameters() if name in self.values}

    @property
    def models(self) -> list[str]:
        """All but the aligner, which only some corpora call for."""
        named: list[str | None] = [
            model for model in self._named(*_MODELS) if model != "auto" and _local(model) not in self.readers_files
        ]
        named += [model for pair in self._known.get("pairs", ()) for model in pair[:2]]
        named += [model for series in self._known.get("series", {}).values() for model in series.values()]
        if self._known.get("text_model") == "auto":
            given = language_code(self.values.get("language"))
            datasets = [manifest.datasets().get(corpus) for corpus in self.corpora]
            named += [text_model_for(dataset.language if dataset else given) for dataset in datasets]
        return list(dict.fromkeys(filter(None, named)))

    def problems(self) -> list[str]:
        """Fetch the models, and say what is missing. No data set is downloaded."""
        found = []
        for corpus in self.corpora:
            try:
                if (dataset := manifest.find(corpus)) and dataset.request:
                    found.append(f"{dataset.name!r} cannot be downloaded. {dataset.request}")
            except InputError as error:
                found.append(str(error))
        missing = {name: path for name, path in self.files.items() if not path.is_file()}
        found += [f"There is no file {path}, which `{name}` names. Check the path." for name, path in missing.items()]
        for model in self.models:
            try:
                find_checkpoint(model)
            except InputError as error:
                return [*found, str(error)]  # Each further try may wait for the same dead connection.
        return found

    def download(self) -> None:
        for dataset in filter(None, map(manifest.find, self.corpora)):
            download.fetch(dataset)

    def fetch(self) -> None:
        """Everything that the run could ask the network for."""
        self.download()
        datasets = map(manifest.find, self.corpora)
        if any(not dataset or (dataset.kind == "speech" and not dataset.embedded) for dataset in datasets):
            find_checkpoint(ALIGNER)
