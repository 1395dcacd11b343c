"""Where networks run, and in what precision."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from tonebook.errors import InputError, suggestion

_DEVICES = ("cpu", "cuda", "mps")
PRECISIONS = ("float32", "bfloat16")


def _is_usable(name: str) -> bool:
    if not getattr(torch, name).is_available():
        return False
    if name != "cuda":
        return True
    # torch counts a GPU that is too old for it, such as a V100, as available, and then fails at the first kernel.
    built_for = [int(number) for number in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    major, minor = torch.cuda.get_device_capability()
    return 10 * major + minor >= min(built_for, default=0)


def chosen_device() -> torch.device:
    """The one that `TONEBOOK_DEVICE` names. Without it, CUDA where it works, and otherwise the processor."""
    name = os.environ.get("TONEBOOK_DEVICE", "").strip().lower() or ("cuda" if _is_usable("cuda") else "cpu")
    if name not in _DEVICES:
        raise InputError(f"TONEBOOK_DEVICE is {name!r}. Set it to cpu, cuda or mps, or unset it.")
    if not _is_usable(name):
        raise InputError(
            f"TONEBOOK_DEVICE is {name!r}, but torch {torch.__version__} finds no such device that it can use. "
            "Unset it, or install a torch that suits this GPU and its driver: see Installing, in the manual."
        )
    return torch.device(name)


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def precision_that_runs(precision: str, device: torch.device | None = None) -> str:
    """`precision`, or float32 where the device, by default the chosen one, lacks it."""
    if precision not in PRECISIONS:
        raise InputError(f"There is no precision {precision!r}. {suggestion(precision, PRECISIONS)}")
    return precision if precision == "float32" or _has_bfloat16(device or chosen_device()) else "float32"


def arithmetic(precision: str = "float32") -> dict[str, str]:
    """The `device` and the `precision` that really run, for a cache key and for the provenance."""
    return {"device": chosen_device().type, "precision": precision_that_runs(precision)}


@contextmanager
def computing_in(precision: str, device: torch.device) -> Iterator[None]:
    """A context in which products are taken in `precision`."""
    with ExitStack() as settings:
        if precision == "bfloat16":
            settings.enter_context(torch.autocast(device.type, torch.bfloat16))
        if device.type == "cuda" and not torch.is_grad_enabled():
            # By default cuDNN's float32 convolutions keep only 11 bits, and its attention plans anew for each length.
            settings.enter_context(torch.backends.cudnn.flags(enabled=True, allow_tf32=False))
            kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
            settings.enter_context(sdpa_kernel(kernels))
        yield
