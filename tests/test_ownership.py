import errno
import shutil
from pathlib import Path

import pytest

from tonebook import InputError
from tonebook.ownership import is_unchanged, owned_folder


def publish(folder, *names):
    with owned_folder(folder) as partial:
        for name in names:
            (partial / name).parent.mkdir(exist_ok=True)
            (partial / name).write_text(name)


def test_all_else_in_a_folder_stays_as_it_is(tmp_path):
    publish(folder := tmp_path / "mine", "old/a")
    publish(folder / "results", "table")
    (folder / "empty").mkdir()
    (folder / "a.wav").write_text("speech")
    before = (folder / "a.wav").stat().st_ino
    publish(folder, "b")
    assert {path.name for path in folder.glob("[!.]*")} == {"results", "empty", "a.wav", "b"}
    assert is_unchanged(folder / "results/table") and (folder / "a.wav").stat().st_ino == before


def test_the_working_folder_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (Path(), tmp_path):
        with pytest.raises(InputError, match="working in it"):
            publish(folder, "a")


def test_a_disk_that_fills_while_files_are_copied_is_named_once(tmp_path):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    publish(tmp_path / "made", "a", "b")
    with pytest.raises(InputError, match="Cannot write .*mine") as raised, owned_folder(tmp_path / "mine") as partial:
        shutil.copytree(tmp_path / "made", partial, copy_function=fail, dirs_exist_ok=True)
    assert str(raised.value).count("No space") == 1


def test_an_interruption_between_the_renames_leaves_the_earlier_folder(tmp_path, monkeypatch):
    def rename(path, target, rename=Path.rename):
        if path.suffix == ".partial":
            raise KeyboardInterrupt
        return rename(path, target)

    publish(tmp_path / "mine", "a")
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path / "mine", "b")
    assert is_unchanged(tmp_path / "mine/a")
