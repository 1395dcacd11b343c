import json
from datetime import timedelta

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file

from tonebook import InputError
from tonebook.training import loop
from tonebook.training.state import STATE_FILE, Learner, write_tensors


@pytest.fixture(autouse=True)
def _on_the_processor(monkeypatch):
    """Only there is a resumed run exact."""
    from accelerate.state import AcceleratorState

    def forget():
        loop.accelerator.cache_clear()
        AcceleratorState._reset_state(reset_partial_state=True)

    monkeypatch.setenv("TONEBOOK_DEVICE", "cpu")
    forget()
    yield
    forget()


class Killed(Exception):
    pass


def fit(folder, *, dies_at=None, rate=0.1, identity="a", seed=0):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Dropout(0.3), torch.nn.Linear(8, 1))
    optimiser, taken = torch.optim.Adam(network.parameters(), rate), []

    def measure():
        inputs = torch.randn(16, 3)
        return {"loss": (network(inputs)[:, 0] - inputs.sum(1)).square().mean()}

    def update(step):
        if step.number == dies_at:
            raise Killed
        taken.append(step.number)
        return step.descend(optimiser, measure, parts=2)

    options = {"steps": 20, "seed": seed, "folder": folder, "identity": identity, "name": "test"}
    keeping = {
        "keep_at": {5: folder / "five"},
        "keep": lambda _: write_tensors(folder / "five", network.state_dict(), {}),
    }
    log = loop.train(Learner(network, [optimiser]), update, **keeping, **options)
    return log, torch.nn.utils.parameters_to_vector(network.parameters()), taken


def test_a_killed_run_resumes_to_the_same_weights_and_log(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_SECONDS", -1)
    monkeypatch.setattr(loop, "_MOST_TIME_SAVING", 1e9)
    log, weights, _ = fit(tmp_path / "whole")
    with pytest.raises(Killed):
        fit(tmp_path / "broken", dies_at=8)
    resumed_log, resumed, taken = fit(tmp_path / "broken")
    assert taken[0] == 8 and torch.equal(weights, resumed) and log.equals(resumed_log)
    assert log["loss"].iloc[-1] < log["loss"].iloc[0] / 2
    assert not torch.equal(weights, fit(tmp_path / "other", seed=1)[1])


def cut(content):
    return content[:-10]


def zeroed(content):
    return content[:-40] + bytes(30) + content[-10:]


def test_a_run_with_other_settings_is_not_resumed(tmp_path):
    fit(tmp_path)
    with pytest.raises(InputError, match="other settings"):
        fit(tmp_path, identity="b")


@pytest.mark.parametrize("damage", [cut, zeroed])
@pytest.mark.parametrize("name", [STATE_FILE, "five"])
def test_damage_in_a_users_folder_is_an_error_and_stays(name, damage, tmp_path):
    fit(tmp_path)
    (path := tmp_path / name).write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{name}.* damaged"):
        fit(tmp_path)
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("damage", [cut, zeroed, None])
@pytest.mark.parametrize("name", [STATE_FILE, "five"])
def test_damage_in_the_cache_is_trained_again(name, damage, cache):
    log, weights, _ = fit(folder := cache / "training" / ("0" * 32))
    checkpoint, path = (folder / "five").read_bytes(), folder / name
    assert fit(folder)[2] == []
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    new_log, new_weights, taken = fit(folder)
    assert len(taken) == 20 and torch.equal(weights, new_weights) and log.equals(new_log)
    assert (folder / "five").read_bytes() == checkpoint


def test_a_user_may_delete_a_checkpoint(tmp_path):
    fit(tmp_path)
    (tmp_path / "five").unlink()
    assert fit(tmp_path)[2] == []


def test_a_state_without_checksums_still_resumes(tmp_path):
    with pytest.raises(Killed):
        fit(tmp_path / "old", dies_at=8)
    with safe_open(path := tmp_path / "old" / STATE_FILE, "pt") as file:
        log = file.metadata()["log"]
    write_tensors(path, load_file(path), {"format": "1", "identity": "a", "log": log})
    _, weights, taken = fit(tmp_path / "old")
    assert taken[0] == len(json.loads(log)) + 1 == 6 and torch.equal(weights, fit(tmp_path / "whole")[1])


def test_processes_wait_for_each_other_longer_than_a_corpus_takes_to_read(monkeypatch):
    def joining(*, timeout, **_):
        raise Killed(timeout)

    monkeypatch.setattr(torch.distributed, "init_process_group", joining)
    for name in ("LOCAL_RANK", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_PORT", "OMP_NUM_THREADS"):
        monkeypatch.setenv(name, "0" if name.endswith("RANK") else "1")
    with pytest.raises(Killed) as stopped:
        loop.accelerator()
    assert stopped.value.args[0] > timedelta(days=1)


def test_training_runs_on_the_chosen_device(monkeypatch):
    monkeypatch.setenv("TONEBOOK_DEVICE", "tpu")
    with pytest.raises(InputError, match="TONEBOOK_DEVICE"):
        loop.accelerator()
    monkeypatch.setenv("TONEBOOK_DEVICE", "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert loop.accelerator().device.type == "cpu"


def test_a_non_finite_loss_stops_with_a_message(tmp_path):
    with pytest.raises(InputError, match="step 2.*not a finite number"):
        fit(tmp_path, rate=1e30)
