"""Classes that are found by the folder that they are in, so that no list of them is kept."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def classes_in(package: str, base: type, having: str) -> list[Any]:
    """The subclasses in a package's modules that set the attribute `having` themselves."""
    modules = iter_modules(import_module(package).__path__, f"{package}.")
    members = (each for module in modules for each in vars(import_module(module.name)).values())
    classes = dict.fromkeys(each for each in members if isinstance(each, type))
    return [each for each in classes if issubclass(each, base) and having in vars(each)]
