"""Figures and sentences on the phonetician's baseline, and on what the models listen to. Live or recorded."""

from dataclasses import replace

import pandas as pd

from tonebook import audio, plot
from tonebook.acoustics.alterations import flatten_pitch, isolate_units, swap_contours
from tonebook.chapters import corpora, verdicts
from tonebook.chapters.shen import BASELINE
from tonebook.chapters.tone_encoding import sandhi
from tonebook.chapters.tone_encoding.ablations import (
    CONTOUR,
    CONTROL,
    CONVOLUTIONS,
    DURATION,
    FLAT,
    ORIGINAL,
    OWN,
    PITCH,
)
from tonebook.chapters.tone_encoding.report import accuracy_of, show_twins
from tonebook.chapters.tone_encoding.rivals import LINEAR, NETWORK
from tonebook.confounds import MAJORITY
from tonebook.corpus.records import Corpus
from tonebook.corpus.utterances import utterances
from tonebook.errors import InputError
from tonebook.plot.probing import training_sizes
from tonebook.plot.style import short_name
from tonebook.probing.refitting import ADDED
from tonebook.probing.task import Task
from tonebook.runner import page
from tonebook.runner.results import Results

_PLAYED_UNITS = 6


def _show_differences(table: pd.DataFrame, by: pd.Series, caption: str) -> None:
    """Each of `features` against each value of `by`. Whichever are more make the rows."""
    cells = table.apply(page.difference, axis=1).str.replace(" points", "")
    named = pd.DataFrame({"Model": table["features"].map(short_name), "Comparison": by, "cell": cells})
    wide = named.pivot_table("cell", "Model", "Comparison", "first", sort=False)
    wide = wide.T if len(wide) < wide.shape[1] - 1 else wide
    page.show_table(wide.rename_axis(columns=None).reset_index(), f"{caption} In points (95% interval).")


def _strongest(scores: pd.DataFrame) -> pd.Series:
    """The baseline's row under the nonlinear classifier that suits it best."""
    return scores[(scores["features"] == BASELINE) & (scores["classifier"] != LINEAR)].nlargest(1, "accuracy").iloc[0]


def _against_strongest(scores: pd.DataFrame, leads: pd.DataFrame, model_as: str) -> pd.DataFrame:
    return leads[(leads["classifier"] == _strongest(scores)["classifier"]) & (leads["model_as"] == model_as)]


def _standing(scores: pd.DataFrame, leads: pd.DataFrame) -> str:
    alone, added = (_against_strongest(scores, leads, model_as) for model_as in ("linear probe", "added"))
    ahead, behind, best = alone["ci_low"] > 0, alone["ci_high"] < 0, _strongest(scores)
    sides = {"clearly ahead of that for": ahead, "clearly behind for": behind, "level for": ~ahead & ~behind}
    named = [
        f"{side} {', '.join(alone['features'][rows].map(short_name))}" for side, rows in sides.items() if any(rows)
    ]
    gains = " to ".join(dict.fromkeys(f"{100 * gain:+.1f}" for gain in added["difference"].agg(["min", "max"])))
    return (
        f"The {BASELINE} scores at best {accuracy_of(best)}, which the grey line marks. A linear probe is "
        f"{'; '.join(named)}. Adding a model to the baseline changes it by {gains.replace('-', '−')} points, a clear "
        f"gain for {(added['ci_low'] > 0).sum()} of {len(added)}."
    )


def show_rivals(scores: pd.DataFrame, leads: pd.DataFrame) -> None:
    models = list(leads["features"].unique())
    order = [MAJORITY, CONTOUR, BASELINE, *models, *map(ADDED.format, models)]
    shown = scores.set_index("features").loc[order].reset_index()
    figure = plot.intervals(shown, y="features", hue="classifier", reference=_strongest(scores)["accuracy"])
    figure.axes[0].autoscale(axis="x")
    caption = (
        f"Models against a phonetician's baseline, under three classifiers. {_standing(scores, leads)} Models are at "
        "their best layers, the majority class is guessing, and lines are 95% intervals."
    )
    page.show_figure(figure, caption, name="rivals")


def show_answer(record: Results) -> None:
    corpora.from_record(record)
    show_rivals(record.tables["rivals"], record.tables["rival_leads"])
    show_twins(record.tables["twins"])


