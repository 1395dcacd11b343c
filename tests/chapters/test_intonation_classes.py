"""The chapter on a user's own folder, and what is concluded from its records."""

import shutil

import pandas as pd
import pytest

import tonebook
from support import run_chapter
from tonebook.chapters.intonation_classes.claims import CLAIMS
from tonebook.project import ROOT


def test_it_takes_a_folder_writes_its_classes_back_and_keeps_the_words_private(tmp_path):
    for speaker, prompts in {"an": "vm-*", "passer-by": "agent-pass.*"}.items():
        (tmp_path / "mine" / speaker).mkdir(parents=True)
        for file in (ROOT / "book/sample/english").glob(prompts):
            shutil.copy(file, tmp_path / "mine" / speaker)
    markup, results = run_chapter(
        "intonation_classes", tmp_path, corpus="mine", language="eng", splits=3, text_model=""
    )
    tables = tonebook.read_results(results).tables
    assert list(tables["prediction"]) == ["classifier", "feature_pool", "accuracy", "ci_low", "ci_high"]
    for prefix in ("", "local_"):
        floor = tables[f"{prefix}prediction"].query("classifier == 'majority'")["accuracy"].item()
        assert tables[f"{prefix}confounds"]["accuracy"][0] == pytest.approx(floor, abs=0.01)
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


def test_a_small_corpus_refutes_nothing_and_a_confounded_one_tests_nothing():
    tables, accuracy = tonebook.recorded("intonation_classes").tables, CLAIMS[0].rule
    verdicts = [accuracy(tables | {"global_classes": pd.DataFrame({"phrases": [n]})}).verdict for n in (420, 708)]
    assert verdicts == ["inconclusive", "does not hold"]
    by_speaker = pd.DataFrame({"speaker": list("abc") * 20, "label": ["g1", "g2", "g3"] * 20})
    assert accuracy(tables | {"confounds": tonebook.check_confounds(by_speaker, target="label")}) is None
