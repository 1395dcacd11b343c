"""What does fine-tuning do to tone? After Shen et al. (2024)."""

from collections.abc import Mapping
from typing import Any

from tonebook.chapters.definition import Chapter, Headline, Verified, Work, encodings


def _shared_work(values: Mapping[str, Any]) -> list[Work]:
    compared = encodings((model for pair in values["pairs"] for model in pair[:2]), values)
    return compared + encodings(filter(None, [values["model"]]), values, encoding="unpadded")


CHAPTER = Chapter(
    Headline("effects", ["pair"], "difference", "Change in the last layer's accuracy"),
    Verified("effects", ["pair", "layer"], "difference", 0.04),
    _shared_work,
    paper="shen2024",
)
