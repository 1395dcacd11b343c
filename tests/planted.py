"""Tables of contours with a known truth."""

import numpy as np
import pandas as pd

import tonebook

TIME = np.linspace(0, 1, 11)
POINTS = [f"f0_{point}" for point in range(11)]
SHAPES = {"high": 3 + 0 * TIME, "low": -3 + 0 * TIME, "rise": 6 * TIME - 3}


def contours(shapes=SHAPES, speakers=4, words=6, repeats=2, word_effect=0.2, noise=0.5, seed=0):
    """Planted tones in semitones, with an offset for each word and a register for each speaker."""
    random, rows = np.random.default_rng(seed), []
    for tone, shape in shapes.items():
        for word in range(words):
            own = shape + random.normal(0, word_effect, 11)
            for speaker in np.arange(speakers).repeat(repeats):
                hertz = (110, 220)[speaker % 2] * 2 ** ((own + random.normal(0, noise, 11)) / 12)
                rows.append([f"s{speaker}", ("male", "female")[speaker % 2], f"{tone}{word}", tone, *hertz])
    return pd.DataFrame(rows, columns=["speaker", "sex", "word", "tone", *POINTS]).assign(line=range(len(rows)))


def prepared(table):
    return tonebook.normalise(tonebook.clean_contours(table))


def with_interval(table, column, values, reach):
    return table.assign(**{column: values}, ci_low=values - reach, ci_high=values + reach)
