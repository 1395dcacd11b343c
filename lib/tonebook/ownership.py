"""tonebook deletes or replaces only what it wrote, and only while that is unchanged.

A folder's ledger lists the digest and name of each file written there. It is only ever appended to, and always before
the file appears, so neither a crash nor a second process can make one of our files pass for a user's.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tonebook.cache import atomic_file, atomic_folder, file_digest, writing
from tonebook.errors import InputError, listing

LEDGER = ".written"
Written = dict[Path, set[str]]


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if (path.is_symlink() or path.is_file()) and path.name != LEDGER]


def _read(ledgers: Iterable[Path]) -> Written:
    written: Written = {}
    for ledger in filter(Path.is_file, ledgers):
        for line in ledger.read_text(encoding="utf-8", errors="surrogateescape").split("\n"):
            checksum, _, name = line.partition("  ")
            if name:
                written.setdefault(ledger.parent / name, set()).add(checksum)
    return written


def _is_ours(path: Path, written: Written) -> bool:
    return path in written and path.is_file() and not path.is_symlink() and file_digest(path) in written[path]


def _append(folder: Path, digests: dict[Path, str]) -> None:
    lines = "".join(f"\n{checksum}  {path.relative_to(folder).as_posix()}" for path, checksum in digests.items())
    with writing(folder / LEDGER), (folder / LEDGER).open("a", encoding="utf-8", errors="surrogateescape") as ledger:
        ledger.write(lines)


def adopt(folder: Path, paths: Iterable[Path]) -> None:
    """Enter files in `folder`'s ledger as they are now."""
    _append(folder, {path: file_digest(path) for path in paths})


def _refuse(paths: Iterable[Path], written: Written) -> None:
    if others := sorted({path for path in paths if os.path.lexists(path) and not _is_ours(path, written)}):
        raise InputError(
            f"{listing(others, limit=5)} would be replaced, but tonebook did not write it, or it has changed since. "
            "Nothing was replaced. Move it away, or choose another output folder."
        )


def written_in(folder: Path) -> list[Path]:
    """The files that `folder`'s ledger lists, whatever has become of them."""
    return list(_read([folder / LEDGER]))


def is_unchanged(path: Path) -> bool:
    return _is_ours(path, _read([path.parent / LEDGER]))


def is_whole(folder: Path) -> bool:
    """Whether all that we wrote there is still as it was."""
    written = _read([folder / LEDGER])
    return all(_is_ours(path, written) for path in written)


def check_files(*paths: Path) -> None:
    """Refuse if writing these would lose anything."""
    _refuse(paths, _read({path.parent / LEDGER for path in paths}))


def check_folder(folder: Path, names: Iterable[str | Path] = ()) -> None:
    """Refuse if one of our files there has changed, or if another's has one of the `names` that are to be written."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, where a folder is to be written. Choose another output folder.")
    _refuse([*written_in(folder), *(folder / name for name in names)], _read(folder.rglob(LEDGER)))


@contextmanager
def owned_file(path: Path) -> Iterator[Path]:
    """`atomic_file`, for a file in a user's folder."""
    with atomic_file(path) as partial:
        yield partial
        check_files(path)
        _append(path.parent, {path: file_digest(partial)})


def _link(source: str, target: str) -> None:
    """The same file and not a copy, where the disk allows: it may be large, or open in an editor."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _carry_over(folder: Path, partial: Path) -> None:
    """Put into `partial` all that it does not replace. That includes another run's output in a subfolder."""
    subfolders = {folder / parent for path in written_in(folder) for parent in path.relative_to(folder).parents}
    rewritten = {folder / path.relative_to(partial) for path in partial.rglob(LEDGER)}
    ledgers = rewritten | {subfolder / LEDGER for subfolder in subfolders}
    written = _read(ledgers)
    replaced = ledgers | {path for path in written if _is_ours(path, written)}

    def ignored(place: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(place, name) in replaced]

    shutil.copytree(folder, partial, symlinks=True, ignore=ignored, copy_function=_link, dirs_exist_ok=True)
    for subfolder in sorted(subfolders - {folder}, reverse=True):
        with suppress(OSError):  # Unless it is empty.
            (partial / subfolder.relative_to(folder)).rmdir()


@contextmanager
def owned_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files then replace all of ours in `folder` in one step. Any others there stay."""
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(f"{folder} would be replaced, and you are working in it. Name a new folder inside it.")
    folder = folder.resolve() if folder.is_symlink() else folder
    with atomic_folder(folder, replace=True) as partial:
        yield partial
        adopt(partial, made := files_in(partial))
        check_folder(folder, (path.relative_to(partial) for path in made))
        if folder.exists():
            _carry_over(folder, partial)


def remove_ours(folder: Path) -> None:
    """Delete our unchanged files, and the folder too if that empties it."""
    written = _read([folder / LEDGER])
    for path in (path for path in files_in(folder) if _is_ours(path, written)):
        path.unlink()
    (folder / LEDGER).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
