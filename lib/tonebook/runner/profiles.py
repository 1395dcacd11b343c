"""A profile lists the runs of each chapter, each as a set of parameters."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml

from tonebook.errors import InputError, suggestion
from tonebook.runner.parameters import merged, validate
from tonebook.runner.sources import NOTEBOOKS, declared, results_name


@cache
def _profiles() -> dict[str, dict[str, dict[str, dict[str, Any]]]]:
    return dict(yaml.safe_load((NOTEBOOKS / "profiles.yaml").read_text(encoding="utf-8")))


def runs_of(profile: str, chapter: str) -> dict[str, dict[str, Any]]:
    """By name. `profile` is as in `open`, or `open/vietnamese` for that run alone."""
    profile, _, wanted = profile.partition("/")
    if profile not in _profiles():
        raise InputError(f"There is no profile {profile!r}. {suggestion(profile, _profiles())}")
    runs = _profiles()[profile].get(chapter, {profile: {}})
    if wanted and wanted not in runs:
        raise InputError(f"Profile {profile} has no run {wanted!r} of {chapter}. {suggestion(wanted, runs)}")
    return {wanted: runs[wanted]} if wanted else runs


def parameters_for(notebook: str, profile: str, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the profile's first run, then the overrides, all checked."""
    first = next(iter(runs_of(profile, results_name(notebook)).values()))
    defaults = {name: each.default for name, each in declared(notebook).items()}
    given = merged(defaults, validate(notebook, first))
    given |= merged(defaults | given, validate(notebook, overrides, together_with=given))
    return given
