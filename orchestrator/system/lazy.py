"""Exports that are imported on first use, which keeps the command's start-up short."""

import importlib
from collections.abc import Callable, Mapping


def exported_lazily(package: str, homes: Mapping[str, str]) -> tuple[list[str], Callable[[str], object]]:
    """A package's `__all__` and `__getattr__`, given the module below it that defines each name."""

    def attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{homes[name]}"), name)

    return list(homes), attribute
