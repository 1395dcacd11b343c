import os
import time

import pytest

from tonebook import InputError
from tonebook.book import build, records, rendering
from tonebook.chapters.definition import chapter_definition
from tonebook.errors import BuildError
from tonebook.runner.results import recorded
from tonebook.runner.sources import chapter_names


def test_a_warning_or_a_missing_page_fails_the_build_and_keeps_the_last_book(tmp_path):
    def render(name, text, toc=""):
        (source := tmp_path / name).mkdir()
        (source / "_toc.yml").write_text(f"format: jb-book\nroot: index\n{toc}")
        (source / "index.md").write_text(f"# Title\n\n{text}\n")
        rendering.render(source, tmp_path / "html")

    render("good", "First edition.")
    with pytest.raises(BuildError, match="nowhere"):
        render("warns", "See [this](nowhere.md).")
    with pytest.raises(BuildError, match="absent"):
        render("lacks", "Second edition.", "chapters:\n- file: absent\n")
    assert "First edition." in (tmp_path / "html/index.html").read_text(encoding="utf-8")
    (tmp_path / "html/CNAME").write_text("mine")
    render("again", "Third edition.")
    assert (tmp_path / "html/CNAME").read_text() == "mine"
    (tmp_path / "html/index.html").write_text("edited")
    with pytest.raises(InputError, match="index.html.*changed since"):
        build.build([], profile="quick", out=tmp_path)


@pytest.mark.parametrize("names", [["mine.html"], [".buildinfo", "index.html"]])
def test_another_site_is_not_replaced(names, tmp_path):
    (tmp_path / "html").mkdir()
    for name in names:
        (tmp_path / "html" / name).write_text("mine")
    with pytest.raises(InputError, match="not a book that tonebook built"):
        build.build([], profile="quick", out=tmp_path)
    assert sorted(path.name for path in tmp_path.rglob("*")) == sorted([*names, "html"])


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_book_from_before_the_ledger_is_ours_unless_edited(is_edited, tmp_path):
    (tmp_path := tmp_path / "html").mkdir()
    for name in ("index.html", ".sources"):
        (tmp_path / name).write_text("earlier")
    if is_edited:
        os.utime(tmp_path / "index.html", (time.time() + 100,) * 2)
        with pytest.raises(InputError, match="index.html"):
            rendering.check_site(tmp_path)
    else:
        rendering.check_site(tmp_path)
        assert rendering.is_rendered(tmp_path, "earlier")
        assert (tmp_path.parent / "before-upgrade/html/index.html").read_text() == "earlier"


def test_recording_does_not_delete_a_file_beside_the_record(tmp_path, monkeypatch):
    for chapter in chapter_names():
        for folder in (records.RECORDED / chapter).iterdir():
            records._check_record(chapter, folder)
    monkeypatch.setattr(records, "RECORDED", tmp_path)
    monkeypatch.setattr(records, "execute", lambda *_, **__: pytest.fail("Work began."))
    (tmp_path / "tone_encoding/vietnamese").mkdir(parents=True)
    (tmp_path / "tone_encoding/vietnamese/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="notes.txt"):
        records.record("tone_encoding")


def test_all_that_is_missing_is_named_with_the_chapters_that_can_run(tmp_path):
    given = {
        "chokri_classifiers": {"corpus": "chokri"},
        "ciwgan": {},
        "fine_tuning": {"corpus": "nowhere/", "model": ""},
    }
    plans = [build.Planned(chapter, "", parameters, tmp_path) for chapter, parameters in given.items()]
    with pytest.raises(
        InputError, match=r"(?s)'chokri' cannot be.*'nowhere/' is no file.*tonebook build ciwgan --profile paper"
    ):
        build.check_first(plans, "paper")


def test_each_run_of_a_profile_has_its_own_results(tmp_path):
    plans = list(build.planned([], "open", tmp_path))
    assert len({(plan.out, plan.chapter) for plan in plans}) == len(plans) > len(chapter_names())


@pytest.mark.parametrize("chapter", chapter_names())
def test_verify_accepts_the_record_and_rejects_a_shifted_or_shorter_one(chapter):
    tables, (name, keys, value, tolerance) = recorded(chapter).tables, chapter_definition(chapter).verified
    shifted = tables[name].assign(**{value: tables[name][value] + 1.1 * tolerance})
    shorter = tables[name][tables[name][keys[0]] != tables[name][keys[0]][0]]
    agreeing = [
        records.difference(chapter, tables, {name: each})["agrees"] for each in (tables[name], shifted, shorter)
    ]
    assert agreeing == [True, False, False]
