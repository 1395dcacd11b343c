"""Train a ciwGAN with the Wasserstein loss and a gradient penalty (Gulrajani et al., 2017)."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from safetensors.torch import load_file
from torch import nn

from tonebook.cache import cache_root, code_digest, digest
from tonebook.ciwgan.networks import LATENT, Critic, Generator, latent, samples_of
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.errors import InputError
from tonebook.training.loop import Measures, Step, accelerator, reseed, train
from tonebook.training.memory import reused_memory
from tonebook.training.settings import Count, Positive, Recipe, Share
from tonebook.training.state import Learner, write_tensors

_BETAS = (0.5, 0.9)
_BATCHES_AT_ONCE = 5  # Making these takes no more memory than one step of the critic.
_SOURCES = ("networks", "passes", "shuffle", "polyphase", "winograd", "soft_pitch", "pitch_classes", "training")

Weights = dict[str, torch.Tensor]


class Ciwgan(Recipe):
    """The defaults are the paper's recipe, on a miniature network."""

    steps: Count = 2400  # Batches that the critic sees, which is how the paper counts.
    checkpoints: int = Field(12, ge=1, le=100)
    channels: tuple[Count, ...] = Field((64, 32, 16), min_length=2, max_length=6)
    sample_rate: int = Field(1600, ge=400, le=48_000)
    codes: int = Field(4, ge=2, le=20)
    batch: Count = 32
    critic_updates: Count = 5
    learning_rate: Positive = 1e-4
    q_hears: Literal["waveform", "pitch"] = "waveform"
    q_learning_rate: Positive = 1e-4  # Of a Q that hears the waveform.
    pitch_weight: float = Field(0.1, ge=0)  # Of a Q that hears pitch, in the generator's loss.
    averaging: Share = 0.0  # The kept generator is a moving average of the trained one, with this decay.

    @property
    def samples(self) -> int:
        return samples_of(self.channels)

    @property
    def updates(self) -> int:
        return max(self.steps // self.critic_updates, 1)


_FASTER = {"learning_rate": 1e-3, "critic_updates": 2, "averaging": 0.99}
RECIPES: dict[str, dict[str, Any]] = {"paper": {}, "paper-faster": _FASTER, "pitch": _FASTER | {"q_hears": "pitch"}}


class Speech(NamedTuple):
    """All that training is given. There is no tone here."""

    waveforms: np.ndarray  # [clip, sample]
    speakers: np.ndarray
    digest: str


class Trained(NamedTuple):
    generators: dict[int, Weights]  # By step.
    log: pd.DataFrame


class Contest(nn.Module):
    """The three networks, and one round between them."""

    def __init__(self, speech: Speech, recipe: Ciwgan, seed: int) -> None:
        super().__init__()
        self.recipe, self._device, self._hears_pitch = recipe, accelerator().device, recipe.q_hears == "pitch"
        self._real = torch.from_numpy(speech.waveforms)
        self.generator = Generator(recipe.channels)
        self.averaged = deepcopy(self.generator).requires_grad_(False)
        # With real classes to go by, the critic has a second score for each: is this a real clip of its class?
        self.critic = Critic(recipe.channels, 1 + recipe.codes * self._hears_pitch)
        self.q: Any = (
            PitchClasses(self._real, speech.speakers, rate=recipe.sample_rate, classes=recipe.codes, seed=seed)
            if self._hears_pitch
            else Critic(recipe.channels, recipe.codes)
        )
        self.to(self._device)
        self.optimisers: list[torch.optim.Optimizer] = [
            torch.optim.Adam(network.parameters(), recipe.learning_rate, _BETAS, fused=True)
            for network in (self.critic, self.generator)
        ]
        if not self._hears_pitch:
            shared = [*self.q.parameters(), *self.generator.parameters()]
            self.optimisers.append(torch.optim.RMSprop(shared, recipe.q_learning_rate))

    def _codes(self, batches: int = 1) -> torch.Tensor:
        return torch.randint(self.recipe.codes, (batches * self.recipe.batch,)).to(self._device)

    def _generate(self, codes: torch.Tensor) -> torch.Tensor:
        noise = 2 * torch.rand(len(codes), LATENT - self.recipe.codes, device=self._device) - 1
        return self.generator(latent(codes, noise))

    def _counted(self, codes: torch.Tensor) -> torch.Tensor:
        """[clip, output]: 1 for each of the critic's outputs that a clip's score includes."""
        always = torch.ones(len(codes), 1, device=self._device)
        return torch.cat([nn.functional.one_hot(codes, self.recipe.codes), always], 1) if self._hears_pitch else always

    @torch.no_grad()
    def _critic_batches(self) -> Iterator[tuple[torch.Tensor, ...]]:
        """The generator stands still while the critic learns, so it can make several batches at once."""
        batches = min(self.recipe.critic_updates, _BATCHES_AT_ONCE)
        while True:
            chosen = torch.randint(len(self._real), (batches * self.recipe.batch,))
            real = self._real.index_select(0, chosen).to(self._device)
            codes = self.q.of_real[chosen].to(self._device) if self._hears_pitch else self._codes(batches)
            fake = self._generate(codes)
            between = torch.lerp(real, fake, torch.rand(len(real), 1, device=self._device))
            yield from zip(*(each.chunk(batches) for each in (real, fake, between, self._counted(codes))), strict=True)

    def _critic_loss(self, batches: Iterator[tuple[torch.Tensor, ...]]) -> Measures:
        loss, distance = self.critic.wasserstein(*next(batches))
        return {"loss": loss, "distance": distance}

    def _generator_loss(self) -> Measures:
        fake = self._generate(codes := self._codes())
        loss = -(self.critic(fake) * self._counted(codes)).sum(1).mean()
        if not self._hears_pitch:
            return {"loss": loss}
        q_loss = nn.functional.cross_entropy(self.q(fake), codes)
        return {"loss": loss + self.recipe.pitch_weight * q_loss, "q_loss": q_loss}

    def _q_loss(self) -> Measures:
        loss = nn.functional.cross_entropy(self.q(self._generate(codes := self._codes())), codes)
        return {"loss": loss, "q_loss": loss}

    def update(self, step: Step) -> dict[str, float]:
        self.critic.requires_grad_(True)
        critic_loss = partial(self._critic_loss, self._critic_batches())
        for _ in range(self.recipe.critic_updates):
            distance = step.descend(self.optimisers[0], critic_loss)["distance"]
        self.critic.requires_grad_(False)
        logged = step.descend(self.optimisers[1], self._generator_loss)
        if not self._hears_pitch:
            logged = step.descend(self.optimisers[2], self._q_loss)
        with torch.no_grad():
            for kept, current in zip(self.averaged.parameters(), self.generator.parameters(), strict=True):
                kept.lerp_(current, 1 - self.recipe.averaging)
        return {"distance": distance, "q_loss": logged["q_loss"]}


def check_enough(clips: int, recipe: Ciwgan, name: str) -> None:
    if clips < max(recipe.batch, recipe.codes):
        raise InputError(
            f"{name} has {clips} clips, which is less than one batch of {recipe.batch}. "
            "Add recordings, or lower the setting `batch`."
        )


def identity_of(speech: Speech, recipe: Ciwgan, seed: int) -> str:
    return digest(recipe.model_dump(), speech.digest, seed)


def train_ciwgan(
    speech: Speech, recipe: Ciwgan, *, seed: int = 0, folder: Path | None = None, name: str = "ciwGAN"
) -> Trained:
    """Train, or resume, in `folder` (by default, in the cache). The last checkpoint is the model: none is chosen."""
    check_enough(len(speech.waveforms), recipe, name)
    identity = identity_of(speech, recipe, seed)
    code = code_digest(
        (*(f"ciwgan/{source}.py" for source in _SOURCES), "training/loop.py", "networks/onednn.py"), ("torch",)
    )
    folder = folder or cache_root() / "training" / digest(identity, code)[:32]
    with torch.random.fork_rng():
        reseed(seed)
        contest = Contest(speech, recipe, seed)
    updates = np.ceil(np.linspace(0, recipe.updates, recipe.checkpoints + 1)[1:]).astype(int).tolist()
    paths = {update: folder / f"generator-{update * recipe.critic_updates}.safetensors" for update in updates}

    def keep(update: int) -> None:
        halved = {name: value.half() for name, value in contest.averaged.state_dict().items()}
        write_tensors(paths[update], halved, {"recipe": recipe.model_dump_json()})

    with reused_memory():
        log = train(
            Learner(contest, contest.optimisers), contest.update, steps=recipe.updates, seed=seed, folder=folder,
            identity=identity, name=name, keep=keep, keep_at=paths,
        )  # fmt: skip
    generators = {update * recipe.critic_updates: load_file(path) for update, path in paths.items()}
    return Trained(generators, log.assign(step=log["step"] * recipe.critic_updates))
