"""Recordings of several channels: whose each one is, and what a user should know about their average."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.records import Source
from tonebook.corpus.units import Row

_LOUDER = 2  # In power, so 3 dB: the least by which speakers are louder on their own microphones.
_FRAME_RATE = 100


def own_channels(path: Path, turns: Sequence[tuple[str, float, float]]) -> dict[str, int]:
    """Each speaker's channel, judged where they speak alone. None, unless all have one. Turns are in seconds."""
    speakers = list(dict.fromkeys(speaker for speaker, _, _ in turns))
    if len(speakers) < 2 or (channels := audio.survey(path).channels) < 2:
        return {}
    levels = []
    for channel in range(channels):
        samples = audio.read(audio.with_channel(path, channel + 1))
        levels.append(np.add.reduceat(samples**2, np.arange(0, len(samples), audio.RATE // _FRAME_RATE)))
    speaks = np.zeros((len(speakers), len(levels[0])), bool)
    for speaker, start, end in turns:
        speaks[speakers.index(speaker), max(round(start * _FRAME_RATE), 0) : round(end * _FRAME_RATE)] = True
    power = (speaks & (speaks.sum(axis=0) == 1)) @ np.transpose(levels)
    own = dict(zip(speakers, (power.argmax(axis=1) + 1).tolist(), strict=True))
    second, first = np.sort(power).T[-2:]
    return own if len(set(own.values())) > 1 and (first > _LOUDER * second).all() else {}


def by_own_channel(source: Source, rows: Sequence[Row]) -> list[tuple[Source, list[Row]]]:
    """One recording for each channel, with its speakers' units, if each speaker has a channel."""
    own = own_channels(source.path, [(row["speaker"], row["start"], row["end"]) for row in rows])
    parts = []
    for channel in sorted(set(own.values())):
        name, path = f"{source.recording}#channel={channel}", audio.with_channel(source.path, channel)
        its_rows = [row | {"recording": name} for row in rows if own[row["speaker"]] == channel]
        parts.append((replace(source, recording=name, path=path), its_rows))
    return parts


def remarks(source: Source, sound: audio.Survey) -> list[Skip]:
    if sound.instead:
        detail = f"{source.path}: its channels would cancel if averaged, so only channel {sound.instead} is read."
        return [Skip(source.recording, "channels that cancel (kept)", detail)]
    if sound.are_unlike:
        detail = f"{source.path}: its channels differ, and are averaged. If only one is the voice, give its `channel`."
        return [Skip(source.recording, "channels that differ (kept)", detail)]
    return []
