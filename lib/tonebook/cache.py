"""A content-addressed cache that relies on atomic renames alone, so any number of processes may share it."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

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
    files = [file_digest(path) for pattern in sources for path in sorted(PACKAGE.glob(pattern))]
    return digest(files, [version(library) for library in libraries])


def _sibling(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.{kind}")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _sibling(path, "partial")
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
    partial.mkdir(parents=True)
    try:
        yield partial
        if replace and path.exists():
            path.rename(previous)
        try:
            partial.rename(path)
        except OSError:
            if previous.exists() and not path.exists():
                previous.rename(path)
                raise
            if replace or not path.is_dir():
                raise
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
