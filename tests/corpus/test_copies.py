import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from support import in_a_row, noise, write_audio, write_grid
from tonebook import load_corpus, read_contours


def tokens(seed, *, points=11, decimals=1, spread=3, count=120):
    """Three speakers say four tones."""
    random, row = np.random.default_rng(seed), np.arange(count)
    shapes = np.outer(row % 4 - 1, np.linspace(0, 20, points))
    f0 = 150 + 40 * (row % 3)[:, None] + shapes + random.normal(0, spread, (count, 1 + points)).cumsum(axis=1)[:, 1:]
    return pd.DataFrame(f0.round(decimals)).add_prefix("f0_").assign(speaker=row % 3, tone=row % 4 + 1)


def read(table, folder):
    table.to_csv(folder / "f0.csv", index=False)
    contours = read_contours(folder / "f0.csv")
    return len(contours), [skip.reason for skip in contours.attrs["skipped"]]


@given(st.integers(0, 99), st.sampled_from([0, 1, 6]), st.sampled_from([5, 11, 30]), st.booleans())
def test_a_table_or_a_speaker_copied_whole_is_found_in_any_order(tmp_path, seed, decimals, points, is_speaker):
    table = tokens(seed, points=points, decimals=decimals)
    copy = table[table["speaker"] == 0].assign(speaker=9) if is_speaker else table
    both = pd.concat([table, copy.sample(frac=1, random_state=seed)])
    assert read(both, tmp_path) == (len(table), ["copy"] * len(copy))


@pytest.mark.parametrize(("points", "decimals", "spread"), [(3, 0, 2), (5, 0, 0.5), (11, -1, 3), (30, 0, 0.02)])
def test_tokens_that_only_look_alike_all_stay(points, decimals, spread, tmp_path):
    table = tokens(0, points=points, decimals=decimals, spread=spread, count=3000)
    assert table.duplicated().sum() > 50
    assert read(table, tmp_path) == (len(table), [])


def test_one_repeated_row_is_a_copy_and_with_another_tone_a_conflict(tmp_path):
    table = tokens(0)
    assert read(pd.concat([table, table[:1].assign(speaker=2)]), tmp_path) == (120, ["copy"])
    assert read(pd.concat([table, table[:1].assign(tone=4)]), tmp_path) == (121, ["copy with another tone (kept)"])


def test_one_table_as_csv_and_xlsx_long_and_wide(tmp_path):
    table = tokens(0, decimals=9, count=6).assign(token=range(6))
    table.to_excel(tmp_path / "f0.xlsx", index=False)
    long = pd.wide_to_long(table, "f0", "token", "point", sep="_")
    long.to_csv(tmp_path / "f0.csv", float_format="%.6f")
    contours = read_contours(tmp_path)
    assert len(contours) == 6 and "f0.xlsx, line 2, is a copy of f0.csv" in contours.attrs["skipped"][0].detail


def test_a_copied_folder_of_audio_in_another_container(tmp_path):
    for seed, name in enumerate(["an/a", "an/b", "bo/a"]):
        write_audio(tmp_path / f"{name}.wav", noise(2, seed))
        write_grid(tmp_path / f"{name}.TextGrid", {"syllables": in_a_row("ma1 ma2")})
    shutil.copytree(tmp_path / "an", tmp_path / "cy")
    write_audio(tmp_path / "cy/b.flac", soundfile.read(tmp_path / "cy/b.wav", dtype="int16")[0])
    (tmp_path / "cy/b.wav").unlink()
    write_grid(tmp_path / "cy/b.TextGrid", {"syllables": in_a_row("ma1 ma3 ma4", start=0.11)})
    corpus = load_corpus(tmp_path)
    assert corpus.syllables.query("speaker == 'cy'")["label"].tolist() == ["ma3", "ma4"]
    assert corpus.skipped["reason"].tolist() == ["copy"] * 3 + ["copy with another tone (kept)"]
    assert corpus.recordings.index.tolist() == ["an/a", "an/b", "bo/a", "cy/b"]


def test_repeated_rows_of_a_table_of_intervals_in_two_formats(tmp_path):
    write_audio(tmp_path / "a.wav")
    rows = pd.DataFrame({"file": "a", "start": [0.1, 0.3, 0.1], "end": [0.3, 0.5, 0.3], "label": ["ma1", "ma2", "ma1"]})
    rows.to_csv(tmp_path / "t.csv", index=False)
    rows.to_excel(tmp_path / "t.xlsx", index=False)
    corpus = load_corpus(tmp_path)
    assert corpus.syllables["label"].tolist() == ["ma1", "ma2"] and corpus.skipped["reason"].tolist() == ["copy"] * 4
