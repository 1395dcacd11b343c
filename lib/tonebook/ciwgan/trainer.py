"""One update of a ciwGAN, by the Wasserstein loss with a gradient penalty (Gulrajani et al., 2017)."""

from collections.abc import Iterator
from contextlib import nullcontext
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from torch import nn

from tonebook.ciwgan.altering import Altering
from tonebook.ciwgan.networks import LATENT, Critic, Generator, latent
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.polyphase import for_gradient_penalty
from tonebook.ciwgan.recipes import CiwganRecipe
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.errors import InputError
from tonebook.training.loop import Measures, Step, accelerator

_BETAS = (0.5, 0.9)
_PENALTY_WEIGHT = 10.0
_BATCHES_AT_ONCE = 5  # Making these takes no more memory than one step of the critic.


def _checked_copy(name: str, network: nn.Module, inputs: int, outputs: int) -> nn.Module:
    copy, needed = deepcopy(network).cpu().eval(), f"Your {name} must turn [clip, {inputs}] into [clip, {outputs}]"
    try:
        shape = list(copy(torch.zeros(2, inputs)).shape)
    except RuntimeError as error:
        raise InputError(f"{needed}, and fails on that input: {error}") from error
    if shape != [2, outputs]:
        raise InputError(f"{needed}. For two clips it gives {shape}.")
    return copy.train()


class Trainer(nn.Module):
    """The three networks and their optimisers. `own` may hold a `generator`, a `critic` or a `q`. No tone is read."""

    def __init__(self, clips: Waveforms, recipe: CiwganRecipe, seed: int, **own: nn.Module) -> None:
        super().__init__()
        self.recipe, self._device, self._hears_pitch = recipe, accelerator().device, recipe.q_hears == "pitch"
        # With real classes to go by, the critic has a second score for each: is this a real clip of its class?
        self._has_classes = self._hears_pitch or recipe.q_guides_critic
        scores, samples = 1 + recipe.codes * self._has_classes, recipe.samples
        sizes = {"generator": (LATENT, samples), "critic": (samples, scores), "q": (samples, recipe.codes)}
        own = {name: _checked_copy(name, network, *sizes[name]) for name, network in own.items()}
        self._real = torch.from_numpy(clips.waveforms).float().to(self._device)
        self._pool = torch.from_numpy(np.flatnonzero((clips.speakers >= 0) | (not self._hears_pitch))).to(self._device)
        self.generator = own.get("generator") or Generator(recipe.channels)
        self.averaged = deepcopy(self.generator).requires_grad_(False)
        self.critic = own.get("critic") or Critic(recipe.channels, scores)
        if self._hears_pitch:
            clusters = PitchClasses(clips, classes=recipe.codes, seed=seed)
            self.q, self._classes = own.get("q", clusters), clusters.of_real.to(self._device)
        else:
            self.q = own.get("q") or self._new_q(clips)
        self.to(self._device)
        on_gpu = self._device.type == "cuda"
        self.can_replay = on_gpu and not own  # A reader's module may do more than start kernels.
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(network.parameters(), recipe.learning_rate, _BETAS, fused=True, capturable=on_gpu)
            for network in (self.critic, self.generator)
        ]
        if not self._hears_pitch or list(self.q.parameters()):
            shared = [*self.q.parameters(), *self.generator.parameters()]
            self.optimisers.append(torch.optim.RMSprop(shared, recipe.q_learning_rate, capturable=on_gpu))

    def _codes(self, batches: int = 1) -> torch.Tensor:
        return torch.randint(self.recipe.codes, (batches * self.recipe.batch,), device=self._device)

    def _new_q(self, clips: Waveforms) -> nn.Module:
        q = Critic(self.recipe.channels, self.recipe.codes)
        return nn.Sequential(Altering(), q) if self.recipe.q_hears == "altered" else q

    def _generate(self, codes: torch.Tensor) -> torch.Tensor:
        noise = 2 * torch.rand(len(codes), LATENT - self.recipe.codes, device=self._device) - 1
        return self.generator(latent(codes, noise)).float()

    def _score(self, waveforms: torch.Tensor, codes: torch.Tensor) -> torch.Tensor:
        scores = self.critic(waveforms).float()
        return scores[:, -1] + scores.gather(1, codes[:, None])[:, 0] if self._has_classes else scores[:, 0]

    @torch.no_grad()
    def critic_batches(self) -> Iterator[tuple[torch.Tensor, ...]]:
        """Real clips, generated ones, and codes. The generator stands still meanwhile, so it makes several at once."""
        batches = min(self.recipe.critic_updates, _BATCHES_AT_ONCE)
        while True:
            chosen = self._pool[torch.randint(len(self._pool), (batches * self.recipe.batch,), device=self._device)]
            real = self._real.index_select(0, chosen)
            codes = self._classes[chosen] if self._hears_pitch else self._codes(batches)
            yield from zip(*(each.chunk(batches) for each in (real, self._generate(codes), codes)), strict=True)

    def critic_loss(self, batches: Iterator[tuple[torch.Tensor, ...]]) -> Measures:
        real, fake, codes = next(batches)
        between = torch.lerp(real, fake, torch.rand(len(real), 1, device=self._device)).requires_grad_()
        with for_gradient_penalty() if between.is_cuda else nullcontext():
            total = self._score(between, codes).sum()
        (slope,) = torch.autograd.grad(total, between, create_graph=True)
        of_real, of_fake = self._score(torch.cat([real, fake]), codes.repeat(2)).view(2, -1).mean(1)
        penalty = _PENALTY_WEIGHT * (slope.norm(dim=1) - 1).square().mean()
        return {"loss": of_fake - of_real + penalty, "distance": of_real - of_fake}

    def generator_loss(self) -> Measures:
        fake = self._generate(codes := self._codes())
        loss = -self._score(fake, codes).mean()
        if not self._hears_pitch:
            return {"loss": loss}
        q_loss = nn.functional.cross_entropy(self.q(fake), codes)
        return {"loss": loss + self.recipe.pitch_weight * q_loss, "q_loss": q_loss}

    def q_loss(self) -> Measures:
        loss = nn.functional.cross_entropy(self.q(self._generate(codes := self._codes())), codes)
        return {"loss": loss, "q_loss": loss}

    def update(self, step: Step) -> dict[str, float]:
        descend = partial(step.descend, mixed=self.recipe.precision == "bfloat16")
        critic_loss = partial(self.critic_loss, self.critic_batches())
        for _ in range(self.recipe.critic_updates):
            distance = descend(self.optimisers[0], critic_loss)["distance"]
        learning = nn.ParameterList(each for each in self.critic.parameters() if each.requires_grad)
        learning.requires_grad_(False)  # The generator's step has no use for their gradients.
        logged = descend(self.optimisers[1], self.generator_loss)
        learning.requires_grad_(True)
        for optimiser in self.optimisers[2:]:
            logged = descend(optimiser, self.q_loss)
        for kept, now in zip(self.averaged.state_dict().values(), self.generator.state_dict().values(), strict=True):
            kept.lerp_(now, 1 - self.recipe.averaging) if kept.is_floating_point() else kept.copy_(now)
        return {"distance": distance, "q_loss": logged["q_loss"]}
