"""Download an archive, resuming where it was cut, then verify and unpack it."""

import shutil
import sys
import tarfile
import time
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path, PurePosixPath

import requests

from tonebook.cache import file_digest, writing
from tonebook.corpus.manifest import Archive
from tonebook.errors import InputError
from tonebook.progress import progress

_PAUSES = (2, 10, 30)  # Seconds before each new try. They start over whenever a try adds to the file.
_LONGEST_PAUSE = 120
_REFUSED_FOR_NOW = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def _transfer(url: str, partial: Path) -> None:
    have = partial.stat().st_size
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    headers["User-Agent"] = f"tonebook/{version('tonebook')}"  # Zenodo has refused the default of requests.
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        start = have if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        total = start + int(response.headers.get("Content-Length", 0))
        bar = progress(description=PurePosixPath(url).name, total=total, initial=start, unit="B", unit_scale=True)
        # Writing by position, not appending, lets two processes write the same bytes to one file.
        with bar, partial.open("r+b") as stream:
            stream.seek(start)
            for block in response.iter_content(1 << 16):
                bar.update(stream.write(block))


def _wait_or_give_up(url: str, error: requests.RequestException, failures: int) -> None:
    fault, asked, is_final = type(error).__name__, "", False
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        fault, asked = f"HTTP {response.status_code} {response.reason}", response.headers.get("Retry-After", "")
        is_final = (
            response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR and response.status_code not in _REFUSED_FOR_NOW
        )
    if is_final or failures >= len(_PAUSES):
        raise InputError(
            f"{url} could not be downloaded ({fault}). Run the command again to resume, "
            "or set TONEBOOK_MIRROR to a folder that holds the file."
        ) from error
    seconds = min(max(_PAUSES[failures], int(asked) if asked.isdecimal() else 0), _LONGEST_PAUSE)
    print(f"{PurePosixPath(url).name}: {fault}. Trying again in {seconds} s.", file=sys.stderr)
    time.sleep(seconds)


def download(archive: Archive, partial: Path) -> None:
    """Bring `partial` to the archive's full length, for as long as each try adds to it."""
    with writing(partial):
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        failures = 0
        while (before := partial.stat().st_size) != archive.size:
            try:
                _transfer(archive.url, partial)
                if archive.size is None or not before < partial.stat().st_size < archive.size:
                    return
            except requests.RequestException as error:
                failures = 0 if partial.stat().st_size > before else failures
                _wait_or_give_up(archive.url, error, failures)
                failures += 1


def fault_in(archive: Archive, path: Path) -> str | None:
    if archive.size is not None and path.stat().st_size != archive.size:
        return f"it has {path.stat().st_size:,} bytes, not {archive.size:,}"
    algorithm, _, expected = (archive.checksum or "").partition(":")
    if expected and (found := file_digest(path, algorithm)) != expected:
        return f"its {algorithm} checksum is {found}, not {expected}"
    return None


def unpack(path: Path, folder: Path) -> None:
    """Write the archive's regular files under `folder`. Links and devices are never created."""
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in progress(archive, "Unpacking", unit=" files"):
                target = (folder / member.name).resolve()
                if not target.is_relative_to(folder.resolve()):
                    raise InputError(f"{path} holds {member.name!r}, which leaves its folder. Do not use it.")
                if member.isfile() and (content := archive.extractfile(member)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as stream:
                        shutil.copyfileobj(content, stream)
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{path} is not a whole tar archive ({error}). Delete it and try again.") from error
