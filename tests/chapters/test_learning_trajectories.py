import numpy as np
import pandas as pd
import pytest

import tonebook
from support import copy_lists, tables_of
from tonebook.chapters import miniatures
from tonebook.chapters.learning_trajectories import trajectories
from tonebook.chapters.learning_trajectories.claims import CLAIMS
from tonebook.chapters.tasks import battery

TINY = {"steps": 4, "layers": 1, "width": 32, "channels": 16, "batch": 2, "checkpoints": 2}


def test_the_chapter_on_a_users_folder(recordings, tiny_models, tmp_path):
    parameters = {"corpus": str(recordings), "language": "cmn", "pretraining": TINY, "reference_models": []}
    parameters |= {"series": {"mine": {500: str(tiny_models["hubert"])}}, "precision": "bfloat16"}
    parameters |= {"model": str(tiny_models["whisper"]), "fine_tuning": {"steps": 4, "checkpoints": 2}}
    parameters["other_corpus"] = "sample-english"
    tables = tables_of("learning_trajectories", parameters, tmp_path)
    trajectory = tables["trajectory"]
    assert list(trajectory)[:6] == ["model", "step", "task", "accuracy", "ci_low", "ci_high"]
    steps = trajectory.groupby("model")["step"].agg(set).to_dict()
    trained = ["Mandarin miniature", "English miniature", "supervised learner"]
    assert steps == {"mine": {0, 500}} | dict.fromkeys(trained, {0, 2, 4})
    at_the_end = tables["learners_contrasts"].query("step == 4")["accuracy"].tolist()
    assert at_the_end == tables["contrasts"].query("source == 'supervised'")["accuracy"].tolist()
    assert "phonetician's baseline" in set(tables["baselines"].query("task == 'tone'")["features"])
    assert tables["pretraining"]["minutes"].max() - tables["pretraining"]["minutes"].min() < 0.6
    pairs = tables["contrasts"][tables["contrasts"]["contrast"].str.fullmatch(r"T\d-T\d")]
    assert len(pairs) == 30 and (pairs["majority"] == 0.5).all()
    floors = [tables[name].query("features == 'majority class'")["accuracy"] for name in ("baselines", "confounds")]
    assert floors[0].tolist() == floors[1].tolist()
    page = (tmp_path / "learning_trajectories.ipynb").read_text("utf-8")
    assert "the comparison between the two tests nothing" in page


def test_the_battery_splits_consonants_by_rime_and_names_what_it_cannot_test():
    units = tonebook.load_corpus("sample-mandarin").syllables
    testable = np.arange(len(units)) % 2 == 0
    experiments, tasks = battery(units, "cmn", testable=testable, protocol="nested", repeats=1, seed=0)
    assert {"tone", "consonant", "T1-T4", "T2-T3", "sh-x"} < set(experiments) and len(tasks) == 11
    assert tasks.set_index("task").loc["s-z-c", "note"].startswith("not tested")
    assert experiments["sh-x"].task.labels == ["sh", "x"] and experiments["T2-T3"].task.labels == ["2", "3"]
    for name, experiment in experiments.items():
        groups = experiment.task.units["segments" if name.lower().startswith("t") else "rime"].to_numpy()
        assert testable[experiment.task.units.index[experiment.tested]].all()
        assert not any(set(groups[split.train]) & set(groups[split.test]) for split in experiment.design[0])


def test_a_model_is_set_against_its_twin_if_it_has_one():
    names = ["tiny", "base", "other", "tiny.en", "base.en"]
    units = pd.DataFrame({"segments": np.arange(300) // 10, "tone": np.arange(300) % 2})
    probes = tonebook.probe_tasks(dict.fromkeys(names, units[["tone"]]), {"pair": tonebook.group_splits(units)})
    finished = pd.DataFrame({"model": names, "kind": ["tonal"] * 3 + ["non-tonal"] * 2, "source": "model"})
    expected = ["tiny - tiny.en", "base - base.en", "other - tiny.en", "other - base.en"]
    assert trajectories.gaps(probes, finished)["comparison"].tolist() == expected


def test_reserve_own_trains_on_what_a_run_on_that_corpus_does(recordings, speech):
    elsewhere = tonebook.load_corpus("sample-mandarin")
    theirs = miniatures.training_sets(speech, "sample-english", seed=3)
    ours, whole = (
        miniatures.training_sets(elsewhere, "sample-english", own_corpus=str(recordings), reserve_own=flag, seed=3)
        for flag in (True, False)
    )
    assert [each[:4] for each in ours] == [each[:4] for each in theirs]
    assert miniatures.digests(whole) != miniatures.digests(theirs)


def test_both_recorded_runs_probe_the_same_checkpoints():
    first, second = (tonebook.recorded("learning_trajectories", run).provenance for run in ("mandarin", "isolated"))
    assert second["parameters"]["own_corpus"] == first["parameters"]["corpus"] and second["parameters"]["reserve_own"]
    digests = [{model["name"]: model["digest"] for model in each["models"]} for each in (first, second)]
    assert digests[1].items() <= digests[0].items()


def test_the_chapter_on_ready_made_series_alone(tiny_models, tmp_path):
    series = {"ours": {10: str(tiny_models["wav2vec2"])}, "theirs": {10: str(tiny_models["hubert"])}}
    parameters = {"series": series, "series_training": {"ours": "tonal", "theirs": "non-tonal"}, "model": ""}
    parameters |= {"corpus": str(copy_lists(tmp_path / "speech", 9)), "language": "cmn", "reference_models": {}}
    tables = tables_of("learning_trajectories", parameters | {"protocol": "published"}, tmp_path)
    assert set(tables["gaps"]["comparison"]) == {"ours - theirs"} and "pretraining" not in tables
    assert not any(found.is_miniature for claim in CLAIMS if (found := claim.rule(tables)))
    assert CLAIMS[0].rule(tables).measured


def test_the_chapter_on_finished_models_alone(recordings, tiny_models, tmp_path):
    models = {str(tiny_models["wav2vec2"]): "tonal", str(tiny_models["hubert"]): "non-tonal"}
    parameters = {"corpus": str(recordings), "language": "cmn", "model": "", "reference_models": models}
    tables = tables_of("learning_trajectories", parameters, tmp_path)
    assert "trajectory" not in tables and [bool(claim.rule(tables)) for claim in CLAIMS[:2]] == [False, False]
    assert "The hardest pair of tones is tone " in (tmp_path / "learning_trajectories.ipynb").read_text("utf-8")


def test_settings_for_miniatures_that_would_not_be_trained_are_refused():
    values = {"model": "a", "series": {}, "other_corpus": "", "pretraining": {"steps": 9}}
    with pytest.raises(tonebook.InputError, match="without `other_corpus`"):
        trajectories.check_models(values)