def show_rival_leads(scores: pd.DataFrame, leads: pd.DataFrame) -> None:
    columns = {
        "Linear probe": _against_strongest(scores, leads, "linear probe"),
        "Both under the network": leads[(leads["classifier"] == NETWORK) & (leads["model_as"] == "same classifier")],
        "Added to the baseline": _against_strongest(scores, leads, "added"),
    }
    table = pd.concat(columns, names=["way"]).reset_index("way").reset_index(drop=True)
    caption = f"Each model less the {BASELINE}, on the same syllables. In the first and last comparisons the baseline "
    _show_differences(table, table["way"], f"{caption}has its better classifier ({_strongest(scores)['classifier']}).")


def play_alterations(corpus: Corpus, task: Task, *, embed_audio: bool = False, seed: int = 0) -> None:
    """The first few units of the task, altered as if they were the whole corpus."""
    if not (corpus.redistributable or embed_audio):
        page.play([], "", allowed=False)
        return
    units = task.units[task.units["recording"] == task.units["recording"].iloc[0]].head(_PLAYED_UNITS)
    few = replace(corpus, syllables=units)
    versions = {ORIGINAL: few, CONTROL: flatten_pitch(few, amount=0), FLAT: flatten_pitch(few)}
    caption = f"The units are {', '.join(units['label'])}."
    try:
        versions["swapped"] = swapped = swap_contours(few, by=task.target, seed=seed)
        caption += f" Swapped, they have the pitch of {task.target} "
        caption += f"{', '.join(swapped.syllables['pitch_from'].fillna(units[task.target]))}."
    except InputError:
        caption += " They have no contours to swap."
    versions["the first alone"] = isolate_units(replace(few, syllables=units.head(1)))
    first = {name: utterances(version)[0] for name, version in versions.items()}
    clips = [
        (name, audio.excerpt(it.samples(), (it.spans.min() - 0.1, it.spans.max() + 0.1))) for name, it in first.items()
    ]
    page.play(clips, caption + f" Voice: {corpus.credit}." * bool(corpus.credit), allowed=True)


def flattening_check(ablations: pd.DataFrame, effects: pd.DataFrame) -> str:
    def score(features: str, condition: str) -> str:
        return page.percent(
            ablations.set_index(["features", "condition"])["accuracy"].sort_index()[features, condition].item()
        )

    left = effects[effects["against"] == DURATION]
    outcome = {
        verdicts.HOLDS: "So the check passes: flattening removed the pitch.",
        verdicts.FAILS: "So the check fails: some pitch survives, and a flattened score overstates the other cues.",
        verdicts.UNCLEAR: "So the check is not passed: some pitch may survive, and raise the flattened scores.",
    }[verdicts.verdict(left.assign(ci_low=-left["ci_high"], ci_high=-left["ci_low"]), -verdicts.MARGIN)]
    return (
        f"As a check, flattening should leave the F0 contour at most {100 * verdicts.MARGIN:.0f} points above duration "
        f"alone. It takes the contour from {score(CONTOUR, CONTROL)} to {score(CONTOUR, FLAT)}, and duration gives "
        f"{score(DURATION, ORIGINAL)}: a difference of {page.difference(left.iloc[0])}. {outcome}"
    )


def _show_swapped(swapped: pd.DataFrame) -> None:
    is_contour = swapped["layer"].isna()
    lines = swapped["condition"].map({OWN: "its own label", PITCH: "the label of its new pitch"})
    table = swapped.assign(
        line=lines.mask(is_contour, "F0 contour: " + lines), model=swapped["features"].mask(is_contour)
    )
    figure = plot.layers(table, hue="line", col="model", relative=True)
    figure.axes[0].set_ylabel("Share of the probe's answers")
    caption = f"What the probe answers for a token with another label's contour ({swapped['tokens'].max():,} tokens)."
    page.show_figure(
        figure,
        f"{caption} It follows whichever line is higher, and was trained on speech with its own pitch.",
        name="swapped",
    )


