import pytest
import torch

from tonebook import InputError
from tonebook.training import loop
from tonebook.training.state import Learner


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
    log = loop.train(Learner(network, [optimiser]), update, keep=print, keep_at=(), **options)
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


def test_a_failed_resume_never_starts_afresh(tmp_path):
    fit(tmp_path)
    with pytest.raises(InputError, match="other settings"):
        fit(tmp_path, identity="b")
    (state := tmp_path / loop.STATE_FILE).write_bytes(damaged := state.read_bytes()[:-10])
    with pytest.raises(InputError, match="damaged"):
        fit(tmp_path)
    assert state.read_bytes() == damaged


def test_a_non_finite_loss_stops_with_a_message(tmp_path):
    with pytest.raises(InputError, match="step 2.*not a finite number"):
        fit(tmp_path, rate=1e30)
