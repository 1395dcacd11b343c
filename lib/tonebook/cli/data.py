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


def _read(corpus: str, options: dict[str, Any], f0_unit: str | None, shared: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The tokens, what was skipped, and what they were read from."""
    from tonebook.corpus import download, loading, manifest, thchs30_text
    from tonebook.corpus.contours import holds_contours, read_contours

    if holds_contours(corpus, shared["columns"], shared["sheet"]):
        contours = read_contours(corpus, f0_unit=f0_unit, **shared)
        return contours, contours.attrs["skipped"], contours.attrs["read_from"]
    if (dataset := manifest.find(corpus)) and dataset.kind == "text":
        (units, skipped), read_from = thchs30_text.read_thchs30_text(download.fetch(dataset)), None
    else:
        loaded = loading.load_corpus(corpus, **options, **shared)
        units, skipped, read_from = loaded.syllables, loaded.skipped, loaded.read_from
    return units, list(skipped.itertuples(index=False)), read_from


def _print_cases(title: str, cases: Any, *, limit: int | None) -> None:
    print(f"\n{title}: {len(cases)}")
    if len(cases):
        print(cases[:limit].fillna("").to_string(index=False))
    if limit and len(cases) > limit:
        print(f"and {len(cases) - limit} more; --all lists them")


@app.command()
def check(
    corpus: Annotated[str, typer.Argument(metavar="NAME_OR_PATH")],
    language: Annotated[str | None, typer.Option(help="cmn, vie, yue, eng or deu.")] = None,
    tier: Annotated[list[str] | None, typer.Option(help="The tier of the units. May be repeated.")] = None,
    unit: Annotated[str, typer.Option(help="syllable, word or phone.")] = "syllable",
    pattern: Annotated[str | None, typer.Option(help="Fields in file names, as in {speaker}_{label}.")] = None,
    speakers: Annotated[Path | None, typer.Option(help="A table of speakers.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="OURS=YOURS, as in f0=Pitch. May be repeated.")] = None,
    dictionary: Annotated[Path | None, typer.Option(help="A pronouncing dictionary, for aligning.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of an Excel workbook, by name or number.")] = None,
    f0_unit: Annotated[str | None, typer.Option(help="Of an F0 table: hertz, semitones, cents or z.")] = None,
    channel: Annotated[int | None, typer.Option(help="The one channel to read, counted from 1.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every case, not only the first ten.")] = False,
) -> None:
    """What was read from where, counts by speaker and tone, doubtful tokens, and what was skipped and why."""
    from tonebook.corpus import overview

    columns: dict[str, Any] = {}
    for ours, equals, yours in (pair.partition("=") for pair in column or ()):
        if not equals:
            raise InputError(f"--column {ours!r} lacks an equals sign. Write it as in f0=Pitch.")
        columns[ours] = [*columns.get(ours, ()), *filter(None, [yours])]
    columns = {ours: yours[0] if len(yours) == 1 else yours for ours, yours in columns.items()}
    logging.getLogger("tonebook").setLevel(logging.ERROR)  # The report below says it all.
    shared = {"language": language, "pattern": pattern, "speakers": speakers, "columns": columns, "sheet": sheet}
    of_audio = {"tier": tier, "unit": unit, "channel": channel, "dictionary": dictionary}
    units, skipped, read_from = _read(corpus, of_audio, f0_unit, shared)
    if read_from:
        print("Read from", *(f"{origin} ({count:,} read)" for origin, count in sorted(read_from.items())), sep="\n  ")
        print()
    print(f"Tokens by speaker and tone\n{overview.counts(units).to_string()}")
    limit = None if everything else _EXAMPLES
    _print_cases(f"Speakers with under {overview.FEW_TOKENS} tokens", overview.thin_speakers(units), limit=limit)
    for name in ("tone", "word"):
        if name in units and units[name].notna().any():
            _print_cases(f"Tokens with no {name}", overview.lacking(units, name), limit=limit)
        elif name == "tone" or "syllable" not in units:
            print(f"\nNo token has a {name}.")
    _print_cases("Labels that disagree", overview.disagreements(units), limit=limit)
    print(f"\nSkipped: {len(skipped)}")
    print_skipped(skipped, limit=limit or len(skipped))
