"""The settings of a ciwGAN and its training, and named choices of them."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from tonebook.ciwgan.networks import FIRST_LENGTH
from tonebook.ciwgan.polyphase import STRIDE
from tonebook.training.settings import Count, Positive, Recipe, Share

_FASTER = {"learning_rate": 1e-3, "critic_updates": 2, "averaging": 0.99}
_CONTOUR = _FASTER | {"q_hears": "contour", "q_learning_rate": 0.01}
RECIPES: dict[str, dict[str, Any]] = {
    "paper": {},
    "paper-faster": _FASTER,
    "pitch": _FASTER | {"q_hears": "pitch"},
    "altered": _FASTER | {"q_hears": "altered"},
    "contour": _CONTOUR,
    "guided": _CONTOUR | {"q_guides_critic": True, "q_learning_rate": 0.001},
}
# Stored generators have identities from before these existed, so at their defaults they are no part of one.
LATER_SETTINGS = ("q_noise", "q_guides_critic", "naturalness")


class CiwganRecipe(Recipe):
    """The settings that the manual's page on ciwGAN lists. The defaults are the paper's, on a miniature network.

    >>> tonebook.CiwganRecipe(channels=[1024, 512, 256, 128, 64]).samples
    16384
    """

    steps: Count = 2400  # Batches that the critic sees, which is how the paper counts.
    checkpoints: int = Field(12, ge=1, le=100)
    channels: tuple[Count, ...] = Field((64, 32, 16), min_length=2, max_length=6)
    sample_rate: int = Field(1600, ge=400, le=48_000)
    codes: int = Field(4, ge=2, le=20)
    batch: Count = 32
    critic_updates: Count = 5
    learning_rate: Positive = 1e-4
    q_hears: Literal["waveform", "altered", "contour", "pitch"] = "waveform"
    q_learning_rate: Positive = 1e-4  # Of a Q that has weights to learn.
    pitch_weight: float = Field(0.1, ge=0)  # Of a Q that hears pitch, in the generator's loss.
    q_noise: float = Field(0.5, ge=0)  # Blurs the contour that Q learns from, in standard deviations of real clips.
    q_guides_critic: bool = False  # The critic takes a real clip as an example of the code that Q hears in it.
    naturalness: float = Field(0.0, ge=0)  # The weight of a contour's distance from the nearest real one.
    averaging: Share = 0.0  # The kept generator is a moving average of the trained one, with this decay.
    precision: Literal["bfloat16", "float32"] = "bfloat16"  # Of the products in training. Weights are float32.

    @model_validator(mode="after")
    def _only_a_contour_q_guides(self) -> Self:
        if (self.q_guides_critic or self.naturalness) and self.q_hears != "contour":
            raise ValueError("q_guides_critic and naturalness need q_hears to be contour")
        return self

    @property
    def samples(self) -> int:
        return int(FIRST_LENGTH * STRIDE ** len(self.channels))

    @property
    def updates(self) -> int:
        return max(self.steps // self.critic_updates, 1)
