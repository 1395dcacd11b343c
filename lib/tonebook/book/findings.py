"""The findings on the front page and the scorecard. Their numbers come from the recorded runs."""

import pandas as pd
from matplotlib.figure import Figure

from tonebook.chapters.intonation_classes.designs import SHORT
from tonebook.chapters.tone_encoding.rivals import BASELINE
from tonebook.plot.ciwgan import draw_contours
from tonebook.plot.style import GREY, PALETTE, in_percent, line_with_band, looks, panels
from tonebook.runner import page
from tonebook.runner.results import recorded
from tonebook.runner.sources import chapter_names

_MODEL, _CUES = "facebook/wav2vec2-base-960h", "mandarin-cues"
_CAPTION = (
    "Tone in a speech model and in a generator. Left: a linear classifier reads Mandarin tone from the lower layers "
    "of a model that only ever heard English. The F0 contour has the same classifier. A phonetician's baseline, with "
    "context, voice quality and gradient boosting, beats both. "
    "Right: mean F0 of the four codes of a small generator that learnt from two women, with no labels and no clusters, "
    "but with a listener that hears only pitch (first seed, the code at 2). "
    "Each code is named for the tone that it comes nearest."
)


def front_figure() -> Figure:
    figure, (left, right) = panels(2, height=2.6)
    tones, gan = recorded("tone_encoding", _CUES).tables, recorded("ciwgan", "women").tables
    accuracy = pd.concat([tones["accuracy"], tones["boosted"].head(1)])
    line_with_band(left, accuracy.query("features == @_MODEL"), x="layer", y="accuracy", color=PALETTE[6], marker="o")
    for name, dashes in ((BASELINE, "-"), ("normalised F0", "--"), ("majority class", ":")):
        left.axhline(level := accuracy.query("features == @name")["accuracy"].item(), color=GREY, lw=1, ls=dashes)
        left.annotate(
            name, (4.1, level), (0, -11 if dashes == "--" else 3), textcoords="offset points", ha="center", color=GREY
        )
    left.set(title="An English wav2vec2, under a linear probe", xlabel="Layer", ylabel="Accuracy", ylim=(None, 0.76))
    in_percent(left.yaxis)
    draw_contours(right, gan["contours"].query("seed == 0"), looks("1234"), by="code")
    right.set(title="A ciwGAN guided by pitch", xlabel="Voiced span (%)", ylabel="F0 (Hz)")
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _numbers() -> dict[str, str]:
    tables = {chapter: recorded(chapter).tables for chapter in chapter_names()}
    tables["women"] = recorded("ciwgan", "women").tables
    tables[_CUES] = recorded("tone_encoding", _CUES).tables
    boosted = "classifier == 'gradient boosting' and features == \"{}\""

    def one(chapter: str, table: str, query: str, column: str = "accuracy") -> str:
        return f"{tables[chapter][table].query(query)[column].median():.0%}"

    wins: pd.Series = tables["chokri_classifiers"]["resplits"].groupby("classifier")["win"].sum()
    network = "classifier == 'network' and feature_pool == 'POS and length{}'"
    return {
        "model": one(_CUES, "best_layers", f"features == '{_MODEL}'"),
        "multilingual": one(_CUES, "best_layers", "features == 'openai/whisper-tiny'"),
        "phonetician": one(_CUES, "rivals", boosted.format(BASELINE)),
        "together": one(_CUES, "rivals", boosted.format(f"{_MODEL} + baseline")),
        "contour": one("tone_encoding", "best_layers", "features == 'normalised F0'"),
        "boosted": one(_CUES, "rivals", boosted.format("normalised F0")),
        "raw_f0": one("tone_encoding", "best_layers", "features == 'F0'"),
        "majority": one("tone_encoding", "best_layers", "features == 'majority class'"),
        "bert": one("tone_encoding", "text_baseline", "protocol == 'nested' and features != 'majority class'"),
        "text_majority": one("tone_encoding", "text_baseline", "protocol == 'nested' and features == 'majority class'"),
        "tone_errors": one("fine_tuning", "training", "tone_error_rate.notna()", "tone_error_rate"),
        "forest": f"{wins['random forest']:.0f} of {wins.sum():.0f}",
        "clean": one("intonation_classes", "prediction", network.format("")),
        "leaked": one("intonation_classes", "designs", network.format(", leaked") + " and labels == 'random'"),
        "short": one("intonation_classes", "designs", f"{network.format('')} and design == {SHORT!r}"),
        "short_largest": one("intonation_classes", "designs", f"classifier == 'majority' and design == {SHORT!r}"),
        "largest_class": one("intonation_classes", "prediction", "classifier == 'majority'"),
        "guided": one("women", "models", "recipe == 'guided'", "tone_agreement"),
        "guided_as_trained": one("women", "models", "recipe == 'guided'", "agreement_at_one"),
        "kmeans": one("women", "natural", "model == 'female'", "kmeans_agreement"),
        "flat_r2": one("women", "controls", "control == 'flat'", "adjusted_r2"),
        "flat": one("women", "controls", "control == 'flat'", "tone_agreement"),
        "natural_tones": one("women", "controls", "control == 'natural'", "tone_agreement"),
    }


def front_matter() -> dict[str, str]:
    figure = f'<div class="tonebook">{page.figure_markup(front_figure(), _CAPTION)}</div>'
    return _numbers() | {"figure": figure}
