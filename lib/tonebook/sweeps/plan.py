"""A sweep file becomes a list of checked runs."""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tonebook.cache import digest
from tonebook.errors import InputError, listing, suggestion
from tonebook.runner.parameters import validate
from tonebook.runner.sources import declared, profile_parameters, source_of

MOST_RUNS = 10_000
_MOST_BYTES = 5_000_000
_KEYS = ("chapter", "profile", "parameters", "grid", "runs")
_EXAMPLE = "Write it as in: {chapter: tone_encoding, grid: {seed: [0, 1, 2]}}"


class Planned(NamedTuple):
    chapter: str
    parameters: dict[str, Any]  # All of the chapter's but `out`.

    @property
    def name(self) -> str:
        """The same whatever else the sweep holds, and in whatever order."""
        defaults = declared(self.chapter)
        changed = {name: str(value) for name, value in self.parameters.items() if value != defaults[name].default}
        return f"{self.chapter}-{digest(changed)[:10]}"


class _Loader(yaml.SafeLoader):
    """Values stay text until a parameter's type is known: tone 01 is no number, and speaker `no` is not false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if repeated := sorted({key for key in keys if keys.count(key) > 1}):
            raise InputError(f"{listing(repeated)} is given twice, from line {node.start_mark.line + 1}. Keep one.")
        return super().construct_mapping(node, deep)


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value or {}, dict):
        raise InputError(f"{what} must map names to values. {_EXAMPLE}")
    return {str(name).strip().lower(): each for name, each in (value or {}).items()}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _runs_of(block: dict[str, Any]) -> Iterator[Planned]:
    for key in block:
        if key not in _KEYS:
            raise InputError(f"A sweep has no key {key!r}. {suggestion(key, _KEYS)}")
    shared = _mapping(block.get("parameters"), "`parameters`")
    grid = {"chapter": _listed(block.get("chapter"))}
    grid |= {name: _listed(values) for name, values in _mapping(block.get("grid"), "`grid`").items()}
    listed = [_mapping(run, "Each of `runs`") for run in _listed(block.get("runs", {}))]
    if empty := [name for name, values in (grid | {"runs": listed}).items() if not values]:
        raise InputError(f"{listing(empty)} has no values, so nothing would run. Give some, or remove it.")
    if math.prod(map(len, grid.values())) * len(listed) > MOST_RUNS:
        raise InputError(f"It has over {MOST_RUNS:,} runs. Split it.")
    for run, values in product(listed, product(*grid.values())):
        if both := (set(run) & set(grid)) - {"chapter"}:
            raise InputError(f"{listing(both)} is in both `grid` and `runs`. Keep one.")
        given = shared | dict(zip(grid, values, strict=True)) | run
        chapter, profile = given.pop("chapter"), given.pop("profile", block.get("profile") or "quick")
        if not chapter:
            raise InputError(f"A run names no `chapter`. {_EXAMPLE}")
        if "out" in given:
            raise InputError("Each run gets its own folder under --out. Remove `out`.")
        chapter = source_of(str(chapter)).stem
        defaults = {name: each.default for name, each in declared(chapter).items() if name != "out"}
        yield Planned(chapter, defaults | validate(chapter, profile_parameters(str(profile), chapter) | given))


def read_sweep(path: Path) -> list[Planned]:
    """The file holds one sweep, or a list of them. A run that occurs twice is run once."""
    if not path.is_file():
        raise InputError(f"There is no sweep file {path}. Check the path.")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES / 1e6:.0f} MB, so it is no sweep file. Check the path.")
    try:
        blocks = [
            block for document in yaml.load_all(path.read_bytes(), _Loader) if document for block in _listed(document)
        ]
        runs = {run.name: run for block in blocks for run in _runs_of(_mapping(block, "A sweep"))}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())} {_EXAMPLE}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not 0 < len(runs) <= MOST_RUNS:
        raise InputError(f"{path} has {len(runs):,} runs, where a sweep takes 1 to {MOST_RUNS:,}. {_EXAMPLE}")
    return list(runs.values())
