"""Tones read from hanzi, against THCHS-30's own pinyin. The rules were written on one half; the other is the test."""

import zlib
from collections.abc import Callable

import pandas as pd
from pypinyin import Style, lazy_pinyin

from tonebook.corpus import manifest
from tonebook.corpus.download import fetch
from tonebook.corpus.thchs30_text import read_thchs30_text
from tonebook.languages.mandarin import character_words

READERS: dict[str, Callable[[str], list[str]]] = {
    "pypinyin": lambda text: [each[-1] for each in lazy_pinyin(text, Style.TONE3, neutral_tone_with_five=True)],
    "tonebook": lambda text: [str(each.tone) for word in character_words(text) for each in word.syllables],
}


def is_wrong(units: pd.DataFrame, reader: Callable[[str], list[str]]) -> pd.Series:
    """Sandhi is no error: 一, 不, and a 2 for a 3 before another 3."""
    sentences = units.groupby("sentence")["sentence"]
    read = sentences.transform(lambda own: reader(own.name))
    is_sandhi = (units["tone"] == "2") & (read == "3") & (read.groupby(units["sentence"]).shift(-1) == "3")
    return (read != units["tone"]) & ~is_sandhi & ~units["hanzi"].isin(["一", "不"])


if __name__ == "__main__":
    spoken, _ = read_thchs30_text(fetch(manifest.named("thchs30-text")))
    once = spoken[spoken["recording"] == spoken.groupby("sentence")["recording"].transform("first")]
    halves = once["sentence"].map(lambda text: "held out" if zlib.crc32(text.encode()) % 2 else "looked at")
    for half, units in once.groupby(halves):
        print(f"{half}: {units['sentence'].nunique()} sentences, {len(units)} syllables")
        for name, reader in READERS.items():
            wrong = is_wrong(units, reader)
            print(f"  {name}: {wrong.sum()} wrong, {wrong.mean():.2%}")
