"""The chapter on a user's own folder, and what is concluded from its records."""

import shutil

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import run_chapter
from tonebook.chapters.intonation_classes.claims import CLAIMS
from tonebook.chapters.intonation_classes.control import has_passed, is_final, positive_control
from tonebook.project import ROOT


def test_it_takes_a_folder_writes_its_classes_back_and_keeps_the_words_private(tmp_path):
    for speaker, prompts in {"an": "vm-*", "passer-by": "agent-pass.*"}.items():
        (tmp_path / "mine" / speaker).mkdir(parents=True)
        for file in (ROOT / "book/sample/english").glob(prompts):
            shutil.copy(file, tmp_path / "mine" / speaker)
    markup, results = run_chapter(
        "intonation_classes", tmp_path, corpus="mine", language="eng", splits=3, text_model="", paper_design=True
    )
    tables = tonebook.read_results(results).tables
    assert list(tables["prediction"]) == ["classifier", "feature_pool", "accuracy", "ci_low", "ci_high"]
    for prefix in ("", "local_"):
        floor = tables[f"{prefix}prediction"].query("classifier == 'majority'")["accuracy"].item()
        assert tables[f"{prefix}confounds"]["accuracy"][0] == pytest.approx(floor, abs=0.01)
    random = tables["designs"].query("labels == 'random' and classifier == 'network'").set_index("feature_pool")
    assert random["gain"]["POS and length"] < 0.05 < 0.15 < random["gain"]["POS and length, leaked"]
    assert random["words"].tolist() == pytest.approx([2.64, 2.64], abs=0.02)
    assert tables["thin_speakers"]["speaker"].tolist() == ["passer-by"] and "passer-by" in markup
    assert len(list(results.glob("textgrids/an/*.TextGrid"))) == len(list(tmp_path.glob("mine/an/*.ogg"))) > 20
    assert "HanTa" in markup and "<audio" not in markup
    figure = (tmp_path / "out/figures/intonation_classes/example.svg").read_text(encoding="utf-8")
    assert ">l1<" in figure and "ˈ" not in figure


@pytest.mark.parametrize("run", ["german", "english"])
@pytest.mark.parametrize(
    ("level", "scores", "size"), [("global", "prediction", "phrases"), ("local", "local_prediction", "segments")]
)
def test_the_recorded_majority_is_the_share_of_the_largest_class(run, level, scores, size):
    tables = tonebook.recorded("intonation_classes", run).tables
    sizes = tables[f"{level}_classes"].groupby("label")[size].first()
    majority = tables[scores].query("classifier == 'majority'")["accuracy"].item()
    assert majority == pytest.approx(sizes.max() / sizes.sum(), abs=0.015)


def test_a_phrase_is_final_at_its_speakers_end_or_before_a_long_silence():
    phrases = pd.DataFrame({"recording": list("aaaab"), "speaker": "s", "start": [0, 1.2, 3.2, 4.2, 0]})
    assert is_final(phrases.assign(end=phrases["start"] + 1)).tolist() == [False, True, False, True, True]


@pytest.mark.parametrize("planted", ["global class", "POS"])
def test_the_control_finds_what_is_planted_and_nothing_else(planted):
    random = np.random.default_rng(0)
    final, noise = random.random((2, 120)) < 0.4
    marks = {name: np.where(final if name == planted else noise, "A", "B") for name in ("global class", "POS")}
    phrases = pd.DataFrame({"final": final, "label": pd.Categorical(marks["global class"])})
    phrases["tags"] = [(str(tag),) for tag in marks["POS"]]
    control = positive_control(phrases, tonebook.NgramBayes(), seed=0)
    assert control.query("passed")["evidence"].tolist() == [planted] and not has_passed(control)
    assert not has_passed(positive_control(phrases.assign(final=True), tonebook.NgramBayes(), seed=0))


def test_without_the_control_a_null_is_not_tested():
    tables = tonebook.recorded("intonation_classes").tables
    for control in (tables["control"].assign(passed=[True, False]), tables["control"][:0]):
        assert {claim.rule(tables | {"control": control}).verdict for claim in CLAIMS[:6]} == {"not tested"}


VERDICTS = [(0.1, "holds"), (0, "inconclusive"), (-0.1, "does not hold")]


@pytest.mark.parametrize(("gain", "verdict"), VERDICTS)
def test_resets_are_judged_by_the_gain_over_register_whatever_r_is(gain, verdict):
    tables = tonebook.recorded("intonation_classes").tables
    planted = tables["resets"].assign(r=0.9, gain=gain, ci_low=gain - 0.02, ci_high=gain + 0.02)
    assert CLAIMS[6].rule(tables | {"resets": planted}).verdict == verdict


@pytest.mark.parametrize(("sign", "verdict"), VERDICTS)
def test_the_papers_own_scores_hold_and_their_mirror_image_does_not(sign, verdict):
    scores = pd.read_csv(ROOT / "book/published/reichel_accuracy.csv").merge(
        pd.Series(range(30), name="split"), "cross"
    )
    noise = pd.Series(np.random.default_rng(0).normal(0, 0.005, len(scores)))
    noise -= noise.groupby([scores["classifier"], scores["feature_pool"]]).transform("mean")
    scores = scores.assign(accuracy=0.646 + sign * (scores["published"] - 0.5) * 5 + noise / 5, test_share=0.2)
    planted = dict(zip(("prediction", "significance"), tonebook.compare_predictions(scores), strict=True))
    tables = tonebook.recorded("intonation_classes").tables | planted
    assert [claim.rule(tables).verdict for claim in CLAIMS[:6]] == [verdict] * 6


def test_a_small_corpus_refutes_nothing_and_a_confounded_one_tests_nothing():
    tables, accuracy = tonebook.recorded("intonation_classes").tables, CLAIMS[0].rule
    verdicts = [accuracy(tables | {"global_classes": pd.DataFrame({"phrases": [n]})}).verdict for n in (420, 708)]
    assert verdicts == ["inconclusive", "does not hold"]
    by_speaker = pd.DataFrame({"speaker": list("abc") * 20, "label": ["g1", "g2", "g3"] * 20})
    assert (
        accuracy(tables | {"confounds": tonebook.check_confounds(by_speaker, target="label")}).verdict == "not tested"
    )
