"""The chapter's comparisons, and the chapter from end to end on a user's own folder and a tiny model."""

import json

import jupytext
import numpy as np
import pandas as pd
import papermill
import pytest
from sklearn.linear_model import LogisticRegression

import tonebook
from support import command_line, run_chapter
from tonebook.chapters.tone_encoding import comparisons, cue_report, report, sandhi
from tonebook.chapters.tone_encoding.claims import CLAIMS
from tonebook.probing.layers import Predictions
from tonebook.runner.sources import source_of


def test_the_orderings_recover_what_was_planted():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"segments": random.integers(40, size=600), "tone": random.integers(4, size=600)})
    strengths = {"tonal": [2, 6, 6], "non-tonal": [2, 3, 0], "F0": [1], "MFCC": [0.5]}
    signal = np.eye(8)[table["tone"]][:, None]
    features = {name: random.normal(signal * np.array(each)[:, None]) for name, each in strengths.items()}
    kinds = pd.DataFrame({"features": list(features), "kind": ["tonal", "non-tonal", "acoustic", "acoustic"]})
    splits = tonebook.group_splits(table, repeats=1)
    probes = tonebook.fit_probes(features, splits)
    found = comparisons.judge_orderings(comparisons.papers_orderings(probes, kinds), tonebook.check_confounds(table))
    verdicts = found.groupby("claim")["verdict"].first()
    assert verdicts["Tonal models drop less"] == "holds" and verdicts["Every layer beats F0"] == "does not hold"
    assert probes.confusions().groupby(["features", "actual"])["share"].sum().round(6).eq(1).all()
    shuffled = tonebook.fit_probes(features["tonal"], splits.shuffled()).best_layers()
    assert shuffled["accuracy"][0] == pytest.approx(0.25, abs=0.06)


def test_nothing_is_tested_where_each_speaker_says_one_tone():
    tables = tonebook.recorded("tone_encoding").tables
    confounds = tonebook.check_confounds(pd.DataFrame({"speaker": list("ab") * 20, "tone": list("12") * 20}))
    assert set(comparisons.judge_orderings(tables["comparisons"], confounds)["verdict"]) == {"not tested"}
    assert CLAIMS[0].rule(tables).verdict == "holds"
    found = [claim.rule(tables | {"confounds": confounds}) for claim in CLAIMS]
    assert {each.verdict for each in found if each} == {"not tested"}


@pytest.mark.parametrize(
    ("lead", "reach", "of_a_lead", "of_no_difference"),
    [
        (0.1, 0.01, "holds", "does not hold"),
        (-0.1, 0.01, "does not hold", "does not hold"),
        (0, 0.01, "inconclusive", "holds"),
        (0, 0.1, "inconclusive", "inconclusive"),
    ],
)
def test_each_claim_follows_a_planted_lead(lead, reach, of_a_lead, of_no_difference):
    def scores(names, leads):
        accuracy = 0.5 + lead * np.array(leads)
        return pd.DataFrame(
            {"features": names, "accuracy": accuracy, "ci_low": accuracy - reach, "ci_high": accuracy + reach}
        )

    tonal = ["kehanlu/mandarin-wav2vec2", "wcfr/wav2vec2-conformer-rel-pos-base-cantonese"]
    models, tables = ["facebook/wav2vec2-base", *tonal], tonebook.recorded("tone_encoding").tables
    tables["features"] = pd.DataFrame({"features": models, "kind": ["non-tonal", "tonal", "tonal"]})
    tables["best_layers"] = scores(["majority class", *models], [0, 1, 2, 2])
    tables["best_layers"].loc[4] = ["F0", 0.9, 0.8, 1.0]
    tables["accuracy"] = scores(tonal[:1] * 5, [0, 0, 0, 1, 1]).assign(layer=range(5))
    tables["accuracy"].loc[0, "accuracy"] = 0  # The first layer, far below the rest, decides nothing.
    tables["comparisons"] = tables["comparisons"].assign(difference=lead, ci_low=lead - reach, ci_high=lead + reach)
    assert [claim.rule(tables).verdict for claim in CLAIMS] == [of_a_lead] * 10 + [of_no_difference]
    tables["best_layers"].loc[4, "ci_low"] = 0.4  # No better than a guess.
    assert [claim.rule(tables).verdict for claim in CLAIMS if "BERT" in claim.text] == ["not tested"]


def test_the_gap_between_protocols_leaves_the_majority_class_out():
    protocols = pd.DataFrame(
        {"protocol": ["nested"] * 3 + ["published"] * 3, "accuracy": [0.5, 0.6, 0.2, 0.51, 0.63, 0.4]}
    )
    said = report.gaps(comparisons.protocol_gaps(protocols.assign(features=["a", "b", "majority class"] * 2)))
    assert "2.0 points higher" in said and "3.0 points, for b" in said


