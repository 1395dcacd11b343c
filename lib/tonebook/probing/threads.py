"""Run many small matrix jobs at once. That is faster than spreading each over the cores in turn."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 16


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_map[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on as many threads as BLAS is allowed."""
    threads = min(max((library["num_threads"] for library in _blas().info()), default=1), _MOST_THREADS)
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)
