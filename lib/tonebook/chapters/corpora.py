"""Show a corpus: what it holds, its contours, and some of its voices."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tonebook import audio
from tonebook.corpus import overview
from tonebook.corpus.records import Corpus
from tonebook.plot.style import looks, panels
from tonebook.runner import page

MOST_BANDS = 5  # More would hide each other.
_MOST_CLIPS, _MOST_CONTOURS = 8, 12


def count(number: Any, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def describe(summary: dict[str, object]) -> str:
    """One or two sentences from `overview.summary`."""
    stand_in = f" It is a stand-in for {summary['stands_in_for']}." if summary["stands_in_for"] else ""
    return (
        f"The corpus “{summary['corpus']}” has {summary['units']:,} labelled units in "
        f"{count(summary['recordings'], 'recording')}: "
        f"{summary['minutes']} minutes, {count(summary['speakers'], 'speaker')}.{stand_in}"
    )


def left_out(counts: pd.DataFrame, lead: str) -> str:
    """A sentence from a table of reasons and counts, or nothing if it is empty."""
    reasons = [f"{reason} ({count:,})" for reason, count in counts.to_numpy()]
    return f"{lead}: {'; '.join(reasons)}." if reasons else ""


def show_saved(tables: Mapping[str, pd.DataFrame]) -> None:
    """From the tables of `overview.tables`."""
    page.say(
        describe(tables["corpus"].fillna("").to_dict("records")[0]),
        left_out(tables["skip_counts"], "Reported on reading"),
    )


def show_corpus(corpus: Corpus, *, papers_corpus: str = "") -> None:
    """`papers_corpus` is what a stand-in replaces in this chapter, where the manifest names another."""
    summary = overview.summary(corpus)
    summary["stands_in_for"] = corpus.stands_in_for and (papers_corpus or corpus.stands_in_for)
    page.say(describe(summary), left_out(overview.skip_counts(corpus.skipped), "Reported on reading"))


def play_examples(corpus: Corpus, units: pd.DataFrame, *, by: str, embed_audio: bool) -> None:
    """One token of each label, all of one syllable and one speaker where the corpus has such a set."""
    keys = units[["speaker", "segments"]].fillna("") if "segments" in units else units[["speaker"]]
    coverage = units.groupby([keys[name] for name in keys])[by].transform("nunique")
    chosen = units.assign(coverage=-coverage).sort_values(["coverage", *keys], kind="stable").drop_duplicates(by)
    allowed, clips = corpus.redistributable or embed_audio, []
    for token in chosen.sort_values(by).head(_MOST_CLIPS if allowed else 0).to_dict("records"):
        samples = audio.read(corpus.recordings.loc[token["recording"], "path"])
        clips.append((f"{by} {token[by]}: {token['label']}", audio.excerpt(samples, (token["start"], token["end"]))))
    page.play(clips, f"Voice: {corpus.credit}." if corpus.credit else "", allowed=allowed)


def contour_figure(contours: dict[str, pd.DataFrame], *, by: str = "tone") -> Figure:
    """One panel for each table of `acoustics.contours.mean_contours`."""
    figure, axes = panels(len(contours), height=3.2, sharey=True)
    for axis, (title, table) in zip(axes, contours.items(), strict=True):
        labels = sorted(table.groupby("label")["tokens"].first().nlargest(_MOST_CONTOURS).index)
        for label, look in looks(labels).items():
            line = table[table["label"] == label]
            time = 100 * line["position"]
            axis.plot(time, line["mean"], label=label, markersize=4, **look)
            if len(labels) <= MOST_BANDS:
                axis.fill_between(
                    time, line["lower_quartile"], line["upper_quartile"], color=look["color"], alpha=0.13, lw=0
                )
        axis.set(title=title, xlabel="Time through the voiced span (%)")
        axis.legend(title=by, loc="center left", bbox_to_anchor=(1, 0.5))
    axes[0].set_ylabel("F0 (speaker's standard deviations)")
    return figure
