"""Find a model's files, on the hub or in a folder, and load them without running any of its code."""

import errno
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError

from tonebook.cache import digest, file_digest
from tonebook.errors import InputError, listing
from tonebook.progress import bars_closed_after

# In order of preference. transformers reads .bin files as tensors only, never as arbitrary pickles.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SETTINGS = ("*.json", "vocab.txt")
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)
_USED_ONLY_IN_TRAINING = ("masked_spec_embed", "pooler.", "quantizer.", "project_q.", "project_hid.")

# A huge value may be set, to mean no limit. Past 24 days it overflows the HTTP library's wait for a connection.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str  # The hub's commit; empty for a folder.

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise InputError(
                f"Model {self.name!r} has no readable config.json. Give a folder written by save_pretrained."
            ) from error

    @cached_property
    def digest(self) -> str:
        """Of the weights and of every setting beside them."""
        files = [*_weight_files(self.folder), *(path for kind in _SETTINGS for path in self.folder.glob(kind))]
        return digest(sorted((path.name, file_digest(path)) for path in files))

    @property
    def is_whisper(self) -> bool:
        return bool(self.config["model_type"] == "whisper")

    @property
    def origin(self) -> dict[str, str]:
        name = self.name if self.revision else self.folder.name
        return {"name": name, "revision": self.revision, "digest": self.digest}


def _weight_files(folder: Path) -> list[Path]:
    return next((files for pattern in _WEIGHTS if (files := sorted(folder.glob(pattern)))), [])


def _download(name: str, revision: str | None) -> Path:
    for weights in _WEIGHTS:
        try:
            with bars_closed_after() as bar:
                snapshot = huggingface_hub.snapshot_download(
                    name, revision=revision, allow_patterns=[*_SETTINGS, weights], tqdm_class=bar
                )
        except Exception as error:  # The hub's errors, and those of its HTTP library, share no base class.
            if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
                raise InputError(
                    f"Cannot write model {name!r} to the cache at {constants.HF_HUB_CACHE} "
                    f"({error.strerror}). Make room, or set HF_HOME to a folder that you can write to."
                ) from error
            raise InputError(
                f"Model {name!r}{f' at {revision!r}' if revision else ''} is not a folder here and could not "
                f"be fetched from huggingface.co ({type(error).__name__}). Check its spelling and your "
                "connection, log in with `hf auth login` if it is gated, or give a folder that holds it."
            ) from error
        if _weight_files(Path(snapshot)):
            break
    return Path(snapshot)


def find_checkpoint(model: str | Path, revision: str | None = None) -> Checkpoint:
    """`model` is a folder, a hub name, or `name@revision`."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if revision:
            raise InputError(f"Model {str(model)!r} is a folder, which has no revisions. Leave `revision` out.")
        checkpoint = Checkpoint(str(model), folder.absolute(), "")
    else:
        name, _, attached = str(model).partition("@")
        folder = _download(name, revision or attached or None)
        checkpoint = Checkpoint(str(model), folder, folder.name)
    if not _weight_files(checkpoint.folder):
        raise InputError(
            f"Model {checkpoint.name!r} has no model.safetensors or pytorch_model.bin. "
            "Convert it to the transformers format, with save_pretrained."
        )
    return checkpoint


@contextmanager
def reading_config(checkpoint: Checkpoint) -> Iterator[None]:
    """Name the model whose settings transformers' strict checks reject."""
    try:
        yield
    except StrictDataclassError as error:
        raise InputError(
            f"Model {checkpoint.name!r} has a config.json that transformers rejects: {' '.join(str(error).split())} "
            "Mend that setting in a copy of the model's folder."
        ) from error


def _needed(keys: Iterable[str]) -> list[str]:
    return sorted(key for key in keys if not any(unused in key for unused in _USED_ONLY_IN_TRAINING))


def load_weights(checkpoint: Checkpoint, model_class: Any, *, part: str = "") -> Any:
    """The model in float32 and evaluation mode.

    Any weight missing from `part` is an error, and so is any that a model with a CTC head has no place for.
    """
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # Its report of unused and missing weights is replaced by the check below.
    try:
        with reading_config(checkpoint):
            model, report = model_class.from_pretrained(
                checkpoint.folder, dtype="float32", output_loading_info=True, trust_remote_code=False
            )
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, SafetensorError) as error:
        raise InputError(
            f"Model {checkpoint.name!r} cannot be loaded: {str(error).splitlines()[0]} "
            "Download or save it again. Code that comes with a model is never run."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    if missing := _needed(key for key in report["missing_keys"] if key.startswith(part)):
        raise InputError(
            f"Model {checkpoint.name!r} is missing {len(missing)} weights, which would be left random: "
            f"{listing(missing, limit=3)}. Use a complete checkpoint that matches its config.json."
        )
    if hasattr(model, "lm_head") and (extra := _needed(report["unexpected_keys"])):
        raise InputError(
            f"Model {checkpoint.name!r} has layers that transformers' {type(model).__name__} lacks, without which its "
            f"CTC head would be wrong: {listing(extra, limit=3)}. It can be encoded, but use another model's head."
        )
    return model.eval()


def load_feature_extractor(checkpoint: Checkpoint, extractor_class: Any) -> Any:
    try:
        return extractor_class.from_pretrained(checkpoint.folder)
    except OSError as error:
        raise InputError(
            f"Model {checkpoint.name!r} has no preprocessor_config.json to say how its audio is prepared. "
            "Save its feature extractor beside it, or use encoding='published' to feed it the raw waveform."
        ) from error
