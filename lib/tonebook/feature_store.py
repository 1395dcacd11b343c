"""Features [unit, layer, dimension] kept on disk in shards, computed once and read a layer at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from joblib import Parallel, delayed

from tonebook.cache import cache_entry, cache_root, digest, is_intact
from tonebook.errors import InputError
from tonebook.progress import progress

_SHARD_SECONDS = 60.0
_WORTH_PROCESSES = 600.0  # Seconds of audio: for less, starting them costs more than it saves.


class Job(Protocol):
    """A piece of a corpus whose features depend on nothing but `key` and the recipe."""

    @property
    def key(self) -> str: ...
    @property
    def seconds(self) -> float: ...
    @property
    def rows(self) -> np.ndarray: ...


JobType = TypeVar("JobType", bound=Job)


class Features:
    """A read-only float32 array [unit, layer, dimension] on disk, in the order of `corpus.syllables`.

    `features[:, 3]` reads one layer. `numpy.asarray(features)` reads them all into memory.
    `origin` says what computed them.
    """

    ndim = 3
    dtype = np.dtype(np.float32)

    def __init__(self, shards: list[tuple[Path, np.ndarray]], origin: dict[str, str]) -> None:
        self._shards = shards
        self.origin = origin
        layers, _, width = np.load(shards[0][0], mmap_mode="r").shape
        self.shape: tuple[int, int, int] = (sum(len(rows) for _, rows in shards), layers, width)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        parts = index if isinstance(index, tuple) else (index,)
        if len(parts) > 3 or any(part is Ellipsis or part is None for part in parts):
            return np.asarray(self)[index]
        units, layers, dimensions = (*parts, slice(None), slice(None))[:3]
        wanted, layers = np.arange(self.shape[0])[units], np.arange(self.shape[1])[layers]
        found = self._read(np.ravel(wanted), np.ravel(layers))
        return found.reshape(*np.shape(wanted), *np.shape(layers), self.shape[2])[..., dimensions]

    def _read(self, units: np.ndarray, layers: np.ndarray) -> np.ndarray:
        distinct, order = np.unique(units, return_inverse=True)
        place = np.full(self.shape[0], -1)
        place[distinct] = np.arange(len(distinct))
        found = np.empty((len(distinct), len(layers), self.shape[2]), self.dtype)
        for path, rows in self._shards:
            present = place[rows] >= 0
            if present.any():
                shard = np.load(path, mmap_mode="r")
                for position, layer in enumerate(layers):
                    found[place[rows[present]], position] = shard[layer][present]
        return found if np.array_equal(distinct, units) else found[order]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype=dtype)

    def __repr__(self) -> str:
        return "<Features: {:,} units x {} layers x {} dimensions>".format(*self.shape)


def in_shards[JobType: Job](jobs: Sequence[JobType]) -> Iterator[list[JobType]]:
    """Shards end where a job's own key says, so a new or edited recording disturbs only its shard.

    Any run of whole shards falls into the same shards again, so workers can each take a run.
    """
    shard: list[JobType] = []
    seconds = 0.0
    for job in jobs:
        shard.append(job)
        seconds += job.seconds
        if int(job.key[:8], 16) / 16**8 < job.seconds / _SHARD_SECONDS or seconds > 4 * _SHARD_SECONDS:
            yield shard
            shard, seconds = [], 0.0
    if shard:
        yield shard


def store_array(path: Path, values: np.ndarray) -> None:
    """As a cache entry. Given a file, numpy would lose its last block in silence when the disk is full."""
    values = np.ascontiguousarray(values)
    with cache_entry(path) as unfinished, unfinished.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(values))
        stream.write(values.data)


def _write[JobType: Job](
    path: Path, shard: list[JobType], compute: Callable[[list[JobType]], Iterable[np.ndarray]]
) -> int:
    if not is_intact(path):  # Another process may have got there first.
        values = np.concatenate(list(compute(shard)))
        store_array(path, values.swapaxes(0, 1).astype(np.float32, copy=False))
    return len(shard)


def stored_by_shard[JobType: Job](
    jobs: Sequence[JobType],
    compute: Callable[[list[JobType]], Iterable[np.ndarray]],
    *,
    recipe: str,
    origin: dict[str, str],
    processes: int = 1,
    threads: int = 1,
) -> Features:
    """Run `compute(jobs)`, which gives [unit, layer, dimension] for each, on the shards that the cache lacks.

    `recipe` is a digest of everything but the job that the result depends on. `processes` is for work that
    uses one core, and `threads` for work that mostly waits.
    """
    if not jobs:
        raise InputError("The corpus has no units. See `corpus.skipped` for what was left out.")
    folder = cache_root() / "features" / recipe[:32]
    shards = [(folder / f"{digest([job.key for job in shard])[:32]}.npy", shard) for shard in in_shards(jobs)]
    missing = [(path, shard) for path, shard in shards if not is_intact(path)]
    seconds = [job.seconds for _, shard in missing for job in shard]
    workers, backend = (threads, "threading") if threads > 1 or sum(seconds) <= _WORTH_PROCESSES else (processes, None)
    parallel = Parallel(workers, backend, return_as="generator_unordered")
    with progress(description=origin["name"], total=len(seconds), unit=" utterances") as bar:
        for count in parallel(delayed(_write)(path, shard, compute) for path, shard in missing):
            bar.update(count)
    return Features([(path, np.concatenate([job.rows for job in shard])) for path, shard in shards], origin)


def stored[JobType: Job](
    jobs: Sequence[JobType],
    compute: Callable[[JobType], np.ndarray],
    *,
    recipe: str,
    origin: dict[str, str],
    processes: int = 1,
) -> Features:
    """`stored_by_shard` for work that takes one job at a time."""
    return stored_by_shard(jobs, partial(map, compute), recipe=recipe, origin=origin, processes=processes)
