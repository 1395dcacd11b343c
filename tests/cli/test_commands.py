import subprocess
import sys
import zipfile

import pytest

from support import command_line, in_a_row, write_recording
from tonebook.project import ROOT
from tonebook.runner.profiles import runs_of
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


def test_the_wheel_carries_the_notebooks_and_the_sample(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    for chapter in chapter_names():
        assert {
            f"tonebook/_project/notebooks/{chapter}.py",
            f"tonebook/_project/book/studies/{chapter}.py",
            *(f"tonebook/_project/book/recorded/{chapter}/{run}/provenance.json" for run in runs_of("open", chapter)),
        } <= names
    assert {
        "tonebook/_project/book/sample/mandarin/man/list01.ogg",
        "tonebook/_project/data_manifest.yaml",
        "tonebook/__init__.pyi",
    } <= names


def test_torch_code_imports_without_praat_or_librosa():
    program = "import sys; sys.modules.update(parselmouth=None, librosa=None)\n"
    program += "import tonebook.networks.speech, tonebook.encoders.speech, tonebook.classifiers.network\n"
    program += "import tonebook.ciwgan.training, tonebook.training.pretraining, tonebook.training.tuned"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_notebooks_are_copied_out_for_papermill_and_never_overwritten(tmp_path):
    import papermill

    from tonebook.runner.sources import declared

    (tmp_path / "ciwgan.ipynb").write_text("mine")
    command_line("notebooks", tmp_path)
    assert (tmp_path / "ciwgan.ipynb").read_text() == "mine"
    for chapter in set(chapter_names()) - {"ciwgan"}:
        found = papermill.inspect_notebook(tmp_path / f"{chapter}.ipynb")
        assert {name: each["help"] for name, each in found.items()} == {
            n: each.meaning for n, each in declared(chapter).items()
        }
