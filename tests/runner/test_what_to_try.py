import re
import shlex

import pytest

from tonebook.runner.profiles import parameters_for
from tonebook.runner.sources import chapter_names, source_of


@pytest.mark.parametrize("chapter", chapter_names())
def test_each_line_names_parameters_of_its_chapter_with_values_that_they_take(chapter):
    lines = re.findall(r"`(-p .*?)`", source_of(chapter).read_text("utf-8").partition("## What to try")[2])
    assert lines
    for words in map(shlex.split, lines):
        assert set(words[::3]) == {"-p"}
        assert set(words[1::3]) == set(
            parameters_for(chapter, "quick", dict(zip(words[1::3], words[2::3], strict=True)))
        )
