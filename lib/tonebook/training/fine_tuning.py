"""Fine-tune a wav2vec2 to spell what it hears, with the CTC loss."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from tonebook.cache import cache_root, code_digest, digest
from tonebook.errors import InputError
from tonebook.networks.architectures import NETWORK_LIBRARIES
from tonebook.networks.checkpoints import Checkpoint, load_weights
from tonebook.training.clips import Clip, Said
from tonebook.training.frozen import FROZEN_SOURCES, frozen_output
from tonebook.training.loop import Measures, Step, accelerator, reseed, train, warm_then_decay
from tonebook.training.settings import Count, Positive, Recipe, Share
from tonebook.training.state import Learner

BLANK, BOUNDARY = "<pad>", "|"


class FineTuning(Recipe):
    steps: Count = 40
    trained_layers: Count = 3  # The top ones. Those below are frozen, and so are the convolutions.
    batch: Count = 2  # Clips in one part.
    parts: Count = 1  # Parts in one step. Processes share them out.
    learning_rate: Positive = 5e-4
    head_learning_rate: Positive = 3e-3
    warmup: Share = 0.1
    dropout: Share = 0.0

    def frozen_layers(self, checkpoint: Checkpoint) -> int:
        return max(int(checkpoint.config["num_hidden_layers"]) - self.trained_layers, 0)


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
        mask = (
            None
            if lengths is None
            else (torch.arange(hidden.shape[1]) < lengths[:, None])[:, None, None].to(hidden.device)
        )
        outputs = []
        for block in self.blocks:
            output = block(hidden, attention_mask=mask)
            outputs.append(hidden := output[0] if isinstance(output, tuple) else output)
        return [*outputs[:-1], self.norm(hidden)]

    def forward(self, hidden: torch.Tensor, lengths: torch.Tensor | None = None) -> torch.Tensor:
        return self.head(self.states(hidden, lengths)[-1]).float().log_softmax(2)


class FineTuned(NamedTuple):
    parent: Checkpoint
    top: Top
    frozen: int  # Layers 0 to this one are the parent's.
    symbols: list[str]
    tones: bool
    clips: list[Clip]  # Those trained on.
    too_fast: int  # Clips left out, for having more symbols than frames.
    log: pd.DataFrame  # step, loss.


def _frames_needed(symbols: Sequence[str]) -> int:
    """CTC puts a blank between two equal symbols."""
    return 2 * len(symbols) - sum(1 for _ in groupby(symbols))


def _new_top(checkpoint: Checkpoint, frozen: int, symbols: list[str], dropout: float) -> Top:
    """Where the model could spell already, each symbol starts from its nearest old one."""
    from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC, Wav2Vec2Model

    if (
        "Wav2Vec2ForCTC" not in checkpoint.config.get("architectures", ())
        or not (checkpoint.folder / "vocab.json").exists()
    ):
        return Top(load_weights(checkpoint, Wav2Vec2Model), frozen, len(symbols), dropout)
    model, tokenizer = load_weights(checkpoint, Wav2Vec2ForCTC), Wav2Vec2CTCTokenizer.from_pretrained(checkpoint.folder)
    top = Top(model.wav2vec2, frozen, len(symbols), dropout)
    old = {token.lower(): number for token, number in tokenizer.get_vocab().items()} | {
        BLANK: model.config.pad_token_id
    }
    with torch.no_grad():
        for number, symbol in enumerate(symbols):
            nearest = old.get(symbol, old.get(BOUNDARY if symbol[1:] else unicodedata.normalize("NFD", symbol)[0]))
            if nearest is not None:
                top.head.weight[number], top.head.bias[number] = (
                    model.lm_head.weight[nearest],
                    model.lm_head.bias[nearest],
                )
    return top


def check_tunable(checkpoint: Checkpoint) -> None:
    if checkpoint.config["model_type"] != "wav2vec2" or checkpoint.config.get("add_adapter"):
        raise InputError(f"Model {checkpoint.name!r} cannot be fine-tuned here. Use a wav2vec2 without adapters.")


def fine_tune(
    checkpoint: Checkpoint,
    clips: Sequence[Clip],
    recipe: FineTuning,
    *,
    tones: bool = True,
    seed: int = 0,
    folder: Path | None = None,
    name: str = "Fine-tuning",
) -> FineTuned:
    """Train, or resume, in `folder` (by default, in the cache). A seed draws the same batches for both targets."""
    check_tunable(checkpoint)
    frozen, device = recipe.frozen_layers(checkpoint), accelerator().device
    with accelerator().main_process_first():
        paths = frozen_output(clips, checkpoint, frozen, "training")
    frames = [len(np.load(path, mmap_mode="r")) for path in paths]
    targets = [spell(clip.said, tones=tones) for clip in clips]
    usable = [each for each in np.argsort(frames, kind="stable") if 0 < _frames_needed(targets[each]) <= frames[each]]
    if len(usable) < recipe.batch:
        raise InputError(
            f"{len(usable)} transcribed clips are less than one batch of {recipe.batch}. Add data, or lower `batch`."
        )
    symbols = [BLANK, *sorted({symbol for each in usable for symbol in targets[each]})]
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    identity = digest(recipe.model_dump(), checkpoint.digest, [clip.key for clip in clips], targets, seed)
    code = code_digest(("training/fine_tuning.py", "training/loop.py", *FROZEN_SOURCES), NETWORK_LIBRARIES)
    with torch.random.fork_rng():
        reseed(seed)
        top = _new_top(checkpoint, frozen, symbols, recipe.dropout).to(device)
    peaks = (recipe.learning_rate, recipe.head_learning_rate)
    groups: list[dict[str, Any]] = [
        {"params": [*top.blocks.parameters(), *top.norm.parameters()]},
        {"params": top.head.parameters()},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)

    def measure() -> Measures:
        # Neighbours in length need little padding. The ends are drawn as often as the middle.
        first = int(torch.randint(1 - recipe.batch, len(usable), ()))
        chosen = usable[max(first, 0) : first + recipe.batch]
        hidden = pad_sequence([torch.from_numpy(np.load(paths[each])) for each in chosen], batch_first=True)
        lengths, wanted = torch.tensor([frames[each] for each in chosen]), [targets[each] for each in chosen]
        spelt = torch.tensor([numbers[symbol] for target in wanted for symbol in target], device=device)
        guesses = top(hidden.to(device), lengths).transpose(0, 1)
        return {"loss": nn.functional.ctc_loss(guesses, spelt, lengths, torch.tensor(list(map(len, wanted))))}

    def update(step: Step) -> dict[str, float]:
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * warm_then_decay(step.number, recipe.steps, recipe.warmup)
        return step.descend(optimiser, measure, parts=recipe.parts, mixed=True, longest_gradient=1.0)

    log = train(
        Learner(top, [optimiser]), update, steps=recipe.steps, seed=seed, identity=identity, name=name,
        folder=folder or cache_root() / "training" / digest(identity, code)[:32], keep=lambda _: None, keep_at=(),
    )  # fmt: skip
    return FineTuned(
        checkpoint, top, frozen, symbols, tones, [clips[each] for each in usable], len(clips) - len(usable), log
    )
