"""The symbols that fine-tuning spells with, and the loss of a spelling."""

from collections.abc import Collection, Sequence
from itertools import groupby

import torch
from torch.nn import functional

from tonebook.training.clips import Said

BLANK, BOUNDARY = "<pad>", "|"
WITHHELD = "<?>"  # In a target, any tone mark will do here. No model writes it.


def spell(said: Said, *, tones: bool, withheld: Collection[str] = ()) -> list[str]:
    """Letters, and a mark after each syllable: its tone, or a plain boundary. Both targets are equally long."""

    def mark(spelt: str, tone: str | None) -> str:
        return BOUNDARY if not (tones and tone) else WITHHELD if spelt in withheld else f"<{tone}>"

    return [symbol for spelt, tone in said for symbol in (*spelt, mark(spelt, tone))]


def is_tone_mark(symbol: str) -> bool:
    return len(symbol) > 1 and symbol != BLANK


def frames_needed(target: Sequence[str]) -> int:
    """CTC puts a blank between two equal symbols."""
    return 2 * len(target) - sum(1 for _ in groupby(target))


def ctc_loss(
    guesses: torch.Tensor, lengths: torch.Tensor, targets: Sequence[Sequence[str]], symbols: Sequence[str]
) -> torch.Tensor:
    """For each symbol, from log-probabilities [clip, frame, symbol]. `symbols` begins with the blank."""
    guesses = guesses.cpu() if guesses.device.type == "mps" else guesses  # Not every torch has CTC there.
    numbers, sizes = {each: n for n, each in enumerate([*symbols, WITHHELD])}, torch.tensor(list(map(len, targets)))
    spelt = torch.tensor([numbers[symbol] for target in targets for symbol in target], device=guesses.device)
    if not any(WITHHELD in target for target in targets):
        return functional.ctc_loss(guesses.transpose(0, 1), spelt, lengths, sizes)
    any_mark = guesses[..., [is_tone_mark(symbol) for symbol in symbols]].logsumexp(2, keepdim=True)
    extended = torch.cat([guesses, any_mark], 2)
    # torch's gradient is right only where each frame sums to 1, so each is scaled, and the scale is taken out again.
    is_inside = (torch.arange(guesses.shape[1]) < lengths[:, None]).to(guesses.device)
    scales = (extended.logsumexp(2) * is_inside).sum(1) / sizes.to(guesses.device)
    return functional.ctc_loss(extended.log_softmax(2).transpose(0, 1), spelt, lengths, sizes) - scales.mean()
