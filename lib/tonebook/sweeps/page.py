"""The page that compares a sweep's runs, by each chapter's headline figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import quote

import pandas as pd

from tonebook.chapters.definition import Headline, definition_of
from tonebook.plot.style import dots_with_intervals, panels, shared_legend, short_name
from tonebook.project import ROOT
from tonebook.runner import page
from tonebook.runner.sources import source_of
from tonebook.sweeps.plan import Planned

Tables = Mapping[str, pd.DataFrame]
PAIRED = "paired_differences"
_MOST_DRAWN = 8


def _headline(headline: Headline, tables: Tables, labels: Mapping[str, str]) -> str:
    if headline.table not in tables or tables[headline.table].empty:
        return ""
    table = headline.reduce(tables[headline.table]).groupby(["run", *headline.rows], sort=False).tail(1)
    table = table.assign(
        row=table[headline.rows].astype(str).agg(", ".join, axis=1).map(short_name),
        run=table["run"].map(labels),
        **{bound: table.get(bound, table[headline.value]) for bound in ("ci_low", "ci_high")},
    )
    runs, rows = table["run"].unique(), table["row"].unique()
    wide = (
        table.pivot(index="run", columns="row", values=headline.value).loc[runs, rows].rename_axis(index="", columns="")
    )
    wide = wide.T if len(runs) <= _MOST_DRAWN else wide
    markup = page.table_markup(wide.rename_axis(columns=None).reset_index(), f"{headline.label}.")
    drawn = table[table["run"].isin(runs[:_MOST_DRAWN])]
    figure, (axis,) = panels(1, height=1.2 + len(rows) * (0.18 + 0.06 * drawn["run"].nunique()))
    dots_with_intervals(axis, drawn, row="row", value=headline.value, hue="run")
    axis.set_xlabel(headline.label)
    shared_legend(figure, columns=max(90 // (max(map(len, runs)) + 6), 1))
    caption = f"{headline.label}, with any 95% intervals." + f" The first {_MOST_DRAWN} runs." * (
        len(runs) > _MOST_DRAWN
    )
    return page.figure_markup(figure, caption) + markup


def _paired(differences: pd.DataFrame, labels: Mapping[str, str], measure: str) -> str:
    if differences.empty:
        return "<p>No two runs were tested on the same tokens with the same labels, so none are paired.</p>"
    shown = differences.loc[:, :"difference"].assign(
        run=differences["run"].map(labels),
        compared_with=differences["compared_with"].map(labels),
        difference=differences.apply(page.difference, axis=1),
    )
    caption = f"{measure}: paired differences between runs that were tested on the same tokens, with 95% intervals."
    return page.table_markup(page.titled(shown), caption)


def _labels(varied: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """Each run by the parameters that varied. Paths are shortened, so a number tells apart any that then look alike."""
    labels = {
        run: ", ".join(f"{name} = {page.without_paths(value)}" for name, value in values.items()) or "the only run"
        for run, values in varied.items()
    }
    uses = Counter(labels.values())
    return {
        run: label + f" (run {number})" * (uses[label] > 1) for number, (run, label) in enumerate(labels.items(), 1)
    }


def _run_list(runs: Sequence[Planned], labels: Mapping[str, str], errors: Mapping[str, str]) -> str:
    items = []
    for run in runs:
        label, address = escape(labels[run.name]), quote(f"runs/{run.name}/{source_of(run.chapter).stem}.html")
        failure = f"{label}: <strong>failed.</strong> {escape(errors.get(run.name, ''))}"
        items.append(failure if run.name in errors else f'<a href="{address}">{label}</a>')
    return f"<ol>{''.join(f'<li>{item}</li>' for item in items)}</ol>"


def section(
    chapter: str,
    runs: Sequence[Planned],
    varied: Mapping[str, Mapping[str, Any]],
    tables: Tables,
    errors: Mapping[str, str],
) -> str:
    """One chapter's runs. `varied` gives each one's varied parameters, and `tables` are joined."""
    labels, definition = _labels(varied), definition_of(runs[0].chapter)
    markup = f"<h2>{escape(chapter)}</h2>{_run_list(runs, labels, errors)}"
    markup += _headline(definition.headline, tables, labels) if definition else ""
    markup += _paired(tables[PAIRED], labels, definition.headline.label) if definition and PAIRED in tables else ""
    links = ", ".join(f'<a href="results/{quote(chapter)}/{quote(name)}.csv">{escape(name)}</a>' for name in tables)
    return markup + (f"<p>Joined tables: {links}.</p>" if links else "")


def comparison_page(sections: Sequence[str], *, finished: int, total: int) -> str:
    body = f"<h1>Sweep</h1><p>{finished} of {total} <a href='runs.csv'>runs</a> finished.</p>{''.join(sections)}"
    style = (ROOT / "book" / "_static" / "tonebook.css").read_text(encoding="utf-8")
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Sweep</title>'
    head += f"<style>{style}</style>"
    return f'<!doctype html><html lang="en"><head>{head}</head><body class="tonebook sweep">{body}</body></html>'
