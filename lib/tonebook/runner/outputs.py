"""Whether a run may write where it is told to. Checked before any work."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from tonebook.cache import atomic_file
from tonebook.ownership import LEDGER, adopt, check_files, check_folder, files_in
from tonebook.runner.results import PROVENANCE
from tonebook.runner.sources import results_name, source_of, tables_kept

SUBFOLDERS = ("textgrids", "generators", "clusters", "labelled")
_EVERY_RUN = ("corpus", "skipped", "skip_counts")
_SLACK, _PAGE_SECONDS = 2.0, 60.0  # Seconds: the coarsest file times, and the longest that a page takes to write.


def unfinished_folder(out: Path, chapter: str) -> Path:
    return out / "results" / f"{chapter}.unfinished"


def not_newer(paths: Iterable[Path], last: Path, seconds: float = _SLACK) -> list[Path]:
    """For files from before the ledger: those that have not been touched since `last` was written."""
    return [path for path in paths if path.is_file() and path.stat().st_mtime <= last.stat().st_mtime + seconds]


def adopt_earlier(folder: Path, paths: list[Path], out: Path) -> None:
    """Release 0.1 kept no ledger. File times show an edit but cannot prove its absence, so a copy is set aside."""
    for path in paths:
        if not (copy := out / "before-upgrade" / path.relative_to(out)).exists():
            with atomic_file(copy) as partial:
                shutil.copyfile(path, partial)
    adopt(folder, paths)


def adopt_earlier_run(out: Path, chapter: str) -> None:
    results = out / "results" / chapter
    if (results / LEDGER).exists() or not (provenance := results / PROVENANCE).is_file():
        return
    try:
        tables = [results / f"{Path(name).name}.csv" for name in json.loads(provenance.read_bytes())["tables"]]
    except (ValueError, KeyError, TypeError):
        return  # Another program's.
    extras = [*files_in(results / "textgrids"), *files_in(results / "generators")]
    inside = not_newer([provenance, *tables, *extras], provenance)
    notebook, page, stamp = out / f"{chapter}.ipynb", out / f"{chapter}.html", out / f".{chapter}.stamp"
    last = next((path for path in (stamp, page) if path.is_file()), None)
    beside = [*not_newer([notebook, stamp], last), *not_newer([page], provenance, _PAGE_SECONDS)] if last else []
    adopt_earlier(out, beside, out)
    adopt_earlier(results, inside, out)


def _visible(folder: Path) -> list[Path]:
    """Its files, relative to it, without those that JupyterLab or a file manager leaves."""
    names = (path.relative_to(folder) for path in files_in(folder) if path.name not in ("Thumbs.db", "desktop.ini"))
    return [name for name in names if not any(part.startswith(".") for part in name.parts)]


def check_results(out: Path, chapter: str, tables: Iterable[str]) -> None:
    """A user's own files may lie beside the tables, under other names. The subfolders are the run's alone."""
    adopt_earlier_run(out, chapter)
    results, figures = out / "results" / chapter, out / "figures" / chapter
    names = [PROVENANCE, *(f"{name}.csv" for name in (*_EVERY_RUN, *tables))]
    check_folder(results, [*names, *(folder / name for folder in SUBFOLDERS for name in _visible(results / folder))])
    check_folder(unfinished_folder(out, chapter), names)
    # Until a run has drawn them, the figures' names are unknown.
    drawings = [] if (figures / LEDGER).exists() else _visible(figures)
    check_folder(figures, (name for name in drawings if name.suffix in (".svg", ".pdf")))


def check_run(notebook: str, out: Path) -> None:
    """The same, for a run that also writes the executed notebook and its page."""
    adopt_earlier_run(out, chapter := results_name(notebook))
    check_files(*(out / f"{source_of(notebook).stem}{suffix}" for suffix in (".ipynb", ".html", ".unfinished.ipynb")))
    check_results(out, chapter, tables_kept(notebook))
