"""The manual's Python examples run as they are printed, on a small folder and a tiny model."""

import re
import shutil

from tonebook import read_results
from tonebook.project import ROOT
from tonebook.runner import page


def python_in(name, section=""):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    text = text.split(f"\n## {section}\n")[1].split("\n## ")[0] if section else text
    return "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


def test_a_new_question_goes_from_a_folder_to_a_pdf_in_under_25_lines(recordings, tmp_path, monkeypatch):
    shutil.copytree(recordings, tmp_path / "recordings")
    monkeypatch.chdir(tmp_path)
    code, names = python_in("own-analysis.md"), {}
    assert len(code.splitlines()) < 25 and not re.search(r"(from|import) tonebook\.", code)
    exec(code, names)
    assert (tmp_path / "gating.pdf").read_bytes().startswith(b"%PDF")
    scores = names["scores"].set_index("features")
    assert scores.loc["first 100%", "ci_low"] > scores.loc["majority class", "ci_high"]
    assert scores.loc["first 100%", "accuracy"] > scores.loc["first 20%", "accuracy"]


def test_the_first_example_keeps_syllable_types_apart(recordings, tiny_models):
    code, names = python_in("running.md", "From Python"), {}
    code = code.replace('"sample-mandarin"', f"{str(recordings)!r}, language='cmn'")
    exec(code.replace('"facebook/wav2vec2-base-960h"', repr(str(tiny_models["wav2vec2"]))), names)
    assert list(names["scores"]) == ["layer", "accuracy", "ci_low", "ci_high"]
    assert len(names["scores"]) == names["states"].shape[1] and 'group_by="segments"' in code


def test_the_readme_draws_the_contours(recordings, tmp_path, monkeypatch):
    shutil.copytree(recordings, tmp_path / "recordings")
    monkeypatch.chdir(tmp_path)
    exec(python_in("../README.md"), {})
    assert (tmp_path / "tones.pdf").read_bytes().startswith(b"%PDF")


def test_a_notebook_of_ones_own_keeps_its_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "figure_keepers", [])
    code = python_in("notebooks.md")
    exec(code, {"In": [code.partition("import tonebook")[0]]})
    (folder,) = tmp_path.glob("_runs/*/results/durations")
    tables, provenance = read_results(folder)
    assert tables["durations"]["tone"].tolist() == list("1234") and provenance["parameters"]["shortest"] == 0.2
