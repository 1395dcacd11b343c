"""`tonebook pretrain` and `tonebook fine-tune` lose no file of a user's, and refuse before any work."""

import shutil

import pytest
from safetensors import safe_open
from safetensors.torch import load_file

from tonebook import InputError
from tonebook.cli import training as commands
from tonebook.ownership import LEDGER
from tonebook.training import loop, reading
from tonebook.training.state import STATE_FILE, write_tensors

SETTINGS = {"steps": 4, "checkpoints": 2, "layers": 1, "width": 32, "channels": 16, "batch": 1}


@pytest.fixture(params=["pretrain", "fine-tune"])
def command(request, recordings, tiny_models):
    def pretrain(out):
        words = [str(word) for pair in SETTINGS.items() for word in ("-p", *pair)]
        commands.pretrain([str(recordings), *words], out)

    def fine_tune(out):
        commands.fine_tune([str(tiny_models["wav2vec2"]), str(recordings), "-p", "steps", "4"], out, language="cmn")

    return pretrain if request.param == "pretrain" else fine_tune


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def interrupt(command, out, monkeypatch):
    descend = loop.Step.descend
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop.Step, "descend", lambda step, *a, **k: descend(step, *a, **k) if step.number < 3 else 1 / 0)
        command(out)


def refused_at_once(command, out, message, monkeypatch):
    before = contents(out)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=message):
        patch.delattr(reading, "load_clips")
        command(out)
    assert contents(out) == before


def without_ledgers_or_checksums(out):
    """As in a folder from before there were any."""
    with safe_open(out / STATE_FILE, "pt") as file:
        metadata = {key: file.metadata()[key] for key in ("format", "identity", "log")}
    write_tensors(out / STATE_FILE, load_file(out / STATE_FILE), metadata)
    for ledger in list(out.rglob(LEDGER)):
        ledger.unlink()


def test_a_folder_of_other_files_is_refused(command, tmp_path, monkeypatch):
    (tmp_path / "log.csv").write_text("mine")
    refused_at_once(command, tmp_path, "not an empty folder", monkeypatch)
    (tmp_path / STATE_FILE).write_text("mine too")
    refused_at_once(command, tmp_path, "damaged", monkeypatch)


def test_a_file_in_the_way_of_an_unfinished_run_is_refused(command, tmp_path, monkeypatch):
    interrupt(command, tmp_path, monkeypatch)
    (tmp_path / "log.csv").write_text("mine")
    refused_at_once(command, tmp_path, "log.csv. would be replaced", monkeypatch)


def test_an_edited_model_is_refused(command, tmp_path, monkeypatch):
    command(tmp_path)
    max(tmp_path.glob("*/config.json")).write_text("{}")
    refused_at_once(command, tmp_path, "config.json", monkeypatch)


def test_an_older_folder_resumes_and_its_edits_stay(command, tmp_path, monkeypatch):
    interrupt(command, tmp_path, monkeypatch)
    without_ledgers_or_checksums(tmp_path)
    command(tmp_path)
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 5
    without_ledgers_or_checksums(tmp_path)
    for path in (tmp_path / "log.csv", max(tmp_path.glob("*/config.json")), tmp_path / "notes.txt"):
        path.write_text("mine")
    before = contents(tmp_path)
    command(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["pretrain"], indirect=True)
def test_a_users_folder_is_not_taken_for_a_checkpoint(command, tmp_path, monkeypatch):
    interrupt(command, tmp_path, monkeypatch)
    shutil.copytree(tmp_path / "step-0", tmp_path / "step-4", ignore=shutil.ignore_patterns("heard.txt"))
    with pytest.raises(InputError, match="step-4 is where a checkpoint goes"):
        command(tmp_path)


@pytest.mark.parametrize("command", ["pretrain"], indirect=True)
def test_a_run_keeps_the_identity_that_stored_folders_have(command, tmp_path):
    command(tmp_path)
    with safe_open(tmp_path / STATE_FILE, "pt") as file:
        assert file.metadata()["identity"] == "7646756c27afd58e8a42988935744530913f7b007257843d808fe1f66c2e612f"
