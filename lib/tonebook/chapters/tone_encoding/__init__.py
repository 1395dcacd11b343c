"""Do speech models encode tone? After Shen et al. (2024)."""

from collections.abc import Mapping
from typing import Any

from tonebook.chapters.definition import Chapter, Headline, Verified, Work, encodings


def _shared_work(values: Mapping[str, Any]) -> list[Work]:
    untrained = encodings(
        list(values["models"])[: values.get("untrained", True)], values, untrained_seed=values["seed"]
    )
    return [*encodings(values["models"], values), *untrained, ("measure", {"text_model": values["text_model"]})]


CHAPTER = Chapter(
    Headline("best_layers", ["features"], "accuracy", "Accuracy at the best layer"),
    Verified("accuracy", ["features", "layer"], "accuracy", 0.01),
    _shared_work,
    paper="shen2024",
)
