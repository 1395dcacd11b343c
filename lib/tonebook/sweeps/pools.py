"""Where tasks run: on shares of this machine, or on the workers of a Dask scheduler."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from queue import SimpleQueue
from typing import NamedTuple

from joblib import cpu_count

from tonebook.errors import InputError
from tonebook.sweeps.tasks import Outcome, Task, perform, stop

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


class Pool(NamedTuple):
    size: Callable[[], int]
    results: Callable[[Sequence[Task]], Iterator[tuple[int, Outcome]]]  # Each task's number, as it ends.


def shares(jobs: int, *, cores: int, gpus: Sequence[str]) -> list[dict[str, str]]:
    """The environment of each job: its part of the cores, and the GPUs in turn."""
    threads = [max(cores // jobs + (job < cores % jobs), 1) for job in range(jobs)]
    return [
        dict.fromkeys(_THREAD_SETTINGS, str(count)) | ({"CUDA_VISIBLE_DEVICES": gpus[job % len(gpus)]} if gpus else {})
        for job, count in enumerate(threads)
    ]


def _gpus() -> list[str]:
    if os.environ.get("TONEBOOK_DEVICE", "").lower() in ("cpu", "mps"):
        return []
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return list(filter(None, os.environ["CUDA_VISIBLE_DEVICES"].split(",")))
    import torch

    return list(map(str, range(torch.cuda.device_count())))


@contextmanager
def local_pool(sweep: str, jobs: int) -> Iterator[Pool]:
    free: SimpleQueue[dict[str, str]] = SimpleQueue()
    for share in shares(jobs, cores=cpu_count(), gpus=_gpus()) if jobs > 1 else [{}]:
        free.put(share)

    def on_a_share(task: Task) -> Outcome:
        share = free.get()
        try:
            return perform(task, share)
        finally:
            free.put(share)

    def results(tasks: Sequence[Task]) -> Iterator[tuple[int, Outcome]]:
        numbers = {threads.submit(on_a_share, task): number for number, task in enumerate(tasks)}
        return ((numbers[future], future.result()) for future in as_completed(numbers))

    threads = ThreadPoolExecutor(jobs)
    try:
        yield Pool(lambda: jobs, results)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop(sweep)


@contextmanager
def cluster_pool(sweep: str, scheduler: str) -> Iterator[Pool]:
    """Dask gives a dead worker's tasks to another."""
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one, and give the address that it prints."
        ) from error
    submitted: list[distributed.Future] = []

    def size() -> int:
        client.wait_for_workers(1)
        return int(sum(client.nthreads().values()))

    def results(tasks: Sequence[Task]) -> Iterator[tuple[int, Outcome]]:
        numbers = {client.submit(perform, task, pure=False): number for number, task in enumerate(tasks)}
        submitted.extend(numbers)
        for future in distributed.as_completed(numbers, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # Such as a task that has killed worker after worker.
                outcome = Outcome(error=f"The cluster gave up on the run: {error}")
            future.release()  # Or Dask would compute it again, should the worker that holds it die.
            yield numbers[future], outcome

    with client:
        try:
            yield Pool(size, results)
        finally:
            if client.status == "running":
                client.cancel(submitted)
                client.run(stop, sweep, on_error="ignore")
