"""Pre-train transformers' wav2vec2 from scratch (Baevski et al., 2020)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from pydantic import Field, model_validator
from torch.nn import functional

from tonebook.audio import RATE
from tonebook.cache import atomic_folder, cache_root, code_digest, digest
from tonebook.errors import InputError
from tonebook.training.clips import Clip, kept_arrays
from tonebook.training.export import save_model
from tonebook.training.heard import HEARD_FILE, write_heard
from tonebook.training.loop import Measures, Step, accelerator, kept_steps, reseed, train, warm_then_decay
from tonebook.training.settings import Count, Positive, Recipe, Share
from tonebook.training.state import Learner, is_cached, saved_state

_SOURCES = ("training/pretraining.py", "training/loop.py", "audio.py")


class Pretraining(Recipe):
    """The defaults are a miniature. The manual gives the settings of the base model."""

    steps: Count = 300
    checkpoints: int = Field(5, ge=1, le=100)  # Besides step 0.
    even_checkpoints: bool = False  # Otherwise each is twice as late as the last.
    batch: Count = 8  # Crops in one part.
    parts: Count = 1  # Parts in one step. Processes share them out.
    crop_seconds: float = Field(2.0, ge=0.5, le=30)
    learning_rate: Positive = 2e-3
    warmup: Share = 0.08
    mask_share: float = Field(0.5, gt=0, le=1)  # Before overlaps.
    mask_frames: Count = 4
    distractors: Count = 20
    last_temperature: Positive = 0.5  # Of the quantiser, which starts at 2.
    diversity_weight: float = Field(0.1, ge=0)
    feature_penalty: float = Field(0.0, ge=0)
    convolution_gradient: Positive = 1.0
    dropout: Share = 0.0
    layer_drop: Share = 0.0
    layers: Count = 3
    width: Count = 96
    heads: Count = 4
    channels: Count = 96
    kernels: tuple[Count, ...] = (240, 4, 3)
    strides: tuple[Count, ...] = (40, 4, 2)
    position_kernel: Count = 16
    codes: int = Field(32, ge=2)  # In each of two codebooks.
    code_width: Count = 32

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.width % self.heads or self.width % 16 or self.code_width % 2 or len(self.kernels) != len(self.strides):
            raise ValueError("width must divide by heads and by 16, code_width by 2, and each kernel needs a stride")
        if self.crop_seconds * RATE / np.prod(self.strides) < 2 * (self.mask_frames + 2):
            raise ValueError("a crop must be over twice as long as a mask")
        return self

    def network(self) -> Any:
        from transformers import Wav2Vec2Config, Wav2Vec2ForPreTraining

        dropouts = ("hidden_dropout", "attention_dropout", "feat_proj_dropout", "feat_quantizer_dropout")
        config = Wav2Vec2Config(
            num_hidden_layers=self.layers, hidden_size=self.width, intermediate_size=4 * self.width,
            num_attention_heads=self.heads, conv_dim=[self.channels] * len(self.kernels), conv_kernel=self.kernels,
            conv_stride=self.strides, num_conv_pos_embeddings=self.position_kernel, num_negatives=self.distractors,
            num_codevectors_per_group=self.codes, codevector_dim=self.code_width, proj_codevector_dim=self.code_width,
            diversity_loss_weight=self.diversity_weight, layerdrop=self.layer_drop, activation_dropout=0.0,
            **dict.fromkeys(dropouts, self.dropout),
        )  # fmt: skip
        return Wav2Vec2ForPreTraining(config)


class Pretrained(NamedTuple):
    checkpoints: dict[int, Path]  # By step.
    log: pd.DataFrame  # step, loss, contrastive_accuracy, codebook_use.


class _Tape:
    """All the clips end to end, so that a crop needs no padding however short they are."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        def samples(shard: list[Clip]) -> list[np.ndarray]:
            return [clip.samples().astype(np.float16) for clip in shard]

        code = code_digest(("audio.py",), ("soundfile", "soxr"))
        self._paths = kept_arrays(clips, samples, recipe=digest("samples", code), name="Decoding")
        self._starts = np.cumsum([0, *(len(np.load(path, mmap_mode="r")) for path in self._paths)])
        self.length = int(self._starts[-1])

    def crop(self, start: int, length: int) -> np.ndarray:
        first, last = np.searchsorted(self._starts, [start, start + length - 1], side="right") - 1
        pieces = [
            np.load(self._paths[each], mmap_mode="r")[
                max(start - self._starts[each], 0) : start + length - self._starts[each]
            ]
            for each in range(first, last + 1)
        ]
        samples = np.concatenate(pieces, dtype=np.float32)
        return (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)


def span_mask(crops: int, frames: int, recipe: Pretraining) -> torch.Tensor:
    """[crop, frame]. Spans may overlap. There are two at least, so every masked frame has distractors."""
    spans = max(round(recipe.mask_share * frames / recipe.mask_frames), 2)
    starts = torch.rand(crops, frames - recipe.mask_frames + 1).topk(spans).indices
    covered = (starts[..., None] + torch.arange(recipe.mask_frames)).flatten(1)
    return torch.zeros(crops, frames, dtype=torch.bool).scatter_(1, covered, True)


def draw_distractors(mask: torch.Tensor, count: int) -> torch.Tensor:
    """[crop, frame, count]: other masked frames of the same crop."""
    others = mask[:, None] & ~torch.eye(mask.shape[1], dtype=torch.bool)
    return torch.multinomial(others.flatten(0, 1).float(), count, replacement=True).view(*mask.shape, count)


