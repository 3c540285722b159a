"""The optional dependencies of the kit."""

from importlib import import_module
from typing import Any


def require(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this part of certcp.testing needs {module}; "
            'in a clone of certcp, run: pip install ".[testing]"',
            name=error.name,
        ) from None
