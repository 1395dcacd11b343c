"""Fine-tune a wav2vec2 or a Whisper's encoder to spell what it hears, with the CTC loss."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from torch.nn.utils.rnn import pad_sequence

from tonebook.cache import cache_root, code_digest, digest
from tonebook.errors import InputError
from tonebook.networks.architectures import NETWORK_LIBRARIES, speech_checkpoint
from tonebook.networks.checkpoints import Checkpoint
from tonebook.networks.devices import precision_that_runs
from tonebook.training.clips import Clip
from tonebook.training.fronts import masked
from tonebook.training.frozen import FROZEN_SOURCES, frozen_output
from tonebook.training.loop import Measures, Step, accelerator, kept_steps, reseed, train, warm_then_decay
from tonebook.training.settings import Count, Positive, Recipe, Share
from tonebook.training.spelling import BLANK, WITHHELD, ctc_loss, frames_needed, is_tone_mark, spell
from tonebook.training.state import Learner, saved_state, write_tensors
from tonebook.training.top import WHOLE, new_top
from tonebook.training.tuned import FineTuned

_SOURCES = (*(f"training/{name}.py" for name in ("fine_tuning", "top", "fronts", "spelling", "loop")), *FROZEN_SOURCES)
_FOR_WHISPER = {"trained_layers": "all", "steps": 1200, "batch": 6, "learning_rate": 4e-4}


class FineTuning(Recipe):
    steps: Count = 40
    trained_layers: Count | Literal["all"] = 3  # The top blocks. "all" adds what lies below the first.
    batch: Count = 2  # Clips in one part.
    parts: Count = 1  # Parts in one step. Processes share them out.
    learning_rate: Positive = 5e-4
    head_learning_rate: Positive = 3e-3
    warmup: Share = 0.1
    dropout: Share = 0.0
    masking: Share = 0.05  # Of the input's frames, where all layers are trained.
    checkpoints: int = Field(0, ge=0, le=20)  # Besides step 0. Each is twice as late as the one before.


def recipe_for(parent: Checkpoint, settings: Mapping[str, Any]) -> FineTuning:
    recipe = FineTuning.of((_FOR_WHISPER if parent.is_whisper else {}) | dict(settings))
    if settings.get("masking") and recipe.masking and recipe.trained_layers != "all":
        raise InputError(
            "Frozen layers hear each clip only once, unmasked. Set `trained_layers` to all, or drop `masking`."
        )
    return recipe


def tunable(model: str | Path) -> Checkpoint:
    checkpoint = speech_checkpoint(model)
    if checkpoint.config["model_type"] not in ("wav2vec2", "whisper") or checkpoint.config.get("add_adapter"):
        raise InputError(
            f"Model {checkpoint.name!r} cannot be fine-tuned here. Use a Whisper, or a wav2vec2 without adapters."
        )
    return checkpoint


def fine_tune(
    clips: Sequence[Clip],
    model: str | Path,
    *,
    tones: bool = True,
    withhold: Collection[str] = (),
    precision: str = "float32",
    seed: int = 0,
    out: str | Path | None = None,
    name: str = "Fine-tuning",
    **settings: Any,
) -> FineTuned:
    """Train a model, or its top layers, to spell what is said. Calling it again resumes, or returns what is finished.

    :param clips: transcribed speech, from `cut_clips` or `load_clips`.
    :param model: a wav2vec2 or a Whisper, as a hub name or a folder.
    :param tones: whether a tone mark follows each syllable, or a plain boundary.
    :param withhold: syllables whose tones are not taught, spelt as in the column `syllable`. They are still heard and
        spelt, but any tone mark after them counts as right.
    :param precision: of the frozen layers, and of all that the result encodes, as for `encode`.
    :param seed: draws the same batches with tone marks as without.
    :param out: a new folder, or that of a run to resume. By default the run is kept in the cache.
    :param name: labels the progress bar.
    :param settings: such as `steps` or `trained_layers`. The manual's page on training lists them.
    :returns: a `FineTuned`, which gives its `error_rates`, and can `encode_trained_layers` or `save` itself.

    >>> clips, _ = tonebook.load_clips("sample-mandarin", transcribed=True)
    >>> parent = tonebook.pretrain(clips[:1], steps=1, batch=1).checkpoints[1]
    >>> tuned = tonebook.fine_tune(clips[:2], parent, steps=2)
    >>> list(tuned.error_rates(clips[2:3]))
    ['letter_error_rate', 'tone_error_rate']
    """
    FineTuning.of(settings)  # Refuse before any download.
    parent, precision, device = tunable(model), precision_that_runs(precision), accelerator().device
    recipe = recipe_for(parent, settings)
    blocks = parent.config["encoder_layers" if parent.is_whisper else "num_hidden_layers"]
    frozen = WHOLE if recipe.trained_layers == "all" else max(blocks - recipe.trained_layers, 0)
    withheld = {withhold} if isinstance(withhold, str) else set(withhold)
    if withheld and withheld.isdisjoint(spelt for clip in clips for spelt, _ in clip.said):
        raise InputError(f"No clip has a syllable of `withhold`, such as {min(withheld)!r}. Spell them without tones.")
    targets = [spell(clip.said, tones=tones, withheld=withheld) for clip in clips]
    has_effect = {"masking": frozen == WHOLE, "checkpoints": recipe.checkpoints}  # Earlier states know neither.
    used = recipe.model_dump(exclude={name for name, effect in has_effect.items() if not effect})
    identity = digest(used, parent.digest, [clip.key for clip in clips], targets, seed)
    identity = identity if precision == "float32" else digest(identity, precision)
    folder = Path(out or cache_root() / "training" / digest(identity, code_digest(_SOURCES, NETWORK_LIBRARIES))[:32])
    if out:  # Refuse before any work.
        saved_state(folder, identity)
    with accelerator().main_process_first():
        paths = frozen_output(clips, parent, frozen, "training", precision)
    frames = [len(np.load(path, mmap_mode="r")) for path in paths]
    usable = [each for each in np.argsort(frames, kind="stable") if 0 < frames_needed(targets[each]) <= frames[each]]
    if len(usable) < recipe.batch:
        raise InputError(
            f"{len(usable)} transcribed clips are less than one batch of {recipe.batch}. Add data, or lower `batch`."
        )
    symbols = [BLANK, *sorted({symbol for each in usable for symbol in targets[each]} - {WITHHELD})]
    if tones and withheld and not any(map(is_tone_mark, symbols)):
        raise InputError("With those syllables withheld, no tone is left to teach. Withhold fewer.")
    with torch.random.fork_rng():
        reseed(seed)
        top = new_top(parent, frozen, symbols, recipe.dropout).to(device)
    peaks = (recipe.learning_rate, recipe.head_learning_rate)
    below = [each for name, each in top.named_parameters() if each.requires_grad and not name.startswith("head.")]
    groups: list[dict[str, Any]] = [{"params": below}, {"params": top.head.parameters()}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0, fused=True)

    def measure() -> Measures:
        # Neighbours in length need little padding. The ends are drawn as often as the middle.
        first = int(torch.randint(1 - recipe.batch, len(usable), ()))
        chosen = usable[max(first, 0) : first + recipe.batch]
        hidden = pad_sequence([torch.from_numpy(np.load(paths[each])) for each in chosen], batch_first=True)
        lengths, wanted = torch.tensor([frames[each] for each in chosen]), [targets[each] for each in chosen]
        hidden = masked(hidden, recipe.masking) if frozen == WHOLE else hidden
        return {"loss": ctc_loss(top(hidden.to(device), lengths), lengths, wanted, symbols)}

    def update(step: Step) -> dict[str, float]:
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * warm_then_decay(step.number, recipe.steps, recipe.warmup)
        return step.descend(optimiser, measure, parts=recipe.parts, mixed=True, max_gradient_norm=1.0)

    kept = kept_steps(recipe.steps, recipe.checkpoints) if recipe.checkpoints else []
    checkpoints = {step: folder / f"step-{step}.safetensors" for step in kept}
    log = train(
        Learner(top, [optimiser]), update, steps=recipe.steps, seed=seed, folder=folder, identity=identity, name=name,
        keep=lambda step: write_tensors(checkpoints[step], top.state_dict(), {"format": "pt"}), keep_at=checkpoints,
    )  # fmt: skip
    heard = [clips[each] for each in usable]
    return FineTuned(parent, top, frozen, symbols, tones, precision, heard, len(clips) - len(usable), log, checkpoints)
