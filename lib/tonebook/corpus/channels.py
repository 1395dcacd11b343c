"""Recordings of several channels: whose each one is, and what a user should know about their average."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tonebook import audio
from tonebook.annotations import Skip
from tonebook.corpus.records import Source
from tonebook.corpus.units import Row

_LOUDER = 2  # In power, so 3 dB: the least by which speakers are louder on their own microphones.


def by_own_channel(source: Source, rows: Sequence[Row], channels: int) -> list[tuple[Source, list[Row]]]:
    """One recording for each channel, with its speakers' units. None, unless each speaker has a channel."""
    speakers = list(dict.fromkeys(row["speaker"] for row in rows))
    if len(speakers) < 2 or channels < 2:
        return []
    power = np.zeros((len(speakers), channels))
    for channel in range(channels):
        samples = audio.read(audio.with_channel(source.path, channel + 1))
        for row in rows:
            heard = audio.excerpt(samples, (row["start"], row["end"]))
            power[speakers.index(row["speaker"]), channel] += heard @ heard
    own = dict(zip(speakers, (power.argmax(axis=1) + 1).tolist(), strict=True))
    second, first = np.sort(power).T[-2:]
    if len(set(own.values())) < 2 or (first <= _LOUDER * second).any():
        return []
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
