"""Every public name is on the API page, says what it takes and returns, and has an example that runs."""

import doctest
import inspect
import re
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest

import tonebook
from tonebook.project import ROOT
from tonebook.runner import page

NAMES = [name for name in tonebook.__all__ if name != "plot"] + [f"plot.{name}" for name in tonebook.plot.__all__]


@pytest.mark.parametrize("name", NAMES)
def test_it_is_documented(name):
    item, api = attrgetter(name)(tonebook), (ROOT / "book/api.md").read_text(encoding="utf-8")
    assert re.search(rf"\.\. auto\w+:: tonebook\.{name}\b", api)
    if inspect.isfunction(item):
        described = set(re.findall(r":param (\w+):", item.__doc__))
        assert described >= set(inspect.signature(item).parameters) and ":returns:" in item.__doc__


@pytest.mark.parametrize("name", NAMES)
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "figure_keepers", [])
    names = {"tonebook": tonebook, "np": np, "pd": pd}
    example = doctest.DocTestParser().get_doctest(attrgetter(name)(tonebook).__doc__, names, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried and not failed
