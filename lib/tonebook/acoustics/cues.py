"""What a phonetician would measure to tell a syllable's tone, in context."""

import numpy as np
import pandas as pd

from tonebook.acoustics.contours import measure_contours
from tonebook.acoustics.phonation import measure_phonation
from tonebook.acoustics.scales import normalise
from tonebook.corpus.f0_tracks import contour_values
from tonebook.corpus.records import Corpus

_LONGEST_PAUSE = 0.5  # Seconds. A longer one counts as this long, and so does a recording's edge.
_REGISTER_UNITS = 7


def _by_speaker(measures: pd.DataFrame, speakers: pd.Series) -> pd.DataFrame:
    own = measures.groupby(speakers)
    return (measures - own.transform("mean")) / own.transform("std").replace(0, np.nan)


def phonetic_cues(corpus: Corpus) -> pd.DataFrame:
    """A phonetician's baseline: F0 in its context, duration, intensity and voice quality. No label is used.

    :param corpus: from `load_corpus`.
    :returns: a row for each syllable, ready for `fit_probes`. It has the contour (`f0_0`...) and its slopes;
        `duration`; `intensity`, `voicing`, `h1_h2`, `cpp` (cepstral peak prominence) and spectral `tilt` in each
        third; the contour, duration and level of the `previous` and `next` unit, with the pause and the step in F0
        between; and the `register`, or mean F0 of seven units. All but the pauses are in the speaker's standard
        deviations. What cannot be measured is 0, and `has_contour` marks that for F0.

    >>> cues = tonebook.phonetic_cues(tonebook.load_corpus("sample-mandarin"))
    >>> list(cues.filter(like="pause"))
    ['previous_pause', 'next_pause']
    """
    units, tokens = corpus.syllables, normalise(measure_contours(corpus))
    contour, turns = contour_values(tokens), [units["recording"], units["speaker"]]
    sizes = pd.DataFrame({"duration": np.log(tokens["duration"]), "level": tokens["intensity"]})
    sizes = _by_speaker(sizes, units["speaker"]).assign(has_contour=contour.notna().all(axis=1).astype(float))
    slopes = contour.diff(axis=1).iloc[:, 1:].add_prefix("slope_")
    previous, following = (contour.iloc[:, ::2].join(sizes).groupby(turns).shift(step) for step in (1, -1))
    previous["step"] = contour.iloc[:, 0] - contour.iloc[:, -1].groupby(turns).shift(1)
    previous["pause"] = (units["start"] - units["end"].groupby(turns).shift(1)).clip(0, _LONGEST_PAUSE)
    following[["step", "pause"]] = previous[["step", "pause"]].groupby(turns).shift(-1)
    heights = contour.mean(axis=1).groupby(turns)
    register = heights.transform(lambda each: each.rolling(_REGISTER_UNITS, 1, center=True).mean()).rename("register")
    context = previous.add_prefix("previous_"), following.add_prefix("next_"), register
    cues = pd.concat(
        [contour, slopes, sizes, _by_speaker(measure_phonation(corpus), units["speaker"]), *context], axis=1
    )
    return cues.fillna({"previous_pause": _LONGEST_PAUSE, "next_pause": _LONGEST_PAUSE}).fillna(0.0)
