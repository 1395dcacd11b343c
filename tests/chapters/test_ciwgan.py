from html import unescape
from itertools import product

import numpy as np
import pandas as pd
import pytest
from planted_tones import TINY, planted

import tonebook
from support import command_line, voice, write_audio
from tonebook.chapters.ciwgan import claims, experiment, order, report
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED
from tonebook.ciwgan.agreement import diversity
from tonebook.runner.profiles import runs_of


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
    rule = claims.CLAIMS[1].rule
    assert rule(planted_run()).verdict == HOLDS
    assert rule(planted_run() | {"confounds": tables["confounds"]}).verdict == UNTESTED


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


def test_the_answer_says_which_targets_were_met(monkeypatch):
    monkeypatch.setattr(report.page, "say", (said := []).append)
    models = pd.DataFrame({"tone_agreement": [0.6, 0.7, 0.9], "agreement_at_one": [0.5, 0.6, 0.9]})
    report.show_answer(models.assign(lenient_agreement=0.9), pd.DataFrame({"kmeans_agreement": [0.88]}))
    assert all(words in said[0] for words in ("70% (60% to 90%)", "That meets", "60% (50% to 90%), which misses"))


def planted_run(male=(), others=(), *, rate=16_000, flat=0.25, natural_r2=0.4, r=(0.3, 0.1, 0), lead=0.3):
    """By default, tables in which every claim holds."""
    usual = {"recipe": "paper", "seed": range(3), "steps": 20_000, "width": 128, "difference_p": 0.0005}
    usual |= {"voiced_share": 1, "heard_share": 0.8, "tone_agreement": 0.7, "tones_in_means": 4, "adjusted_r2": 0.2}
    changes = {"male": dict(male)} | dict.fromkeys(["female", "all"], {"adjusted_r2": 0.02} | dict(others))
    rows = [(tone, seed, 0.3 + lead * (tone in "14")) for tone in "1234" for seed in range(3)]
    layers = [pd.DataFrame({"seed": range(3), "sample_rate": 4000 // 4**back, "r": r[back]}) for back in range(3)]
    return {
        "models": pd.concat([pd.DataFrame(usual | own).assign(model=name) for name, own in changes.items()]),
        "natural": pd.DataFrame({"model": list(changes), "sample_rate": rate, "adjusted_r2": natural_r2}),
        "natural_contours": pd.DataFrame(product(changes, "1234"), columns=["model", "label"]),
        "controls": pd.DataFrame(
            [(name, *each) for name in changes for each in (("flat", flat), ("natural", 0.9))],
            columns=["model", "control", "tone_agreement"],
        ),
        "tones": pd.DataFrame(rows, columns=["tone", "seed", "share"]).assign(model="all", step=20_000),
        "layers": pd.concat(layers).assign(model="male"),
    }


def test_every_claim_can_hold():
    assert {claim.rule(planted_run()).verdict for claim in claims.CLAIMS} == {HOLDS}


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({"male": {"difference_p": 0.5}, "others": {"difference_p": 0.5}}, {0: FAILS}),
        ({"male": {"difference_p": 0.5}}, {0: UNCLEAR}),
        ({"male": {"tones_in_means": 3}}, {1: FAILS, 3: UNTESTED}),
        ({"male": {"adjusted_r2": [0.01, 0.2, 0.39]}}, {1: UNCLEAR, 3: UNTESTED, 4: UNCLEAR, 5: UNCLEAR}),
        ({"male": {"tone_agreement": 0.3}}, {1: HOLDS, 2: FAILS}),
        ({"male": {"tone_agreement": [0.3, 0.5, 0.7]}}, {2: UNCLEAR}),
        ({"male": {"heard_share": 0.4}}, {1: HOLDS, 2: UNTESTED}),
        ({"male": {"voiced_share": 0.4}}, {1: UNTESTED}),
        ({"others": {"adjusted_r2": 0.5}}, {3: FAILS, 4: FAILS, 5: FAILS}),
        ({"others": {"adjusted_r2": [0.02, 0.02, 0.2]}}, {3: UNCLEAR}),
        ({"flat": 0.75}, {1: HOLDS, 2: UNTESTED, 6: UNTESTED}),
        ({"rate": 1600}, dict.fromkeys(range(1, 7), UNTESTED)),
        ({"male": {"steps": 2400}}, {1: UNTESTED}),
        ({"lead": -0.2}, {6: FAILS}),
        ({"lead": 0}, {6: UNCLEAR}),
        ({"r": (-0.1, -0.1, 0.3)}, dict.fromkeys([7, 8, 9], FAILS)),
        ({"r": [[-0.3, 0, 0.3]] * 3}, dict.fromkeys([7, 8, 9], UNCLEAR)),
    ],
)
def test_a_verdict_follows_its_tables(changes, verdicts):
    assert {number: claims.CLAIMS[number].rule(planted_run(**changes)).verdict for number in verdicts} == verdicts


def test_no_claim_is_tested_where_each_speaker_says_one_tone():
    confounds = tonebook.check_confounds(pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("1234") * 10}))
    assert {claim.rule(planted_run() | {"confounds": confounds}).verdict for claim in claims.CLAIMS} == {UNTESTED}


def test_a_folder_of_generators_serves_the_trials_that_it_holds(tmp_path):
    clips, settings = {"all": planted()}, TINY | {"steps": 4}
    with pytest.raises(tonebook.InputError, match="holds no generators"):
        experiment.plan(clips, {"plain": {}}, [0], settings, generators=str(tmp_path))
    gan = tonebook.train_ciwgan(clips["all"], recipe="guided", q_noise=0.2, **settings)
    experiment.save_generators([gan._replace(device="cuda", recipe="a/b")], tmp_path)
    trials = {"sharp": {"recipe": "guided", "q_noise": "0.2"}, "plain": {"recipe": "guided"}}
    plan = experiment.plan(clips, trials, [0], settings, generators=str(tmp_path))
    taken, trained = (tonebook.train_ciwgan(clips[voice], **options) for voice, _, options in plan)
    assert taken.log.empty and taken.device == "cuda" and len(trained.log) == 2


@pytest.mark.parametrize("run", runs_of("open", "ciwgan"))
def test_the_record_passes_its_controls_and_names_devices_but_no_folder(run):
    tables, provenance = tonebook.recorded("ciwgan", run)
    assert not claims.failed_controls(tables["controls"]) and provenance["parameters"]["generators"] == ""
    assert [model["device"] for model in provenance["models"]] == tables["models"]["device"].tolist()
