"""A notebook's run, and the rule that it replaces only what it wrote and nobody has changed."""

import json
import os
import time

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import tonebook
from tonebook import InputError
from tonebook.runner import page
from tonebook.runner.execution import execute
from tonebook.runner.outputs import check_run

CHAPTER, TABLE = "intonation_classes", pd.DataFrame({"a": [1]})


@pytest.fixture(autouse=True)
def _no_run_outlives_a_test(monkeypatch):
    monkeypatch.setattr(page, "figure_keepers", [])


def run_into(out, namespace=None):
    run = tonebook.start(CHAPTER, {"out": str(out)} if namespace is None else namespace)
    run.keep(prediction=TABLE)
    (run.folder / "textgrids").mkdir()
    (run.folder / "textgrids/a.TextGrid").write_text("classes")
    tonebook.show(Figure(), "Nothing.", name="empty")
    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["results/{}/prediction.csv", "results/{}/textgrids/a.TextGrid", "figures/{}/empty.svg"]
)
def test_an_edited_output_stops_the_next_run_before_any_work(name, tmp_path):
    run_into(tmp_path).save()
    run_into(tmp_path).save()
    assert (tmp_path / f"figures/{CHAPTER}/empty.pdf").read_bytes().startswith(b"%PDF")
    (edited := tmp_path / name.format(CHAPTER)).write_text("corrected")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=edited.name):
        tonebook.start(CHAPTER, {"out": str(tmp_path)})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name",
    [
        "{}.ipynb",
        "{}.html",
        "results/{}/corpus.csv",
        "results/{}/provenance.json",
        "results/{}/textgrids/b.TextGrid",
        "results/{}/local_confounds.csv",
        "figures/{}/classes.svg",
    ],
)
def test_a_file_that_no_run_wrote_stops_it_too(name, tmp_path, monkeypatch):
    (mine := tmp_path / name.format(CHAPTER)).parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("mine")
    monkeypatch.setattr("papermill.execute_notebook", lambda *_, **__: pytest.fail("Work began."))
    with pytest.raises(InputError, match=mine.name):
        execute(CHAPTER, {}, tmp_path)
    assert contents(tmp_path) == {mine: b"mine"}


def test_what_jupyterlab_or_a_reader_leaves_beside_the_output_stops_nothing(tmp_path):
    run_into(tmp_path).save()
    names = ["results/{}/textgrids/.ipynb_checkpoints/a-checkpoint.TextGrid", "figures/{}/restyled.svg"]
    for path in (left := [tmp_path / name.format(CHAPTER) for name in names]):
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    run_into(tmp_path).save()
    assert [path.read_text() for path in left] == ["mine", "mine"]


def test_a_readers_variables_are_not_taken_for_parameters(tmp_path):
    cell = 'corpus = "a"\ngrid = np.arange(3)\nn: int = None\nunit = "word"\nlabel = "a: " + "b"\nout: str = ""'
    namespace = {"In": [cell, "# Parameters of the plot\nwidth = 3"], "grid": np.arange(3), "label": "a: b"}
    run = tonebook.start("mine", namespace := namespace | {"out": tmp_path, "speakers": ["mei"]})
    namespace["columns"] = ["a", "b"]
    assert (run.reading["columns"], run.reading["speakers"], run.reading["unit"]) == ({}, "", "word")
    namespace["unit"] = TABLE
    run.save()
    saved = tonebook.read_results(tmp_path / "results/mine").provenance["parameters"]
    assert (saved["unit"], saved["n"], saved["label"]) == ("word", None, "a: b")


def test_a_stopped_run_leaves_its_tables_marked_and_the_earlier_results_alone(tmp_path):
    run_into(tmp_path).save()
    run_into(tmp_path).keep(prediction=TABLE + 1)
    whole, stopped = (tonebook.read_results(tmp_path / "results" / name) for name in (CHAPTER, f"{CHAPTER}.unfinished"))
    assert (whole.provenance["finished"], whole.tables["prediction"]["a"].item()) == (True, 1)
    assert (stopped.provenance["finished"], stopped.tables["prediction"]["a"].item()) == (False, 2)
    run_into(tmp_path).save()
    assert [path.name for path in (tmp_path / "results").iterdir()] == [CHAPTER]


def test_what_a_cell_changes_or_keeps_later_is_saved(tmp_path):
    run = run_into(tmp_path, namespace := {"out": str(tmp_path)})
    namespace["seed"] = 7
    run.save()
    run.keep(late=TABLE)
    tables, provenance = tonebook.read_results(tmp_path / "results" / CHAPTER)
    assert provenance["seed"] == provenance["parameters"]["seed"] == 7 and set(tables) == {"prediction", "late"}


def test_plain_papermill_keeps_the_other_default_settings(tmp_path):
    tonebook.start("fine_tuning", namespace := {"out": str(tmp_path), "fine_tuning": "{steps: 9}"})
    assert namespace["fine_tuning"].items() > {"steps": 9, "checkpoints": 6}.items()


def test_a_page_shows_only_the_last_part_of_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clients/mei/recordings").mkdir(parents=True)
    shown = page.without_paths(["clients/mei/recordings/", str(tmp_path / "a.csv"), {"openai/whisper-tiny": "x" * 300}])
    assert shown == f"recordings, a.csv, openai/whisper-tiny: {'x' * 300}"
    assert page.without_paths((tmp_path / "a.csv",)) == "a.csv"


@pytest.fixture
def released(tmp_path):
    """A run folder in format 1, as written before there was a ledger."""
    (results := tmp_path / "results" / CHAPTER / "textgrids").mkdir(parents=True)
    (results / "a.TextGrid").write_text("classes")
    (results.parent / "second_corpus.csv").write_text("corpus,units\n'=a,01\n")
    provenance = {"chapter": CHAPTER, "format": 1, "tables": {"second_corpus": ["corpus", "units"]}}
    (results.parent / "provenance.json").write_text(json.dumps(provenance))
    for suffix in ("ipynb", "html"):
        (tmp_path / f"{CHAPTER}.{suffix}").write_text("executed")
    return tmp_path


def test_a_released_run_folder_opens_and_can_be_run_into_with_nothing_lost(released):
    assert tonebook.read_results(released / "results" / CHAPTER).tables["second_corpus"].values.tolist() == [
        ["=a", "01"]
    ]
    before = {path.relative_to(released): content for path, content in contents(released).items()}
    check_run(CHAPTER, released)
    run_into(released).save()
    assert list(tonebook.read_results(released / "results" / CHAPTER).tables) == ["prediction"]
    assert all((released / "before-upgrade" / path).read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize("name", ["{}.ipynb", "results/{}/textgrids/a.TextGrid"])
def test_an_edit_in_a_released_run_folder_is_seen(name, released):
    os.utime(edited := released / name.format(CHAPTER), (time.time() + 100,) * 2)
    with pytest.raises(InputError, match=edited.name):
        check_run(CHAPTER, released)
