"""Whether a sweep may write where it is told to. Checked before any work."""

import json
from collections.abc import Sequence
from pathlib import Path

from tonebook.errors import InputError
from tonebook.ownership import LEDGER, check_files, check_folder
from tonebook.runner.outputs import adopt_earlier, check_results, check_run, not_newer
from tonebook.runner.sources import results_name, tables_kept
from tonebook.sweeps.page import PAIRED
from tonebook.sweeps.plan import Planned

_MARK = ".sweep"


def check_summaries(out: Path, runs: Sequence[Planned]) -> None:
    """The folder itself, and what every sweep writes again."""
    taken = [name for name in ("runs", "results", "logs", "index.html", "runs.csv") if (out / name).exists()]
    if taken and not (out / _MARK).is_file():
        raise InputError(
            f"{out} holds {taken[0]}, which is not from a sweep and could be replaced. Choose another --out."
        )
    summaries, joined = [out / "runs.csv", out / "index.html"], list(out.glob("results/*/provenance.json"))
    if joined and not (out / LEDGER).exists():
        adopt_earlier(out, not_newer(summaries, max(joined, key=lambda path: path.stat().st_mtime), seconds=60), out)
    check_files(*summaries)
    for notebook in {run.chapter for run in runs}:
        check_results(out, results_name(notebook), [*tables_kept(notebook), PAIRED])


def check_pending(out: Path, pending: Sequence[Planned]) -> None:
    """The folders of the runs that are to be done. Then mark `out` as a sweep's."""
    folders = [out / "runs" / run.name for run in pending]
    check_files(*(Path(f"{folder}.unfinished.ipynb") for folder in folders))
    for run, folder in zip(pending, folders, strict=True):
        check_run(run.chapter, folder)
        check_folder(folder)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARK).write_text(json.dumps({"format": 1}), encoding="utf-8")
