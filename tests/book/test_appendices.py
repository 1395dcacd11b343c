import pytest

import tonebook
from tonebook.book import appendices
from tonebook.runner.profiles import runs_of
from tonebook.runner.sources import chapter_names, declared, read_notebook

READING = {"corpus", "skipped", "skip_counts"}


@pytest.mark.parametrize("chapter", chapter_names())
def test_the_manual_describes_every_recorded_table(chapter):
    recorded = {name for run in runs_of("open", chapter) for name in tonebook.recorded(chapter, run).tables}
    assert recorded - READING <= set(appendices._described(chapter))


def test_downloads_that_share_a_description_share_a_row():
    cell = appendices.downloads("fine_tuning", {"Mine": ("here", ["design", "effects", "training"])}, "manual.md")
    first, second = cell.source.splitlines()[-3:-1]
    assert "effects.csv" in first and "design.csv" in second and "training.csv" in second and "error rates" in second


@pytest.mark.parametrize("chapter", chapter_names())
def test_the_table_has_every_parameter_and_the_notebook_keeps_its_cell(chapter):
    appendices.tabulate_parameters(notebook := read_notebook(chapter), chapter)
    (table,) = (cell.source for cell in notebook.cells if "<details" in cell.source)
    assert all(f"<td>{name}</td>" in table for name in declared(chapter)) and "..." not in table.replace("...)", "")
    assert sum(cell.metadata.get("tags") == ["parameters", "remove-cell"] for cell in notebook.cells) == 1
