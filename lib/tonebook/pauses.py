"""Cut a long recording at its pauses, into pieces that a model can take in one pass."""

from collections.abc import Iterator

import numpy as np

LONGEST = 30.0  # Seconds: Whisper's window.
_CONTEXT = 0.5  # Seconds of a long pause kept on each side of a cut.
LONGEST_UNIT = LONGEST - _CONTEXT


def cut(spans: np.ndarray, duration: float) -> Iterator[tuple[float, float, slice]]:
    """Yield (start, end, units) for spans [unit, 2] sorted by start. A short recording stays whole."""
    if duration <= LONGEST:
        yield 0.0, duration, slice(0, len(spans))
        return
    starts, reach = spans[:, 0], np.maximum.accumulate(spans[:, 1])
    pauses = np.append(starts[1:] - reach[:-1], np.inf)
    margins = np.clip(pauses / 2, 0, _CONTEXT)
    first = 0
    while first < len(spans):
        start = max(starts[first] - (margins[first - 1] if first else _CONTEXT), 0.0)
        fitting = max(int(np.searchsorted(reach, start + LONGEST, side="right")), first + 1)
        # The longest pause in the second half, and the latest of equals, keeps utterances long.
        earliest = (first + fitting) // 2
        last = fitting - 1 - int(np.argmax(pauses[earliest:fitting].round(6)[::-1]))
        end = min(reach[last] + margins[last], start + LONGEST, duration)
        yield float(start), float(end), slice(first, last + 1)
        first = last + 1
