"""The scorecard as HTML. Every cell is escaped, since a run's labels come from its user."""

from html import escape

import pandas as pd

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


def _link(row: pd.Series) -> str:
    anchor = f"#{row['anchor']}" if row["anchor"] else ""
    return f'<a href="studies/{row["chapter"]}.html{anchor}">{escape(row["claim"])}</a>'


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


def central(card: pd.DataFrame) -> str:
    rows = card[(card["anchor"] != "") & (card["run"] == RECORD)]
    cells = "".join(
        f"<tr><td>{authors_of(row['paper'])}</td><td>{_link(row)}</td><td>{_badge(row)}</td></tr>"
        for _, row in rows.iterrows()
    )
    head = "<thead><tr><th>Paper</th><th>Claim</th><th>Recorded run</th></tr></thead>"
    return _block(f'<table class="dataframe">{head}<tbody>{cells}</tbody></table>')


def _entry(title: str, markup: str, note: str) -> str:
    return f"<dt>{title}</dt><dd>{markup} <small>{escape(note)}</small></dd>"


def in_full(card: pd.DataFrame, paper: str) -> str:
    markup = ""
    for _, runs in card[card["paper"] == paper].groupby("claim", sort=False):
        first, is_same = runs.iloc[0], (runs["measured"] == "").all()
        entries = _entry("Published", escape(first["published"]), f"Section: {first['section']}")
        for _, row in runs.head(1 if is_same else len(runs)).iterrows():
            title = "Both runs" if is_same else row["run"].capitalize()
            data = short_name(row["data"].removeprefix(f"{row['basis'].capitalize()}: "))  # The badge says that.
            entries += _entry(title, f"{_badge(row)} {escape(row['measured'])}", data)
        markup += f'<div class="claim"><p><strong>{_link(first)}</strong></p><dl>{entries}</dl></div>'
    return _block(markup)
