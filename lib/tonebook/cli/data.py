"""`tonebook data`: list, get and check data sets."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tonebook.errors import InputError

if TYPE_CHECKING:
    from tonebook.annotations import Skip

app = typer.Typer(help="List, download and check data sets.", no_args_is_help=True, rich_markup_mode=None)
_EXAMPLES = 10


def print_skipped(skipped: Sequence["Skip"], *, limit: int) -> None:
    for reason in dict.fromkeys(skip.reason for skip in skipped):
        details = [skip.detail for skip in skipped if skip.reason == reason]
        print(f"\n{reason}: {len(details)}", *details[:limit], sep="\n  ")
        if len(details) > limit:
            print(f"  and {len(details) - limit} more; --all lists them")


@app.command("list")
def list_datasets() -> None:
    """Every data set in the manifest, and whether it is here."""
    from tonebook.corpus import download, manifest

    print(f"{'name':20}{'language':10}{'size':>10}  {'status':12}stands in for")
    for each in manifest.datasets().values():
        size = f"{each.size / 1e6:,.0f} MB" if each.size else "?"
        status = "by request" if each.request else "here" if download.is_here(each) else "to get"
        print(f"{each.name:20}{each.language:10}{size:>10}  {status:12}{each.stands_in_for}")


@app.command()
def get(name: str) -> None:
    """Download, verify and unpack a data set. An interrupted download resumes."""
    from tonebook.corpus import download, manifest

    dataset = manifest.named(name)
    print(f"{name} is in {download.fetch(dataset)}\nLicence: {dataset.licence}\nCredit: {dataset.credit}")


def _read(corpus: str, options: dict[str, Any], shared: dict[str, Any]) -> tuple[Any, Any]:
    from tonebook.corpus import download, loading, manifest, thchs30_text
    from tonebook.corpus.contours import holds_contours, read_contours

    if holds_contours(corpus, shared["columns"]):
        contours = read_contours(corpus, **shared)
        return contours, contours.attrs["skipped"]
    if (dataset := manifest.find(corpus)) and dataset.kind == "text":
        units, skipped = thchs30_text.read_thchs30_text(download.fetch(dataset))
    else:
        loaded = loading.load_corpus(corpus, **options, **shared)
        units, skipped = loaded.syllables, loaded.skipped
    return units, list(skipped.itertuples(index=False))


@app.command()
def check(
    corpus: Annotated[str, typer.Argument(metavar="NAME_OR_PATH")],
    language: Annotated[str | None, typer.Option(help="cmn, vie, yue, eng or deu.")] = None,
    tier: Annotated[list[str] | None, typer.Option(help="The tier of the units. May be repeated.")] = None,
    unit: Annotated[str, typer.Option(help="syllable, word or phone.")] = "syllable",
    pattern: Annotated[str | None, typer.Option(help="Fields in file names, as in {speaker}_{label}.")] = None,
    speakers: Annotated[Path | None, typer.Option(help="A table of speakers.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="OURS=YOURS, as in f0=Pitch. May be repeated.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every case, not only the first ten.")] = False,
) -> None:
    """Counts by speaker and tone, labels that disagree, and what was skipped and why."""
    from tonebook.corpus import overview

    columns: dict[str, Any] = {}
    for ours, equals, yours in (pair.partition("=") for pair in column or ()):
        if not equals:
            raise InputError(f"--column {ours!r} lacks an equals sign. Write it as in f0=Pitch.")
        columns[ours] = [*columns.get(ours, ()), yours]
    columns = {ours: yours if len(yours) > 1 else yours[0] for ours, yours in columns.items()}
    logging.getLogger("tonebook").setLevel(logging.ERROR)  # The report below says it all.
    shared = {"language": language, "pattern": pattern, "speakers": speakers, "columns": columns}
    units, skipped = _read(corpus, {"tier": tier, "unit": unit}, shared)
    print(f"Tokens by speaker and tone\n{overview.counts(units).to_string()}")
    disagreeing = overview.disagreements(units)
    print(f"\nLabels that disagree: {len(disagreeing)}")
    if len(disagreeing):
        print(disagreeing.to_string(index=False, max_rows=None if everything else _EXAMPLES))
    print(f"\nSkipped: {len(skipped)}")
    print_skipped(skipped, limit=len(skipped) if everything else _EXAMPLES)
