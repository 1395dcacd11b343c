"""Whether a finished run is still what running it again would give."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from tonebook.audio import file_of
from tonebook.cache import digest, file_digest
from tonebook.corpus.layouts import files_of, find_sources
from tonebook.corpus.options import Columns, Options
from tonebook.errors import InputError
from tonebook.networks.defaults import ALIGNER
from tonebook.ownership import owned_file, written_in
from tonebook.project import PACKAGE, ROOT
from tonebook.runner.needs import Needs
from tonebook.runner.sources import results_name, source_of

_OUTPUTS = ("runs", "runs.csv", "results", "figures", "logs", "html", "before-upgrade")
_NOT_DATA = (".yaml", ".yml", ".ipynb", ".py", ".html", ".pdf", ".svg")  # Such as a sweep file beside a table.


def files_digest(files: Iterable[Path], root: Path) -> str:
    names = ((path.relative_to(root) if path.is_relative_to(root) else path, path) for path in files if path.is_file())
    return digest(sorted((name.as_posix(), file_digest(path)) for name, path in names))


@cache
def installation_digest() -> str:
    """Of our code and embedded speech, and of every library's version."""
    own = (
        path for path in PACKAGE.rglob("*") if not {"__pycache__", "_project"} & set(path.relative_to(PACKAGE).parts)
    )
    shared = [
        ROOT / "data_manifest.yaml",
        ROOT / "book" / "references.bib",
        *(path for folder in ("published", "_static", "sample") for path in (ROOT / "book" / folder).rglob("*")),
    ]
    versions = sorted({f"{each.name} {each.version}" for each in distributions()})
    return digest(files_digest(own, PACKAGE), files_digest(shared, ROOT), versions)


def _corpus_digest(corpus: str, columns: Columns, out: Path) -> str:
    if not (path := Path(corpus).expanduser()).exists():
        return corpus  # The manifest pins it.
    files = {file.absolute() for file in files_of(path)}
    if path.is_file():  # A table may point at audio anywhere.
        try:
            sources, _ = find_sources(path, Options(columns=columns))
            files |= {file_of(source.path).absolute() for source in sources}
        except InputError:
            pass  # A table of F0 points at none.
    made = [out / name for name in _OUTPUTS] if path.absolute().is_relative_to(out) else [out]
    made = [place for place in made if not path.absolute().is_relative_to(place)]
    data = (file for file in files if file.suffix not in _NOT_DATA and not any(map(file.is_relative_to, made)))
    return files_digest(data, path.absolute().parent)


def _model_digest(model: str) -> str:
    """A hub model is taken at the commit that was last fetched, so this needs no network."""
    if (folder := Path(model).expanduser()).is_dir():
        return files_digest(folder.iterdir(), folder)
    name, _, revision = model.partition("@")
    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision or None)
    except ValueError:  # No hub name either. The run will say so.
        return ""
    return Path(config).parent.name if isinstance(config, str) else ""


def fingerprint(chapter: str, parameters: Mapping[str, Any], out: Path, known: dict[str, str] | None = None) -> str:
    """Of all that a run depends on: code, notebook, record, parameters, data and models. `out` holds none of it.

    Runs that are checked together can share `known`, so that each folder is read once.
    """
    needs, recorded = Needs(chapter, parameters), ROOT / "book" / "recorded" / results_name(chapter)
    found = {} if known is None else known

    def once(find: Callable[..., str], *arguments: Any) -> str:
        if (key := repr((find.__name__, arguments))) not in found:
            found[key] = find(*arguments)
        return found[key]

    return digest(
        installation_digest(),
        once(
            files_digest, [source_of(chapter), *recorded.rglob("*"), *needs.files.values(), *needs.readers_files], ROOT
        ),
        needs.values,
        [once(_corpus_digest, corpus, needs.values.get("columns", {}), out.absolute()) for corpus in needs.corpora],
        [once(_model_digest, model) for model in needs.models],
    )


def stamp_of(chapter: str, out: Path) -> Path:
    return out / f".{source_of(chapter).stem}.stamp"


def _stamp(chapter: str, inputs: str, out: Path) -> bytes:
    made = [path for kind in ("results", "figures") for path in written_in(out / kind / results_name(chapter))]
    outputs = files_digest([out / f"{source_of(chapter).stem}.ipynb", *made], out)
    return json.dumps({"inputs": inputs, "aligner": _model_digest(ALIGNER), "outputs": outputs}).encode()


def is_fresh(chapter: str, inputs: str, out: Path) -> bool:
    """`inputs` is the fingerprint. A run whose tables were edited or deleted is stale too."""
    path = stamp_of(chapter, out)
    return path.is_file() and path.read_bytes() == _stamp(chapter, inputs, out)


def mark_fresh(chapter: str, inputs: str, out: Path) -> None:
    with owned_file(stamp_of(chapter, out)) as partial:
        partial.write_bytes(_stamp(chapter, inputs, out))
