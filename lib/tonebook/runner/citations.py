"""Citations and links for pages that Sphinx does not render."""

import re

from pybtex.database import parse_file

from tonebook.project import ROOT


def _cite(role: str, key: str) -> str:
    entry = parse_file(ROOT / "book" / "references.bib").entries[key]
    names = [" ".join(person.last_names) for person in entry.persons["author"]]
    authors, year = f"{names[0]} et al." if len(names) > 2 else " and ".join(names), entry.fields.get("year")
    return {"author": authors, "t": f"{authors} ({year})", "p": f"({authors}, {year})"}[role]


def authors_of(key: str) -> str:
    return _cite("author", key)


def with_plain_citations(markdown: str) -> str:
    return re.sub(r"\{cite:(\w+)\}`(\w+)`", lambda match: _cite(*match.groups()), markdown)


def outside_the_book(markdown: str) -> str:
    """With plain citations. A link into the book would lead nowhere, so one to the manual names its file instead."""
    markdown = re.sub(r"\[([^]]+)\]\((?:\.\./)+(docs/[\w-]+\.md)[^)]*\)", r"\1 (`\2`)", markdown)
    return with_plain_citations(re.sub(r"\[([^]]+)\]\((?:\.\./)+(?:book|notebooks)/[^)]*\)", r"\1", markdown))
