import matplotlib
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import tonebook
from tonebook.plot import style

SCORES = pd.DataFrame({"layer": [0, 1], "accuracy": [0.5, 0.7], "ci_low": [0.4, 0.65], "ci_high": [0.6, 0.8]})


@pytest.fixture(autouse=True)
def fresh_session():
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        style._style_once.cache_clear()
        yield
    style._style_once.cache_clear()


def test_a_tone_keeps_its_colour():
    assert to_hex(style.palette(["2", "4"])["4"]) == style.PALETTE[3].lower()


def test_a_model_keeps_its_colour_and_no_other_label_takes_it():
    alone, together = style.palette(["whisper-tiny"]), style.palette(["mine", "openai/whisper-tiny", "yours"])
    assert alone["whisper-tiny"] == together["openai/whisper-tiny"] and len(set(together.values())) == 3


@pytest.mark.parametrize("has_plotted", [False, True])
def test_a_readers_style_is_kept(has_plotted):
    if has_plotted:
        tonebook.plot.layers(SCORES)
    sns.set_theme("talk", "whitegrid", ["#112233", "#445566"])
    (axis,) = tonebook.plot.layers(SCORES).axes
    assert to_hex(axis.lines[0].get_color()) == "#112233" and axis.spines["top"].get_visible()
    assert axis.xaxis.label.get_size() == sns.plotting_context("talk")["axes.labelsize"]


def test_intervals_are_drawn_as_given_on_a_readers_axes():
    axis = (figure := Figure()).subplots()
    assert tonebook.plot.intervals(SCORES, ax=axis) is figure
    bars, dots = axis.collections
    assert [bar[:, 0].tolist() for bar in bars.get_segments()] == [[0.4, 0.6], [0.65, 0.8]]
    assert dots.get_offsets()[:, 0].tolist() == [0.5, 0.7]


def test_several_panels_do_not_fit_one_axes():
    with pytest.raises(tonebook.InputError, match="2 panels"):
        tonebook.plot.layers(SCORES.assign(kind=["a", "b"]), col="kind", ax=Figure().subplots())
