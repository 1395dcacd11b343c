"""The chapter from end to end, on a user's own folder and a tiny model."""

import json

import jupytext
import pandas as pd
import papermill
import pytest

from support import command_line
from tonebook.runner.sources import source_of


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
    assert provenance.keys() >= {"seed", "versions", "data", "hardware", "seconds"}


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
