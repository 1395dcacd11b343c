"""A sweep's tables, joined to the parameters that varied, and one page that compares the runs."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tonebook.chapters.definition import definition_of
from tonebook.ownership import owned_file
from tonebook.runner.results import Results, read_results, write_results, write_table
from tonebook.runner.sources import results_name
from tonebook.sweeps.page import PAIRED, comparison_page, section
from tonebook.sweeps.plan import Planned


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _varied(runs: Sequence[Planned]) -> dict[str, dict[str, Any]]:
    """A chapter and a reader's copy of it differ in `notebook`."""
    values = {run.name: {"notebook": run.chapter} | run.parameters for run in runs}
    names, first = dict.fromkeys(name for each in values.values() for name in each), values[runs[0].name]
    varying = [name for name in names if any(each.get(name) != first.get(name) for each in values.values())]
    return {run: {name: each.get(name) for name in varying} for run, each in values.items()}


def _joined(varied: Mapping[str, dict[str, Any]], chapter: str, out: Path) -> Results:
    parts, provenance = defaultdict(list), {}
    for run, values in varied.items():
        if not (folder := out / "runs" / run / "results" / chapter).is_dir():
            continue  # A reader's notebook need not save any.
        tables, provenance[run] = read_results(folder)
        for name, table in tables.items():
            keys = {
                f"parameter_{key}" if key in table else key: _cell(value)
                for key, value in ({"run": run} | values).items()
            }
            parts[name].append(pd.concat([pd.DataFrame(keys, table.index), table], axis=1))
    return Results({name: pd.concat(each, ignore_index=True) for name, each in parts.items()}, {"runs": provenance})


def write_comparison(runs: Sequence[Planned], errors: Mapping[str, str], out: Path) -> None:
    """A failed run's earlier tables stay in its folder, and out of the joined ones."""
    rows, sections, chapters = [], [], defaultdict(list)
    for run in runs:
        chapters[results_name(run.chapter)].append(run)
    for chapter, its_runs in chapters.items():
        varied = _varied(its_runs)
        for name, values in varied.items():
            status = {"status": "failed" if name in errors else "done", "error": errors.get(name, "")}
            rows.append({"run": name, "chapter": chapter} | status | {key: _cell(each) for key, each in values.items()})
        results = _joined({name: values for name, values in varied.items() if name not in errors}, chapter, out)
        if (definition := definition_of(its_runs[0].chapter)) and definition.paired_runs and results.tables:
            results.tables[PAIRED] = definition.paired_runs(results.tables)
        write_results(out / "results" / chapter, results)
        sections.append(section(chapter, its_runs, varied, results.tables, errors))
    write_table(out / "runs.csv", pd.DataFrame(rows, dtype=object))
    with owned_file(out / "index.html") as partial:
        partial.write_text(comparison_page(sections, finished=len(runs) - len(errors), total=len(runs)), "utf-8")
