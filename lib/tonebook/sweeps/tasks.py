"""Start a task's process, here or on a worker, and wait for its outcome."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from tonebook.cache import cache_root

# Workers must find the data and models where the sweep fetched them.
_SHARED_SETTINGS = ("TONEBOOK_MIRROR", "TONEBOOK_DEVICE", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE")
_running: dict[subprocess.Popen[bytes], str] = {}
_stopped: set[str] = set()


class Task(NamedTuple):
    sweep: str
    kind: str  # See `tonebook.sweeps.work`.
    arguments: dict[str, Any]
    log: Path
    folder: Path  # Where relative paths start.
    environment: dict[str, str]


class Outcome(NamedTuple):
    value: Any = None
    error: str = ""


def new_task(sweep: str, kind: str, log: Path, **arguments: Any) -> Task:
    environment = {name: os.environ[name] for name in _SHARED_SETTINGS if name in os.environ}
    return Task(sweep, kind, arguments, log.absolute(), Path.cwd(), environment | {"TONEBOOK_CACHE": str(cache_root())})


def perform(task: Task, share_of_machine: Mapping[str, str] | None = None) -> Outcome:
    command = [sys.executable, "-P", "-m", "tonebook.sweeps.work"]
    environment = {**os.environ, **task.environment, **(share_of_machine or {})}
    try:
        task.log.parent.mkdir(parents=True, exist_ok=True)
        with (
            task.log.open("ab") as log,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=task.folder, env=environment,
                start_new_session=True,  # Ctrl-C goes to the sweep alone, which then stops its tasks in order.
            ) as process,
        ):  # fmt: skip
            assert process.stdin and process.stdout
            _running[process] = task.sweep
            if task.sweep in _stopped:
                process.kill()
            else:
                request = {"kind": task.kind, "arguments": task.arguments, "parent": os.getpid()}
                process.stdin.write(json.dumps(request).encode())
                process.stdin.close()
            reply, status = process.stdout.readline(), process.wait()
            del _running[process]
    except OSError as error:
        return Outcome(error=f"The run could not be started: {error}")
    return (
        Outcome(**json.loads(reply)) if reply else Outcome(error=f"The run ended with status {status}. See {task.log}.")
    )


def kill_descendants(pid: int) -> None:
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()


def stop(sweep: str) -> None:
    """End this machine's tasks of a sweep, and their kernels."""
    _stopped.add(sweep)
    for process in [process for process, its_sweep in list(_running.items()) if its_sweep == sweep]:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid).suspend()  # Or it could start a kernel in between.
            kill_descendants(process.pid)
        process.kill()
        process.wait()
