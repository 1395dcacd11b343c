import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from support import command_line
from tonebook import InputError, read_results
from tonebook.errors import BuildError
from tonebook.runner.copies import copy_chapters
from tonebook.runner.execution import execute
from tonebook.runner.freshness import fingerprint
from tonebook.runner.needs import Needs
from tonebook.runner.outputs import check_run
from tonebook.runner.profiles import parameters_for
from tonebook.runner.sources import declared, results_name, tables_kept
from tonebook.sweeps.plan import read_sweep

PARAMETERS = 'corpus = "private/mei"\nlayers: list = [1]  # Which.\norder = "first"\nScale = 2\nout: str = ""'
WORK = """import pandas as pd, tonebook
run = tonebook.start("mine", globals())
run.keep(doubled=pd.DataFrame({"layer": [Scale * each for each in layers]}))
run.save()"""


def write(path, work=WORK, parameters=PARAMETERS):
    cells = [new_markdown_cell("# My <question>"), new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    nbformat.write(new_notebook(cells=[*cells, new_code_cell(work)]), path)
    return str(path)


def test_a_readers_notebook_runs_with_its_own_parameters_and_gets_a_page(tmp_path):
    write(tmp_path / "mine.ipynb")
    finished = command_line("run", "mine.ipynb", "-p", "layers", "[2, 3]", "--out", "out", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    tables, provenance = read_results(tmp_path / "out/results/mine")
    assert tables["doubled"]["layer"].tolist() == [4, 6] and provenance["parameters"]["order"] == "first"
    page = (tmp_path / "out/mine.html").read_text(encoding="utf-8")
    assert "doubled" in page and "private/mei" not in page


def test_its_parameters_are_checked_and_it_is_never_its_own_output(tmp_path):
    notebook = write(tmp_path / "mine.ipynb")
    for given, message in (({"layer": "1"}, "Did you mean 'layers'"), ({"Scale": "x"}, "integer")):
        with pytest.raises(InputError, match=message):
            parameters_for(notebook, "quick", given)
    with pytest.raises(InputError, match="mine.ipynb.*did not write"):
        check_run(notebook, tmp_path)
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    with pytest.raises(InputError, match="cut.ipynb is no notebook"):
        declared(str(tmp_path / "cut.ipynb"))


def test_its_name_and_tables_are_read_from_the_code(tmp_path):
    work = '%time 1\n# start("old")\nr = tonebook.start("my-study", globals())\nr.keep(a=f(g(h(i(1), b=2))), c=3)'
    notebook = write(tmp_path / "mine.ipynb", work)
    assert (results_name(notebook), tables_kept(notebook)) == ("my-study", {"a", "c"})


def test_a_sweep_takes_parameters_of_any_kind_and_name(tmp_path):
    (table := tmp_path / "weights.txt").write_text("1")
    cell = f"""%matplotlib inline
model = "ridge"
models = ["openai/whisper-tiny", "forest", {str(table)!r}]
pairs = 3
share: float = 1 / 3
band = (1, 2)
tones = {{"a"}}
limit = None
label: str | None = None
weights = {str(table)!r}"""
    notebook = write(tmp_path / "mine.ipynb", parameters=cell)
    (sweep := tmp_path / "a.yaml").write_text(f"chapter: {notebook}\nparameters: {{limit: 0.5, label: 01}}")
    (run,) = read_sweep(sweep)
    assert not run.parameters.keys() & {"share", "band", "tones"}
    assert (run.parameters["limit"], run.parameters["label"]) == (0.5, "01")
    assert Needs(*run).models == ["openai/whisper-tiny"]
    before = fingerprint(*run, tmp_path / "out")
    table.write_text("2")
    assert fingerprint(*run, tmp_path / "out") != before


def test_a_failed_cell_fails_the_run(tmp_path):
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        execute(write(tmp_path / "broken.ipynb", "1 / 0"), {}, tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").glob("*.ipynb")] == ["broken.unfinished.ipynb"]


def test_an_edited_copy_is_still_its_chapter_and_is_never_replaced(tmp_path):
    list(copy_chapters(tmp_path, update=False))
    check_run("ciwgan", tmp_path)
    notebook = nbformat.read(copy := tmp_path / "ciwgan.ipynb", as_version=4)
    next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())).source += "\nextra = 1"
    nbformat.write(notebook, copy)
    assert results_name(str(copy)) == "ciwgan" and declared(str(copy)).keys() == {*declared("ciwgan"), "extra"}
    assert parameters_for(str(copy), "open", {"extra": "2"}) == parameters_for("ciwgan", "open", {}) | {"extra": 2}
    assert [line.split()[0] for line in copy_chapters(tmp_path, update=True)] == ["Wrote"] * 6 + ["Kept"]
    with pytest.raises(InputError, match="ciwgan.ipynb.*changed since"):
        check_run("ciwgan", tmp_path)
