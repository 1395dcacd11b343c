"""Ready a model for inference on the fastest device there is."""

from typing import Any

import torch
from torch.nn.utils import parametrize

from tonebook.networks import onednn
from tonebook.networks.packing import ChunkedConvolutions
from tonebook.networks.tuned_cpu import use_onednn


def on_best_device(model: Any) -> Any:
    """CUDA when present. On a processor other than x86, the stock model runs as it is."""
    if torch.cuda.is_available():
        model.to("cuda")
    elif not onednn.is_available():
        return model
    for module in list(model.modules()):
        if parametrize.is_parametrized(module, "weight"):  # Or the weight's norm is taken at every pass.
            parametrize.remove_parametrizations(module, "weight")
    if getattr(model.config, "feat_extract_norm", None) == "group":
        body = model.base_model
        body.feature_extractor = ChunkedConvolutions(body.feature_extractor, model.config)
    if not torch.cuda.is_available():
        use_onednn(model)
    return model
