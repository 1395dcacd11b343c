"""`tonebook pretrain` and `tonebook fine-tune`. Either runs on several processes under `accelerate launch`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tonebook.cli.options import split_pairs
from tonebook.errors import InputError

Out = Annotated[Path, typer.Option(help="A new folder, or that of a run to resume.")]
Seed = Annotated[int, typer.Option(min=0)]
_HELD_OUT_SHARE = 0.1


def _settings(pairs: dict[str, str]) -> dict[str, Any]:
    return {name: value.strip("[] ").split(",") if value.startswith("[") else value for name, value in pairs.items()}


def _check_folder(out: Path) -> None:
    from tonebook.training.loop import STATE_FILE

    if not (out / STATE_FILE).exists() and any(not path.name.startswith(".") for path in out.glob("*")):
        raise InputError(f"{out} is not empty, and holds no {STATE_FILE} to resume from. Choose another --out.")


def pretrain(
    words: Annotated[list[str], typer.Argument(metavar="CORPUS [-p NAME VALUE]...")], out: Out, seed: Seed = 0
) -> None:
    """Pre-train a wav2vec2 from scratch on any recordings. Each checkpoint is a model folder, OUT/step-N."""
    from tonebook.runner.results import write_table
    from tonebook.training import loop, pretraining, reading

    (corpus,), pairs = split_pairs(words, "CORPUS")
    recipe = pretraining.Pretraining.of(_settings(pairs))
    _check_folder(out)
    with loop.accelerator().main_process_first():
        speech, skipped = reading.load_clips(corpus)
    trained = pretraining.pretrain(speech, recipe, seed=seed, folder=out)
    if loop.accelerator().is_main_process:
        write_table(out / "log.csv", trained.log)
        last = trained.log.tail(20).mean()
        print(f"Trained on {len(speech)} recordings; {len(skipped)} left out.")
        print(f"Contrastive accuracy {last['contrastive_accuracy']:.1%}, codebook use {last['codebook_use']:.1%}.")
        print("Checkpoints:", *trained.checkpoints.values(), sep="\n  ")


def fine_tune(
    words: Annotated[list[str], typer.Argument(metavar="MODEL CORPUS [-p NAME VALUE]...")],
    out: Out,
    language: Annotated[str | None, typer.Option(help="cmn, vie, yue, eng or deu.")] = None,
    tones: Annotated[bool, typer.Option(help="Whether the targets have tone marks.")] = True,
    seed: Seed = 0,
) -> None:
    """Fine-tune a wav2vec2 with CTC into OUT/model, and report its errors on a tenth that is held out."""
    import pandas as pd

    from tonebook.networks.architectures import speech_checkpoint
    from tonebook.runner.results import write_table
    from tonebook.training import clips, fine_tuning, heard, loop, reading, tuned

    (model, corpus), pairs = split_pairs(words, "MODEL", "CORPUS")
    recipe = fine_tuning.FineTuning.of(_settings(pairs))
    _check_folder(out)
    with loop.accelerator().main_process_first():
        fine_tuning.check_tunable(checkpoint := speech_checkpoint(model))
        speech, skipped = reading.load_clips(corpus, language=language, transcribed=True)
    held_out = set(clips.limited(speech, _HELD_OUT_SHARE * sum(clip.seconds for clip in speech), seed=seed))
    trained_on = [clip for clip in speech if clip not in held_out]
    result = fine_tuning.fine_tune(checkpoint, trained_on, recipe, tones=tones, seed=seed, folder=out)
    if loop.accelerator().is_main_process:
        rates = pd.Series(tuned.error_rates(result, [clip for clip in speech if clip in held_out])).dropna()
        write_table(out / "log.csv", result.log)
        write_table(out / "errors.csv", rates.to_frame().T)
        print(f"Trained on {len(result.clips)} utterances; {len(skipped) + result.too_fast} left out.")
        print(*(f"Held-out {name.replace('_', ' ')}: {rate:.1%}" for name, rate in rates.items()), sep="\n")
        if heard.has_heard(checkpoint, corpus, list(held_out)):
            print(f"Those utterances were held out of this run only: {model} had been trained on them before.")
        print(f"The model is at {tuned.export(result, out / 'model')}")
