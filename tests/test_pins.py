"""The pins install on the lowest Python that the project promises."""

import tomllib
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tonebook.project import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LINES = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
PINS = [Requirement(line) for line in LINES if line and not line.startswith("#")]


def test_every_pin_is_installed_and_takes_the_lowest_python():
    lowest, faults = PROJECT["requires-python"].removeprefix(">="), []
    for pin in (pin for pin in PINS if not pin.marker or pin.marker.evaluate()):
        installed = distribution(pin.name)
        if installed.version not in pin.specifier or lowest not in SpecifierSet(
            installed.metadata["Requires-Python"] or ""
        ):
            faults.append((str(pin), installed.version, installed.metadata["Requires-Python"]))
    assert not faults


def test_every_dependency_is_pinned():
    wanted = map(Requirement, [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]])
    assert {canonicalize_name(each.name) for each in wanted} <= {canonicalize_name(pin.name) for pin in PINS}
