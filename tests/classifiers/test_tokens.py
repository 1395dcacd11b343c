import numpy as np
import pytest

import tonebook
from planted import POINTS, SHAPES, TIME, contours, prepared
from tonebook import InputError
from tonebook.chapters.chokri_classifiers.token_files import cleaning_counts, omitted


def test_cleaning_is_counted_by_tone_and_deletes_no_creak():
    table = contours(SHAPES | {"mid": 0 * TIME, "fall": 3 - 6 * TIME})
    creaky = table.index[table["tone"] == "low"]
    table.loc[creaky, POINTS[-2:]] /= 4
    table.loc[0, POINTS[-3:]] = table.loc[0, POINTS[-4]] / 2
    table.loc[creaky[:3], POINTS] = np.nan
    table.loc[[1, 2], "tone"] = "rare"
    table.loc[(table["tone"] == "mid") & (table["speaker"] != "s0"), "tone"] = None
    cleaning = cleaning_counts(tonebook.clean_contours(table)).set_index("tone")
    assert cleaning.loc["low"].to_dict() == {"tokens": 48, "unvoiced": 3, "repaired": 0, "clipped": 45}
    assert cleaning.loc["high", "repaired"] == 1 and cleaning.loc["(none)", "tokens"] == 36
    groups, left_out = tonebook.group_tokens(prepared(table))
    assert len(groups.query("group == 'all' and tone == 'low'")) == 45
    assert list(groups["group"].unique()) == ["women", "men", "all"]
    reasons = dict(left_out.query("group == 'all'")[["tone", "reason"]].to_numpy())
    assert reasons == {"rare": "fewer than 10 tokens", "mid": "only one speaker"}


def test_a_table_in_semitones_gives_the_same_tokens():
    table = contours()
    table.loc[0, POINTS[-3:]] /= 2
    in_semitones = table.assign(**12 * np.log2(table[POINTS] / 100), f0_unit="semitones")
    np.testing.assert_allclose(prepared(in_semitones)[POINTS], prepared(table)[POINTS], atol=1e-9)


@pytest.mark.parametrize(("column", "value"), [("word", None), ("speaker", None), ("speaker", "once"), ("sex", None)])
def test_one_odd_row_changes_no_method_and_is_listed(column, value):
    table = contours(speakers=1, repeats=3)
    table.loc[4, column] = value
    tokens = prepared(table)
    groups, _ = tonebook.group_tokens(tokens)
    assert set(groups["group"]) == {"all"} and len(groups) == len(table) - (column != "sex")
    assert set(tonebook.predict_tones(groups)["held_out"]) == set(tonebook.pair_tests(groups)["permuted"]) == {"word"}
    assert omitted(tokens)["first"].tolist() == ["line 4"] * (column != "sex")


@pytest.mark.parametrize("slips", [0, 1])
def test_one_tone_a_speaker_gets_no_score(slips):
    table = contours({"a": 0 * TIME}, speakers=6, repeats=4)
    table["tone"] = table["sex"].where(table.groupby("speaker").cumcount() >= slips, "male")
    assert tonebook.group_tokens(prepared(table))[0].empty
    with pytest.raises(InputError, match="only one tone"):
        tonebook.classify(prepared(table), features="height and direction")


def test_one_tone_is_explained():
    with pytest.raises(InputError, match="needs two tones.*high: 48"):
        tonebook.group_tokens(prepared(contours({"high": 0 * TIME})))


def test_any_column_makes_groups_and_numbers_split_at_their_median():
    table = contours(speakers=6)
    table["age"] = (20 + 10 * table["speaker"].str[1].astype(int)).astype("str")
    groups, _ = tonebook.group_tokens(prepared(table), by="age")
    assert groups.groupby("group")["speaker"].nunique().to_dict() == {"age ≤ 45": 3, "age > 45": 3, "all": 6}
    with pytest.raises(InputError, match="no column 'aeg'. Did you mean 'age'"):
        tonebook.group_tokens(prepared(table), by="aeg")


def test_where_keeps_drops_and_refuses_a_misspelling():
    table = contours()
    where = {"tone": ["high", "low"], "speaker": ["not s0", "not s1"], "line": [">= 5", "< 60"]}
    expected = table.query("tone != 'rise' and speaker in ('s2', 's3') and 5 <= line < 60")
    assert tonebook.select_tokens(table, where=where).equals(expected)
    with pytest.raises(InputError, match="No token has speaker 's9'"):
        tonebook.select_tokens(table, where={"speaker": "not s9"})


def test_chao_numbers_of_planted_mandarin():
    levels = {"1": [5, 5], "2": [2.8, 5.2], "3": [2.5, 0.9, 0.9, 5], "4": [5.5, 0.5]}
    shapes = {tone: 2 * np.interp(TIME, np.linspace(0, 1, len(each)), each) for tone, each in levels.items()}
    numbers = tonebook.chao_numbers(contours(shapes, word_effect=0, noise=0.1))
    assert numbers["chao"].tolist() == ["55", "35", "214", "51"]
