import inspect

import pytest

import tonebook
from tonebook import InputError
from tonebook.runner.parameters import validate
from tonebook.runner.profiles import parameters_for, runs_of
from tonebook.runner.sources import chapter_names, corpus_parameters, declared


@pytest.mark.parametrize("chapter", chapter_names())
def test_defaults_and_profiles_are_valid(chapter):
    defaults = {name: parameter.default for name, parameter in declared(chapter).items()}
    assert validate(chapter, defaults) == defaults and {"corpus", "language", "seed"} <= defaults.keys()
    assert all(parameter.meaning.endswith(".") for parameter in declared(chapter).values())
    assert parameters_for(chapter, "quick", {}) == {}
    assert parameters_for(chapter, "open", {}) != parameters_for(chapter, "paper", {})
    assert all(parameters_for(chapter, f"open/{run}", {}) for run in runs_of("open", chapter))
    assert corpus_parameters().items() <= declared(chapter).items()


def test_every_corpus_parameter_is_an_option_of_load_corpus():
    assert set(corpus_parameters()) <= set(inspect.signature(tonebook.load_corpus).parameters)


def test_settings_add_to_the_chapters_and_the_profiles_and_other_mappings_replace_them():
    given = {"fine_tuning": "{steps: 9}"}
    assert parameters_for("fine_tuning", "quick", given)["fine_tuning"].items() > {"steps": 9, "checkpoints": 6}.items()
    given = {"pretraining": "{steps: 9}"}
    assert parameters_for("learning_trajectories", "open", given)["pretraining"] == {"steps": 9, "checkpoints": 7}
    assert parameters_for("tone_encoding", "paper", {"models": "a/b"})["models"] == {"a/b": "unstated"}


def test_a_profile_has_several_runs_of_a_chapter():
    corpora = [parameters_for("tone_encoding", profile, {})["corpus"] for profile in ("open", "open/vietnamese")]
    assert corpora == ["common-voice-zh-large", "common-voice-vi"]
    with pytest.raises(InputError, match="Did you mean 'vietnamese'"):
        parameters_for("tone_encoding", "open/vietnam", {})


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
        ({"second_corpus": "x"}, "Run the chapter again"),
        ({"exclude": "[" * 500 + "]" * 500}, "nested over"),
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
