"""One task of a sweep, in a process of its own. It reads the task from its input, and ends with its parent."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from tonebook.errors import BuildError, InputError
from tonebook.sweeps.tasks import kill_descendants


def _read(corpus: str, reading: dict[str, Any]) -> float:
    """Download and align. Returns the corpus's seconds."""
    from tonebook.corpus.loading import load_corpus

    return float(load_corpus(corpus, **reading).recordings["duration"].sum())


def _encode(corpus: str, reading: dict[str, Any], model: str, share: list[int], **settings: Any) -> None:
    """`share` is (n, of how many): a run of whole shards, which the full corpus later finds in the cache."""
    from tonebook.corpus.loading import load_corpus
    from tonebook.corpus.utterances import utterances
    from tonebook.encoders.speech import encode_utterances
    from tonebook.feature_store import in_shards
    from tonebook.networks.architectures import speech_checkpoint

    shards = list(in_shards(utterances(load_corpus(corpus, **reading))))
    if jobs := [job for number in np.array_split(range(len(shards)), share[1])[share[0]] for job in shards[number]]:
        encode_utterances(jobs, speech_checkpoint(model), **settings)


def _measure(corpus: str, reading: dict[str, Any], text_model: str = "", points: int = 11) -> None:
    from tonebook.acoustics import contours
    from tonebook.corpus.loading import load_corpus
    from tonebook.encoders.text import encode_text, has_hanzi

    speech = load_corpus(corpus, **reading)
    contours.measure_contours(speech, points=points)  # Stores the windows of F0 and MFCC on its way.
    if text_model and has_hanzi(speech):
        encode_text(speech, text_model)


def _run(chapter: str, parameters: dict[str, Any], folder: str, inputs: str) -> None:
    from tonebook.ownership import owned_folder
    from tonebook.runner.execution import execute
    from tonebook.runner.freshness import mark_fresh
    from tonebook.runner.publishing import write_page

    with owned_folder(Path(folder)) as partial:
        write_page(execute(chapter, parameters, partial, on_failure=Path(f"{folder}.unfinished.ipynb")))
        mark_fresh(chapter, inputs, partial)


def _end_with(parent: int) -> None:
    """Polls, because on Windows a thread that waits on the input deadlocks with the loading of scipy."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    kill_descendants(os.getpid())
    os._exit(1)


def main() -> None:
    task = json.load(sys.stdin.buffer)
    reply = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # Whatever a library prints belongs in the log.
    threading.Thread(target=_end_with, args=(task["parent"],), daemon=True).start()
    work: Any = {"read": _read, "encode": _encode, "measure": _measure, "run": _run}[task["kind"]]
    try:
        outcome = {"value": work(**task["arguments"])}
    except (InputError, BuildError, OSError) as error:
        outcome = {"error": str(error)}
    print(json.dumps(outcome), file=reply, flush=True)


if __name__ == "__main__":
    main()
