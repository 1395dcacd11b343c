"""Run a sweep: check every run, compute what runs share, run those that are missing or stale, and compare."""

import math
import sys
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tonebook.cache import digest
from tonebook.chapters.definition import definition_of
from tonebook.errors import InputError
from tonebook.progress import progress
from tonebook.runner.freshness import fingerprint, is_fresh
from tonebook.runner.needs import Needs
from tonebook.runner.sources import plain_defaults, results_name
from tonebook.sweeps.comparison import write_comparison
from tonebook.sweeps.outputs import check_pending, check_summaries
from tonebook.sweeps.plan import Planned, read_sweep
from tonebook.sweeps.pools import Pool, cluster_pool, local_pool
from tonebook.sweeps.tasks import Outcome, Task, new_task

_SECONDS_A_SHARE = 120.0  # Of audio. Less is not worth loading a model for.


def check(runs: Sequence[Planned], name: str) -> list[Needs]:
    """What the runs need, each set of data and models once."""
    every = (Needs(*run) for run in runs)
    distinct = {digest(each.corpora, each.models, str(each.files)): each for each in every}.values()
    if problems := dict.fromkeys(problem for each in distinct for problem in each.problems()):
        raise InputError(f"{name} cannot run, and nothing was started.\n" + "\n".join(problems))
    return list(distinct)


def _share_work(runs: Sequence[Planned], pool: Pool, task: Callable[..., Task], logs: Path) -> None:
    """Fill the cache first, so that runs side by side compute nothing twice. A failure here is left to its run."""

    def each_once(wanted: list[tuple[str, dict[str, Any]]], title: str) -> dict[str, Outcome]:
        tasks = {
            digest(*each): task(each[0], logs / f"{each[0]}-{digest(*each)[:10]}.log", **each[1]) for each in wanted
        }
        keys = list(tasks)
        return {
            keys[number]: outcome
            for number, outcome in progress(pool.results(list(tasks.values())), title, total=len(keys))
        }

    sharing = [
        (chapter.shared_work(needs.values), {"corpus": needs.values["corpus"], "reading": needs.reading})
        for needs in (Needs(*run) for run in runs)
        # A reader's copy may have dropped the parameters that its chapter's work depends on.
        if (chapter := definition_of(needs.chapter)) and chapter.reads_labels
        if needs.values.keys() >= plain_defaults(results_name(needs.chapter)).keys()
    ]
    read, workers, wanted = each_once([("read", corpus) for _, corpus in sharing], "Reading corpora"), pool.size(), []
    for work, corpus in sharing:
        if seconds := read[digest("read", corpus)].value:
            count = min(workers, math.ceil(seconds / _SECONDS_A_SHARE))
            for kind, arguments in work:
                parts = [{"share": [number, count]} for number in range(count)] if kind == "encode" else [{}]
                wanted += [(kind, corpus | arguments | part) for part in parts]
    each_once(wanted, "Shared features")


def sweep(path: Path, out: Path, *, jobs: int = 1, scheduler: str | None = None) -> dict[str, str]:
    """Returns the error of each run that failed, by its name."""
    runs, name, errors = read_sweep(path), uuid.uuid4().hex, {}
    folders = {run.name: (out / "runs" / run.name).absolute() for run in runs}
    check_summaries(out, runs)
    for needs in check(runs, str(path)):
        needs.download()
    known: dict[str, str] = {}
    inputs = {run.name: fingerprint(run.chapter, run.parameters, out, known) for run in progress(runs, "Checking runs")}
    pending = [run for run in runs if not is_fresh(run.chapter, inputs[run.name], folders[run.name])]
    check_pending(out, pending)
    print(f"{len(runs) - len(pending)} of {len(runs)} runs are up to date.", file=sys.stderr)
    if pending:
        with cluster_pool(name, scheduler) if scheduler else local_pool(name, jobs) as pool:
            task = partial(new_task, name)
            if scheduler or jobs > 1:
                _share_work(pending, pool, task, out / "logs")
            tasks = [
                task(
                    "run",
                    out / "logs" / f"{run.name}.log",
                    **run._asdict(),
                    folder=str(folders[run.name]),
                    inputs=inputs[run.name],
                )
                for run in pending
            ]
            for number, outcome in (bar := progress(pool.results(tasks), "Runs", total=len(tasks))):
                bar.write(f"{pending[number].name}: {outcome.error or 'done'}", file=sys.stderr)
                if outcome.error:
                    errors[pending[number].name] = outcome.error
    write_comparison(runs, errors, out)
    return errors
