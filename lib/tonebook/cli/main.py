"""The `tonebook` command. Each command imports what it needs, so that help appears at once."""

import io
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from tonebook.cli import cache as cache_cli
from tonebook.cli import data as data_cli
from tonebook.cli import training as training_cli
from tonebook.cli.options import TAKES_PAIRS, Generators, OneRun, Profile, split_pairs
from tonebook.errors import BuildError, InputError

app = typer.Typer(
    help="An executable book on how machines encode tone and intonation.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(data_cli.app, name="data")
app.add_typer(cache_cli.app, name="cache")


@app.command()
def build(
    chapters: Annotated[list[str] | None, typer.Argument(help="All, unless named.")] = None,
    profile: Profile = "quick",
    out: Annotated[Path, typer.Option(help="The book goes to OUT/html.")] = Path("_build"),
) -> None:
    """Run the chapters and render the HTML book."""
    from tonebook.book.build import build

    print(f"The book is at {build(chapters or [], profile=profile, out=out)}")


@app.command(context_settings=TAKES_PAIRS)
def run(
    words: Annotated[list[str], typer.Argument(metavar="CHAPTER [-p NAME VALUE]...")],
    profile: Profile = "quick",
    out: Annotated[Path | None, typer.Option(help="By default, a new folder under _runs.")] = None,
) -> None:
    """Run a chapter, or an .ipynb file of your own. Writes the notebook, an HTML page, the tables and the figures."""
    from tonebook.runner.execution import execute
    from tonebook.runner.profiles import parameters_for
    from tonebook.runner.publishing import write_page
    from tonebook.runner.results import new_run_folder
    from tonebook.runner.sources import results_name, source_of

    (chapter,), overrides = split_pairs(words, "CHAPTER")
    parameters = parameters_for(chapter, profile, overrides)
    out = (out or Path(parameters.get("out") or new_run_folder(source_of(chapter).stem))).expanduser()
    print(f"Page: {write_page(execute(chapter, parameters, out))}")
    if (tables := out / "results" / results_name(chapter)).is_dir():
        print(f"Tables: {tables}")


@app.command()
def params(chapter: str) -> None:
    """List a chapter's parameters: names, types, defaults and meanings."""
    from tonebook.runner.sources import declared

    for name, parameter in declared(chapter).items():
        print(f"{name}: {parameter.annotation} = {parameter.default!r}")
        print(textwrap.fill(parameter.meaning, 100, initial_indent="    ", subsequent_indent="    "))


@app.command()
def record(chapter: str, run: OneRun = "", generators: Generators = None) -> None:
    """Run a chapter's open profile, and rewrite the tables of its recorded study."""
    from tonebook.book import records

    print(f"Recorded in {records.record(chapter, run, generators)}")


@app.command()
def verify(chapter: str, run: OneRun = "", generators: Generators = None) -> None:
    """Run a chapter's open profile, and compare its headline tables with the record."""
    from tonebook.book import records

    found = records.verify(chapter, run, generators)
    print(found.to_string(index=False))
    raise typer.Exit(0 if found["agrees"].all() else 1)


@app.command()
def sweep(
    file: Path,
    out: Annotated[Path, typer.Option(help="The runs, their joined tables and index.html go here.")],
    jobs: Annotated[int, typer.Option(min=1, help="Runs at once. They share out the cores and GPUs.")] = 1,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")] = None,
) -> None:
    """Run a grid or list of parameters. Running again does only what is missing or stale."""
    from tonebook.sweeps import sweep

    if scheduler and jobs > 1:
        raise InputError("A scheduler's workers decide how many run at once. Give --jobs or --scheduler, not both.")
    errors = sweep.sweep(file, out, jobs=jobs, scheduler=scheduler)
    print(f"The comparison is at {out / 'index.html'}")
    if errors:
        raise BuildError(f"{len(errors)} of the runs failed. {out / 'runs.csv'} says why.")


@app.command()
def fetch(
    file: Annotated[Path | None, typer.Argument(help="A sweep file. With none, the whole book.")] = None,
    profile: Profile = "quick",
) -> None:
    """Download every data set and model that a sweep or the book needs, so that it can run offline."""
    from tonebook.book.build import planned
    from tonebook.sweeps import plan, sweep

    of_the_book = (plan.Planned(each.chapter, each.parameters) for each in planned([], profile, Path()))
    runs = plan.read_sweep(file) if file else list(of_the_book)
    for needs in sweep.check(runs, str(file or f"Profile {profile}")):
        needs.fetch()
    print("Everything is here. On a machine without internet, set HF_HUB_OFFLINE=1.")


@app.command()
def notebooks(
    folder: Annotated[Path, typer.Argument(help="No file that you have changed there is ever overwritten.")],
    update: Annotated[bool, typer.Option("--update", help="Renew the copies that nobody has changed.")] = False,
) -> None:
    """Copy the chapters out as .ipynb files, for JupyterLab or papermill."""
    from tonebook.runner.copies import copy_chapters

    print(*copy_chapters(folder, update=update), sep="\n")


app.command(context_settings=TAKES_PAIRS)(training_cli.pretrain)
app.command(context_settings=TAKES_PAIRS)(training_cli.fine_tune)


@app.command()
def align(
    folder: Path,
    out: Annotated[Path, typer.Option(help="Where the TextGrids go. None is ever overwritten.")],
    language: Annotated[
        str | None, typer.Option(help="cmn, vie, yue, eng or deu. With none, letters are phones.")
    ] = None,
    dictionary: Annotated[Path | None, typer.Option(help="A word, a tab and its phones, on each line.")] = None,
    tier: Annotated[list[str] | None, typer.Option(help="The tier of utterances, if several could be.")] = None,
    model: Annotated[str | None, typer.Option(help="A CTC model that writes the letters a to z.")] = None,
) -> None:
    """Align recordings with their transcripts, into TextGrids of words, syllables and phones."""
    from tonebook.corpus.aligning import ALREADY_THERE, align_folder

    written, skipped = align_folder(
        folder, language=language, out=out, model=model, dictionary=dictionary, tier=tier or ()
    )
    data_cli.print_skipped(skipped, limit=len(skipped))
    print(f"Wrote {len(written)} TextGrids to {out}.")
    if not written and all(skip.reason != ALREADY_THERE for skip in skipped):
        raise typer.Exit(1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a label's script.
    try:
        app()
    except (InputError, BuildError, OSError) as error:
        sys.exit(f"Error: {error}")
