"""Which files in the cache are ours. `TONEBOOK_CACHE` may name a folder that holds other things, under any name."""

import re
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tonebook.cache import cache_root
from tonebook.corpus import download, manifest
from tonebook.ownership import files_in

_KEY = "[0-9a-f]{32}"


class Part(NamedTuple):
    content: str
    names: str  # Matches the whole path of each entry inside the part.


PARTS = {
    "features": Part("layers, F0 and MFCCs", rf"{_KEY}/{_KEY}\.(npy|crc)"),
    "evidence": Part("what the aligner heard", rf"{_KEY}/{_KEY}\.(safetensors|crc)"),
    "alignments": Part("aligned transcripts", rf"{_KEY}\.(json|crc)"),
    "altered": Part("resynthesised and excised speech", rf"{_KEY}\.(wav|crc)"),
    "downloads": Part("unfinished downloads", r"[0-9a-f]{12}(-[^/]+\.(tgz|gz|zip)[^/]*|\.git/.+)"),
    "data": Part("data sets", r"[\w-]+-[0-9a-f]{8}/part\d+/.+"),
    "training": Part(
        "trained models",
        rf"{_KEY}/((step-\d+|model)/)?([\w-]+\.(safetensors|crc)|(\w*config|vocab|\w+_map|added_tokens)\.json|heard\.txt|\.written)",
    ),
}


def _is_ours(path: Path, part: str) -> bool:
    name = re.sub(r"(^|/)\.([^/]+)\.[0-9a-f]{12}\.partial", r"\1\2", path.relative_to(cache_root() / part).as_posix())
    return not path.is_symlink() and bool(re.fullmatch(PARTS[part].names, name))


def entries(part: str) -> list[Path]:
    return [path for path in (cache_root() / part).rglob("*") if path.is_file() and _is_ours(path, part)]


def megabytes(files: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in files) / 1e6


def _is_as_fetched(folder: Path) -> bool:
    """Files from a repository have a checksum. Those from an archive must be no newer than its unpacking."""
    dataset, files = manifest.datasets().get(folder.name[:-9]), files_in(folder)
    if not dataset or folder.is_symlink() or not all(_is_ours(path, "data") for path in files):
        return False
    for number, part in enumerate(dataset.parts, 1):
        if isinstance(part, manifest.Repository) and (its := folder / f"part{number}").is_dir():
            names = [path.relative_to(its).as_posix() for path in files_in(its)]
            if download.tree_checksum(its, names) != part.checksum:
                return False
    unpacked = (path for path in files if not path.relative_to(folder).parts[0].endswith(".partial"))
    return dataset.is_selection or all(path.stat().st_mtime <= folder.stat().st_mtime for path in unpacked)


def clear_part(part: str) -> float:
    """Returns the megabytes freed."""
    root, freed = cache_root() / part, 0.0
    if part in ("data", "training"):  # Such a folder counts as whole while it exists, so it goes in one step.
        for folder in [folder for folder in root.iterdir() if folder.is_dir() and not folder.is_symlink()]:
            files = files_in(folder)
            if files and (_is_as_fetched(folder) if part == "data" else all(_is_ours(path, part) for path in files)):
                freed += megabytes(files)
                shutil.rmtree(folder.rename(root / f".{folder.name}.{uuid.uuid4().hex[:12]}.partial"))
    else:
        freed = megabytes(files := entries(part))
        for path in files:
            path.unlink()
        for folder in sorted(root.rglob("*"), reverse=True):
            if re.match(rf"({_KEY}|[0-9a-f]{{12}}\.git)(/|$)", folder.relative_to(root).as_posix()):
                with suppress(OSError):
                    folder.rmdir()
    with suppress(OSError):
        root.rmdir()
    return freed
