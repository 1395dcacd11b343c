import subprocess
import sys
import zipfile

import pytest

from support import command_line, in_a_row, write_recording
from tonebook import InputError
from tonebook.book import build as book
from tonebook.errors import BuildError
from tonebook.project import ROOT
from tonebook.runner import execution
from tonebook.runner.sources import chapter_names


def test_params_gives_names_types_defaults_and_meanings():
    assert "repeats: int = 3\n    How often" in command_line("params", "tone_encoding").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "tone_encodng"], "Did you mean 'tone_encoding'"),
        (["run", "tone_encoding", "-p", "seed"], "a name and a value"),
        (["build", "--profile", "opn"], "Did you mean 'open'"),
        (["data", "get", "chokri"], "cannot be downloaded"),
    ],
)
def test_bad_input_is_one_line_and_a_failing_status(words, message, tmp_path):
    finished = command_line(*words, cwd=tmp_path)
    assert finished.returncode == 1 and message in finished.stderr and "Traceback" not in finished.stderr


def test_data_check_reports_counts_disagreements_and_skips(tmp_path):
    write_recording(tmp_path / "an" / "a", {"syllables": in_a_row("ma1 ba2 qq3"), "tone": in_a_row("1 3")})
    report = command_line("data", "check", tmp_path, "--language", "cmn").stdout
    assert ["an", "1", "1", "2"] in [line.split() for line in report.splitlines()]
    assert "Labels that disagree: 1" in report and "'qq3' is not pinyin" in report


def test_a_failed_cell_fails_the_run(tmp_path, monkeypatch):
    header = execution.source_of("tone_encoding").read_text(encoding="utf-8").partition("# %%")[0]
    (source := tmp_path / "broken.py").write_text(f"{header}# %%\n1 / 0\n")
    monkeypatch.setattr(execution, "source_of", lambda _: source)
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        execution.execute("broken", {}, tmp_path)
    assert not (tmp_path / "broken.ipynb").exists()


def test_a_warning_or_a_missing_page_fails_the_build_and_keeps_the_last_book(tmp_path):
    def render(name, text, toc=""):
        (source := tmp_path / name).mkdir()
        (source / "_toc.yml").write_text(f"format: jb-book\nroot: index\n{toc}")
        (source / "index.md").write_text(f"# Title\n\n{text}\n")
        book.render(source, tmp_path / "html")

    render("good", "First edition.")
    with pytest.raises(BuildError, match="nowhere"):
        render("warns", "See [this](nowhere.md).")
    with pytest.raises(BuildError, match="absent"):
        render("lacks", "Second edition.", "chapters:\n- file: absent\n")
    assert "First edition." in (tmp_path / "html/index.html").read_text(encoding="utf-8")


def test_a_folder_that_is_no_book_is_not_replaced(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html/mine.html").touch()
    with pytest.raises(InputError, match="not a built book"):
        book.build([], profile="quick", out=tmp_path)


def test_the_wheel_carries_the_notebooks_and_the_sample(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    for chapter in chapter_names():
        assert {
            f"tonebook/_project/notebooks/{chapter}.py",
            f"tonebook/_project/book/recorded/{chapter}/provenance.json",
        } <= names
    assert {"tonebook/_project/book/sample/mandarin/man/list01.ogg", "tonebook/_project/data_manifest.yaml"} <= names


def test_torch_code_imports_without_praat_or_librosa():
    program = "import sys; sys.modules.update(parselmouth=None, librosa=None)\n"
    program += "import tonebook.networks.speech, tonebook.encoders.speech, tonebook.classifiers.network\n"
    program += "import tonebook.ciwgan.training, tonebook.training.pretraining, tonebook.training.tuned"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
