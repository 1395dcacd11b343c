from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import tonebook
from planted import POINTS, TIME, contours, prepared

SAME = {"a": 0 * TIME, "b": 0 * TIME}


def minimal_set(shapes, **design):
    return contours(shapes, words=1, word_effect=0, **design).assign(word="ma")


def null_tokens(unit, seed):
    """No difference of tone. Where speakers are permuted, each has a habit of their own with each tone."""
    if unit == "word":
        return contours(SAME, speakers=2, repeats=1, word_effect=1, seed=seed)
    table = minimal_set(SAME, speakers=8 if unit == "speaker" else 2, repeats=4, seed=seed)
    habit = table.groupby(["speaker", "tone"] if unit == "speaker" else "speaker").ngroup()
    table[POINTS] *= np.random.default_rng(seed).lognormal(0, 0.1, (16, 11))[habit]
    return table


@pytest.mark.parametrize("unit", ["word", "speaker", "token"])
def test_each_test_keeps_its_level(unit):
    tests = [tonebook.pair_tests(null_tokens(unit, seed)).iloc[0] for seed in range(100)]
    p_values = np.array([test["p"] for test in tests])
    assert {test["permuted"] for test in tests} == {unit}
    assert (p_values < 0.05).sum() <= 10 and 0.4 < p_values.mean() < 0.6


def test_the_p_value_is_scipys():
    table = contours(SAME, speakers=1, repeats=1, word_effect=1)
    values = table[POINTS].to_numpy()
    expected = stats.permutation_test(
        (range(6), range(6, 12)),
        lambda a, b: np.linalg.norm(values[a].mean(0) - values[b].mean(0)),
        alternative="greater",
    )
    assert tonebook.pair_tests(table)["p"].item() == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("speakers", "repeats", "unit"), [(10, 1, "speaker"), (2, 5, "token"), (1, 8, "token")])
def test_one_syllable_in_five_tones_is_tested_within_speakers(speakers, repeats, unit):
    shapes = {str(tone): 2 * tone + 0 * TIME for tone in range(5)}
    pairs = tonebook.pair_tests(prepared(minimal_set(shapes, speakers=speakers, repeats=repeats)))
    assert set(pairs["permuted"]) == {unit} and pairs["verdict"].tolist() == ["distinct"] * 10


@pytest.mark.parametrize(("tones", "words"), [(2, 4), (4, 5), (7, 6), (8, 7)])
def test_the_manuals_numbers_of_words_are_the_fewest_that_can_do(tones, words):
    shapes = {str(tone): 2 * tone + 0 * TIME for tone in range(tones)}
    for count, verdict in ((words, "distinct"), (words - 1, "too few words")):
        table = contours(shapes, speakers=1, words=count, repeats=1)
        assert set(tonebook.pair_tests(table)["verdict"]) == {verdict}


def test_one_token_without_a_word_changes_nothing_and_is_named(caplog):
    table = contours(SAME, word_effect=1)
    table.loc[7, "word"] = None
    test = tonebook.pair_tests(prepared(table)).iloc[0]
    assert (test["permuted"], test["items"], test["verdict"]) == ("word", 12, "not shown") and "line 7" in caplog.text
    assert set(tonebook.predict_tones(prepared(table.query("speaker == 's3'")))["held_out"]) == {"word"}


def test_tones_that_no_speaker_shares_are_not_compared():
    table = contours({name: TIME * number for number, name in enumerate("abcd")})
    table = table[table["tone"].isin(["a", "b"]) == (table["sex"] == "male")]
    verdicts = tonebook.pair_tests(prepared(table)).set_index(["first", "second"])["verdict"]
    untested = set(combinations("abcd", 2)) - {("a", "b"), ("c", "d")}
    assert set(verdicts.index[verdicts == "no speaker says both"]) == untested


def test_a_planted_duration_cue_is_found_though_one_row_lacks_it():
    tokens, random = prepared(contours()), np.random.default_rng(0)
    tokens["duration"] = 0.2 + 0.06 * (tokens["tone"] == "low") + random.normal(0, 0.02, len(tokens))
    tokens["intensity"] = 60 + 10 * (tokens["speaker"] == "s1") + random.normal(0, 2, len(tokens))
    tokens.loc[0, "duration"], tokens.loc[1, "word"] = np.nan, None
    cues = tonebook.cue_tests(tokens).set_index(["cue", "tone"])
    assert cues.loc[("duration", "low"), "relative_mean"] == pytest.approx(40, abs=6) and set(cues["permuted"]) == {
        "word"
    }
    assert cues.loc[("duration", "low"), "p"] < 0.01 < cues.loc[("intensity", "low"), "p"]
