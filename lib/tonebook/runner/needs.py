"""The data and models that a run's parameters name. A parameter means the same in every chapter."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tonebook.corpus import download, manifest
from tonebook.errors import InputError
from tonebook.languages import language_code
from tonebook.networks.checkpoints import find_checkpoint
from tonebook.networks.defaults import ALIGNER, text_model_for
from tonebook.runner.sources import corpus_parameters, declared

_CORPORA = ("corpus", "own_corpus", "other_corpus", "text_corpus", "to_label")


class Needs:
    def __init__(self, chapter: str, parameters: Mapping[str, Any]) -> None:
        self.chapter = chapter
        self.values = {name: each.default for name, each in declared(chapter).items()} | dict(parameters)

    @property
    def corpora(self) -> list[str]:
        named = [*(self.values.get(name) for name in _CORPORA), *self.values.get("more_corpora", ())]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def files(self) -> dict[str, Path]:
        return {name: Path(path).expanduser() for name in ("speakers", "dictionary") if (path := self.values.get(name))}

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `load_corpus` for `corpus`."""
        return {name: self.values[name] for name in corpus_parameters() if name in self.values}

    @property
    def probed_models(self) -> list[str]:
        values = self.values
        named = [*values.get("models", ()), *values.get("reference_models", ())]
        named += [model for pair in values.get("pairs", ()) for model in pair[:2]]
        named += [model for series in values.get("series", {}).values() for model in series.values()]
        return list(dict.fromkeys(named))

    @property
    def models(self) -> list[str]:
        """All but the aligner, which only some corpora call for."""
        text_models = [self.values.get("text_model")]
        if text_models == ["auto"]:
            given = language_code(self.values["language"])
            datasets = [manifest.datasets().get(corpus) for corpus in self.corpora]
            text_models = [text_model_for(dataset.language if dataset else given) for dataset in datasets]
        return list(dict.fromkeys(filter(None, [*self.probed_models, self.values.get("model"), *text_models])))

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
