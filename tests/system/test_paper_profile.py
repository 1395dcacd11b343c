"""Rehearse `paper` offline: tiny folders in each corpus's layout, and tiny random models under the real names."""

import hashlib
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import command_line, save_tiny_model, write_audio, write_grid
from tonebook import audio
from tonebook.book.build import planned
from tonebook.book.scorecard import scorecard
from tonebook.corpus import download, manifest
from tonebook.networks.checkpoints import find_checkpoint
from tonebook.networks.defaults import ALIGNER
from tonebook.project import ROOT
from tonebook.runner.needs import Needs
from tonebook.runner.profiles import runs_of
from tonebook.runner.results import read_results

VIETNAMESE = [onset + vowel for onset in "bdlmnth" for vowel in ("a", "à", "ả", "ã", "á", "ạ", "át", "ạt")]


def lay_out_hub(root):
    import transformers

    models = {model for plan in planned([], "paper", root) for model in Needs(plan.chapter, plan.parameters).models}
    real = find_checkpoint(ALIGNER).folder.parents[1]  # A random model cannot align.
    root.mkdir()
    (root / real.name).symlink_to(real)
    for number, model in enumerate(sorted(models - {ALIGNER})):
        name, _, revision = model.partition("@")
        commit, repository = hashlib.sha1(model.encode()).hexdigest(), root / f"models--{name.replace('/', '--')}"
        (repository / "refs").mkdir(parents=True, exist_ok=True)
        (repository / "refs" / (revision or "main")).write_text(commit)
        folder = repository / "snapshots" / commit
        if "bert" in name:
            sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
            transformers.BertModel(transformers.BertConfig(vocab_size=5, **sizes)).save_pretrained(folder)
            (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")
        else:
            kind = "wav2vec2-conformer" if "conformer" in name else "wav2vec2"
            depth = 12 if f"{name}-960h" == ALIGNER else 2  # It is paired with the real model.
            save_tiny_model(kind, folder, seed=number, num_hidden_layers=depth)


def lay_out_corpora(own):
    """The Mandarin is aligned from its transcripts. The Vietnamese is Mandarin relabelled, so it has TextGrids."""
    sample = tonebook.load_corpus("sample-mandarin")
    thchs, vivos = (download.folder_of(manifest.named(name)) / "part1" for name in ("thchs30", "vivos"))
    thchs, vivos, prompts, words = thchs / "data_thchs30/data", vivos / "vivos/train", [], iter(VIETNAMESE * 20)
    for number, (recording, units) in enumerate(sample.syllables.groupby("recording")):
        if int(recording[-2:]) > 12:
            continue
        samples, is_man = audio.read(sample.recordings.loc[recording, "path"]), recording.startswith("man")
        spans, seconds = units[["start", "end", "label"]].to_numpy().tolist(), len(samples) / audio.RATE
        path = write_audio(thchs / f"{'A2' if is_man else 'B4'}_{number}.wav", samples)
        path.with_suffix(".wav.trn").write_text(
            f"{'妈' * len(units)}\n{' '.join(units['label'])}\n\n", encoding="utf-8"
        )
        speaker, relabelled = f"VIVOSSPK0{1 + is_man}", [(start, end, next(words)) for start, end, _ in spans]
        path = write_audio(vivos / f"waves/{speaker}/{speaker}_R{number:03}.wav", samples)
        write_grid(path.with_suffix(".TextGrid"), {"syllables": relabelled}, seconds)
        prompts.append(f"{path.stem} {' '.join(word for *_, word in relabelled).upper()}\n")
        for start, end, label in spans if int(recording[-2:]) <= 3 else ():
            write_audio(
                own / f"syllables/{label}_{'MV1' if is_man else 'FV1'}_MP3.mp3", audio.excerpt(samples, (start, end))
            )
    (vivos / "prompts.txt").write_text("".join(prompts), encoding="utf-8")
    (vivos / "genders.txt").write_text("VIVOSSPK01 f\nVIVOSSPK02 m\n")
    random, rows = np.random.default_rng(0), []
    for speaker, word, tone in np.ndindex(7, 8, 5):
        contour = (150 + 15 * tone) * (1 + (speaker < 5)) / 1.5 + random.normal(0, 3, 11)
        rows.append([f"s{speaker}", "female" if speaker < 5 else "male", f"w{word}", tone + 1, *contour])
    pd.DataFrame(rows, columns=["speaker", "sex", "word", "tone", *(f"f0_{n}" for n in range(11))]).to_csv(
        own / "chokri.csv", index=False
    )
    shutil.copytree(ROOT / "book/sample/english", own / "radio")


def test_the_paper_profile_runs_from_start_to_end(cache, tmp_path, monkeypatch):
    lay_out_hub(tmp_path / "hub")
    lay_out_corpora(tmp_path)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    refusal = command_line("build", "--profile", "paper", cwd=tmp_path).stderr
    able = re.search("These can run: tonebook build (.*) --profile", refusal)[1].split()
    assert (
        able == ["speech_primer", "tone_encoding", "fine_tuning", "learning_trajectories"] and "Running" not in refusal
    )
    own = {
        "chokri_classifiers": {"corpus": "chokri.csv", "resplits": 1},
        "intonation_classes": {
            "corpus": "radio",
            "language": "eng",
            "splits": 2,
            "text_model": "google-bert/bert-base-chinese",
        },
        "ciwgan": {"corpus": "syllables", "language": "cmn", "voices": "male", "train_steps": 5, "vectors": 10},
    }
    results = {chapter: {} for chapter in [*able[1:], *own]}
    for chapter, run in [(name, run) for name in results for run in runs_of("paper", name)]:
        words = [word for pair in own.get(chapter, {}).items() for word in ("-p", *pair)]
        finished = command_line("run", chapter, "--profile", f"paper/{run}", *words, "--out", run, cwd=tmp_path)
        assert finished.returncode == 0, finished.stderr
        results[chapter][run] = read_results(tmp_path / run / "results" / chapter)
    assert "text" in set(results["tone_encoding"]["mandarin"].tables["features"]["kind"])
    assert results["learning_trajectories"]["mandarin"].tables["trajectory"]["step"].max() == 85_000
    assert results["ciwgan"]["mandarin"].tables["layers"]["nyquist"].tolist() == pytest.approx([2000, 500, 125])
    unmeasured = scorecard({"paper": results}).query("measured == '' and paper == 'shen2024'")["claim"]
    assert not unmeasured.str.contains("Cantonese|Mandarin model|Fine-tuning|Vietnamese|children").any()
