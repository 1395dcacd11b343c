import pytest

from tonebook import InputError
from tonebook.sweeps.outputs import check_pending, check_summaries
from tonebook.sweeps.plan import Planned


def test_only_a_file_that_is_in_the_way_stops_a_sweep(tmp_path):
    runs = [Planned("tone_encoding", {"seed": 1})]
    check_pending(tmp_path, runs)
    (joined := tmp_path / "results/tone_encoding").mkdir(parents=True)
    (joined / "my_summary.csv").write_text("mine")
    check_summaries(tmp_path, runs)
    (joined / "accuracy.csv").write_text("mine")
    with pytest.raises(InputError, match="accuracy.csv"):
        check_summaries(tmp_path, runs)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / f"{runs[0].name}.unfinished.ipynb").write_text("mine")
    with pytest.raises(InputError, match="unfinished.ipynb"):
        check_pending(tmp_path, runs)
