"""Textbook melodies, imposed on a recording: a question, the Mandarin tones, and ToBI's tunes and breaks."""

from dataclasses import replace

import numpy as np

from tonebook.annotations import Interval, Tier
from tonebook.audio import RATE
from tonebook.intonation.clip import Clip
from tonebook.intonation.resynthesis import Targets, with_pitch

# Chao's numbers: 1 is the bottom of the voice and 5 the top.
MANDARIN_TONES = {"1": (5, 5), "2": (3, 3, 5), "3": (2, 1, 4), "4": (5, 1)}
# Semitones from the speaker's median, at seconds from the accented vowel's peak.
_ACCENTS = {
    "H*": ((-0.2, 2), (0, 5)),
    "L*": ((-0.2, -1), (0, -4)),
    "L+H*": ((-0.16, -3), (0.02, 8)),
    "L*+H": ((-0.2, -2), (0, -4), (0.16, 6)),
}
# Semitones at the phrase accent, and at the boundary.
_ENDINGS = {"L-L%": (-4, -6), "L-H%": (-4, 3), "H-H%": (4, 10), "H-L%": (4, 4)}
TUNES = ("H* L-L%", "L* H-H%", "L+H* L-H%", "L*+H L-H%", "H* H-L%", "L+H* L-L%")
_LAST_WORD_SECONDS = 0.7


def _sung(clip: Clip, name: str, targets: Targets, slowed: Targets = ()) -> Clip:
    return replace(clip, name=name, samples=with_pitch(clip.samples, targets, clip.pitch_range, slowed=slowed))


def _in_hertz(clip: Clip, targets: Targets) -> list[tuple[float, float]]:
    median = np.median(clip.voiced[1])
    return [(time, median * 2 ** (semitones / 12)) for time, semitones in targets]


def nucleus(clip: Clip) -> float:
    """Where the last accent would fall: on the last syllable marked as stressed, or else the last loud vowel."""
    stressed = [syllable for syllable in clip.intervals("syllable") if syllable.label.startswith("ˈ")]
    end = clip.voiced[0][-1]
    return clip.loudest(*stressed[-1][:2]) if stressed else clip.loudest(end - _LAST_WORD_SECONDS, end - 0.1)


def _nuclear_tune(clip: Clip, tune: str) -> tuple[list[tuple[float, float]], Tier]:
    (accent, ending), peak, end = tune.split(), nucleus(clip), clip.voiced[0][-1]
    room = min((end - peak) / 0.4, 1)  # A late accent has less time for what follows it.
    shape = [(peak + offset * (room if offset > 0 else 1), level) for offset, level in _ACCENTS[accent]]
    shape += [((shape[-1][0] + end) / 2, _ENDINGS[ending][0]), (end, _ENDINGS[ending][1])]
    marks = [Interval(peak, peak, accent), Interval(end, end, ending)]
    return _in_hertz(clip, shape), Tier("tones", marks, is_points=True)


def as_question(clip: Clip) -> Clip:
    """The recording's own melody, until the last accent goes low and the end rises."""
    ending, _ = _nuclear_tune(clip, "L* H-H%")
    own = [(time, f0) for time, f0 in zip(*clip.voiced, strict=True) if time < ending[0][0] - 0.05]
    return _sung(clip, "question", own + ending)


def with_tune(clip: Clip, tune: str) -> Clip:
    """A level lead-in, then one of `TUNES`. The result has a tier of its tones."""
    ending, marks = _nuclear_tune(clip, tune)
    lead_in = [
        (time, f0) for time, f0 in _in_hertz(clip, [(0, 1), (ending[0][0] - 0.15, 0)]) if 0 <= time < ending[0][0]
    ]
    return replace(_sung(clip, tune, lead_in + ending), tiers=[marks])


def with_break(clip: Clip, index: int) -> Clip:
    """Break index 1, 3 or 4 after the longest word near the middle, or without words at a quiet moment there.

    3 adds a phrase accent and lengthening. 4 lengthens more, and adds a boundary tone and a pause.
    """
    first, last = clip.voiced[0][[0, -1]]
    moments = np.linspace(first + 0.25 * (last - first), first + 0.65 * (last - first), 60)
    words = [word for word in clip.intervals("word")[:-1] if moments[0] <= word.end <= moments[-1]]
    at = max(words, key=lambda word: word.end - word.start).end if words else clip.quietest(moments)
    levels, stretch, pause = {1: ((1, 1, 1), 1, 0), 3: ((4, -3, -3), 1.4, 0), 4: ((4, -4, 4), 1.8, 0.3)}[index]
    before = [(0, 1), *zip((at - 0.3, at - 0.13, at - 0.02), levels, strict=True), (at + 0.03, 1)]
    shape = [*before, (max(nucleus(clip), at + 0.06), 4), (max(last, at + 0.1), -6)]
    span = min(0.2, at - 0.02)
    slowed = [(at - span - 0.01, 1), (at - span, stretch), (at - 0.01, stretch), (at, 1)]
    sung, moved = _sung(clip, f"break {index}", _in_hertz(clip, shape), slowed), at + span * (stretch - 1)
    samples = np.insert(sung.samples, min(round(moved * RATE), len(sung.samples)), np.zeros(round(pause * RATE)))
    return replace(sung, samples=samples, tiers=[Tier("breaks", [Interval(moved, moved, str(index))], is_points=True)])


def with_tone(clip: Clip, tone: str) -> Clip:
    """One syllable with a Mandarin tone, over a range of ten semitones, and long enough to hear it."""
    first, last = clip.voiced[0][[0, -1]]
    levels = 2.5 * (np.array(MANDARIN_TONES[tone]) - 4)
    shape = list(zip(np.linspace(first, last, len(levels)), levels, strict=True))
    return _sung(clip, f"tone {tone}", _in_hertz(clip, shape), [(0, 1.5)])
