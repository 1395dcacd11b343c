import pytest

from tonebook import InputError
from tonebook.runner.parameters import validate
from tonebook.runner.profiles import parameters_for
from tonebook.runner.sources import chapter_names, declared


@pytest.mark.parametrize("chapter", chapter_names())
def test_defaults_and_profiles_are_valid(chapter):
    defaults = {name: parameter.default for name, parameter in declared(chapter).items()}
    assert validate(chapter, defaults) == defaults and {"corpus", "language", "seed"} <= defaults.keys()
    assert all(parameter.meaning.endswith(".") for parameter in declared(chapter).values())
    assert parameters_for(chapter, "quick", {}) == {}
    assert parameters_for(chapter, "open", {}) != parameters_for(chapter, "paper", {})


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("alphas", "[1, 2.5]", [1, 2.5]),
        ("alphas", 3, [3]),
        ("hold_out", "speaker", ["speaker"]),
        ("exclude", 5, ["5"]),
        ("tone_map", "{01: 2}", {"01": "2"}),
        ("tone_map", {1: 2}, {"1": "2"}),
        ("models", "a/b", {"a/b": "unstated"}),
        ("pattern", "{speaker}_{label}", "{speaker}_{label}"),
        ("corpus", 2024, "2024"),
        ("sandhi", "false", False),
        ("vietnamese_tones", "6", 6),
    ],
)
def test_values_arrive_as_their_type(name, given, expected):
    assert validate("tone_encoding", {name: given}) == {name: expected}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"repeets": 2}, "Did you mean 'repeats'"),
        ({"seed": "many"}, "'seed' is 'many'.*integer"),
        ({"seed": 1.5}, "integer"),
        ({"seed": True}, "type int"),
        ({"repeats": 0}, "greater than or equal to 1"),
        ({"protocol": "publshed"}, "'nested' or 'published'"),
        ({"alphas": "[1,"}, "brackets"),
        ({"protocol": "published", "hold_out": "speaker"}, "use protocol nested"),
        ({"models": []}, "at least 1"),
        ({"language": "mandrin"}, "Did you mean 'mandarin'"),
    ],
)
def test_a_bad_parameter_is_explained(given, message):
    with pytest.raises(InputError, match=message):
        validate("tone_encoding", given)
