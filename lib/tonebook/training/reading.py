"""Read any corpus as clips to train on."""

from pathlib import Path
from typing import Any

import numpy as np

from tonebook import languages
from tonebook.annotations import Skip
from tonebook.corpus.assembly import inspect_audio
from tonebook.corpus.copies import copy_skip
from tonebook.corpus.loading import load_corpus
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.recordings import load_recordings
from tonebook.errors import InputError
from tonebook.languages.records import SpellingError
from tonebook.pauses import LONGEST
from tonebook.training.clips import Clip, Said, cut_clips


def _spelt(text: str, language: str | None) -> Said:
    if language and language not in languages.SPELL_THEIR_TONES:
        return tuple((word.text.lower(), None) for word in languages.read(text, language))
    return tuple((each.syllable, each.tone) for word in languages.read(text, language) for each in word.syllables)


def load_clips(corpus: str | Path, *, transcribed: bool = False, **reading: Any) -> tuple[list[Clip], list[Skip]]:
    """Read whole recordings to train on, labelled or not. Nothing is aligned unless it has to be.

    :param corpus: a folder, or a data set of the manifest.
    :param transcribed: give utterances of 30 s at most, with what they say, as `fine_tune` needs.
    :param reading: `language` and the other options of `load_corpus`.
    :returns: the clips, and what was left out, each with its `recording`, `reason` and `detail`.

    >>> clips, skipped = tonebook.load_clips("sample-english")
    >>> round(clips[0].seconds), skipped
    (6, [])
    """
    recordings = load_recordings(corpus, **reading)
    if transcribed and any(source.textgrid or source.rows for source in recordings.sources):
        labelled = load_corpus(corpus, **reading)
        return cut_clips(labelled, np.ones(len(labelled.syllables), bool)), list(
            map(Skip._make, labelled.skipped.values)
        )
    facts, skipped = inspect_audio(recordings.sources)
    clips, originals = [], dict[str, Path]()
    for source in (source for source in recordings.sources if source.recording in facts):
        seconds, audio_digest, sound = facts[source.recording]
        try:
            said = _spelt(source.text or "", recordings.language) if transcribed else ()
        except SpellingError as error:
            skipped.append(Skip(source.recording, "transcript cannot be read", f"{source.path}: {error}."))
            continue
        if transcribed and not (said and seconds <= LONGEST):
            remedy = f"{source.path} needs a transcript, and a TextGrid if it lasts over {LONGEST:.0f} s."
            skipped.append(Skip(source.recording, "no transcript of an utterance", remedy))
        elif transcribed and (first := originals.setdefault(sound.content, source.path)) != source.path:
            skipped.append(copy_skip(source.recording, str(source.path), str(first)))  # Or it might be held out.
        else:
            clips.append(Clip(source.path.absolute(), audio_digest, ((0.0, seconds),), source.speaker, said))
    report_skipped(recordings.name, skipped)
    if not clips:
        raise InputError(f"Nothing in {recordings.name} can be trained on. {' '.join(s.detail for s in skipped[:3])}")
    return clips, [*recordings.skipped, *skipped]
