"""Can a network discover tones by learning to speak? After Schenck and Beguš (2025)."""

import pandas as pd

from tonebook.chapters.definition import Chapter, Headline, Verified


def _medians(models: pd.DataFrame) -> pd.DataFrame:
    return models.groupby(["run", "model", "recipe"], sort=False)["tone_agreement"].median().reset_index()


CHAPTER = Chapter(
    Headline("models", ["model", "recipe"], "tone_agreement", "Median tone agreement", _medians),
    Verified("models", ["model", "recipe"], "tone_agreement", 0.15),
    recorded_files=(("mandarin", "generators/male-*-0.safetensors"),),  # Those that the chapter analyses by default.
    paper="schenck2025",
)
