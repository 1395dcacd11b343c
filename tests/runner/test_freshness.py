import os
import subprocess
import sys

import pytest

from support import command_line, copy_lists, save_tiny_model
from tonebook import InputError
from tonebook.book import build as book
from tonebook.book import records
from tonebook.runner import claim, freshness
from tonebook.runner.results import RECORDED, read_results
from tonebook.runner.sources import chapter_names


def test_any_change_of_data_model_parameter_or_output_makes_a_run_stale(tmp_path):
    folder, model = copy_lists(tmp_path / "speech", 1), save_tiny_model("hubert", tmp_path / "model")
    parameters, out = {"corpus": str(folder), "models": {str(model): "tonal"}}, folder / "out"

    def inputs(**changes):
        return freshness.fingerprint("tone_encoding", parameters | changes, out)

    seen = [inputs(), inputs(seed=1)]
    (table := out / "results/tone_encoding/a.csv").parent.mkdir(parents=True)
    table.write_text("a\n1\n")
    freshness.mark_fresh("tone_encoding", seen[0], out)
    assert freshness.is_fresh("tone_encoding", inputs(seed=0), out)
    grid = folder / "man/list01.TextGrid"
    times = grid.stat()
    grid.write_bytes(grid.read_bytes().replace(b"zhai3", b"zhai2"))
    os.utime(grid, ns=(times.st_atime_ns, times.st_mtime_ns))
    seen.append(inputs())
    save_tiny_model("hubert", model, seed=1)
    assert len({*seen, inputs()}) == 4
    table.write_text("a\n2\n")
    assert not freshness.is_fresh("tone_encoding", seen[0], out)


def test_a_change_of_library_code_makes_it_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(freshness, "PACKAGE", tmp_path)
    (tmp_path / "a.py").write_text("x = 1")
    before = freshness.installation_digest.__wrapped__()
    (tmp_path / "a.py").write_text("x = 2")
    assert freshness.installation_digest.__wrapped__() != before


def test_a_folder_in_use_is_refused_until_its_run_dies(tmp_path):
    program = "import pathlib, tonebook.runner.claim as c; c.claim(pathlib.Path()); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            claim.claim(tmp_path)
        other.kill()
    claim.claim(tmp_path)
    claim.release(tmp_path)
    assert not list(tmp_path.iterdir())


def test_all_that_is_missing_is_named_with_the_chapters_that_can_run():
    plans = {
        "chokri_classifiers": {"corpus": "chokri"},
        "ciwgan": {},
        "fine_tuning": {"corpus": "nowhere/", "model": ""},
    }
    with pytest.raises(
        InputError, match=r"(?s)'chokri' cannot be.*'nowhere/' is no file.*tonebook build ciwgan --profile paper"
    ):
        book.check_first(plans, "paper")


@pytest.mark.parametrize("chapter", chapter_names())
def test_verify_accepts_the_record_and_rejects_a_shifted_or_shorter_one(chapter):
    tables, (name, keys, value, tolerance) = read_results(RECORDED / chapter).tables, records.CHECKED[chapter]
    shifted = tables[name].assign(**{value: tables[name][value] + 1.1 * tolerance})
    shorter = tables[name][tables[name][keys[0]] != tables[name][keys[0]][0]]
    agreeing = [
        records.differences(chapter, tables, tables | {name: each})["agrees"].all()
        for each in (tables[name], shifted, shorter)
    ]
    assert agreeing == [True, False, False]


def test_clearing_the_cache_spares_what_is_costly_and_what_is_not_ours(cache):
    for part in ("features", "training", "mine"):
        (cache / part).mkdir(parents=True)
        (cache / part / "file").write_bytes(bytes(2_000_000))
    assert ["features", "2", "MB"] in [line.split()[:3] for line in command_line("cache").stdout.splitlines()]
    command_line("cache", "clear")
    assert {path.name for path in cache.iterdir()} == {"training", "mine"}
    command_line("cache", "clear", "all")
    assert [path.name for path in cache.iterdir()] == ["mine"]


def test_notebooks_are_copied_out_for_papermill_and_never_overwritten(tmp_path):
    import papermill

    from tonebook.runner.sources import declared

    (tmp_path / "ciwgan.ipynb").write_text("mine")
    command_line("notebooks", tmp_path)
    assert (tmp_path / "ciwgan.ipynb").read_text() == "mine"
    for chapter in set(chapter_names()) - {"ciwgan"}:
        found = papermill.inspect_notebook(tmp_path / f"{chapter}.ipynb")
        assert {name: each["help"] for name, each in found.items()} == {
            n: each.meaning for n, each in declared(chapter).items()
        }
