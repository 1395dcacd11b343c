"""The chapters on pitch from end to end, on users' own files."""

import shutil

import numpy as np
import pandas as pd

from support import command_line, noise, write_audio, write_grid
from tonebook import audio
from tonebook.project import ROOT


def run(chapter, folder, **parameters):
    words = [word for name, value in parameters.items() for word in ("-p", name, value)]
    finished = command_line("run", chapter, *words, "--out", "out", cwd=folder)
    assert finished.returncode == 0, finished.stderr[-3000:]
    page = (folder / f"out/{chapter}.html").read_text(encoding="utf-8")
    assert str(folder) not in page
    return page, folder / "out/results" / chapter


def test_the_primer_takes_unlabelled_and_silent_files_and_keeps_the_voice_private(tmp_path):
    speech = audio.read(ROOT / "book/sample/english/agent-pass.ogg")
    for name, samples in {"me": speech, "silence": np.zeros(8000), "hiss": noise(1)}.items():
        write_audio(tmp_path / "mine" / f"{name}.wav", samples)
    write_grid(tmp_path / "mine/me.TextGrid", {"tones": [(0.5, "H*"), (1.5, "L-L%")], "breaks": [(1.5, "4")]})
    page, results = run("speech_primer", tmp_path, corpus=tmp_path / "mine")
    assert len(pd.read_csv(results / "measures.csv")) == 3 and "2 of them lack some values" in page
    assert page.count("<audio") == 2 + 4  # Two synthetic scales, and the embedded syllable's four tones.


def test_the_classifiers_take_an_f0_table_of_one_speaker(tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (f"{tone}{word}", tone, take, step, 200 + slope * step + random.normal(0, 4))
        for tone, slope in {"<b>up</b>": 9, "down": -9}.items()
        for word in range(6)
        for take in range(4)
        for step in range(6)
    ]
    table = pd.DataFrame(rows, columns=["Word", "Tone", "Rep", "Step", "Hertz"])
    table.to_csv(tmp_path / "f0.csv", sep=";", decimal=",", index=False)
    page, results = run("chokri_classifiers", tmp_path, corpus="f0.csv", columns='{"f0": "Hertz"}', resplits=1)
    assert pd.read_csv(results / "scores.csv")["macro_f1"].median() > 0.95
    assert "its words held out instead" in page and "<b>up</b>" not in page and "<audio" not in page


def test_the_intonation_chapter_takes_a_folder_and_writes_its_classes_back(tmp_path):
    (tmp_path / "mine").mkdir()
    for file in (ROOT / "book/sample/english").glob("vm-*"):
        shutil.copy(file, tmp_path / "mine")
    page, results = run("intonation_classes", tmp_path, corpus="mine", language="eng", splits=3, text_model="")
    assert list(pd.read_csv(results / "prediction.csv")) == [
        "classifier",
        "feature_pool",
        "accuracy",
        "ci_low",
        "ci_high",
    ]
    assert len(list(results.glob("textgrids/*.TextGrid"))) == len(list(tmp_path.glob("mine/*.ogg"))) > 20
    assert "HanTa" in page and "<audio" not in page
