"""The part of a wav2vec2 that fine-tuning trains, and the symbols that it spells with."""

import unicodedata
from typing import Any

import torch
from torch import nn

from tonebook.networks.checkpoints import Checkpoint, load_weights
from tonebook.training.clips import Said

BLANK, BOUNDARY = "<pad>", "|"


def spell(said: Said, *, tones: bool) -> list[str]:
    """Letters, and a mark after each syllable: its tone, or a plain boundary. Both targets are equally long."""
    return [symbol for spelt, tone in said for symbol in (*spelt, f"<{tone}>" if tones and tone else BOUNDARY)]


class Top(nn.Module):
    """The model's own upper blocks, and a new output layer."""

    def __init__(self, model: Any, frozen: int, symbols: int, dropout: float) -> None:
        super().__init__()
        self.blocks = model.encoder.layers[frozen:]
        self.norm = model.encoder.layer_norm if model.config.do_stable_layer_norm else nn.Identity()
        self.head = nn.Linear(model.config.hidden_size, symbols)
        for module in self.blocks.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
            elif isinstance(getattr(module, "dropout", None), float):
                module.dropout = dropout  # Attention keeps its own as a number.

    def states(self, hidden: torch.Tensor, lengths: torch.Tensor | None = None) -> list[torch.Tensor]:
        """Each block's output, for [clip, frame, dimension] padded beyond `lengths`."""
        mask, outputs = None, []
        if lengths is not None:
            mask = (torch.arange(hidden.shape[1]) < lengths[:, None])[:, None, None].to(hidden.device)
        for block in self.blocks:
            output = block(hidden, attention_mask=mask)
            outputs.append(hidden := output[0] if isinstance(output, tuple) else output)
        return [*outputs[:-1], self.norm(hidden)]

    def forward(self, hidden: torch.Tensor, lengths: torch.Tensor | None = None) -> torch.Tensor:
        return self.head(self.states(hidden, lengths)[-1]).float().log_softmax(2)


def new_top(checkpoint: Checkpoint, frozen: int, symbols: list[str], dropout: float) -> Top:
    """Where the model could spell already, each symbol starts from its nearest old one."""
    from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC, Wav2Vec2Model

    has_head = "Wav2Vec2ForCTC" in checkpoint.config.get("architectures", ())
    if not (has_head and (checkpoint.folder / "vocab.json").exists()):
        return Top(load_weights(checkpoint, Wav2Vec2Model), frozen, len(symbols), dropout)
    model, tokenizer = load_weights(checkpoint, Wav2Vec2ForCTC), Wav2Vec2CTCTokenizer.from_pretrained(checkpoint.folder)
    top = Top(model.wav2vec2, frozen, len(symbols), dropout)
    old = {token.lower(): number for token, number in tokenizer.get_vocab().items()}
    old[BLANK] = model.config.pad_token_id
    with torch.no_grad():
        for number, symbol in enumerate(symbols):
            nearest = old.get(symbol, old.get(BOUNDARY if symbol[1:] else unicodedata.normalize("NFD", symbol)[0]))
            if nearest is not None:
                top.head.weight[number] = model.lm_head.weight[nearest]
                top.head.bias[number] = model.lm_head.bias[nearest]
    return top
