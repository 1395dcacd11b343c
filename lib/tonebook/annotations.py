"""Labelled stretches of a recording, and the record of what could not be labelled."""

from typing import NamedTuple


class Interval(NamedTuple):
    """A labelled stretch of a recording, in seconds. A point has `start == end`."""

    start: float
    end: float
    label: str

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Tier(NamedTuple):
    name: str
    intervals: list[Interval]
    is_points: bool = False


class Skip(NamedTuple):
    """Something left out. `reason` is one of a few fixed phrases, so that skips can be counted."""

    recording: str
    reason: str
    detail: str = ""
