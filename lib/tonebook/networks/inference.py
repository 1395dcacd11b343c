"""Ready a model for inference on the chosen device."""

from typing import Any

import torch
from torch import nn
from torch.nn.utils import parametrize

from tonebook.networks import tuned_cpu
from tonebook.networks.attention import attend_masked, use_centred_keys
from tonebook.networks.devices import chosen_device
from tonebook.networks.packing import use_chunks
from tonebook.networks.self_check import SelfCheck


def _as_float32(_: nn.Module, __: Any, output: Any) -> Any:
    return output.float() if torch.is_tensor(output) else (output[0].float(), *output[1:])


def _round(model: nn.Module, kind: type[nn.Module]) -> None:
    """Once, where autocast would round these weights at every pass."""
    for name, module in model.named_modules():
        if isinstance(module, kind) and not name.endswith("conv_layers.0.conv"):
            module.bfloat16()


def for_inference(model: Any, precision: str = "float32") -> Any:
    """Changes `model`, which must then run within `computing_in(precision, ...)`.

    In bfloat16 only the products are rounded. The norms, and the sum that runs through the blocks, stay in float32.
    On a processor other than x86, and on Apple's GPU, the stock model runs as it is.
    """
    device = chosen_device()
    model.to(device)
    is_x86, is_rounded = device.type == "cpu" and tuned_cpu.is_available(), precision == "bfloat16"
    if not is_x86 and device.type != "cuda":
        return model
    check, config = SelfCheck(device, precision), getattr(model, "config", None)
    kind = getattr(config, "model_type", None)
    for name, module in list(model.named_modules()):
        if parametrize.is_parametrized(module, "weight"):  # Or the weight's norm is taken at every pass.
            parametrize.remove_parametrizations(module, "weight")
        if is_rounded and name.endswith("feature_projection"):
            module.register_forward_hook(_as_float32)
    if is_rounded:
        _round(model, nn.Conv1d)
    if getattr(config, "feat_extract_norm", None) == "group":
        use_chunks(model.base_model, check)
    if is_rounded and kind in ("wav2vec2", "hubert"):
        attend = tuned_cpu.attend_in_turn if is_x86 and tuned_cpu.can_attend_in_turn(check) else attend_masked
        use_centred_keys(model.base_model.encoder.layers, attend, check)
    if is_x86:
        if kind == "whisper" and tuned_cpu.can_attend_in_turn(check):
            tuned_cpu.use_whisper_attention(config)
        if is_rounded or tuned_cpu.beats_mkl():
            tuned_cpu.use_linears(model, check)
        for name, module in list(model.named_modules()):
            if name.endswith("pos_conv_embed") and isinstance(getattr(module, "conv", None), nn.Conv1d):
                tuned_cpu.use_channels_last(module, check)
    if is_rounded:
        _round(model, nn.Linear)
    return model
