"""Players that set each code beside natural tokens of its tone. No clip is chosen for how it sounds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import soxr

from tonebook.audio import RATE
from tonebook.ciwgan.outputs import generate
from tonebook.ciwgan.training import Ciwgan
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.corpus.records import Corpus
from tonebook.runner import page

_EXAMPLES, _SWEEP = 3, (0, 0.5, 1, 1.5, 2, 3, 4)


def _first(clips: Waveforms, rows: pd.Series) -> np.ndarray:
    return soxr.resample(clips.waveforms[rows.to_numpy()][:_EXAMPLES].ravel(), clips.sample_rate, RATE)


def _with_tones(gan: Ciwgan, matches: pd.DataFrame, code_value: float) -> Waveforms:
    """Its first outputs, each with the `tone` that its code is matched with."""
    said = generate(gan, vectors=_EXAMPLES, code_value=code_value, seed=gan.seed)
    return said._replace(table=said.table.merge(matches[[*gan.keys, "code", "tone"]], how="left"))


def play_codes(
    gans: Sequence[Ciwgan],
    matches: pd.DataFrame,
    clips: Mapping[str, Waveforms],
    corpora: Sequence[Corpus],
    *,
    code_value: float,
    embed_audio: bool,
) -> None:
    """Every recipe, for the first voice and seed."""
    if not (embed_audio or all(each.redistributable for each in corpora)):
        page.play([], "", allowed=False)
        return
    gans = [gan for gan in gans if (gan.voice, gan.seed) == (gans[0].voice, gans[0].seed)]
    said = {gan.recipe: _with_tones(gan, matches, code_value) for gan in gans}
    sources, last = {"natural": clips[gans[0].voice]} | said, gans[-1]
    for tone in sorted({tone for each in said.values() for tone in each.table["tone"]}):
        found = ((name, each, each.table["tone"] == tone) for name, each in sources.items())
        caption = "Codes left over." if tone == "none" else f"Tone {tone}, and each recipe's code for it."
        page.play([(name, _first(each, rows)) for name, each, rows in found if rows.any()], caption, allowed=True)
    swept = (generate(last, vectors=1, code_value=value, seed=last.seed) for value in _SWEEP)
    turned_up = np.concatenate([_first(each, each.table["code"] == 0) for each in swept])
    credit = "; ".join(each.credit for each in corpora if each.credit)
    page.play(
        [(f"Code 1 at {', '.join(map(str, _SWEEP))}", turned_up)],
        f"The {last.recipe} model turns one code up, step by step." + f" The speech is from {credit}." * bool(credit),
        allowed=True,
    )
