"""The page's account of the tokens, their contours and their clusters."""

import pandas as pd

from tonebook import plot
from tonebook.chapters import confounds as confound_page
from tonebook.chapters import corpora
from tonebook.classifiers.distinctness import DISTINCT
from tonebook.classifiers.groups import EVERYONE
from tonebook.plot.pitch_contours import MOST_PANELS
from tonebook.runner import page

_NOTABLE_LOSS = 0.1


def _p(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def show_tokens(
    corpus: pd.DataFrame, skip_counts: pd.DataFrame, cleaning: pd.DataFrame, left_out: pd.DataFrame
) -> None:
    facts, chosen = corpus.fillna("").to_dict("records")[0], cleaning["tokens"].sum()
    page.say(
        f"The corpus “{facts['corpus']}” has {facts['tokens']:,} tokens from "
        f"{corpora.count(facts['speakers'], 'speaker')}.",
        "It is a stand-in for Chokri." if facts["stands_in_for"] else "",
        f"Of these, {chosen:,} are selected." if chosen < facts["tokens"] else "",
        corpora.left_out(skip_counts, "Reported on reading"),
    )
    page.show(page.titled(cleaning), "Tokens by tone. Unvoiced ones are left out; repaired and clipped ones stay.")
    for row in cleaning[cleaning["unvoiced"] > _NOTABLE_LOSS * cleaning["tokens"]].itertuples():
        page.say(
            f"Tone {row.tone} lost {page.percent(row.unvoiced / row.tokens)} of its tokens. If it is creaky, that "
            "is a cue which F0 misses."
        )
    if len(left_out):
        page.show(page.titled(left_out), "Tones that are left out.")


def show_design(omitted: pd.DataFrame, confounds: pd.DataFrame, *, is_tested: bool) -> None:
    if len(omitted):
        shown = omitted.assign(first=omitted["first"].str.replace(r".*[/\\]", "", regex=True))
        page.show(page.titled(shown), "Tokens that are left out of the comparisons. tokens.csv marks each.")
    if len(confounds):
        page.say(confound_page.describe(confounds))
    if not is_tested:
        page.say(
            "So no pair is tested and no classifier is run. Record each speaker saying several tones, in one recording."
            if len(confounds)
            else "Too few tokens have a tone, so the contours are only clustered. If they should have one, check "
            "tier, columns and pattern."
        )


def _extremes(contours: pd.DataFrame) -> tuple[str, str]:
    heights = contours.groupby("label")["mean"].mean().sort_values()
    return heights.index[-1], heights.index[0]


def show_contours(by_group: pd.DataFrame, by_speaker: pd.DataFrame) -> None:
    if by_group.empty:
        return
    overall, groups = by_group[by_group["panel"] == EVERYONE], by_group[by_group["panel"] != EVERYONE]
    highest, lowest = _extremes(overall)

    def reading(contours: pd.DataFrame, unit: str) -> str:
        alike = [_extremes(own) == (highest, lowest) for _, own in contours.groupby("panel")]
        return f"Tone {highest} is highest and tone {lowest} lowest for {sum(alike)} of {len(alike)} {unit}."

    page.show(
        plot.contours(overall.drop(columns="panel")),
        "Mean contour of each tone, over all tokens. Bands are 95% intervals, from resampling speakers and words. "
        f"On average, tone {highest} lies highest and tone {lowest} lowest.",
        name="contours",
    )
    if len(groups):
        page.show(
            plot.contours(groups), f"Each group's mean contours. {reading(groups, 'groups')}", name="group_contours"
        )
    if (speakers := by_speaker["panel"].nunique()) >= max(by_group["panel"].nunique(), 2):
        cut = f" The first {MOST_PANELS} of {speakers} are shown." * (speakers > MOST_PANELS)
        caption = f"Each speaker's mean contours.{cut} {reading(by_speaker, 'speakers')}"
        page.show(plot.contours(by_speaker), caption, name="speaker_contours")


def show_chao(numbers: pd.DataFrame) -> None:
    if len(numbers):
        wide = numbers.pivot(index="label", columns="panel", values="chao")[numbers["panel"].unique()]
        shown = wide.rename_axis(index=None, columns=None).reset_index(names="Tone", allow_duplicates=True)
        page.show(shown, "Chao numbers, from 1 at the bottom of a speaker's range to 5 at its top.")


def show_pairs(pairs: pd.DataFrame) -> None:
    if pairs.empty:
        return
    shown = {
        "Tones": pairs["first"] + " and " + pairs["second"],
        "Permuted": [corpora.count(int(n), unit) if n > 0 else "" for n, unit in pairs[["items", "permuted"]].values],
        "Distance (SD)": pairs["distance"],
        "p, corrected": pairs["p_holm"].map(_p),
        "Verdict": pairs["verdict"],
    }
    page.show(
        pd.DataFrame(shown),
        "Each pair's mean contours, tested by permutation. SD is a standard deviation of the speaker's F0.",
    )
    within = pairs[pairs["permuted"].isin(["speaker", "token"])]
    page.say(
        f"{(pairs['verdict'] == DISTINCT).sum()} of {corpora.count(len(pairs), 'pair')} can be called distinct.",
        "A test of minimal sets within speakers speaks only for those words." * bool(within["minimal_sets"].any()),
        "Where tokens are permuted, it speaks only for these speakers." * bool(within["permuted"].eq("token").any()),
        "The words are not known, so a difference between words would pass for one of tone."
        * bool(within["minimal_sets"].eq(0).any()),
    )


def show_mergers(pairs: pd.DataFrame, mergers: pd.DataFrame) -> None:
    if (pairs := pairs[pairs["group"] != EVERYONE]).empty:
        return
    cells = pairs.assign(
        Tones=pairs["first"] + " and " + pairs["second"],
        cell=[f"{gap:.2f}, {verdict}".removeprefix("nan, ") for gap, verdict in pairs[["distance", "verdict"]].values],
    )
    wide = cells.pivot(index="Tones", columns="group", values="cell").rename_axis(columns=None)
    page.show(wide.reset_index(allow_duplicates=True), "Each pair's distance (SD) and verdict, group by group.")
    for row in mergers.head(10).itertuples():
        page.say(
            f"A possible {'near ' * (row.verdict == DISTINCT)}merger: tones {row.first} and {row.second} lie "
            f"{row.distance:.2f} SD apart for “{row.group}”, "
            f"and {row.distance_elsewhere:.2f} for “{row.group_elsewhere}”."
        )


def show_cues(cues: pd.DataFrame) -> None:
    for cue, rows in cues.groupby("cue"):
        first, means = rows.iloc[0], rows.set_index("tone")["relative_mean"]
        verdict, p = "differ" if first["p"] < 0.05 else "are not shown to differ", _p(first["p"])
        page.say(
            f"The tones {verdict} in {cue} (p {p if '<' in p else f'= {p}'}).",
            f"The widest gap is {means.max() - means.min():.1f} {first['unit']}, by which tone {means.idxmax()} "
            f"exceeds tone {means.idxmin()}.",
            f"Tone accounts for {page.percent(first['explained'])} of the variance between {first['permuted']}s.",
        )


def show_clusters(choice: pd.DataFrame, contours: pd.DataFrame, agreement: pd.DataFrame) -> None:
    highest, lowest = _extremes(contours)
    reading = f"Of {corpora.count(contours['label'].nunique(), 'cluster')}, {highest} lies highest and {lowest} lowest."
    page.show(plot.contours(contours, by="cluster"), f"Mean contour of each cluster. {reading}", name="clusters")
    shown = page.titled(choice.assign(chosen=choice["chosen"].map({True: "chosen", False: ""})))
    page.show(
        shown,
        "The numbers of clusters tried, with the tokens in the smallest. A higher silhouette is better.",
    )
    if agreement["tone"].nunique() > 1:
        counts = agreement.pivot(index="tone", columns="cluster", values="tokens").fillna(0)
        page.show(
            counts.rename_axis(columns=None).reset_index(names="Tone"),
            "Tokens of each tone in each cluster. They agree with an adjusted Rand index of "
            f"{agreement['adjusted_rand_index'].iloc[0]:.2f}, where 1 is perfect and 0 is chance.",
        )
