"""Keep two runs from writing to one folder at once. It takes no file lock, so it works on a cluster's shared disk."""

import atexit
import os
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tonebook.cache import digest
from tonebook.errors import InputError

_HEARTBEAT, _SILENCE = 5.0, 60.0  # Seconds.


def _marker(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.running-{digest(socket.gethostname())[:8]}-{os.getpid()}")


def _is_alive(marker: Path, own: Path) -> bool:
    machine, _, process = marker.name.rpartition("-")
    try:
        if machine != own.name.rpartition("-")[0]:
            return time.time() - marker.stat().st_mtime < _SILENCE
        owner = psutil.Process(int(process))  # A later process may have been given the same number.
        return owner.status() != psutil.STATUS_ZOMBIE and owner.create_time() < marker.stat().st_mtime + 2
    except (FileNotFoundError, psutil.NoSuchProcess):
        return False


def _beat(marker: Path) -> None:
    with suppress(OSError):
        while True:
            time.sleep(_HEARTBEAT)
            os.utime(marker)


def release(folder: Path) -> None:
    _marker(folder).unlink(missing_ok=True)


def claim(folder: Path) -> None:
    """Hold `folder` until `release`, or until this process ends. A dead run's claim is cleared."""
    (own := _marker(folder)).touch()
    for other in set(folder.parent.glob(f".{folder.name}.running-*")) - {own}:
        if _is_alive(other, own):
            release(folder)
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, stop its kernel, or choose another `out`."
            )
        other.unlink(missing_ok=True)
    atexit.register(release, folder)
    threading.Thread(target=_beat, args=(own,), daemon=True).start()
