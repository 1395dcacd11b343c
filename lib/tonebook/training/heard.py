"""What audio a model was trained on, so that none of it is ever in a probe's test set."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tonebook.corpus.records import Corpus
from tonebook.errors import InputError
from tonebook.networks.checkpoints import Checkpoint
from tonebook.training.clips import Clip

HEARD_FILE = "heard.txt"  # JSON. Under that suffix it would count among the model's settings.
Heard = dict[str, list[tuple[float, float]]]  # Spans in seconds, by the digest of the audio file.
_ROUNDING = 1e-3
_LIBRISPEECH = ("librispeech", "librispeech-5h", "librispeech-sample")
# Published models, and the data sets of the manifest that they are known to have heard.
_PUBLISHED = {
    "facebook/wav2vec2-base": _LIBRISPEECH,
    "facebook/wav2vec2-base-960h": _LIBRISPEECH,
    "facebook/hubert-base-ls960": _LIBRISPEECH,
    "microsoft/wavlm-base": _LIBRISPEECH,
    "techsword/wav2vec2-base-english-librispeech730h": _LIBRISPEECH,
    "techsword/wav2vec2-base-mandarin-magicdata": ("magicdata",),
}


def heard_by(checkpoint: Checkpoint) -> tuple[Heard, list[str]]:
    """The spans of a model trained here, and the data sets that it or its published ancestor heard."""
    if (path := checkpoint.folder / HEARD_FILE).is_file():
        record = json.loads(path.read_bytes())
        return record["spans"], record["datasets"]
    return {}, list(_PUBLISHED.get(checkpoint.name.partition("@")[0], ()))


def write_heard(folder: Path, clips: Sequence[Clip], *, parent: Checkpoint | None = None) -> None:
    earlier, datasets = heard_by(parent) if parent else ({}, [])
    spans = defaultdict(list, earlier)
    for clip in clips:
        spans[clip.audio_digest] += clip.pieces
    (folder / HEARD_FILE).write_text(json.dumps({"spans": spans, "datasets": datasets}), encoding="utf-8")


def heard_units(corpus: Corpus, checkpoint: Checkpoint) -> np.ndarray:
    """For each row of `corpus.syllables`, whether the model was trained on any of its audio."""
    spans, datasets = heard_by(checkpoint)
    is_heard = np.full(len(corpus.syllables), corpus.name in datasets)
    times = corpus.syllables[["start", "end"]].to_numpy(float)
    for recording, rows in corpus.syllables.groupby("recording").indices.items():
        for start, end in spans.get(corpus.recordings.loc[recording, "digest"], ()):
            is_heard[rows] |= (times[rows, 0] < end - _ROUNDING) & (times[rows, 1] > start + _ROUNDING)
    return is_heard


def has_heard(checkpoint: Checkpoint, corpus_name: str, clips: Sequence[Clip]) -> bool:
    spans, datasets = heard_by(checkpoint)
    return corpus_name in datasets or any(clip.audio_digest in spans for clip in clips)


def refuse_heard(corpus: Corpus, tested: np.ndarray, checkpoint: Checkpoint) -> None:
    """`tested` holds positions in `corpus.syllables`."""
    if count := int(heard_units(corpus, checkpoint)[np.unique(tested)].sum()):
        raise InputError(
            f"Model {checkpoint.name!r} was trained on {count:,} of the units of {corpus.name} that the probe would "
            "be tested on. Probe other recordings, or train it without these."
        )
