"""A tuned path is used only where it has just been seen to agree with the plain one."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import torch

from tonebook.networks.devices import computing_in

_TOLERANCE = {"float32": 1e-3, "bfloat16": 5e-2}  # Relative error.


@dataclass(frozen=True)
class SelfCheck:
    device: torch.device
    precision: str

    def noise(self, *shape: int) -> torch.Tensor:
        """A trial input, which leaves the global random state alone."""
        return torch.randn(shape, generator=torch.Generator().manual_seed(shape[-1])).to(self.device)

    def agrees(self, name: str, tuned: Callable[[], torch.Tensor], plain: Callable[[], torch.Tensor]) -> bool:
        """If not, a warning says why."""
        with torch.no_grad(), computing_in(self.precision, self.device):
            expected = plain().float()
            try:
                found = tuned().float()
                error = (found - expected).norm()
                if found.shape == expected.shape and error <= _TOLERANCE[self.precision] * expected.norm():
                    return True
                fault = "its result differs"
            except (AttributeError, RuntimeError, TypeError, ValueError) as failure:  # Private operators come and go.
                fault = f"{type(failure).__name__}: {failure}".splitlines()[0]
        warnings.warn(
            f"The tuned {name} failed its check on {self.device.type} ({fault}). The plain one runs, more slowly.",
            stacklevel=1,
        )
        return False
