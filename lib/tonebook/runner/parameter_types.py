"""The values that each of the chapters' parameters may take."""

from importlib import import_module
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | dict) else [value] if value not in (None, "") else []


def _as_models(value: Any) -> Any:
    return value if isinstance(value, dict) else dict.fromkeys(map(str, _as_list(value)), "unstated")


def _as_pairs(value: Any) -> Any:
    pairs = list(value.items()) if isinstance(value, dict) else _as_list(value)
    pairs = [pairs] if pairs and all(isinstance(each, str) for each in pairs) else pairs
    return [[*pair, "unstated"] if isinstance(pair, list | tuple) and len(pair) == 2 else pair for pair in pairs]


def _settings_of(module: str, recipe: str) -> Any:
    def checked(settings: dict[str, Any]) -> dict[str, Any]:
        if not settings:  # Spares the import of torch.
            return {}
        return (
            getattr(import_module(f"tonebook.{module}"), recipe)
            .of(settings)
            .model_dump(mode="json", exclude_unset=True)
        )

    return Annotated[dict[str, Any], BeforeValidator(lambda value: value or {}), AfterValidator(checked)]


def _a_range(values: list[float]) -> list[float]:
    if values and (len(values) != 2 or values[0] >= values[1]):
        raise ValueError("give a floor and a higher ceiling, such as [60, 350], or nothing")
    return values


def _not_one(classes: int) -> int:
    if classes == 1:
        raise ValueError("give 2 or more, or 0 to have it chosen")
    return classes


PLAIN: dict[str, Any] = {
    "str": Annotated[str, BeforeValidator(lambda value: "" if value is None else value)],
    "int": int,
    "float": Annotated[float, Field(allow_inf_nan=False)],
    "bool": bool,
    "list": Annotated[list[str], BeforeValidator(_as_list)],
    "dict": Annotated[dict[str, str], BeforeValidator(lambda value: value or {})],
}
_TRAINING = Literal["tonal", "non-tonal", "unstated"]
_CLASS_COUNT = Annotated[int, Field(ge=0, le=20), AfterValidator(_not_one)]
# A name means the same in every chapter, so its limits are stated once.
NARROWER: dict[str, Any] = {
    "corpus": Annotated[str, Field(min_length=1)],
    "seed": Annotated[int, Field(ge=0, lt=2**32)],
    "repeats": Annotated[int, Field(ge=1, le=1000)],
    "resplits": Annotated[int, Field(ge=1, le=1000)],
    "points": Annotated[int, Field(ge=3, le=200)],
    "scale": Literal["z", "semitones", "chao", "hertz"],
    "clusters": _CLASS_COUNT,
    "where": Annotated[
        dict[str, Annotated[list[str], BeforeValidator(_as_list)]], BeforeValidator(lambda value: value or {})
    ],
    "fewest_tokens": Annotated[int, Field(ge=5)],
    "pitch_floor": Annotated[float, Field(ge=40, le=1000)],
    "pitch_ceiling": Annotated[float, Field(ge=80, le=2000)],
    "recognised": Annotated[int, Field(ge=0)],
    "splits": Annotated[int, Field(ge=2, le=1000)],
    "order": Annotated[int, Field(ge=1, le=8)],
    "pause": Annotated[float, Field(gt=0, allow_inf_nan=False)],
    "jump": Annotated[float, Field(gt=0, allow_inf_nan=False)],
    "global_classes": _CLASS_COUNT,
    "local_classes": _CLASS_COUNT,
    "alphas": Annotated[
        list[Annotated[float, Field(gt=0, allow_inf_nan=False)]], BeforeValidator(_as_list), Field(min_length=1)
    ],
    "models": Annotated[dict[str, _TRAINING], BeforeValidator(_as_models), Field(min_length=1)],
    "ablations": Annotated[list[Literal["flatten", "swap", "alone", "convolutions"]], BeforeValidator(_as_list)],
    "moved_ms": Annotated[list[Annotated[int, Field(ge=1, le=500)]], BeforeValidator(_as_list)],
    "training_sizes": Annotated[list[Annotated[int, Field(ge=50)]], BeforeValidator(_as_list)],
    "reference_models": Annotated[dict[str, _TRAINING], BeforeValidator(_as_models)],
    "series": Annotated[
        dict[str, Annotated[dict[Annotated[int, Field(ge=0)], str], Field(min_length=1)]],
        BeforeValidator(lambda value: value or {}),
    ],
    "series_training": Annotated[dict[str, _TRAINING], BeforeValidator(lambda value: value or {})],
    "pairs": Annotated[list[Annotated[tuple[str, str, _TRAINING], AfterValidator(list)]], BeforeValidator(_as_pairs)],
    "pretraining": _settings_of("training.pretraining", "Pretraining"),
    "fine_tuning": _settings_of("training.fine_tuning", "FineTuning"),
    "network": _settings_of("ciwgan.recipes", "CiwganRecipe"),
    "recipes": Annotated[
        list[Literal["paper", "paper-faster", "altered", "contour", "guided", "pitch"]],
        BeforeValidator(_as_list),
        Field(min_length=1),
    ],
    "seeds": Annotated[int, Field(ge=1, le=100)],
    "trials": Annotated[dict[str, dict[str, Any]], BeforeValidator(lambda value: value or {})],
    "layer_seeds": Annotated[int, Field(ge=0)],
    "train_steps": Annotated[int, Field(ge=0)],
    "vectors": Annotated[int, Field(ge=10, le=20_000)],
    "f0_range": Annotated[
        list[Annotated[float, Field(ge=40, le=2000)]], BeforeValidator(_as_list), AfterValidator(_a_range)
    ],
    "protocol": Literal["nested", "published"],
    "encoding": Literal["model", "published", "unpadded", "trimmed"],
    "precision": Literal["float32", "bfloat16"],
    "unit": Literal["syllable", "word", "phone"],
    "vietnamese_tones": Annotated[Literal[6, 8], BeforeValidator(TypeAdapter(int).validate_python)],
    "columns": Annotated[dict[str, str | list[str]], BeforeValidator(lambda value: value or {})],
}


# Mappings of settings: one that is given adds to the default, where any other mapping replaces it.
SETTINGS = ("pretraining", "fine_tuning", "network")
