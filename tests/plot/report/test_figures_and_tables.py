import io
import re
import warnings

import pandas as pd
import pytest
from matplotlib import font_manager

from tonebook import plot
from tonebook.plot import style
from tonebook.runner import page
from tonebook.runner.figure_numbers import FigureNumbers


def cells(**columns):
    return re.findall("<td>(.*?)</td>", page.table_markup(pd.DataFrame(columns), ""))


def test_a_column_of_numbers_lines_up_and_hides_none():
    assert cells(a=[1.53, 2.3, -4.0, None]) == ["1.53", "2.30", "−4.00", ""]
    assert cells(a=[1.0, 0.994]) == ["1.000", "0.994"]
    assert cells(a=[1234.5, 20.0]) == ["1,234", "20"]
    assert cells(a=[100.0, 0.0001]) == ["100", "0.0001"]
    assert cells(a=[0.0, float("inf")], b=[float("nan")] * 2) == ["0", "", "inf", ""]


def test_figures_are_numbered_and_a_label_stays_text():
    numbers, markup = FigureNumbers(), page.figure_markup(style.panels(1)[0], 'Mean <b>"F0"</b>')
    table = page.table_markup(pd.DataFrame({"a": ["<figure><img x><figcaption>"]}), "A table.")
    shown = [numbers.label(markup + table, recorded=recorded) for recorded in (False, True, True)]
    addresses = [address for each in shown for address in re.findall('<figure id="([a-z0-9-]+)">', each)]
    assert len(set(addresses)) == 3 and addresses[2] == f"{addresses[1]}-2"
    assert "<b>Figure 3.</b> Mean &lt;b&gt;" in shown[2] and shown[2].endswith(table)


@pytest.mark.parametrize("text", ["mǎ lǜ ḿ", "ˈtʃɛk ɚ ɕʐɤ ˥˩ ʰ ŋ̊", "Việt ngã hỏi đượ", "妈麻马骂 語"])
def test_figures_have_every_glyph(text):
    if "妈" in text and not set(style._HANZI_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("needs a Chinese font")
    figure, (axis,) = style.panels(1)
    axis.set_title(text)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(io.BytesIO())
    assert not [str(each.message) for each in caught]


def test_a_generator_that_voices_nothing_can_be_drawn():
    scores = pd.DataFrame({"model": "all", "recipe": "paper", "seed": 0, "step": [1, 2], "tone_agreement": 0.0})
    figure = plot.code_training(scores.assign(adjusted_r2=float("nan")), measures=["tone_agreement", "adjusted_r2"])
    assert [len(axis.lines) for axis in figure.axes] == [1, 0]
