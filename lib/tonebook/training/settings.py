"""A recipe is a fixed set of named settings, checked before any work."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tonebook.errors import InputError, suggestion

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """The defaults with `settings` in their place. Numbers may come as text."""
        for name in settings:
            if name not in cls.model_fields:
                raise InputError(f"{cls.__name__} has no setting {name!r}. {suggestion(name, cls.model_fields)}")
        try:
            return cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            place = f" {fault['loc'][0]!r} is {fault['input']!r}" if fault["loc"] else "s do not fit together"
            raise InputError(f"{cls.__name__} setting{place}. {fault['msg']}.") from error
