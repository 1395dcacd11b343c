"""A sweep's tables, joined to the parameters that varied, and one page that compares the runs."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tonebook.cache import atomic_file
from tonebook.runner.results import Results, read_results, write_results, write_table
from tonebook.sweeps.page import comparison_page
from tonebook.sweeps.plan import Planned


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _varied(runs: Sequence[Planned]) -> dict[str, dict[str, Any]]:
    names = [name for name, first in runs[0].parameters.items() if any(run.parameters[name] != first for run in runs)]
    return {run.name: {name: _cell(run.parameters[name]) for name in names} for run in runs}


def _joined(varied: Mapping[str, dict[str, Any]], chapter: str, out: Path) -> Results:
    parts, provenance = defaultdict(list), {}
    for run, values in varied.items():
        tables, provenance[run] = read_results(out / "runs" / run / "results" / chapter)
        for name, table in tables.items():
            keys = {
                f"parameter_{key}" if key in table else key: value for key, value in ({"run": run} | values).items()
            }
            parts[name].append(pd.concat([pd.DataFrame(keys, table.index), table], axis=1))
    return Results({name: pd.concat(each, ignore_index=True) for name, each in parts.items()}, {"runs": provenance})


def write_comparison(runs: Sequence[Planned], errors: Mapping[str, str], out: Path) -> None:
    """A failed run's earlier tables stay in its folder, and out of the joined ones."""
    rows, chapters = [], {}
    for chapter in dict.fromkeys(run.chapter for run in runs):
        varied = _varied([run for run in runs if run.chapter == chapter])
        for run, values in varied.items():
            status = {"status": "failed" if run in errors else "done", "error": errors.get(run, "")}
            rows.append({"run": run, "chapter": chapter} | status | values)
        results = _joined({run: values for run, values in varied.items() if run not in errors}, chapter, out)
        write_results(out / "results" / chapter, results)
        chapters[chapter] = (varied, results.tables)
    write_table(out / "runs.csv", pd.DataFrame(rows, dtype=object))
    with atomic_file(out / "index.html") as partial:
        partial.write_text(comparison_page(chapters, errors), encoding="utf-8")
