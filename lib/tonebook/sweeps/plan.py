"""A sweep file becomes a list of checked runs."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tonebook.cache import digest
from tonebook.errors import InputError, listing, suggestion
from tonebook.runner.bounded_yaml import documents
from tonebook.runner.profiles import parameters_for
from tonebook.runner.sources import chapter_names, declared, plain_defaults, source_of

MOST_RUNS = 10_000
_MOST_BYTES = 5_000_000
_KEYS = ("chapter", "profile", "parameters", "grid", "runs")
_EXAMPLE = "Write it as in: {chapter: tone_encoding, grid: {seed: [0, 1, 2]}}"


class Planned(NamedTuple):
    chapter: str  # Or the path of a notebook.
    parameters: dict[str, Any]  # All of the chapter's but `out`.

    @property
    def name(self) -> str:
        """The same whatever else the sweep holds, and in whatever order."""
        defaults = declared(self.chapter)
        changed = {name: str(value) for name, value in self.parameters.items() if value != defaults[name].default}
        own = () if self.chapter in chapter_names() else (Path(self.chapter).as_posix(),)
        return f"{source_of(self.chapter).stem}-{digest(changed, *own)[:10]}"


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value or {}, dict):
        raise InputError(f"{what} must map names to values. {_EXAMPLE}")
    return {str(name).strip().lower(): each for name, each in (value or {}).items()}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _Block(NamedTuple):
    profile: str
    shared: dict[str, Any]
    grid: dict[str, list[Any]]
    listed: list[dict[str, Any]]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.grid.values())) * len(self.listed)


def _block(keys: dict[str, Any]) -> _Block:
    for key in keys:
        if key not in _KEYS:
            raise InputError(f"A sweep has no key {key!r}. {suggestion(key, _KEYS)}")
    grid = {"chapter": _listed(keys.get("chapter"))}
    grid |= {name: _listed(values) for name, values in _mapping(keys.get("grid"), "`grid`").items()}
    listed = [_mapping(run, "Each of `runs`") for run in _listed(keys.get("runs", {}))]
    if empty := [name for name, values in (grid | {"runs": listed}).items() if not values]:
        raise InputError(f"{listing(empty)} has no values, so nothing would run. Give some, or remove it.")
    return _Block(keys.get("profile") or "quick", _mapping(keys.get("parameters"), "`parameters`"), grid, listed)


def _runs_of(block: _Block) -> Iterator[Planned]:
    grid, listed, shared = block.grid, block.listed, block.shared
    for run, values in product(listed, product(*grid.values())):
        if both := (set(run) & set(grid)) - {"chapter"}:
            raise InputError(f"{listing(both)} is in both `grid` and `runs`. Keep one.")
        given = shared | dict(zip(grid, values, strict=True)) | run
        chapter, profile = given.pop("chapter"), given.pop("profile", block.profile)
        if not chapter:
            raise InputError(f"A run names no `chapter`. {_EXAMPLE}")
        if "out" in given:
            raise InputError("Each run gets its own folder under --out. Remove `out`.")
        parameters = declared(chapter := str(chapter))
        spelt = {name.lower(): name for name in parameters}  # A reader's own parameter may have capitals.
        given = parameters_for(chapter, str(profile), {spelt.get(name, name): each for name, each in given.items()})
        values = plain_defaults(chapter) | given
        yield Planned(chapter, {name: each for name, each in values.items() if name != "out"})


def read_sweep(path: Path) -> list[Planned]:
    """The file holds one sweep, or a list of them. A run that occurs twice is run once."""
    if not path.is_file():
        raise InputError(f"There is no sweep file {path}. Check the path.")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES / 1e6:.0f} MB, so it is no sweep file. Check the path.")
    try:
        found = [each for document in documents(path.read_bytes()) if document for each in _listed(document)]
        blocks = [_block(_mapping(each, "A sweep")) for each in found]
        if sum(block.size for block in blocks) > MOST_RUNS:
            raise InputError(f"It has over {MOST_RUNS:,} runs. Split it.")
        runs = {run.name: run for block in blocks for run in _runs_of(block)}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())} {_EXAMPLE}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not 0 < len(runs) <= MOST_RUNS:
        raise InputError(f"{path} has {len(runs):,} runs, where a sweep takes 1 to {MOST_RUNS:,}. {_EXAMPLE}")
    return list(runs.values())