def show_ablations(ablations: pd.DataFrame, effects: pd.DataFrame) -> None:
    is_swapped = ablations["condition"].isin([OWN, PITCH])
    curves = ablations[ablations["layer"].notna() & ~is_swapped]
    depth = curves.groupby(["features", "condition"])["layer"].transform("size")
    curves = curves.assign(layer=curves["layer"] - depth * (curves["condition"] == CONVOLUTIONS))
    floor = ablations[ablations["features"] == MAJORITY].head(1).assign(condition=MAJORITY, features=None)
    caption = "Accuracy with a cue taken away, from a probe trained afresh on the altered speech."
    caption += " The lower a curve lies, the more the model needed that cue."
    caption += " The convolutions come before layer 0." * (CONVOLUTIONS in set(curves["condition"]))
    page.show_figure(
        plot.layers(pd.concat([curves, floor]), hue="condition", col="features"), caption, name="ablations"
    )
    if len(changes := effects[effects["against"] != DURATION]):
        rows = changes["condition"] + ", against " + changes["against"]
        _show_differences(changes, rows, "The change in accuracy, each condition at its own best layer.")
    if FLAT in set(ablations["condition"]):
        page.say(flattening_check(ablations, effects))
    if is_swapped.any():
        _show_swapped(ablations[is_swapped])


def show_sandhi(table: pd.DataFrame, leads: pd.DataFrame) -> None:
    table = table.rename(columns={"share": "accuracy"})
    read, told = table[table["measure"] != sandhi.TOLD_APART], table[table["measure"] == sandhi.TOLD_APART]
    counts = read.groupby("syllables")["tokens"].first()
    is_sandhi = read["syllables"] == sandhi.SANDHI
    read = read[
        is_sandhi | (read["measure"] == "read as " + read["syllables"].map({sandhi.OTHER_THIRD: "3"}).fillna("2"))
    ]
    read = read.assign(line=read["syllables"] + ", " + read["measure"])
    figure = plot.layers(read[read["layer"].notna()], hue="line", col="features", relative=True)
    figure.axes[0].set_ylabel("Share of the probe's answers")
    caption = (
        f"How a third tone is read before another ({counts[sandhi.SANDHI]:,} tokens), by a probe that never trained"
    )
    caption += (
        f" on one. Beside it are true second tones before a third ({counts[sandhi.TRUE_SECOND]:,}), and third tones"
    )
    page.show_figure(figure, f"{caption} elsewhere ({counts[sandhi.OTHER_THIRD]:,}).", name="sandhi")
    acoustic = read[read["layer"].isna() & (read["syllables"] == sandhi.SANDHI)]
    shares = " and ".join(f"{row['measure']} in {accuracy_of(row)}" for _, row in acoustic.iterrows())
    page.say(f"From the {BASELINE}, under the same probe, they are {shares} of cases.")
    caption = "Telling a changed third tone from a true second tone, with a probe trained on just these two."
    caption += " Only a curve above the majority class shows a difference."
    page.show_figure(plot.layers(told, relative=True), caption, name="sandhi_told_apart")
    _show_differences(leads, "Over " + leads["against"], "Each model's lead in telling them apart, at its best layer.")
    if not (leads.loc[leads["against"] == MAJORITY, "ci_low"] > 0).any():
        page.say("No model clearly beats the majority class, so this does not show whether the two can be told apart.")


def show_boundaries(boundaries: pd.DataFrame) -> None:
    table = pd.DataFrame({"Moved by (ms)": boundaries["moved_ms"], "Model": boundaries["features"].map(short_name)})
    table.insert(1, "Difference (95% interval)", boundaries.apply(page.difference, axis=1))
    table[["Linear probe", "Boosted baseline"]] = boundaries[["accuracy", "baseline"]].map(page.percent)
    page.show_table(table, f"Models against the {BASELINE}, with every boundary moved earlier or later at random.")


def show_training_sizes(table: pd.DataFrame) -> None:
    best = table.sort_values("accuracy").groupby("training_units").tail(1).sort_values("training_units").iloc[[0, -1]]
    ends = [f"{short_name(row['features'])} with {row['training_units']:,}" for row in best.to_dict("records")]
    caption = (
        f"Accuracy against the number of training tokens, on the same test tokens. The best is {', and '.join(ends)}. "
        "The phonetician's baseline has gradient boosting, and the rest the linear probe. Each model is at the layer "
        "chosen on all the data. "
        "The 95% bands leave out the luck of the one sample that was drawn."
    )
    page.show_figure(training_sizes(table), caption, name="training_sizes")
