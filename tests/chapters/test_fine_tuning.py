import re

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import save_tiny_model, tables_of
from tonebook.chapters.fine_tuning.check import check_learning
from tonebook.chapters.fine_tuning.claims import CLAIMS
from tonebook.project import ROOT
from tonebook.runner.parameters import merged, validate
from tonebook.runner.sources import declared
from tonebook.training.fine_tuning import FineTuning

MANDARIN, ENGLISH, VIETNAMESE, TARGETS = CLAIMS


def test_the_chapter_on_a_users_folder(recordings, tiny_models, tmp_path):
    parent, other = str(tiny_models["wav2vec2"]), str(save_tiny_model("wav2vec2", tmp_path / "other", seed=1))
    parameters = {"corpus": str(recordings), "language": "cmn", "model": parent, "repeats": 1, "seeds": 2}
    parameters |= {"fine_tuning": "{steps: 3, trained_layers: 1}", "pairs": [[parent, other]]}
    parameters |= {"other_corpus": "sample-english", "miniature_fine_tuning": {"steps": 2, "batch": 1}}
    parameters["pretraining"] = {"steps": 2, "layers": 1, "width": 32, "channels": 16, "batch": 1, "checkpoints": 1}
    tables = tables_of("fine_tuning", parameters, tmp_path)
    effects = tables["effects"]
    assert list(effects)[:7] == ["pair", "layer", "before", "after", "difference", "ci_low", "ci_high"]
    assert effects.groupby("source")["pair"].nunique().to_dict() == {"given": 1, "trained": 3, "scratch": 2}
    assert (effects.query("source == 'trained' and layer < 2")["difference"] == 0).all()
    assert effects["difference"].tolist() == pytest.approx((effects["after"] - effects["before"]).tolist(), abs=1e-5)
    assert tables["training"]["tone_error_rate"].isna().tolist() == [True, False] * 2
    assert tables["by_seed"].query("kind == 'targets'")["tested"].sum() == tables["design"]["tested"].item()
    assert {"majority class", "speaker", "segments"} < set(tables["confounds"]["features"])
    page = (tmp_path / "fine_tuning.ipynb").read_text("utf-8")
    assert page.count("The check fails: held-out tone errors are") == 2 and "explanation is not tested here" in page


def test_the_chapter_trains_a_whole_whisper(recordings, tiny_models, tmp_path):
    parameters = {"corpus": str(recordings), "language": "cmn", "model": str(tiny_models["whisper"])}
    effects = tables_of("fine_tuning", parameters | {"fine_tuning": "{steps: 3, learning_rate: 0.1}"}, tmp_path)[
        "effects"
    ]
    assert effects["layer"].tolist() == [0, 1, 2] * 3 and effects.query("layer == 0")["difference"].any()
    assert "Every layer is trained." in (tmp_path / "fine_tuning.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("language", "rates", "passed"),
    [
        ("cmn", [0.3], True),
        ("cmn", [0.1, 0.31], False),
        ("vie", [0.4], True),
        (None, [0.41], False),
        ("cmn", [], False),
    ],
)
def test_every_seed_must_learn_its_tones(language, rates, passed):
    runs = pd.DataFrame({"tone_error_rate": [np.nan, *rates], "letter_error_rate": 0.5})
    assert check_learning(runs, language).passed == passed
    assert not check_learning(runs, language, letters=True).passed


@pytest.fixture
def clear_gain():
    """The record, had every tonal fine-tuning gained clearly and every other lost."""
    tables = tonebook.recorded("fine_tuning").tables
    gain = np.where(tables["effects"]["kind"] == "non-tonal", -0.2, 0.2)
    effects = tables["effects"].assign(difference=gain, ci_low=gain - 0.05, ci_high=gain + 0.05)
    return tables | {"effects": effects}


def with_errors(tables, rate):
    rates = ["letter_error_rate", "tone_error_rate"]
    return tables | {
        name: tables[name].assign(**tables[name][rates] * 0 + rate) for name in ("training", "miniature_training")
    }


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:25])
def test_a_claim_is_tested_only_if_the_targets_were_learnt_and_tone_is_not_confounded(claim, clear_gain):
    untested = claim.rule(with_errors(clear_gain, 0.55))
    assert untested.verdict == "not tested" and "55.0%, where the limit is 30%" in untested.check
    assert claim.rule(learnt := with_errors(clear_gain, 0.2)).verdict == "holds"
    one_tone_each = tonebook.check_confounds(pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("1234") * 10}))
    assert claim.rule(learnt | {"confounds": one_tone_each}).verdict == "not tested"


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:25])
@pytest.mark.parametrize(("factor", "expected"), [(-1, "does not hold"), (0, "inconclusive")])
def test_a_claim_follows_the_sign_of_the_effect(claim, factor, expected, clear_gain):
    gain = factor * clear_gain["effects"]["difference"]
    effects = clear_gain["effects"].assign(difference=gain, ci_low=gain - 0.05, ci_high=gain + 0.05)
    assert claim.rule(with_errors(clear_gain, 0.2) | {"effects": effects}).verdict == expected


def test_each_language_is_judged_in_its_own_published_model(clear_gain):
    models = ["kehanlu/mandarin-wav2vec2-aishell1", "nguyenvulebinh/wav2vec2-base-vi-vlsp2020"]
    given = pd.DataFrame({"pair": [f"parent → {model}" for model in models], "kind": "tonal", "source": "given"})
    given = given.assign(difference=[0.2, -0.2], ci_low=[0.1, -0.3], ci_high=[0.3, -0.1])
    tables = with_errors(clear_gain, 0.55) | {"effects": pd.concat([given, clear_gain["effects"]], ignore_index=True)}
    assert MANDARIN.rule(tables).verdict == "holds"  # The failed miniature has no say.
    assert MANDARIN.rule(tables | {"corpus": tables["corpus"].assign(language="vie")}).verdict == "does not hold"


def test_what_to_try_keeps_the_chapters_batch():
    defaults = {name: each.default for name, each in declared("fine_tuning").items()}
    lines = re.findall(r"-p fine_tuning '(.*?)'", (ROOT / "notebooks/fine_tuning.py").read_text("utf-8"))
    given = [merged(defaults, validate("fine_tuning", {"fine_tuning": line}))["fine_tuning"] for line in lines]
    assert given and all(FineTuning.of(settings).batch == 1 for settings in given)


def test_the_chapter_on_ready_made_pairs_alone(recordings, tmp_path):
    models = [str(save_tiny_model("wav2vec2", tmp_path / str(seed) / "model", seed=seed)) for seed in range(2)]
    parameters = {"corpus": str(recordings), "language": "cmn", "protocol": "published", "encoding": "published"}
    pairs = [[*models, "tonal"], [*reversed(models), "non-tonal"]]
    tables = tables_of("fine_tuning", parameters | {"model": "", "pairs": pairs}, tmp_path / "out")
    forth, back = (rows["difference"].to_numpy() for _, rows in tables["effects"].groupby("pair"))
    assert forth.any() and forth == pytest.approx(-back)
    assert VIETNAMESE.rule(tables).verdict != "not tested" and TARGETS.rule(tables) is None
