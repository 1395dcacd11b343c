"""Do models learn tone as children do? After Shen et al. (2024)."""

from collections.abc import Mapping
from typing import Any

from tonebook.chapters.definition import Chapter, Headline, Verified, Work, encodings


def _shared_work(values: Mapping[str, Any]) -> list[Work]:
    checkpoints = [model for series in values["series"].values() for model in series.values()]
    return [*encodings([*values["reference_models"], *checkpoints], values), ("measure", {})]


CHAPTER = Chapter(
    Headline("trajectory", ["model", "task"], "accuracy", "Accuracy at the last step"),
    Verified("trajectory", ["model", "step", "task"], "accuracy", 0.04),
    _shared_work,
    paper="shen2024",
)