@pytest.mark.parametrize("run", ["mandarin", "vietnamese"])
def test_the_record_bears_out_the_study_page(run):
    tables = tonebook.recorded("tone_encoding", run).tables
    lost = comparisons.lost_by_last_layer(tables["accuracy"], tables["features"])
    assert lost["facebook/wav2vec2-base-960h"] > 0.85 and lost["openai/whisper-tiny.en"] < 0.5
    sizes = tables["contours"].groupby("label")[["tokens", "voiceless"]].first().sum(axis=1)
    majority = tables["best_layers"].set_index("features").loc["majority class", "accuracy"]
    assert majority == pytest.approx(sizes.max() / sizes.sum(), abs=1e-5)


def test_the_record_bears_out_the_answer():
    tables = tonebook.recorded("tone_encoding").tables
    leads = tables["rival_leads"].query("classifier != 'linear'")
    wins = (leads["model_as"] == "added") | leads["features"].str.fullmatch(r"openai/whisper-\w+")
    assert (leads["ci_low"] > 0).tolist() == wins.tolist() and leads["features"].nunique() == 7
    assert len(tables["twins"]) == 6 and (tables["twins"]["ci_low"] > 0).all()


def test_whispers_are_compared_with_their_twins_and_across_sizes():
    units = pd.DataFrame({"segments": np.arange(400) // 4, "tone": [1, 2] * 200})
    splits = tonebook.group_splits(units, repeats=1)
    actual, shares = splits.task.classes[splits.tested], {"a": 0.6, "b": 0.9, "a.en": 0.5, "b.en": 0.6}
    is_right = {name: np.arange(400) % 10 < 10 * share for name, share in shares.items()}
    answers = {name: Predictions((actual == right)[None] * 1, np.zeros((1, 5))) for name, right in is_right.items()}
    kinds = pd.DataFrame({"features": list(shares), "kind": ["tonal"] * 2 + ["non-tonal"] * 2})
    leads = comparisons.twin_leads(tonebook.Probes(answers, splits), kinds).set_index("comparison")["difference"]
    expected = {"a - a.en": 0.1, "b - b.en": 0.3, "lead of b - lead of a": 0.2, "b - a": 0.3, "b.en - a.en": 0.1}
    assert leads.to_dict() == pytest.approx(expected)
    assert comparisons.twin_leads(tonebook.Probes(answers, splits), kinds.assign(kind="tonal")).empty


def test_a_users_folder_gives_tables_and_a_page_without_their_voices(recordings, tiny_models, tmp_path):
    parameters = {"corpus": recordings, "language": "cmn", "models": tiny_models["wav2vec2"], "repeats": 1}
    parameters["tone_map"] = '{"1": "<script>alert(1)</script>", "2": "$\\\\rise$"}'
    words = [word for name, value in parameters.items() for word in ("-p", name, value)]
    finished = command_line("run", "tone_encoding", *words, "--out", "out", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    page = (tmp_path / "out/tone_encoding.html").read_text(encoding="utf-8")
    assert "<audio" not in page and "data:audio" not in page and "not marked as redistributable" in page
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page
    assert str(recordings.parent) not in page and str(tiny_models["wav2vec2"]) not in page
    results = tmp_path / "out/results/tone_encoding"
    accuracy = pd.read_csv(results / "accuracy.csv")
    assert list(accuracy) == ["features", "layer", "accuracy", "ci_low", "ci_high"]
    assert accuracy.set_index("features").loc["normalised F0", "ci_low"] > 0.5
    provenance = json.loads((results / "provenance.json").read_bytes())
    assert provenance["parameters"]["repeats"] == 1 and provenance["models"][0]["digest"]
    assert provenance["models"][0]["precision"] == provenance["parameters"]["precision"] == "float32"
    assert (tmp_path / "out/figures/tone_encoding/layers.pdf").is_file()
    assert provenance.keys() >= {"seed", "versions", "data", "hardware", "seconds"}


def test_sandhi_shows_where_a_planted_model_turns_from_the_spoken_tone_to_the_cited_one():
    random, starts = np.random.default_rng(0), np.arange(3000) * 0.2
    cited, is_last = random.integers(1, 5, 3000), np.arange(3000) % 10 == 9
    spoken = np.where((cited == 3) & (np.roll(cited, -1) == 3) & ~is_last, 2, cited)
    units = pd.DataFrame({"recording": "a", "speaker": "b", "start": starts, "end": starts + 0.2 - 0.15 * is_last})
    units[["citation_tone", "spoken_tone", "segments"]] = np.c_[cited, spoken, random.integers(50, size=3000)].astype(
        str
    )
    states = random.normal(8 * np.eye(5)[np.c_[spoken, cited]])
    table, leads = sandhi.probe_sandhi(
        units, {"model": states}, pd.DataFrame(states[:, 0]), estimator=LogisticRegression(), alphas=[1], repeats=1
    )
    rows = table[table["features"] == "model"].groupby(["syllables", "measure"])
    shares = rows["share"].agg(list)
    assert shares["3 before 3", "read as 2"] == [1, 0] and shares["3 before 3", "read as 3"] == [0, 1]
    assert shares["2 before 3", "read as 2"] == [1, 1] and shares["both", "told apart"][0] < 0.62
    assert rows["tokens"].first()["3 before 3", "read as 2"] == ((cited != spoken) & (np.roll(spoken, -1) == 3)).sum()
    assert (leads["ci_low"] > 0.3).all()
    with pytest.raises(tonebook.InputError, match="Add connected speech"):
        sandhi.sandhi_contexts(units.assign(end=starts + 0.05))


@pytest.mark.parametrize(("left", "outcome"), [(0, "passes"), (0.02, "is not passed"), (0.1, "fails")])
def test_the_check_on_flattening_can_fail(left, outcome):
    tables = tonebook.recorded("tone_encoding", "mandarin-cues").tables
    effects = tables["ablation_effects"].assign(difference=left, ci_low=left - 0.01, ci_high=left + 0.01)
    assert f"the check {outcome}" in cue_report.flattening_check(tables["ablations"], effects)


def test_every_further_analysis_runs_on_a_users_folder(recordings, tiny_models, tmp_path):
    parameters = {"corpus": recordings, "language": "cmn", "models": tiny_models["whisper"], "encoding": "unpadded"}
    parameters |= {"repeats": 1, "untrained": False, "nonlinear": True, "moved_ms": 20, "training_sizes": "[60, 5000]"}
    page, folder = run_chapter(
        "tone_encoding", tmp_path, ablations="[flatten, swap, alone, convolutions]", **parameters
    )
    tables = tonebook.read_results(folder).tables
    assert "data:audio" not in page and "untrained" not in set(tables["features"]["kind"])
    contour = tables["ablations"].query("features == 'normalised F0'").set_index("condition")["accuracy"]
    assert contour["resynthesised"] > contour["flattened"] + 0.2
    assert contour["swapped, label of the pitch"] > contour["swapped, own label"] + 0.4
    assert tables["ablations"].query("condition == 'convolutions'")["layer"].max() == 1
    lead = tables["boosted_leads"]["difference"].item()
    assert tables["boundaries"].set_index("moved_ms")["difference"][0] == lead < 0
    assert (
        tables["rival_leads"].set_index(["classifier", "model_as"])["difference"]["gradient boosting", "linear probe"]
        == lead
    )
    sizes = tables["training_sizes"]["training_units"].unique()
    assert sizes == pytest.approx([60, tables["splits"]["train"].mean()], abs=1)


@pytest.fixture
def notebook(tmp_path):
    jupytext.write(jupytext.read(source_of("tone_encoding")), tmp_path / "in.ipynb")
    return tmp_path / "in.ipynb"


def test_plain_papermill_probes_consonants_and_embeds_audio_when_asked(notebook, recordings, tiny_models, tmp_path):
    parameters = {"corpus": str(recordings), "language": "cmn", "models": [str(tiny_models["hubert"])]}
    parameters |= {"target": "coda", "group_by": "onset", "protocol": "published", "repeats": 1, "embed_audio": True}
    papermill.execute_notebook(notebook, tmp_path / "out.ipynb", parameters, cwd=tmp_path, progress_bar=False)
    assert "data:audio/wav" in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
    (confusions,) = tmp_path.glob("_runs/*/results/tone_encoding/confusions.csv")
    assert set(pd.read_csv(confusions)["predicted"]) == {"n", "ng", "none"}


@pytest.mark.parametrize(
    ("parameters", "message"), [({"corpos": "x"}, "Did you mean 'corpus'"), ({"seed": "x"}, "integer")]
)
def test_plain_papermill_stops_at_a_bad_parameter_before_any_work(parameters, message, notebook, tmp_path, cache):
    with pytest.raises(papermill.PapermillExecutionError) as raised:
        papermill.execute_notebook(notebook, tmp_path / "out.ipynb", parameters, cwd=tmp_path, progress_bar=False)
    assert message in raised.value.evalue and not cache.exists() and not (tmp_path / "_runs").exists()
