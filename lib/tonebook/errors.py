"""The errors that users see, and help in wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user supplied is wrong. The message names the file, the place and the remedy.

    >>> try:
    ...     tonebook.load_corpus("sample-mandarin", unit="sylable")
    ... except tonebook.InputError as error:
    ...     print(error)
    There is no unit 'sylable'. Did you mean 'syllable'? Choose from 'syllable', 'word', 'phone'.
    """

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: in a notebook the message is the whole story.
        return [f"InputError: {self}"]


class BuildError(RuntimeError):
    """A cell or the rendering failed, for a reason other than bad input."""


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Quote values for a message, counting those past `limit`."""
    names = [repr(str(value)) for value in values]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Name the nearest valid name, then all of them."""
    choices = list(valid)
    nearest = get_close_matches(name.lower(), choices, n=1, cutoff=0.5)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Choose from {listing(choices, limit=40)}."
