import re

from typer.testing import CliRunner

from support import in_a_row, write_recording
from tonebook.cli.data import app


def report(*words):
    result = CliRunner().invoke(app, ["check", *map(str, words)], catch_exceptions=False)
    return re.sub(" +", " ", result.stdout)


def test_an_f0_table_is_accounted_for(tmp_path):
    rows = ["an,ka,1,0,1,2"] * 9 + ["an,,2,0,1,2", "bo,ka,NA,0,1,2"]
    (tmp_path / "f0.csv").write_text("\n".join(["Subject,Item,Tone,P1,P2,P3", *rows]))
    text = report(tmp_path / "f0.csv", "--f0-unit", "semitones")
    assert "speaker: column 'Subject' (11 read)" in text and "F0: column 'P1', 'P2', 'P3'" in text
    assert "under 10 tokens: 1\nspeaker tokens\n bo 1\n" in text
    assert re.search(r"no tone: 1\n.*\nf0.csv 12 ka bo\n", text) and re.search(
        r"no word: 1\n.*\nf0.csv 11 an 2\n", text
    )


def test_recordings_are_accounted_for(tmp_path):
    write_recording(tmp_path / "an/a", {"Silben": in_a_row("ma1 ba")})
    text = report(tmp_path)
    assert "speaker: folder names (2 read)" in text and "'Silben'" in text
    assert re.search(r"no tone: 1\n.*\n an/a 0.2 ba an\n", text)
