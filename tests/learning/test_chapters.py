"""Both chapters from end to end, on a user's own folder and tiny models."""

import pandas as pd
import pytest

from support import save_tiny_model
from tonebook.runner.execution import execute, parameters_for

TINY = {"steps": 4, "layers": 1, "width": 32, "channels": 16, "batch": 2, "checkpoints": 2}


def tables_of(chapter, parameters, out):
    execute(chapter, parameters_for(chapter, "quick", parameters), out, with_record=False)
    return {path.stem: pd.read_csv(path) for path in (out / "results" / chapter).glob("*.csv")}


def test_fine_tuning(recordings, tiny_models, tmp_path):
    parent, other = str(tiny_models["wav2vec2"]), str(save_tiny_model("wav2vec2", tmp_path / "other", seed=1))
    parameters = {"corpus": str(recordings), "language": "cmn", "model": parent, "repeats": 1, "seeds": 2}
    parameters |= {"fine_tuning": "{steps: 3, trained_layers: 1}", "pairs": [[parent, other]]}
    tables = tables_of("fine_tuning", parameters, tmp_path)
    effects = tables["effects"]
    assert list(effects)[:7] == ["pair", "layer", "before", "after", "difference", "ci_low", "ci_high"]
    assert (
        effects["pair"].nunique() == 4 and (effects.query("source == 'trained' and layer < 2")["difference"] == 0).all()
    )
    assert effects["difference"].to_numpy() == pytest.approx(
        (effects["after"] - effects["before"]).to_numpy(), abs=1e-5
    )
    assert tables["training"]["tone_error_rate"].isna().tolist() == [True, False] * 2


def test_trajectories(recordings, tiny_models, tmp_path):
    parameters = {"corpus": str(recordings), "language": "cmn", "pretraining": TINY, "reference_models": []}
    parameters["series"] = {"mine": {500: str(tiny_models["hubert"])}}
    tables = tables_of("learning_trajectories", parameters, tmp_path)
    trajectory = tables["trajectory"]
    assert list(trajectory)[:6] == ["model", "step", "task", "accuracy", "ci_low", "ci_high"]
    steps = trajectory.groupby("model")["step"].agg(set).to_dict()
    assert steps == {"mine": {0, 500}, "Mandarin miniature": {0, 2, 4}, "English miniature": {0, 2, 4}}
    assert tables["pretraining"]["minutes"].max() - tables["pretraining"]["minutes"].min() < 0.6
    assert tables["contrasts"]["contrast"].str.fullmatch(r"T\d-T\d").sum() == 18
    assert "the comparison between the two is inconclusive" in (tmp_path / "learning_trajectories.ipynb").read_text(
        "utf-8"
    )
