"""Train a ciwGAN, resume it, or take its stored generators."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file
from torch import nn

from tonebook.cache import cache_root, code_digest, digest
from tonebook.ciwgan import library
from tonebook.ciwgan.contour_q import ContourTrainer
from tonebook.ciwgan.networks import Generator
from tonebook.ciwgan.recipes import LATER_SETTINGS, RECIPES, CiwganRecipe
from tonebook.ciwgan.trainer import Trainer
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.errors import InputError, suggestion
from tonebook.networks.devices import arithmetic, chosen_device, precision_that_runs
from tonebook.training.loop import Step, reseed, train
from tonebook.training.memory import reused_memory
from tonebook.training.replay import Replay
from tonebook.training.state import Learner, write_tensors

_SOURCES = ("networks", "polyphase", "soft_pitch", "pitch_classes", "altering", "contour_q", "trainer", "training")


class Ciwgan(NamedTuple):
    """What `train_ciwgan` returns. `generator` is the last checkpoint as a torch module: none is chosen by its score.

    `checkpoints` has the weights by step, `log` the critic's `distance` and the `q_loss` of each update, and
    `settings` the `CiwganRecipe`, with the precision that ran on `device`. Stored generators come without a log.

    >>> clips = tonebook.Waveforms(np.eye(32, 1024), pd.DataFrame({"speaker": ["mei"] * 32}), 1600)
    >>> tonebook.train_ciwgan(clips, steps=10).generator.dense
    Linear(in_features=100, out_features=1024, bias=True)
    """

    voice: str
    recipe: str
    seed: int
    settings: CiwganRecipe
    identity: str
    generator: nn.Module
    checkpoints: dict[int, library.Weights]
    log: pd.DataFrame
    device: str = "cpu"

    @property
    def keys(self) -> dict[str, Any]:
        """The columns that name it in a table."""
        return {"model": self.voice, "recipe": self.recipe, "seed": self.seed}


def settings_for(clips: Waveforms, recipe: str, settings: dict[str, Any]) -> CiwganRecipe:
    """The named recipe with `settings` in their place, checked against the clips."""
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe!r}. {suggestion(recipe, RECIPES)}")
    chosen = CiwganRecipe.of({"sample_rate": clips.sample_rate} | RECIPES[recipe] | settings)
    if (chosen.samples, chosen.sample_rate) != (clips.waveforms.shape[1], clips.sample_rate):
        raise InputError(
            f"The network makes {chosen.samples} samples at {chosen.sample_rate} Hz, and the clips have "
            f"{clips.waveforms.shape[1]} at {clips.sample_rate} Hz. Cut them to match, or change `channels`."
        )
    usable = int((clips.speakers >= 0).sum()) if chosen.q_hears == "pitch" else len(clips.table)
    if usable < max(chosen.batch, chosen.codes):
        whose = " from speakers with enough to normalise" * (usable < len(clips.table))
        raise InputError(
            f"Model {clips.voice!r} has {usable} clips{whose}, which is less than one batch of {chosen.batch}. "
            "Add recordings, or lower the setting `batch`."
        )
    return chosen


def identity_of(clips: Waveforms, settings: CiwganRecipe, seed: int) -> str:
    """Without the precision, so that training can be resumed, and its result recognised, on other hardware."""
    unused = set(LATER_SETTINGS) - set(settings.model_dump(exclude_defaults=True))
    return digest(settings.model_dump(exclude={"precision", *unused}), clips.digest, seed)


def stored_file(folder: str | Path | None, clips: Waveforms, settings: CiwganRecipe, seed: int) -> Path | None:
    """The generators of that very audio, settings and seed. Their precision matters only if one was asked for."""
    path = library.by_identity(Path(folder)).get(identity_of(clips, settings, seed)) if folder else None
    is_asked = "precision" in settings.model_fields_set
    return None if path and is_asked and library.recipe_of(path).precision != settings.precision else path


def quickest_update(trainer: Trainer) -> Callable[[Step], dict[str, float]]:
    return Replay(Learner(trainer, trainer.optimisers), trainer.update) if trainer.can_replay else trainer.update


def _train(
    trainer: Trainer, *, seed: int, folder: Path, identity: str, name: str
) -> tuple[dict[int, Path], pd.DataFrame]:
    recipe, each = trainer.recipe, trainer.recipe.critic_updates
    updates = np.ceil(np.linspace(0, recipe.updates, recipe.checkpoints + 1)[1:]).astype(int).tolist()
    paths = {update: folder / f"generator-{update * each}.safetensors" for update in updates}

    def keep(update: int) -> None:
        weights = trainer.averaged.state_dict()
        halved = {name: value.half() if value.is_floating_point() else value for name, value in weights.items()}
        write_tensors(paths[update], halved, {"recipe": recipe.model_dump_json(), "device": chosen_device().type})

    with reused_memory():
        log = train(
            Learner(trainer, trainer.optimisers), quickest_update(trainer), steps=recipe.updates, seed=seed,
            folder=folder, identity=identity, name=name, keep=keep, keep_at=paths,
        )  # fmt: skip
    return {update * each: path for update, path in paths.items() if path.exists()}, log.assign(step=log["step"] * each)


def train_ciwgan(
    clips: Waveforms,
    *,
    recipe: str = "paper",
    generator: nn.Module | None = None,
    critic: nn.Module | None = None,
    q: nn.Module | None = None,
    seed: int = 0,
    folder: str | Path | None = None,
    stored: str | Path | None = None,
    **settings: Any,
) -> Ciwgan:
    """Train a generator whose codes Q can tell apart. No tone label is read.

    :param clips: one voice from `cut_waveforms`.
    :param recipe: "paper", "paper-faster", "altered", "contour", "guided", or "pitch", which first clusters the
        clips' F0 by k-means. The manual's page on ciwGAN describes each.
    :param generator: your own module, from [clip, 100] to [clip, sample]. A copy is trained, with its hooks.
    :param critic: likewise, from [clip, sample] to [clip, 1], or under "pitch" and "guided" to [clip, codes + 1].
    :param q: likewise, from [clip, sample] to logits [clip, codes]. Not under "contour" or "guided".
    :param seed: for the first weights of our networks, and for every draw in training.
    :param folder: where to train, or resume. By default the cache, but modules of your own are trained afresh.
    :param stored: a run's `generators/`. Those of the same audio, settings and seed are taken without training.
    :param settings: any of `CiwganRecipe`, such as `steps`, `codes`, `channels` or `precision`.
    :returns: a `Ciwgan`.

    >>> clips = tonebook.Waveforms(np.eye(32, 1024), pd.DataFrame({"speaker": ["mei"] * 32}), 1600)
    >>> list(tonebook.train_ciwgan(clips, steps=10).checkpoints)
    [5, 10]
    """
    given, chosen = {"generator": generator, "critic": critic, "q": q}, settings_for(clips, recipe, settings)
    own = {name: network for name, network in given.items() if network is not None}
    identity = identity_of(clips, chosen, seed)
    identity = digest(identity, repr(own)) if own else identity
    with torch.random.fork_rng(), TemporaryDirectory() as scratch:
        if not own and (path := stored_file(stored, clips, chosen, seed)):
            checkpoints, chosen = library.read_generators(path)
            last: nn.Module = Generator(chosen.channels)
            log = pd.DataFrame(columns=["step", "distance", "q_loss"])
        else:
            chosen = chosen.model_copy(update={"precision": precision_that_runs(chosen.precision)})
            code = code_digest(
                (*(f"ciwgan/{source}.py" for source in _SOURCES), "training/loop.py", "training/replay.py"), ("torch",)
            )
            cached = cache_root() / "training" / digest(identity, code, arithmetic(chosen.precision))[:32]
            reseed(seed)
            kind = ContourTrainer if chosen.q_hears == "contour" else Trainer
            trainer, name = kind(clips, chosen, seed, **own), f"{clips.voice}, {recipe}, seed {seed}"
            place = Path(folder or (scratch if own else cached))
            paths, log = _train(trainer, seed=seed, folder=place, identity=identity, name=name)
            checkpoints = {step: {key: each.clone() for key, each in load_file(paths[step]).items()} for step in paths}
            last, chosen = trainer.averaged, library.recipe_of(path := paths[max(paths)])
        device = library.device_of(path)
    last.load_state_dict(checkpoints[max(checkpoints)])
    return Ciwgan(clips.voice, recipe, seed, chosen, identity, last.cpu().eval(), checkpoints, log, device)
