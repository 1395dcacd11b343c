"""What several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from tonebook.errors import InputError, listing

Profile = Annotated[str, typer.Option(help="quick, open or paper. One of its runs is named as in open/vietnamese.")]
OneRun = Annotated[str, typer.Option(help="Only this run of the profile, such as vietnamese.")]
Generators = Annotated[Path | None, typer.Option(help="For ciwgan: a folder of generators trained elsewhere.")]
TAKES_PAIRS = {"ignore_unknown_options": True}


def split_pairs(words: list[str], *expected: str) -> tuple[list[str], dict[str, str]]:
    """The `expected` words, and the pairs given with -p. Typer has no repeatable option of two values."""
    others, pairs, rest = [], {}, iter(words)
    for word in rest:
        if word not in ("-p", "--parameter"):
            others.append(word)
            continue
        name, value = next(rest, None), next(rest, None)
        if name is None or value is None or value == "-p":
            raise InputError("-p needs a name and a value, as in: -p seed 1")
        pairs[name] = value
    if len(others) != len(expected):
        raise InputError(f"Found {listing(others) or 'no argument'}. Use: {' '.join(expected)} [-p NAME VALUE]...")
    return others, pairs
