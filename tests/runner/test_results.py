import csv

import pandas as pd
import pytest

from tonebook.runner.results import RECORDED, Results, read_results, write_results
from tonebook.runner.sources import chapter_names


def test_labels_stay_text_in_a_spreadsheet_and_come_back_unchanged(tmp_path):
    table = pd.DataFrame({"label": ["=1+1", "@a", "-", "'=b", "01", "nan", "mǎ"], "value": -0.5})
    write_results(tmp_path, Results({"t": table}, {}))
    cells = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8").splitlines())]
    assert not any(cell.startswith(("=", "@", "-", "+")) for cell in cells)
    pd.testing.assert_frame_equal(read_results(tmp_path).tables["t"], table)


def test_a_new_run_removes_stale_tables_and_no_other_file(tmp_path):
    table = pd.DataFrame({"a": [1]})
    write_results(tmp_path, Results({"old": table}, {}))
    (tmp_path / "mine.csv").write_text("notes")
    write_results(tmp_path, Results({"new": table}, {}))
    assert {path.name for path in tmp_path.iterdir()} == {"new.csv", "mine.csv", "provenance.json"}


@pytest.mark.parametrize("chapter", chapter_names())
def test_each_record_is_of_the_open_profile(chapter):
    from tonebook.runner.profiles import parameters_for

    record = read_results(RECORDED / chapter)
    assert parameters_for(chapter, "open", {}).items() <= record.provenance["parameters"].items() and record.tables
