"""The many headings under which tables give a start, an end or a duration."""

import re

from tonebook.corpus.tables import Table, plain

_WORDS = {
    "start": "start|begin|beginning|beg|onset|from|tmin|xmin",
    "end": "end|stop|finish|offset|to|tmax|xmax",
    "duration": "duration|dur",
}
_OWNERS = ("", "time", "t", "syllable", "syll", "syl", "token", "interval", "segment", "seg", "rime", "vowel", "word")
_UNIT = "s|secs?|seconds|ms|msec|milliseconds|ssmsec|hhmmssms"
_HEADINGS = {
    role: re.compile(f"({'|'.join(_OWNERS)})({words})(time)?(in)?({_UNIT})?") for role, words in _WORDS.items()
}


def is_time_heading(name: str) -> bool:
    return any(heading.fullmatch(plain(name)) for heading in _HEADINGS.values())


def time_headings(table: Table) -> dict[str, str]:
    """The headings of `start`, `end` and `duration`, where it has them. An `onset` of consonants is no time.

    Plain `start` goes before `syllable_start`, and that before `word_start`.
    """
    found: dict[str, str] = {}
    for role, pattern in _HEADINGS.items():
        matches = [(match, each) for each in table.cells if (match := pattern.fullmatch(plain(each)))]
        ranked = [
            (_OWNERS.index(match[1]), _WORDS[role].find(match[2]), heading)
            for match, heading in matches
            if table.is_numeric(heading)
        ]
        found |= {role: min(ranked)[-1]} if ranked else {}
    return found
