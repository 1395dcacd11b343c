"""Whether a sweep may write where it is told to. Checked before any work."""

import json
from collections.abc import Sequence
from pathlib import Path

from tonebook.errors import InputError
from tonebook.ownership import LEDGER, adopt, check_files, check_folder
from tonebook.runner.outputs import adopt_earlier_run, check_run, not_newer
from tonebook.runner.sources import results_name
from tonebook.sweeps.plan import Planned

_MARK = ".sweep"


def check_sweep(out: Path, runs: Sequence[Planned], pending: Sequence[Planned]) -> None:
    taken = [name for name in ("runs", "results", "logs", "index.html", "runs.csv") if (out / name).exists()]
    if taken and not (out / _MARK).is_file():
        raise InputError(
            f"{out} holds {taken[0]}, which is not from a sweep and could be replaced. Choose another --out."
        )
    summaries, chapters = [out / "runs.csv", out / "index.html"], {results_name(run.chapter) for run in runs}
    if not (out / LEDGER).exists() and (
        joined := list(out.glob("results/*/provenance.json"))
    ):  # From before the ledger.
        adopt(out, not_newer(summaries, max(joined, key=lambda path: path.stat().st_mtime), seconds=60))
    check_files(*summaries)
    for chapter in chapters:
        adopt_earlier_run(out, chapter)
        check_folder(results := out / "results" / chapter, (path.name for path in results.glob("*.csv")))
    for run in pending:
        check_run(run.chapter, out / "runs" / run.name)
        check_folder(out / "runs" / run.name)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARK).write_text(json.dumps({"format": 1}), encoding="utf-8")
