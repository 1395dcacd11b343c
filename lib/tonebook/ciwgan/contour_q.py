"""A Q that hears only the F0 contour. Like the paper's, it starts at random and learns from generated clips alone."""

from collections.abc import Iterator

import torch
from torch import nn

from tonebook.ciwgan.recipes import CiwganRecipe
from tonebook.ciwgan.soft_pitch import SoftPitch, middle_and_spread, squashed
from tonebook.ciwgan.trainer import Trainer
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.errors import InputError
from tonebook.training.loop import Measures

_SHARPNESS, _ROUNDS = 10.0, 10


def _evened(logits: torch.Tensor) -> torch.Tensor:
    """Log-probabilities [clip, code], shifted until the codes are equally common (Sinkhorn's iteration)."""
    centred = logits - logits.mean(1, keepdim=True)
    centred = centred - centred.mean(0)
    belief = _SHARPNESS * centred / (centred.std() + 1e-9)
    for _ in range(_ROUNDS):
        belief = belief.log_softmax(1).log_softmax(0)
    return belief.log_softmax(1)


class ContourQ(nn.Module):
    """One linear layer on a clip's height, slope and curvature, each scaled by its spread over the real clips."""

    middle: torch.Tensor
    spread: torch.Tensor
    real: torch.Tensor

    def __init__(self, clips: Waveforms, codes: int) -> None:
        super().__init__()
        self.pitch = SoftPitch(clips.sample_rate)
        shapes = self.pitch.of_clips(clips.waveforms)
        middle, spread = middle_and_spread(shapes)
        self.register_buffer("middle", middle)
        self.register_buffer("spread", spread)
        self.register_buffer("real", squashed(shapes, middle, spread))
        self.linear = nn.Linear(shapes.shape[1], codes)

    def contours(self, waveforms: torch.Tensor) -> torch.Tensor:
        with torch.autocast(waveforms.device.type, enabled=False):  # bfloat16 would round pitch to half semitones.
            return squashed(self.pitch(waveforms.float()), self.middle, self.spread)


class ContourTrainer(Trainer):
    """Q's loss is part of the generator's, and Q's own step moves Q alone."""

    q: ContourQ

    def __init__(self, clips: Waveforms, recipe: CiwganRecipe, seed: int, **own: nn.Module) -> None:
        if "q" in own:
            raise InputError('The recipes "contour" and "guided" have their own Q. Train yours under "paper-faster".')
        super().__init__(clips, recipe, seed, **own)
        self.can_replay = False
        self.optimisers[2] = torch.optim.Adam(self.q.parameters(), recipe.q_learning_rate)

    def _new_q(self, clips: Waveforms) -> nn.Module:
        return ContourQ(clips, self.recipe.codes)

    def _recovery(self, contours: torch.Tensor, codes: torch.Tensor) -> torch.Tensor:
        blurred = contours + self.recipe.q_noise * torch.randn_like(contours)
        return nn.functional.cross_entropy(self.q.linear(blurred).float(), codes)

    @torch.no_grad()
    def _guided_batches(self) -> Iterator[tuple[torch.Tensor, ...]]:
        """Codes are equally common, so each takes an equal share of the real clips: those that Q finds likeliest."""
        belief = _evened(self.q.linear(self.q.real).float())
        likeliest = belief.topk(len(belief) // self.recipe.codes, dim=0).indices
        while True:
            codes = self._codes()
            chosen = likeliest[torch.randint_like(codes, len(likeliest)), codes]
            yield self._real[chosen], self._generate(codes), codes

    def critic_batches(self) -> Iterator[tuple[torch.Tensor, ...]]:
        return self._guided_batches() if self.recipe.q_guides_critic else super().critic_batches()

    def generator_loss(self) -> Measures:
        fake = self._generate(codes := self._codes())
        contours = self.q.contours(fake)
        self._said = contours.detach(), codes
        strangeness = torch.cdist(contours, self.q.real).amin(1).square().mean()
        loss = self.recipe.pitch_weight * self._recovery(contours, codes) + self.recipe.naturalness * strangeness
        return {"loss": loss - self._score(fake, codes).mean()}

    def q_loss(self) -> Measures:
        loss = self._recovery(*self._said)
        return {"loss": loss, "q_loss": loss}
