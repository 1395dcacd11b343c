"""Show a corpus: what it holds, its contours, and some of its voices."""

from typing import Any

import pandas as pd

from tonebook import audio
from tonebook.corpus import overview
from tonebook.corpus.records import Corpus
from tonebook.runner import page
from tonebook.runner.results import Results

_MOST_CLIPS = 8


def count(number: Any, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def from_this_run(*names: str) -> None:
    """Later figures are live, and say so. With no names, they show no corpus."""
    page.figures_from(f"From this page's own run, on “{'” and “'.join(dict.fromkeys(names))}”." * bool(names))


def from_record(*records: Results) -> None:
    """Later figures are recorded, and say so."""
    given = [record.provenance["parameters"] for record in records]
    names = dict.fromkeys(name for each in given for name in (each["corpus"], *each.get("more_corpora", ())))
    page.figures_from(f"From the recorded run{'s' * (len(records) > 1)} on “{'” and “'.join(names)}”.")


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


def show_saved(record: Results) -> None:
    """Introduce a recorded run, from the tables of `overview.tables`."""
    from_record(record)
    page.say(
        describe(record.tables["corpus"].fillna("").to_dict("records")[0]),
        left_out(record.tables["skip_counts"], "Reported on reading"),
        record.describe(),
    )


def show_corpus(corpus: Corpus, *, papers_corpus: str = "") -> None:
    """`papers_corpus` is what a stand-in replaces in this chapter, where the manifest names another."""
    from_this_run(corpus.name)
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
