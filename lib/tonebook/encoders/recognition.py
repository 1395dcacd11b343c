"""Speech to text with a CTC model, frame by frame."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import jiwer
import numpy as np
import pandas as pd
from transformers import Wav2Vec2CTCTokenizer

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.recordings import Recordings
from tonebook.corpus.records import Source
from tonebook.errors import InputError
from tonebook.networks.architectures import speech_checkpoint
from tonebook.networks.speech import ctc_network
from tonebook.pauses import LONGEST
from tonebook.progress import progress

BLANK, SPACE = "·", "|"
_ERROR_COLUMNS = ["recording", "words", "substitutions", "deletions", "insertions"]


def collapse(frames: Sequence[str]) -> str:
    """CTC's rule: merge repeats, then drop the blanks."""
    merged = "".join(symbol for symbol, _ in groupby(frames) if symbol != BLANK)
    return " ".join(merged.replace(SPACE, " ").split())


def word_errors(reference: str, heard: str) -> jiwer.WordOutput:
    """Ignoring case and punctuation."""
    reference, heard = (" ".join(re.findall(r"\w+(?:'\w+)*", text.lower())) for text in (reference, heard))
    return jiwer.process_words(reference, heard)


def scorable(recordings: Recordings) -> list[Source]:
    """The English ones short enough for one pass, whose transcripts spell out every word."""
    sources = recordings.sources if recordings.language in ("eng", None) else []
    fitting = [source for source in sources if audio.SHORTEST < recordings.seconds[source.recording] <= LONGEST]
    return [source for source in fitting if re.fullmatch(r"[^\d<]*[a-z][^\d<]*", (source.text or "").lower())]


class Recogniser:
    """A speech recogniser trained by connectionist temporal classification (CTC).

    :param model: a name on the hub, or a folder.

    >>> posteriors = tonebook.Recogniser("facebook/wav2vec2-base-960h").posteriors(np.zeros(4000, "float32"))
    >>> posteriors.shape
    (12, 32)
    """

    def __init__(self, model: str | Path) -> None:
        checkpoint = speech_checkpoint(model)
        if checkpoint.is_whisper or not (checkpoint.folder / "vocab.json").is_file():
            raise InputError(f"Model {checkpoint.name!r} is no CTC model. Use one such as facebook/wav2vec2-base-960h.")
        self.origin, self._network = checkpoint.origin, ctc_network(checkpoint)
        tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(checkpoint.folder)
        self.symbols = {index: token for token, index in tokenizer.get_vocab().items()} | {
            tokenizer.pad_token_id: BLANK
        }

    def posteriors(self, samples: np.ndarray) -> pd.DataFrame:
        """Each symbol's probability for samples at 16 kHz, indexed by the frames' times. The blank is `·`."""
        probabilities = self._network.outputs(samples, hidden_states=False).logits[0].softmax(dim=1).cpu().numpy()
        symbols = [self.symbols.get(index, "?") for index in range(probabilities.shape[1])]
        return pd.DataFrame(probabilities, self._network.frame_times(len(probabilities)), symbols)

    def word_errors(self, recordings: Recordings, *, sample: int | None = None, seed: int = 0) -> pd.DataFrame:
        """Count the errors against each transcript, ignoring case and punctuation.

        :param recordings: from `load_recordings`. Those count that last up to 30 s and spell out every word in English.
        :param sample: how many of those to draw at random. By default, all.
        :param seed: for that draw.
        :returns: `recording`, `words`, `substitutions`, `deletions` and `insertions`.
        """
        sources, rows = scorable(recordings), []
        for index in progress(np.sort(np.random.default_rng(seed).permutation(len(sources))[:sample]), "Recognising"):
            try:
                samples = audio.read(sources[index].path)
            except InputError as error:
                report_skipped(recordings.name, [Skip(sources[index].recording, "unusable audio", str(error))])
                continue
            errors = word_errors(sources[index].text or "", collapse(self.posteriors(samples).idxmax(axis=1)))
            words = errors.hits + errors.substitutions + errors.deletions
            rows.append((sources[index].recording, words, errors.substitutions, errors.deletions, errors.insertions))
        return pd.DataFrame(rows, columns=_ERROR_COLUMNS)
