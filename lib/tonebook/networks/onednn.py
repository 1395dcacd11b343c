"""Matrix products on oneDNN, without gradients. `@` would use MKL, which is half as fast on AMD's processors."""

import torch


def is_available() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def product(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    return linear(left, right.T)
