"""THCHS-30's transcripts without their audio, as two lists: `*.word.txt` and `*.syllable.txt`."""

from collections.abc import Mapping
from contextlib import suppress
from operator import eq
from pathlib import Path

import pandas as pd

from tonebook.annotations import Skip
from tonebook.corpus.dividing import spelt_syllables
from tonebook.corpus.layouts import keyed_lines
from tonebook.corpus.records import skip_table
from tonebook.languages.mandarin import character_words
from tonebook.languages.records import SpellingError

_SAME_SENTENCE = 0.75  # Of the syllables. A character may have several readings.


def _sentence_for(said: list[str], own: str, readings: Mapping[str, list[str]]) -> str:
    """The lists come from two copies of the corpus, which number some utterances differently.

    So the characters listed under the same name are tried first, and then every other sentence of that length.
    """
    for sentence in (own, *readings):
        reading = readings.get(sentence, [])
        if len(sentence) == len(reading) == len(said) and sum(map(eq, reading, said)) > _SAME_SENTENCE * len(said):
            return sentence
    raise SpellingError("no sentence in characters matches its pinyin")


def read_thchs30_text(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row a syllable, with its character; and the utterances whose pinyin has no sentence."""
    hanzi, pinyin = (
        {name: text for path in sorted(folder.rglob(f"*.{kind}.txt")) for name, text in keyed_lines(path).items()}
        for kind in ("word", "syllable")
    )
    hanzi, readings = {name: "".join(text.split()) for name, text in hanzi.items()}, {}
    for sentence in dict.fromkeys(hanzi.values()):
        with suppress(SpellingError):
            readings[sentence] = [each.syllable for word in character_words(sentence) for each in word.syllables]
    rows, skipped = [], []
    for name in sorted(hanzi.keys() | pinyin.keys()):
        try:
            syllables = spelt_syllables(pinyin.get(name, ""), "cmn")
            sentence = _sentence_for([each.syllable for each in syllables], hanzi.get(name, ""), readings)
        except SpellingError as error:
            skipped.append(Skip(name, "transcript cannot be read", f"{name}: {error}."))
            continue
        shared = {"recording": name, "speaker": name.split("_")[0], "sentence": sentence}
        rows += [shared | each._asdict() | {"hanzi": c} for each, c in zip(syllables, sentence, strict=True)]
    return pd.DataFrame(rows).drop(columns=["phones", "stress", "spelt_tone"]), skip_table(skipped)
