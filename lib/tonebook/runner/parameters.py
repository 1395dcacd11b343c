"""Check a notebook's parameters before any work. papermill itself only warns of a misspelt name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from tonebook.errors import InputError, listing, suggestion
from tonebook.languages import language_code
from tonebook.runner.bounded_yaml import documents
from tonebook.runner.parameter_types import NARROWER, PLAIN, SETTINGS
from tonebook.runner.sources import Parameter, declared, is_plain, known_parameters, results_name

_READERS_TYPES: dict[str, Any] = {"str": str, "int": int, "float": float, "bool": bool, "list": list, "dict": dict}
_REMOVED = {
    "second_corpus": "Run the chapter again with that `corpus`, or list both in a sweep.",
    "miniature_fine_tuning": "Give a miniature's checkpoint as `model`, and these settings as `fine_tuning`.",
}


def _readers(annotation: str, value: Any) -> tuple[Any, Any]:
    """A parameter that a reader has added is held only to the type that they gave it."""
    kind = _READERS_TYPES.get(annotation, Any)
    is_text = {"str", "Optional[str]", "Path"} & set(annotation.split(" | "))
    if is_text or kind in (int, float, bool) or not isinstance(value, str):
        return value, kind
    read = next(iter(documents(value, yaml.CSafeLoader)), None)
    return read if is_plain(read) or kind is dict else value, kind


def _ours(name: str, annotation: str, value: Any) -> tuple[Any, Any]:
    if isinstance(value, bool) and annotation != "bool":
        raise InputError(f"Parameter {name!r} is {value!r}, where it needs a value of type {annotation}.")
    if annotation in ("list", "dict") and isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        value = documents(value, yaml.CBaseLoader)[0]  # -p hands these over as text. Tone 01 stays "01".
    return str(value) if isinstance(value, Path) else value, NARROWER.get(name, PLAIN[annotation])


def _checked(name: str, annotation: str, given: Any, *, is_ours: bool) -> Any:
    try:
        value, kind = _ours(name, annotation, given) if is_ours else _readers(annotation, given)
        return TypeAdapter(kind, config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
    except yaml.YAMLError as error:
        raise InputError(f"Parameter {name!r} is {given!r}, which is no {annotation}. Check its brackets.") from error
    except ValidationError as error:
        raise InputError(f"Parameter {name!r} is {given!r}. {error.errors()[0]['msg'].rstrip('.')}.") from error


def _check_together(values: Mapping[str, Any]) -> None:
    language_code(values.get("language"))
    if values.get("protocol") == "published" and values.get("hold_out"):
        raise InputError("The published protocol holds out only `group_by`. For `hold_out`, use protocol nested.")
    if strays := set(values.get("series_training", ())) - set(values.get("series", ())):
        raise InputError(
            f"`series_training` names {listing(strays)}, which `series` lacks. Use the same names in both."
        )


def typed(chapter: str, parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values, each as its type. `parameters` are those of the chapter, or of a reader's copy of it."""
    ours = known_parameters(chapter)
    for name in given:
        if name not in parameters:
            raise InputError(
                f"{chapter} has no parameter {name!r}. {_REMOVED.get(name) or suggestion(name, parameters)}"
            )
    return {
        name: _checked(name, ours.get(name, parameters[name]).annotation, value, is_ours=name in ours)
        for name, value in given.items()
    }


def validate(
    notebook: str,
    given: Mapping[str, Any],
    *,
    together_with: Mapping[str, Any] | None = None,
    parameters: Mapping[str, Parameter] | None = None,
) -> dict[str, Any]:
    """The given values, each as its type. With `parameters`, `notebook` is only the name that was given to `start`."""
    chapter = notebook if parameters else results_name(notebook)
    values = typed(chapter, parameters or declared(notebook), given)
    together, known = {**(together_with or {}), **values}, known_parameters(chapter)
    _check_together({name: value for name, value in together.items() if name in known})
    return values


def merged(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values, where a mapping of settings keeps the defaults that it does not mention."""
    return {
        name: (defaults[name] or {}) | value if name in SETTINGS and isinstance(value, dict) else value
        for name, value in given.items()
    }
