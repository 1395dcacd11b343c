"""Time rivals side by side."""

import multiprocessing
import statistics
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

Rival = Callable[[], Callable[[], Any]]  # Prepares its inputs, off the clock, and returns the work to time.


def _over_processes(measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in (own := psutil.Process(), *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


_resident = partial(_over_processes, lambda process: process.memory_info().rss)
_busy = partial(_over_processes, lambda process: sum(process.cpu_times()[:2]))


def _measure(rival: Rival) -> tuple[Any, float, float, float]:
    """The answer, seconds, cores kept busy, and peak bytes."""
    work, peaks, done = rival(), [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            peaks.append(_resident())

    threading.Thread(target=watch, daemon=True).start()
    busy, start = _busy(), time.perf_counter()
    answer = work()
    seconds = time.perf_counter() - start
    done.set()
    cores, peak = (_busy() - busy) / seconds, max(*peaks, _resident())
    if loky := sys.modules.get("joblib.externals.loky"):  # Idle workers would keep this process alive.
        loky.get_reusable_executor().shutdown()
    return answer, seconds, cores, peak


def race(
    title: str, rivals: Mapping[str, Rival], *, same: Callable[..., bool], rounds: int = 3, apart: bool = True
) -> float:
    """Alternate the rivals, and check that they agree. The first is the baseline.

    `apart` gives each turn a new process, so that its memory is its own. Prints median times and peak memory,
    and returns the last rival's time.
    """
    runs: dict[str, list[tuple[Any, float, float, float]]] = {name: [] for name in rivals}
    spawn = multiprocessing.get_context("spawn")
    for _ in range(rounds):
        for name, rival in rivals.items():
            with ProcessPoolExecutor(1, spawn) if apart else ThreadPoolExecutor(1) as process:
                runs[name].append(process.submit(_measure, rival).result())
        if not same(*(each[-1][0] for each in runs.values())):
            raise SystemExit(f"{title}: the answers differ")
    print(f"{title} (median of {rounds})")
    medians = {name: statistics.median(seconds for _, seconds, *_ in each) for name, each in runs.items()}
    for name, seconds in medians.items():
        peak, ratio = max(memory for *_, memory in runs[name]), next(iter(medians.values())) / seconds
        cores = statistics.median(cores for *_, cores, _ in runs[name])
        print(f"  {name:32}{seconds:8.2f} s{ratio:8.2f}x{peak / 1e9:8.2f} GB{cores:6.1f} cores busy", flush=True)
    return seconds
