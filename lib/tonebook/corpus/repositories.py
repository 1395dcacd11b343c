"""Take selected files of one commit from a git repository, and nothing else."""

import os
import subprocess
from pathlib import Path

from tonebook.cache import atomic_folder, cache_root
from tonebook.corpus.manifest import Repository
from tonebook.errors import InputError, listing
from tonebook.progress import progress

_FILES_A_FETCH = 100


def _git(repository: Repository, store: Path, *arguments: str) -> bytes:
    try:
        command = ["git", f"--git-dir={store}", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *arguments]
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
        return subprocess.run(command, capture_output=True, check=True, env=environment).stdout
    except FileNotFoundError as error:
        raise InputError(f"Downloading from {repository.git} needs git. Install it.") from error
    except subprocess.CalledProcessError as error:
        raise InputError(
            f"{repository.git} could not be fetched into the cache at {cache_root()} "
            f"({error.stderr.decode(errors='replace').strip()}). Run the command again to resume, "
            "or set TONEBOOK_MIRROR to a folder that holds the files."
        ) from error


def download(repository: Repository, store: Path, folder: Path) -> None:
    """Write the selection under `folder`. `store` is a bare repository that keeps what has arrived."""
    if not store.is_dir():
        with atomic_folder(store, replace=False) as partial:
            _git(repository, partial, "init", "--bare", "--object-format=sha1")
            _git(repository, partial, "remote", "add", "origin", repository.git)
            _git(repository, partial, "fetch", "--depth=1", "--filter=blob:none", "origin", repository.commit)
    entries = _git(repository, store, "ls-tree", "-r", "-z", repository.commit).split(b"\0")[:-1]
    blobs = {os.fsdecode(entry.split(b"\t", 1)[1]): entry.split()[2].decode() for entry in entries}
    if absent := [path for path in repository.paths if path not in blobs]:
        raise InputError(f"{repository.git} at {repository.commit} lacks {listing(absent, 3)}. Check the manifest.")
    objects = _git(repository, store, "rev-list", "--objects", "--missing=print", repository.commit).splitlines()
    missing = {line[1:].decode() for line in objects if line.startswith(b"?")}
    wanted = sorted(missing & {blobs[path] for path in repository.paths})
    for start in progress(range(0, len(wanted), _FILES_A_FETCH), repository.git, unit=" batches"):
        fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags", "--no-write-fetch-head"]
        _git(repository, store, *fetch, "--filter=blob:none", "origin", *wanted[start : start + _FILES_A_FETCH])
    for path in progress(repository.paths, "Unpacking", unit=" files"):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(_git(repository, store, "cat-file", "blob", blobs[path]))
