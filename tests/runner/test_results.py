import csv
import errno
from pathlib import Path

import pandas as pd
import pytest

from tonebook import InputError
from tonebook.runner.profiles import parameters_for, runs_of
from tonebook.runner.results import Results, read_results, recorded, table_text, write_results
from tonebook.runner.sources import chapter_names


def test_labels_stay_text_in_a_spreadsheet_and_come_back_unchanged(tmp_path):
    table = pd.DataFrame({"label": ["=1+1", "@a", "-", "'=b", "01", "nan", "mǎ"], "=value": -0.5, "@b": "01"})
    write_results(tmp_path, Results({"t": table}, {}))
    rows = list(csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()))
    cells = [*rows[0], *(row[0] for row in rows)]
    assert not any(cell.startswith(("=", "@", "-", "+")) for cell in cells)
    pd.testing.assert_frame_equal(read_results(tmp_path).tables["t"], table)


def test_a_new_run_removes_stale_tables_and_no_other_file(tmp_path):
    table, folder = pd.DataFrame({"a": [1]}), tmp_path / "results"
    write_results(folder, Results({"old": table}, {}))
    (folder / "mine.csv").write_text("notes")
    write_results(folder, Results({"new": table}, {}))
    assert {path.name for path in folder.glob("[!.]*")} == {"new.csv", "mine.csv", "provenance.json"}
    with pytest.raises(InputError, match="mine.csv.*did not write"):
        write_results(folder, Results({"mine": table}, {}))
    assert (folder / "mine.csv").read_text() == "notes" and [path.name for path in tmp_path.iterdir()] == ["results"]


@pytest.mark.parametrize("failing", ["a.csv", "b.csv", "provenance.json"])
def test_a_disk_that_fills_leaves_the_earlier_results_whole(failing, tmp_path, monkeypatch):
    def save(value):
        write_results(tmp_path / "results", Results(dict.fromkeys("ab", pd.DataFrame({"x": [value]})), {"x": value}))

    def write_bytes(path, content, write=Path.write_bytes):
        if path.name == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    save(1)
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(InputError, match="results.*No space"):
        save(2)
    tables, provenance = read_results(tmp_path / "results")
    assert [tables["a"]["x"].item(), tables["b"]["x"].item(), provenance["x"]] == [1, 1, 1]


@pytest.mark.parametrize(("chapter", "run"), [(name, run) for name in chapter_names() for run in runs_of("open", name)])
def test_each_record_is_of_the_open_profile(chapter, run):
    tables, provenance = recorded(chapter, run)
    wanted = parameters_for(chapter, f"open/{run}", {})
    # A record may be older than a parameter, which the profile then turns off.
    assert wanted == {name: provenance["parameters"].get(name, "") for name in wanted} and tables


def test_a_run_saved_by_the_first_release_opens_whole():
    folder = Path(__file__).parent / "saved_in_format_1/tone_encoding"
    tables, provenance = read_results(folder)
    assert (
        set(tables) == {path.stem for path in folder.glob("*.csv")} and provenance["parameters"]["second_corpus"] == ""
    )
    assert all(table_text(table) == (folder / f"{name}.csv").read_bytes() for name, table in tables.items())
