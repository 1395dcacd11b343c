"""Keep freed memory for the next step of a training run."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # From glibc's malloc.h.
_KEEPING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: 2**31 - 1}
_USUAL = {_MMAP_MAX: 2**16, _MMAP_THRESHOLD: 2**25, _TRIM_THRESHOLD: 2**26}  # Where glibc settles by itself.


@contextmanager
def reused_memory() -> Iterator[None]:
    """glibc hands large blocks back to the system at once, and faulting them in again can take a third of a step."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    library = ctypes.CDLL(None)
    for setting in _KEEPING.items():
        library.mallopt(*setting)
    try:
        yield
    finally:
        for setting in _USUAL.items():
            library.mallopt(*setting)
        library.malloc_trim(0)
