"""One file for each check. NAME.py defines ``CHECK``, and is found by being here."""

import pkgutil
from importlib import import_module
from typing import Any

from certcp.errors import InputError, brief
from certcp.testing.model import Check


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> Check[Any, Any]:
    module = name.replace("-", "_")
    if module not in names():
        raise InputError(f"there is no check {brief(name)}; choose from {', '.join(names())}")
    check: Check[Any, Any] = import_module(f"{__name__}.{module}").CHECK
    return check
