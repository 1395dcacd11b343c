"""Bring a data set into the cache. A part's folder appears only once it is whole and verified."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from tonebook.cache import atomic_folder, cache_root, digest, file_digest
from tonebook.corpus import archives, repositories
from tonebook.corpus.manifest import Archive, Dataset, Repository
from tonebook.errors import InputError
from tonebook.project import ROOT


def tree_checksum(folder: Path, paths: Iterable[str]) -> str:
    """One SHA-256 for a set of files: of the JSON list of their sorted (path, SHA-256) pairs."""
    return "sha256:" + digest(*sorted((path, file_digest(folder / path)) for path in paths))


def _mirrored(*parts: str) -> Path | None:
    if not (mirror := os.environ.get("TONEBOOK_MIRROR")):
        return None
    path = Path(mirror, *parts).expanduser()
    if not path.exists():
        raise InputError(f"The mirror has no {path}. Add it, or unset TONEBOOK_MIRROR to download.")
    return path


def _get_archive(archive: Archive, dataset: str, folder: Path) -> None:
    name = PurePosixPath(archive.url).name
    partial = cache_root() / "downloads" / f"{digest(archive.url, archive.checksum)[:12]}-{name}"
    if not (mirrored := _mirrored(dataset, name)):
        archives.download(archive, partial)
    if fault := archives.fault_in(archive, mirrored or partial):
        partial.unlink(missing_ok=True)
        raise InputError(f"{mirrored or archive.url} is not the manifest's file: {fault}. Get it again.")
    archives.unpack(mirrored or partial, folder)
    partial.unlink(missing_ok=True)


def _get_repository(repository: Repository, folder: Path) -> None:
    store = cache_root() / "downloads" / f"{digest(repository.git, repository.commit)[:12]}.git"
    owner_and_name = repository.git.removesuffix(".git").split("/")[-2:]
    if mirrored := _mirrored(*owner_and_name):
        for path in repository.paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_mirrored(*owner_and_name, path) or path, folder / path)
    else:
        repositories.download(repository, store, folder)
        shutil.rmtree(store, ignore_errors=True)
    if (found := tree_checksum(folder, repository.paths)) != repository.checksum:
        raise InputError(
            f"The files from {mirrored or repository.git} have the checksum {found}, where the manifest has "
            f"{repository.checksum}. Get them again, from commit {repository.commit}."
        )


def folder_of(dataset: Dataset) -> Path:
    if dataset.embedded:
        return ROOT / "book" / "sample" / dataset.embedded.folder
    pins = [part.checksum or part.model_dump() for part in dataset.parts]
    return cache_root() / "data" / f"{dataset.name}-{digest(pins)[:8]}"


def _part_folders(dataset: Dataset) -> list[Path]:
    return [folder_of(dataset) / f"part{number + 1}" for number in range(len(dataset.parts))]


def is_here(dataset: Dataset) -> bool:
    return folder_of(dataset).is_dir() and all(folder.is_dir() for folder in _part_folders(dataset))


def fetch(dataset: Dataset) -> Path:
    """The data set's folder, downloaded or copied from `TONEBOOK_MIRROR` if it is not here yet."""
    if dataset.request:
        raise InputError(f"{dataset.name!r} cannot be downloaded. {dataset.request}")
    for part, folder in zip(dataset.parts, _part_folders(dataset), strict=True):
        if not folder.is_dir():
            with atomic_folder(folder, replace=False) as partial:
                if isinstance(part, Archive):
                    _get_archive(part, dataset.name, partial)
                else:
                    _get_repository(part, partial)
    return folder_of(dataset)
