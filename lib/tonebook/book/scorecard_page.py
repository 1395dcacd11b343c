"""The scorecard as HTML. Every cell is escaped, since a run's labels come from its user."""

import re
from html import escape

import pandas as pd

from tonebook.book.scorecard import WOULD_TAKE
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED
from tonebook.plot.style import short_name
from tonebook.runner.citations import authors_of

BUILD, RECORD = "this build", "recorded run"


def _block(markup: str) -> str:
    """Markdown passes on a block of HTML as it is, up to the first empty line."""
    return f'<div class="tonebook scorecard">{" ".join(markup.split())}</div>'


def _badge(row: pd.Series) -> str:
    basis = f' <span class="basis">{escape(row["basis"])}</span>' if row["basis"] else ""
    return f'<span class="verdict {row["verdict"].replace(" ", "-")}">{row["verdict"]}</span>{basis}'


def _address(row: pd.Series) -> str:
    return "-".join(["claim", *re.findall("[a-z0-9]+", row["claim"].lower())])


def _figure_link(row: pd.Series) -> str:
    return f'<a href="{row["figure"]}">See the {"figure" if "#recorded-" in row["figure"] else "study"}</a>'


def _sentence(text: str) -> str:
    return escape(f"{text.rstrip('.')}.") if text else ""


def tally(card: pd.DataFrame) -> str:
    counts = (
        card.loc[card["run"] == RECORD, "verdict"]
        .value_counts()
        .reindex([HOLDS, FAILS, UNCLEAR, UNTESTED], fill_value=0)
    )
    held, failed, unclear, untested = counts
    return (
        f"Of {counts.sum()} claims, the recorded run finds that {held} hold and {failed} do not; "
        f"{unclear} are inconclusive, and {untested} are not tested."
    )


def _ours(row: pd.Series) -> str:
    """A run that tested nothing shows why, and not its numbers."""
    if row["verdict"] != UNTESTED:
        return f"{_sentence(row['measured'])} <small>{escape(row['measure'])}</small>"
    failures = re.findall(r"Failed: (.*?)\.(?= Passed: | Failed: |$)", row["check"])
    reason = f"The run failed its check: {'; '.join(failures)}" if failures else row["measured"]
    return _sentence(reason or "The run lacks what the claim is about")


def central(card: pd.DataFrame) -> str:
    """On a narrow screen the style sheet stacks each row's cells, under their `data-title`."""
    cells = "".join(
        f'<tr><td><a href="#{_address(row)}">{escape(row["claim"])}</a> '
        f"<small>{authors_of(row['paper'])}</small></td>"
        f'<td data-title="Published">{_sentence(row["published"])}</td>'
        f'<td data-title="Ours">{_badge(row)}<br>{_ours(row)} {_figure_link(row)}</td></tr>'
        for _, row in card[(card["anchor"] != "") & (card["run"] == RECORD)].iterrows()
    )
    head = "<thead><tr><th>Claim</th><th>Published</th><th>Ours</th></tr></thead>"
    return _block(f'<table class="central">{head}<tbody>{cells}</tbody></table>')


def _entry(row: pd.Series) -> str:
    data, _, would_take = row["data"].partition(WOULD_TAKE)
    parts = {
        "Published": f"{_sentence(row['published'])} <small>Section: {row['section']}</small>",
        "We measure": escape(row["measure"]),
        "Result": row["measured"] and f"{_sentence(row['measured'])} <small>{escape(row['criterion'])}</small>",
        "Check": re.sub("Passed:|Failed:", r"<b>\g<0></b>", escape(row["check"])),
        "Data": _sentence(short_name(data.partition(": ")[2].strip())),  # The badge gives the basis.
        "It would take": escape(would_take),
    }
    lines = "".join(f"<dt>{title}</dt><dd>{markup}</dd>" for title, markup in parts.items() if markup)
    head = f"<p><strong>{escape(row['claim'])}</strong><br>{_badge(row)} {_figure_link(row)}</p>"
    return f'<div class="claim" id="{_address(row)}">{head}<dl>{lines}</dl></div>'


def in_full(card: pd.DataFrame, paper: str) -> str:
    """The record alone. A quick build is too small to set beside it."""
    return _block(
        "".join(_entry(row) for _, row in card[(card["paper"] == paper) & (card["run"] == RECORD)].iterrows())
    )
