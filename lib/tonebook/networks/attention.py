"""Attention within utterances that lie end to end, in a form that survives rounding to bfloat16."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from tonebook.networks.self_check import SelfCheck

# (query, key, value, lengths) -> output. Tensors are [batch, head, frame, dimension], and queries are scaled already.
Attend = Callable[[torch.Tensor, torch.Tensor, torch.Tensor, Sequence[int]], torch.Tensor]


@lru_cache(maxsize=1)  # Every block of a pack asks for the same.
def _layout(lengths: tuple[int, ...], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Each frame's utterance, and [utterance, frame] weights that average over one."""
    with torch.inference_mode(False):
        owner = torch.repeat_interleave(torch.tensor(lengths)).to(device)
        members = owner == torch.arange(len(lengths), device=device)[:, None]
        return owner, members / members.sum(1, keepdim=True)


@lru_cache(maxsize=1)
def mask_between(lengths: tuple[int, ...], device: torch.device, dtype: torch.dtype) -> torch.Tensor | None:
    if len(lengths) == 1:
        return None
    owner, _ = _layout(lengths, device)
    return torch.where(owner[:, None] == owner, 0.0, -torch.inf)[None, None].to(dtype)


def attend_masked(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
    mask = mask_between(tuple(lengths), query.device, query.dtype)
    return functional.scaled_dot_product_attention(query, key, value, mask, scale=1.0)


class CentredAttention(nn.Module):
    """wav2vec2's and HuBERT's attention, with each utterance's mean taken out of its keys.

    The softmax ignores what all keys share, but rounding does not. In the last block of wav2vec2-base-960h, scores
    near 18,000 differ by under 100, and bfloat16 would count them in steps of 128.
    """

    def __init__(self, stock: Any, attend: Attend) -> None:
        super().__init__()
        self.q_proj, self.v_proj, self.out_proj = stock.q_proj, stock.v_proj, stock.out_proj
        self.k_proj = nn.Linear(stock.embed_dim, stock.embed_dim, bias=False, device="meta")
        self.k_proj.weight = stock.k_proj.weight
        self._heads, self._scaling, self._attend = stock.num_heads, stock.scaling, attend

    def forward(
        self, hidden: torch.Tensor, attention_mask: Sequence[int] | None = None, **_: Any
    ) -> tuple[torch.Tensor, None]:
        """In place of a mask, it takes the utterances' lengths."""
        lengths = attention_mask or [hidden.shape[1]]
        owner, averaging = _layout(tuple(lengths), hidden.device)
        centred = hidden - (averaging @ hidden)[:, owner]  # A rounded mean serves as well.
        projected = self.q_proj(hidden) * self._scaling, self.k_proj(centred), self.v_proj(hidden)
        query, key, value = (each.unflatten(2, (self._heads, -1)).transpose(1, 2) for each in projected)
        return self.out_proj(self._attend(query, key, value, lengths).transpose(1, 2).flatten(2)), None


def use_centred_keys(blocks: Sequence[Any], attend: Attend, check: SelfCheck) -> None:
    stock = blocks[0].attention
    trial = check.noise(1, 8, stock.embed_dim)
    if check.agrees("centring of keys", lambda: CentredAttention(stock, attend)(trial)[0], lambda: stock(trial)[0]):
        for block in blocks:
            block.attention = CentredAttention(block.attention, attend)
