"""`tonebook pretrain` and `tonebook fine-tune`. Either runs on several processes under `accelerate launch`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tonebook.cli.options import split_pairs

Out = Annotated[Path, typer.Option(help="A new folder, or that of a run to resume.")]
Seed = Annotated[int, typer.Option(min=0)]
_HELD_OUT_SHARE = 0.1


def _settings(pairs: dict[str, str]) -> dict[str, Any]:
    return {name: value.strip("[] ").split(",") if value.startswith("[") else value for name, value in pairs.items()}


def _still_to_write(out: Path, steps: int, *names: str) -> list[str]:
    """Results are written once, when training ends, and never replaced. Whatever is in their way is refused now."""
    from tonebook.ownership import check_files, check_folder
    from tonebook.training.state import saved_state

    state = saved_state(out)
    if not (state and len(state.log) == steps):
        check_files(*(out / name for name in names))
        return list(names)
    check_folder(out / "model")
    if there := [name for name in names if (out / name).exists()]:
        print(f"Already in {out}, and left alone: {', '.join(there)}.")
    return [name for name in names if name not in there]


def pretrain(
    words: Annotated[list[str], typer.Argument(metavar="CORPUS [-p NAME VALUE]...")], out: Out, seed: Seed = 0
) -> None:
    """Pre-train a wav2vec2 from scratch on any recordings. Each checkpoint is a model folder, OUT/step-N."""
    from tonebook.runner.results import write_table
    from tonebook.training import loop, pretraining, reading

    (corpus,), pairs = split_pairs(words, "CORPUS")
    recipe = pretraining.Pretraining.of(_settings(pairs))
    wanted = _still_to_write(out, recipe.steps, "log.csv")
    with loop.accelerator().main_process_first():
        speech, skipped = reading.load_clips(corpus)
    trained = pretraining.pretrain(speech, seed=seed, out=out, **recipe.model_dump())
    if loop.accelerator().is_main_process:
        if wanted:
            write_table(out / "log.csv", trained.log)
        last = trained.log.tail(20).mean()
        print(f"Trained on {len(speech)} recordings; {len(skipped)} left out.")
        print(f"Contrastive accuracy {last['contrastive_accuracy']:.1%}, codebook use {last['codebook_use']:.1%}.")
        print("Checkpoints:", *filter(Path.exists, trained.checkpoints.values()), sep="\n  ")


def fine_tune(
    words: Annotated[list[str], typer.Argument(metavar="MODEL CORPUS [-p NAME VALUE]...")],
    out: Out,
    language: Annotated[str | None, typer.Option(help="cmn, vie, yue, eng or deu.")] = None,
    tones: Annotated[bool, typer.Option(help="Whether the targets have tone marks.")] = True,
    seed: Seed = 0,
) -> None:
    """Fine-tune a wav2vec2 or a Whisper with CTC into OUT/model, and report its errors on a tenth that is held out."""
    from tonebook.runner.results import write_table
    from tonebook.training import clips, fine_tuning, heard, loop, reading

    (model, corpus), pairs = split_pairs(words, "MODEL", "CORPUS")
    fine_tuning.FineTuning.of(settings := _settings(pairs))  # Refuse before any download.
    with loop.accelerator().main_process_first():
        parent = fine_tuning.tunable(model)
        wanted = _still_to_write(out, fine_tuning.recipe_for(parent, settings).steps, "log.csv", "errors.csv", "model")
        speech, skipped = reading.load_clips(corpus, language=language, transcribed=True)
    held_out, trained_on = clips.draw(speech, _HELD_OUT_SHARE * clips.duration(speech), seed=seed)
    tuned = fine_tuning.fine_tune(trained_on, model, tones=tones, seed=seed, out=out, **settings)
    if loop.accelerator().is_main_process:
        rates = tuned.error_rates(held_out).dropna(axis=1)
        for name, table in {"log.csv": tuned.log, "errors.csv": rates}.items():
            if name in wanted:
                write_table(out / name, table)
        if "model" in wanted:
            tuned.save(out / "model")
        print(f"Trained on {len(tuned.clips)} utterances; {len(skipped) + tuned.too_fast} left out.")
        print(*(f"Held-out {name.replace('_', ' ')}: {rates[name].item():.1%}" for name in rates), sep="\n")
        if heard.has_heard(parent, corpus, held_out):
            print(f"Those utterances were held out of this run only: {model} had been trained on them before.")
        print(f"The model is at {out / 'model'}")
