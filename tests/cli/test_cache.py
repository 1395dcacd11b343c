import os
import shutil

import pytest

from tonebook import InputError, cache
from tonebook.cli.cache import clear, show
from tonebook.corpus import download, manifest

KEY = "0123456789abcdef" * 2
OURS = [f"features/{KEY}/{KEY}.npy", f"features/{KEY}/.{KEY}.npy.0123456789ab.partial", f"alignments/{KEY}.json"]
COSTLY = [f"training/{KEY}/state.safetensors", f"training/{KEY}/step-5/config.json"]
THEIRS = ["alignments/a.TextGrid", "features/mfcc/a.npy", f"features/{KEY}/notes.txt", "data/mine/a.wav", "mine/a"]
THEIRS += ["downloads/corpus.zip", "training/run1/state.safetensors", "data/muong-01234567/notes.txt"]


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("TONEBOOK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fill(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(bytes(1_000_000))


def left(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def test_clearing_spares_what_is_costly_and_whatever_is_not_ours(root, capsys):
    fill(root, [*OURS, *COSTLY, *THEIRS])
    show()
    assert ["features", "2", "MB"] in [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    clear(None)
    assert left(root) == {*COSTLY, *THEIRS} and "a.TextGrid" in capsys.readouterr().out
    clear(["all"])
    assert left(root) == set(THEIRS)


@pytest.mark.parametrize("change", [None, "a.txt", "a.TextGrid"])
def test_a_data_set_is_deleted_only_as_it_was_fetched(change, root, tmp_path, monkeypatch):
    fill(mirror := tmp_path / "mirror/owner/repository", ["a.txt"])
    pins = {"commit": "0" * 40, "files": ["a.txt"], "size": 1, "checksum": download.tree_checksum(mirror, ["a.txt"])}
    facts = dict.fromkeys(["description", "language", "licence", "credit"], "")
    dataset = manifest.Dataset(name="tiny", parts=[{"git": "file:///owner/repository.git"} | pins], **facts)
    monkeypatch.setenv("TONEBOOK_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setattr(manifest, "datasets", lambda: {"tiny": dataset})
    folder = download.fetch(dataset)
    if change:
        (folder / "part1" / change).write_text("corrected")
    clear(["data"])
    assert folder.exists() == bool(change)


def test_an_unpacking_that_was_killed_is_cleared(root):
    folder = download.folder_of(
        next(each for each in manifest.datasets().values() if each.parts and not each.is_selection)
    )
    fill(folder, [".part1.0123456789ab.partial/a.wav"])
    os.utime(folder, (0, 0))
    clear(["data"])
    assert not folder.exists()


@pytest.mark.parametrize("damage", [lambda whole: whole[:-1], lambda whole: whole[:9] + bytes(9) + whole[18:]])
def test_a_damaged_entry_is_not_intact(damage, root):
    with cache.cache_entry(entry := root / OURS[0]) as partial:
        partial.write_bytes(bytes(range(1, 99)))
    assert cache.is_intact(entry)
    entry.write_bytes(damage(entry.read_bytes()))
    assert not cache.is_intact(entry)


def test_a_cache_that_cannot_be_written_is_named(root):
    shutil.copyfile(__file__, root)
    with pytest.raises(InputError, match="cache at .*TONEBOOK_CACHE") as raised, cache.cache_entry(root / OURS[0]):
        pass
    assert str(root) in str(raised.value)


def test_a_missing_source_file_is_an_error():
    with pytest.raises(FileNotFoundError, match="absent.py"):
        cache.code_digest(("cache.py", "absent.py"), ())
