"""Ready a model for inference on the chosen device."""

from typing import Any

import torch
from torch import nn
from torch.nn.utils import parametrize

from tonebook.networks import onednn
from tonebook.networks.devices import chosen_device
from tonebook.networks.packing import ChunkedConvolutions
from tonebook.networks.tuned_cpu import use_onednn


def _round_to_bfloat16(model: Any) -> None:
    """Only the weights of products. The norms, and the sum that runs through the blocks, stay in float32."""
    for name, module in model.named_modules():
        if name.endswith("feature_projection"):
            module.register_forward_hook(_as_float32)
        elif isinstance(module, nn.Linear | nn.Conv1d) and not name.endswith(("lm_head", "conv_layers.0.conv")):
            module.bfloat16()


def _as_float32(_: nn.Module, __: Any, output: Any) -> Any:
    return output.float() if torch.is_tensor(output) else (output[0].float(), *output[1:])


def for_inference(model: Any, precision: str = "float32") -> Any:
    """Changes `model`, which must then run within `computing_in(precision, ...)`."""
    device = chosen_device()
    model.to(device)
    is_x86 = device.type == "cpu" and onednn.is_available()
    if not is_x86 and device.type != "cuda":
        return model
    for module in list(model.modules()):
        if parametrize.is_parametrized(module, "weight"):  # Or the weight's norm is taken at every pass.
            parametrize.remove_parametrizations(module, "weight")
    if precision == "bfloat16":
        _round_to_bfloat16(model)
    if getattr(model.config, "feat_extract_norm", None) == "group":
        body = model.base_model
        body.feature_extractor = ChunkedConvolutions(body.feature_extractor, model.config)
    if is_x86:
        use_onednn(model)
    return model
