import os
import subprocess
import sys

import pytest

from support import copy_lists, save_tiny_model
from tonebook import InputError
from tonebook.ownership import adopt
from tonebook.runner import claim, freshness


def test_any_change_of_data_model_parameter_or_output_makes_a_run_stale(tmp_path):
    folder, model = copy_lists(tmp_path / "speech", 1), save_tiny_model("hubert", tmp_path / "model")
    parameters, out = {"corpus": str(folder), "models": {str(model): "tonal"}}, folder / "out"

    def inputs(**changes):
        return freshness.fingerprint("tone_encoding", parameters | changes, out)

    seen = [inputs(), inputs(seed=1)]
    (table := out / "results/tone_encoding/a.csv").parent.mkdir(parents=True)
    table.write_text("a\n1\n")
    adopt(table.parent, [table])
    freshness.mark_fresh("tone_encoding", seen[0], out)
    for bystander in (table.with_name("notes.txt"), table.with_name(".DS_Store"), folder / "sweep.yaml"):
        bystander.write_text("mine")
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


def test_a_table_inside_out_does_not_depend_on_the_output_beside_it(tmp_path):
    (table := tmp_path / "f0.csv").write_text("tone,f0_0\n1,100\n")
    before = freshness.fingerprint("chokri_classifiers", {"corpus": str(table)}, tmp_path)
    (tmp_path / "results").mkdir()
    for name in ("results/scores.csv", "runs.csv", "index.html"):
        (tmp_path / name).write_text("a\n1\n")
    assert freshness.fingerprint("chokri_classifiers", {"corpus": str(table)}, tmp_path) == before


def test_a_change_of_library_code_makes_it_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(freshness, "PACKAGE", tmp_path)
    (tmp_path / "a.py").write_text("x = 1")
    before = freshness.installation_digest.__wrapped__()
    (tmp_path / "a.py").write_text("x = 2")
    assert freshness.installation_digest.__wrapped__() != before


def test_a_folder_in_use_is_refused_until_its_run_dies(tmp_path):
    program = "import pathlib, tonebook.runner.claim as c; c.claim(pathlib.Path('a')); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            claim.claim(tmp_path / "a")
        other.kill()
    claim.claim(tmp_path / "a")
    claim.release(tmp_path / "a")
    assert not list(tmp_path.iterdir())
