"""A package's public names, listed in its stub and loaded on first use.

So a rank never waits for NumPy, and a package can offer names from folders that it does not import.
"""

import ast
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


@cache
def exports(package: str) -> dict[str, str]:
    """Each name in the stub, and the module that it comes from."""
    stub = Path(sys.modules[package].__file__ or "").with_suffix(".pyi").read_text("utf-8")
    lines = [line for line in ast.parse(stub).body if isinstance(line, ast.ImportFrom)]
    return {alias.name: line.module or "" for line in lines for alias in line.names}


def attach(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The package's ``__getattr__``, ``__dir__`` and ``__all__``."""
    homes = exports(package)

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if homes[name] == package:
            return import_module(f"{package}.{name}")
        setattr(sys.modules[package], name, value := getattr(import_module(homes[name]), name))
        return value

    return load, lambda: sorted(homes), sorted(homes)
