"""The part of a model that fine-tuning trains."""

import unicodedata
from typing import Any

import torch
from torch import nn

from tonebook.networks.checkpoints import Checkpoint, load_weights
from tonebook.training.fronts import Wav2Vec2Front, WhisperFront
from tonebook.training.spelling import BLANK, BOUNDARY

WHOLE = -1  # As the last frozen layer: not even layer 0 is.


def load_body(checkpoint: Checkpoint) -> Any:
    import transformers

    if checkpoint.is_whisper:
        return load_weights(checkpoint, transformers.WhisperModel, part="encoder.")
    return load_weights(checkpoint, transformers.Wav2Vec2Model)


class Top(nn.Module):
    """The model's own layers above `frozen`, and a new output layer."""

    def __init__(self, model: Any, frozen: int, symbols: int, dropout: float) -> None:
        super().__init__()
        of_whisper = model.config.model_type == "whisper"
        self.blocks = model.encoder.layers[max(frozen, 0) :]
        self.norm = model.encoder.layer_norm if of_whisper or model.config.do_stable_layer_norm else nn.Identity()
        self.head = nn.Linear(model.config.hidden_size, symbols)
        self.front: nn.Module | None = None
        if frozen == WHOLE:
            self.front = WhisperFront(model.encoder) if of_whisper else Wav2Vec2Front(model)
        module: Any
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
            elif isinstance(getattr(module, "dropout", None), float):
                module.dropout = dropout  # Attention keeps its own as a number.

    def states(self, hidden: torch.Tensor, lengths: torch.Tensor | None = None) -> list[torch.Tensor]:
        """Each trained layer, for [clip, frame, feature] padded with zeros beyond `lengths`."""
        ends = torch.tensor([hidden.shape[1]]) if lengths is None else lengths
        is_inside, outputs = (torch.arange(hidden.shape[1]) < ends[:, None]).to(hidden.device), []
        if self.front:
            outputs.append(hidden := self.front(hidden, is_inside))
        for block in self.blocks:
            output = block(hidden, attention_mask=None if lengths is None else is_inside[:, None, None])
            outputs.append(hidden := output[0] if isinstance(output, tuple) else output)
        return [*outputs[:-1], self.norm(hidden)]

    def forward(self, hidden: torch.Tensor, lengths: torch.Tensor | None = None) -> torch.Tensor:
        return self.head(self.states(hidden, lengths)[-1]).float().log_softmax(2)


def new_top(checkpoint: Checkpoint, frozen: int, symbols: list[str], dropout: float) -> Top:
    """Where the model could spell already, each symbol starts from its nearest old one."""
    from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC

    has_head = "Wav2Vec2ForCTC" in checkpoint.config.get("architectures", ())
    if not (has_head and (checkpoint.folder / "vocab.json").exists()):
        return Top(load_body(checkpoint), frozen, len(symbols), dropout)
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
