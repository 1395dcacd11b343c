"""A content-addressed cache that relies on atomic renames alone, so any number of processes may share it."""

import hashlib
import json
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from tonebook.errors import InputError, listing
from tonebook.project import PACKAGE


def cache_root() -> Path:
    """`TONEBOOK_CACHE`, or the platform's own cache folder."""
    return Path(os.environ.get("TONEBOOK_CACHE") or user_cache_path("tonebook")).expanduser().absolute()


def digest(*parts: object) -> str:
    """SHA-256 of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


@cache
def code_digest(sources: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    """Digest of our source files (globs inside the package) and of the versions of the libraries they call."""
    found = [sorted(PACKAGE.glob(pattern)) for pattern in sources]
    if missing := [pattern for pattern, paths in zip(sources, found, strict=True) if not paths]:
        raise FileNotFoundError(f"{PACKAGE} lacks {listing(missing)}. Install tonebook again.")
    return digest([file_digest(path) for paths in found for path in paths], [version(name) for name in libraries])


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Say where a write failed, and what to do. A full disk's own error names no file."""
    try:
        yield
    except OSError as error:
        is_elsewhere = error.filename and not (
            (named := Path(error.filename)).is_relative_to(path.parent) or path.is_relative_to(named)
        )
        if is_elsewhere or type(error).__module__ not in ("builtins", "shutil"):  # Such as a failed download.
            raise
        is_of_a_tree = isinstance(error, shutil.Error) and isinstance(error.args[0], list)  # It lists every file.
        reason = error.args[0][0][-1] if is_of_a_tree else error.strerror or error
        if path.is_relative_to(cache_root()):
            raise InputError(
                f"Cannot write to the cache at {cache_root()} ({reason}). Make room with `tonebook cache clear`, "
                "or set TONEBOOK_CACHE to a folder that you can write to."
            ) from error
        raise InputError(f"Cannot write {path} ({reason}). Make room, or choose another folder.") from error


def _sibling(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.{kind}")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only once it is whole and on disk."""
    partial = _sibling(path, "partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as stream:
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, *, replace: bool) -> Iterator[Path]:
    """Yield a temporary folder that becomes `path` on success.

    With `replace`, an existing `path` gives way. Without, it stays: another process got there first.
    """
    partial, previous = _sibling(path, "partial"), _sibling(path, "previous")
    with writing(path):
        partial.mkdir(parents=True)
        try:
            yield partial
            if replace and path.exists():
                path.rename(previous)
            try:
                partial.rename(path)
            except OSError:
                if replace or not path.is_dir():
                    raise
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            if previous.exists() and not path.exists():  # Stopped between the two renames.
                previous.rename(path)
            shutil.rmtree(partial, ignore_errors=True)


def _checksum(path: Path) -> bytes:
    """CRC-32 finds damage at several gigabytes a second, so an entry can be checked whenever it is opened."""
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
        return f"{stream.tell()} {checksum:08x}".encode()


@contextmanager
def cache_entry(path: Path) -> Iterator[Path]:
    """`atomic_file`, with a checksum beside it for `is_intact`."""
    with atomic_file(path) as partial:
        yield partial
        with atomic_file(path.with_suffix(".crc")) as checksum:
            checksum.write_bytes(_checksum(partial))


def is_intact(path: Path) -> bool:
    """Whether an entry is there, as it was written. If not, compute it again."""
    try:
        return path.with_suffix(".crc").read_bytes() == _checksum(path)
    except OSError:
        return False