def objective(model: Any, crops: torch.Tensor, mask: torch.Tensor, distractors: torch.Tensor) -> Measures:
    """transformers' own loss, for each masked frame. One matrix of similarities spares a copy of every distractor."""
    output, config = model(crops, mask_time_indices=mask), model.config
    with torch.autocast(crops.device.type, enabled=False):
        guesses = functional.normalize(output.projected_states.float(), dim=2)
        targets = functional.normalize(output.projected_quantized_states.float(), dim=2)
        similarity = guesses @ targets.mT / config.contrastive_logits_temperature
        is_same_code = (targets @ targets.mT).detach().gather(2, distractors)[mask] > 1 - 1e-5
    right = similarity.diagonal(dim1=1, dim2=2)[mask]
    wrong = similarity.gather(2, distractors)[mask].masked_fill(is_same_code, -torch.inf)
    contrastive = (torch.cat([right[:, None], wrong], dim=1).logsumexp(1) - right).mean()
    use = output.codevector_perplexity / (config.num_codevectors_per_group * config.num_codevector_groups)
    # A collapsed codebook leaves no distractor, which must not count as success.
    is_right = (right > wrong.amax(1)) & ~is_same_code.all(1)
    loss = contrastive + config.diversity_loss_weight * (1 - use)
    return {"loss": loss, "contrastive_accuracy": is_right.float().mean(), "codebook_use": use}


def _check_folder(folder: Path, identity: str, checkpoints: dict[int, Path]) -> None:
    done = len(state.log) if (state := saved_state(folder, identity)) else 0
    for step, path in checkpoints.items():
        if step > done and path.exists() and not (path / HEARD_FILE).is_file():
            raise InputError(f"{path} is where a checkpoint goes, but tonebook did not write it. Move it away.")


def pretrain(
    clips: Sequence[Clip], *, seed: int = 0, out: str | Path | None = None, name: str = "Pre-training", **settings: Any
) -> Pretrained:
    """Pre-train a wav2vec2 from scratch on audio alone. Calling it again resumes, or returns what is finished.

    :param clips: from `load_clips` or `cut_clips`.
    :param seed: of the first weights and of every batch.
    :param out: a new folder, or that of a run to resume. By default the run is kept in the cache.
    :param name: labels the progress bar.
    :param settings: such as `steps` or `layers`. The manual's page on training lists them.
    :returns: `checkpoints`, which maps steps to model folders that `encode` reads, and `log`, a table of
        `step, loss, contrastive_accuracy, codebook_use`.

    >>> clips, _ = tonebook.load_clips("sample-english")
    >>> list(tonebook.pretrain(clips[:2], steps=4, checkpoints=2, batch=1).checkpoints)
    [0, 2, 4]
    """
    recipe = Pretraining.of(settings)
    identity = digest(recipe.model_dump(), [clip.key for clip in clips], seed)
    code = code_digest(_SOURCES, ("torch", "transformers"))
    folder = Path(out or cache_root() / "training" / digest(identity, code)[:32])
    kept = kept_steps(recipe.steps, recipe.checkpoints, even=recipe.even_checkpoints)
    checkpoints = {step: folder / f"step-{step}" for step in kept}
    if out:  # Refuse before any work.
        _check_folder(folder, identity, checkpoints)
    device, length = accelerator().device, round(recipe.crop_seconds * RATE)
    with accelerator().main_process_first():
        tape = _Tape(clips)
    if tape.length < recipe.batch * length:
        raise InputError(
            f"There are {tape.length / RATE:.1f} s of speech to pre-train on, which is less than one batch "
            f"({recipe.batch * recipe.crop_seconds:.0f} s). Add recordings, or lower `batch` or `crop_seconds`."
        )
    with torch.random.fork_rng():
        reseed(seed)
        model = recipe.network().to(device)
    frames, penalties = int(model._get_feat_extract_output_lengths(length)), []
    model.wav2vec2.feature_extractor._requires_grad = False  # Or it finds the gradient of the waveform too.

    def steady(_module: Any, _inputs: Any, features: torch.Tensor) -> torch.Tensor:
        features = torch.lerp(features.detach(), features, recipe.convolution_gradient)
        penalties.append(features.float().square().mean())
        return features

    model.wav2vec2.feature_extractor.register_forward_hook(steady)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)

    def measure() -> Measures:
        starts = torch.randint(tape.length - length + 1, (recipe.batch,)).tolist()
        crops = torch.from_numpy(np.stack([tape.crop(start, length) for start in starts]))
        mask = span_mask(recipe.batch, frames, recipe)
        measures = objective(
            model, *(each.to(device) for each in (crops, mask, draw_distractors(mask, recipe.distractors)))
        )
        return measures | {"loss": measures["loss"] + recipe.feature_penalty * penalties.pop()}

    def update(step: Step) -> dict[str, float]:
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * warm_then_decay(
            step.number, recipe.steps, recipe.warmup
        )
        model.set_gumbel_temperature(2 * (recipe.last_temperature / 2) ** (step.number / recipe.steps))
        return step.descend(optimiser, measure, parts=recipe.parts, mixed=True, max_gradient_norm=10.0)

    def keep(step: int) -> None:
        with atomic_folder(checkpoints[step], replace=False) as partial:
            save_model(model, partial)
            write_heard(partial, clips)
            if is_cached(folder) and checkpoints[step].exists():  # It may be damaged, or in use by another process.
                for file in list(partial.iterdir()):
                    file.replace(checkpoints[step] / file.name)

    log = train(
        Learner(model, [optimiser]), update, steps=recipe.steps, seed=seed, folder=folder, identity=identity,
        name=name, keep=keep, keep_at=checkpoints,
    )  # fmt: skip
    return Pretrained(checkpoints, log)
