import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

import tonebook
from tonebook.networks.devices import chosen_device
from tonebook.runner import provenance


@pytest.fixture
def machine(monkeypatch):
    """Stands in for a Linux machine with the named GPU, and a torch built for compute capability 7.5 and later."""

    def with_gpu(name, capability):
        monkeypatch.delenv("TONEBOOK_DEVICE", raising=False)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr("platform.system", lambda: "Linux")
        monkeypatch.setattr("shutil.which", lambda program: name and program)
        monkeypatch.setattr("subprocess.run", lambda *_, **__: SimpleNamespace(stdout=f"{name}\n"))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: capability is not None)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120"])

    return with_gpu


@pytest.mark.parametrize(
    ("gpu", "capability", "asked", "device", "said"),
    [
        (None, None, "", "cpu", ""),
        ("H100", (9, 0), "", "cuda", ""),
        ("H100", (9, 0), "cpu", "cpu", "(H100). TONEBOOK_DEVICE is cpu"),
        ("H100", None, "", "cpu", "(H100). torch"),
        ("V100", (7, 0), "", "cpu", "(V100). torch"),
    ],
)
def test_a_run_says_when_it_leaves_a_gpu_unused(gpu, capability, asked, device, said, machine, monkeypatch, capsys):
    machine(gpu, capability)
    monkeypatch.setenv("TONEBOOK_DEVICE", asked)
    provenance.check_device()
    message = capsys.readouterr().err
    assert chosen_device().type == device and said in message and bool(message) == bool(said)


@pytest.mark.parametrize(("asked", "message"), [("cuda", "no such device"), ("gpu", "cpu, cuda or mps")])
def test_a_device_that_is_absent_is_refused_at_the_start(asked, message, machine, monkeypatch):
    machine(None, None)
    monkeypatch.setenv("TONEBOOK_DEVICE", asked)
    with pytest.raises(tonebook.InputError, match=f"TONEBOOK_DEVICE is '{asked}'.*{message}"):
        provenance.check_device()


def test_a_start_without_a_gpu_does_not_wait_for_torch(monkeypatch):
    monkeypatch.delenv("TONEBOOK_DEVICE")
    monkeypatch.setenv("PATH", "")
    program = "import sys, tonebook.runner.provenance as p; p.check_device(); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
