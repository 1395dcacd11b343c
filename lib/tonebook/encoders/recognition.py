"""Speech to text with a CTC model, frame by frame."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import jiwer
import numpy as np
import pandas as pd
from transformers import Wav2Vec2CTCTokenizer

from tonebook import audio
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


def scorable(sources: Sequence[Source], seconds: Mapping[str, float]) -> list[Source]:
    """Those short enough for one pass, whose transcripts spell out every word."""
    fitting = [source for source in sources if audio.SHORTEST < seconds.get(source.recording, 0) <= LONGEST]
    return [source for source in fitting if re.fullmatch(r"[^\d<]*[a-z][^\d<]*", (source.text or "").lower())]


class Recogniser:
    def __init__(self, model: str | Path) -> None:
        checkpoint = speech_checkpoint(model)
        if checkpoint.config["model_type"] == "whisper" or not (checkpoint.folder / "vocab.json").is_file():
            raise InputError(f"Model {checkpoint.name!r} is no CTC model. Use one such as facebook/wav2vec2-base-960h.")
        self.origin, self._network = checkpoint.origin, ctc_network(checkpoint)
        tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(checkpoint.folder)
        self.symbols = {index: token for token, index in tokenizer.get_vocab().items()} | {
            tokenizer.pad_token_id: BLANK
        }

    def posteriors(self, samples: np.ndarray) -> pd.DataFrame:
        """Each symbol's probability, indexed by the frames' times."""
        probabilities = self._network.outputs(samples, hidden_states=False).logits[0].softmax(dim=1).cpu().numpy()
        symbols = [self.symbols.get(index, "?") for index in range(probabilities.shape[1])]
        return pd.DataFrame(probabilities, self._network.frame_times(len(probabilities)), symbols)

    def error_counts(self, sources: Sequence[Source]) -> pd.DataFrame:
        """`recording, words, substitutions, deletions, insertions` against each source's text."""
        rows = []
        for source in progress(sources, "Recognising"):
            heard = collapse(self.posteriors(audio.read(source.path)).idxmax(axis=1))
            errors = word_errors(source.text or "", heard)
            words = errors.hits + errors.substitutions + errors.deletions
            rows.append((source.recording, words, errors.substitutions, errors.deletions, errors.insertions))
        return pd.DataFrame(rows, columns=_ERROR_COLUMNS)
