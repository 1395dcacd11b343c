"""The chapters on pitch from end to end, on users' own files."""

import numpy as np
import pandas as pd

from support import run_chapter


def test_the_classifiers_take_an_f0_table_of_one_speaker(tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (f"{tone}{word}", tone, take, step, 200 + slope * step + random.normal(0, 4))
        for tone, slope in {"<b>up</b>": 9, "down": -9}.items()
        for word in range(6)
        for take in range(4)
        for step in range(6)
    ]
    table = pd.DataFrame(rows, columns=["Word", "Tone", "Rep", "Step", "Hertz"])
    table.to_csv(tmp_path / "f0.csv", sep=";", decimal=",", index=False)
    page, results = run_chapter("chokri_classifiers", tmp_path, corpus="f0.csv", columns='{"f0": "Hertz"}', resplits=1)
    assert pd.read_csv(results / "scores.csv")["macro_f1"].median() > 0.95
    assert "its words held out instead" in page and "<b>up</b>" not in page and "<audio" not in page
