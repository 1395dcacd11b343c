from html import unescape

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import command_line, voice, write_audio
from tonebook.chapters.ciwgan import claims, experiment, order, report
from tonebook.chapters.verdicts import UNCLEAR
from tonebook.ciwgan.agreement import diversity


def test_a_tone_appears_when_it_stays():
    shares = {"1": [0.9, 0.9, 0.9], "4": [0.6, 0.9, 0.9], "2": [0.9, 0.1, 0.9], "3": [0.9, 0.9, 0.1]}
    rows = [("m", "r", 0, tone, step, share) for tone in shares for step, share in enumerate(shares[tone])]
    appeared = order.appearances(pd.DataFrame(rows, columns=["model", "recipe", "seed", "tone", "step", "share"]))
    assert appeared["step"].tolist() == [0, 0, 2, np.inf] and order.as_children(appeared).all()


@pytest.fixture(scope="module")
def one_tone_each(tmp_path_factory):
    """A run on four speakers who each say one tone, and a fifth who says one syllable."""
    folder = tmp_path_factory.mktemp("ciwgan")
    for speaker, (tone, count) in enumerate([(1, 8), (2, 8), (3, 8), (4, 8), (4, 1)]):
        (place := folder / "corpus" / f"s{speaker}").mkdir(parents=True)
        for number, syllable in enumerate(["ma", "la", "na", "ba", "da", "mi", "li", "ni"][:count]):
            write_audio(place / f"{syllable}{tone}.wav", voice(90 + 35 * speaker + number, 0.4))
    values = {"corpus": "corpus", "language": "cmn", "recipes": "pitch", "train_steps": 8, "vectors": 10}
    values["network"] = "{batch: 4, channels: [8, 6, 4], checkpoints: 2}"
    words = [word for pair in values.items() for word in ("-p", *pair)]
    finished = command_line("run", "ciwgan", *words, "--out", "out", cwd=folder)
    assert finished.returncode == 0, finished.stderr
    html = unescape((folder / "out/ciwgan.html").read_text("utf-8"))
    return tonebook.read_results(folder / "out/results/ciwgan"), html


def test_one_tone_a_speaker_is_no_evidence_and_thin_speakers_are_named(one_tone_each):
    (tables, provenance), html = one_tone_each
    assert tables["confounds"].set_index("features").loc["speaker", "confound"] == "complete"
    assert "no score here is evidence of tone" in html and "too few syllables to normalise: 's4'" in html
    assert provenance["models"][0]["precision"] == tables["models"]["precision"].item()
    record = tonebook.recorded("ciwgan").tables
    rule = claims.CLAIMS[2].rule
    assert rule(record).verdict != UNCLEAR == rule(record | {"confounds": tables["confounds"]}).verdict


def test_a_model_has_one_figure_for_each_measure(one_tone_each):
    tables = one_tone_each[0].tables
    measures = ["voiced_share", "adjusted_r2", "tone_agreement", "diversity"]
    assert tables["training"]["step"].tolist() == [4, 8]
    np.testing.assert_array_equal(tables["training"][measures].tail(1), tables["models"][measures])


@pytest.mark.parametrize("codes", [2, 4])
def test_earlier_checkpoints_have_enough_outputs_for_the_same_diversity(codes):
    random = np.random.default_rng(0)
    natural, said = (200 + random.normal(0, spread, (1200, 6)) for spread in (10, 3))
    whole, enough, few = (
        np.mean([diversity(natural, said[: codes * vectors], seed=seed) for seed in range(5)])
        for vectors in (300, experiment.enough_vectors(300, codes), 50)
    )
    assert enough == pytest.approx(whole, abs=0.03) and few > whole + 0.1


def test_the_answer_says_that_pitch_is_its_clusters(monkeypatch):
    tables, said = tonebook.recorded("ciwgan").tables, []
    monkeypatch.setattr(report.page, "say", said.append)
    report.show_answer(tables["models"], tables["natural"])
    assert all(words in said[0] for words in ("No generator", "reaches 90%", "88% to 95%", "it scores 76%"))
    assert "clusters that alone score 89%" in claims.CLAIMS[1].rule(tables).measured
