"""The page that compares a sweep's runs, by each chapter's headline figures."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any, NamedTuple

import pandas as pd

from tonebook.plot.style import dots_with_intervals, panels, shared_legend, short_name
from tonebook.project import ROOT
from tonebook.runner import page

Tables = Mapping[str, pd.DataFrame]
_MOST_DRAWN = 8


class Headline(NamedTuple):
    table: str
    rows: list[str]
    value: str
    label: str
    reduce: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table


def _error_rates(errors: pd.DataFrame) -> pd.DataFrame:
    totals = errors.groupby("run", sort=False)[["words", "substitutions", "deletions", "insertions"]].sum()
    return (
        (totals.drop(columns="words").sum(axis=1) / totals["words"]).rename("rate").reset_index().assign(of="all words")
    )


_HEADLINES = {
    "speech_primer": Headline("word_errors", ["of"], "rate", "Word error rate", _error_rates),
    "tone_encoding": Headline("best_layers", ["features"], "accuracy", "Accuracy at the best layer"),
    "fine_tuning": Headline("effects", ["pair"], "difference", "Change in the last layer's accuracy"),
    "learning_trajectories": Headline("trajectory", ["model", "task"], "accuracy", "Accuracy at the last step"),
    "chokri_classifiers": Headline(
        "scores", ["group", "classifier"], "macro_f1", "Macro F1 from height and direction",
        lambda table: table[table["feature_set"] != "direction"],
    ),
    "intonation_classes": Headline("prediction", ["classifier", "feature_pool"], "accuracy", "Accuracy"),
    "ciwgan": Headline(
        "models", ["model", "recipe"], "tone_agreement", "Median tone agreement",
        lambda table: table.groupby(["run", "model", "recipe"], sort=False)["tone_agreement"].median().reset_index(),
    ),
}  # fmt: skip


def _headline(headline: Headline, tables: Tables, numbers: Mapping[str, str]) -> str:
    if headline.table not in tables or tables[headline.table].empty:
        return ""
    table = headline.reduce(tables[headline.table]).groupby(["run", *headline.rows], sort=False).tail(1)
    table = table.assign(
        row=table[headline.rows].astype(str).agg(", ".join, axis=1).map(short_name),
        run=table["run"].map(numbers),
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
    shared_legend(figure, columns=_MOST_DRAWN)
    caption = f"{headline.label}, with any 95% intervals." + f" The first {_MOST_DRAWN} runs." * (
        len(runs) > _MOST_DRAWN
    )
    return page.figure_markup(figure, caption) + markup


def _run_list(chapter: str, varied: Mapping[str, Mapping[str, Any]], errors: Mapping[str, str]) -> str:
    items = []
    for run, values in varied.items():
        label = escape(", ".join(f"{name} = {value}" for name, value in values.items()) or run)
        link = f'<a href="runs/{run}/{chapter}.html">{label}</a>'
        items.append(
            f"<li>{label}: <strong>failed.</strong> {escape(errors[run])}</li>" if run in errors else f"<li>{link}</li>"
        )
    return f"<ol>{''.join(items)}</ol>"


def comparison_page(
    chapters: Mapping[str, tuple[Mapping[str, Mapping[str, Any]], Tables]], errors: Mapping[str, str]
) -> str:
    """`chapters` gives each one's varied parameters by run, and its joined tables."""
    total = sum(len(varied) for varied, _ in chapters.values())
    body = f"<h1>Sweep</h1><p>{total - len(errors)} of {total} <a href='runs.csv'>runs</a> finished.</p>"
    for chapter, (varied, tables) in chapters.items():
        numbers = {run: f"run {number}" for number, run in enumerate(varied, 1)}
        links = ", ".join(f'<a href="results/{chapter}/{name}.csv">{name}</a>' for name in tables)
        body += (
            f"<h2>{chapter}</h2>{_run_list(chapter, varied, errors)}{_headline(_HEADLINES[chapter], tables, numbers)}"
        )
        body += f"<p>Joined tables: {links}.</p>" if links else ""
    style = (ROOT / "book" / "_static" / "tonebook.css").read_text(encoding="utf-8")
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Sweep</title>'
    head += f"<style>{style}</style>"
    return f'<!doctype html><html lang="en"><head>{head}</head><body class="tonebook sweep">{body}</body></html>'
