"""The findings on the front page and the scorecard. Their numbers come from the recorded runs."""

import pandas as pd
from matplotlib.figure import Figure

from tonebook.chapters.intonation_classes.designs import SHORT
from tonebook.chapters.shen import BASELINE
from tonebook.confounds import MAJORITY
from tonebook.plot.ciwgan import draw_contours
from tonebook.plot.probing import layers
from tonebook.plot.style import looks, panels
from tonebook.runner import page
from tonebook.runner.results import recorded
from tonebook.runner.sources import chapter_names

_MODEL, _ENGLISH, _MULTILINGUAL = "facebook/wav2vec2-base-960h", "openai/whisper-small.en", "openai/whisper-small"
_CAPTION = (
    "Tone in speech models and in a generator. Left: a linear classifier reads Mandarin tone from each layer of three "
    "models, of which only whisper-small has heard Mandarin. The phonetician's baseline is F0 in its context, "
    "duration, intensity and voice quality, under gradient boosting. "
    "Right: mean F0 of the four codes of a small generator that learnt from two women, with no labels and no clusters, "
    "but with a listener that hears only pitch (first seed, the code at 2). "
    "Each code is named for the tone that it comes nearest."
)


def front_figure() -> Figure:
    figure, (left, right) = panels(2, height=3.3)
    tones, gan = recorded("tone_encoding").tables, recorded("ciwgan", "women").tables
    accuracy = pd.concat([tones["accuracy"], tones["boosted"].head(1)])
    layers(accuracy[accuracy["features"].isin([_MULTILINGUAL, _ENGLISH, _MODEL, BASELINE, MAJORITY])], ax=left)
    left.set(title="Tone under a linear probe")
    left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=2, columnspacing=1)
    draw_contours(right, gan["contours"].query("seed == 0"), looks("1234"), by="code")
    right.set(title="A ciwGAN guided by pitch", xlabel="Voiced span (%)", ylabel="F0 (Hz)")
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _numbers() -> dict[str, str]:
    tables = {chapter: recorded(chapter).tables for chapter in chapter_names()}
    tables["women"] = recorded("ciwgan", "women").tables
    tables["text"] = recorded("tone_encoding", "mandarin-small").tables
    boosted = "classifier == 'gradient boosting' and features == \"{}\""

    def one(chapter: str, table: str, query: str, column: str = "accuracy") -> str:
        return f"{tables[chapter][table].query(query)[column].median():.0%}"

    last_layer = "kind == 'targets' and layer == layer.max()"
    wins: pd.Series = tables["chokri_classifiers"]["resplits"].groupby("classifier")["win"].sum()
    network = "classifier == 'network' and feature_pool == 'POS and length{}'"
    return {
        "model": one("tone_encoding", "best_layers", f"features == '{_MODEL}'"),
        "multilingual": one("tone_encoding", "best_layers", f"features == '{_MULTILINGUAL}'"),
        "english": one("tone_encoding", "best_layers", f"features == '{_ENGLISH}'"),
        "phonetician": one("tone_encoding", "rivals", boosted.format(BASELINE)),
        "together": one("tone_encoding", "rivals", boosted.format(f"{_MODEL} + baseline")),
        "contour": one("tone_encoding", "best_layers", "features == 'normalised F0'"),
        "boosted": one("tone_encoding", "rivals", boosted.format("normalised F0")),
        "raw_f0": one("tone_encoding", "best_layers", "features == 'F0'"),
        "majority": one("tone_encoding", "best_layers", "features == 'majority class'"),
        "bert": one("text", "text_baseline", "protocol == 'nested' and features != 'majority class'"),
        "text_majority": one("text", "text_baseline", "protocol == 'nested' and features == 'majority class'"),
        "with_marks": one("fine_tuning", "effects", last_layer, "after"),
        "without_marks": one("fine_tuning", "effects", last_layer, "before"),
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
