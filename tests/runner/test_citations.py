from tonebook.runner.citations import outside_the_book
from tonebook.runner.sources import chapter_names, read_notebook


def test_a_link_to_the_manual_names_its_file_and_one_to_the_web_stays():
    text = "{cite:t}`gope2024`, [the manual](../docs/f0-tables.md#units), [a](../book/studies/a), [b](https://b.org)"
    assert outside_the_book(text) == "Gope et al. (2024), the manual (`docs/f0-tables.md`), a, [b](https://b.org)"


def test_no_chapter_keeps_a_relative_link_or_a_raw_citation():
    cells = [cell for name in chapter_names() for cell in read_notebook(name, with_record=True).cells]
    text = outside_the_book("\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    assert "{cite" not in text and text.count("](") == text.count("](http")
