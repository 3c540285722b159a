"""Counts and settings that may be given for each group."""

from collections.abc import Mapping
from typing import Any

from certcp.errors import InputError, brief
from certcp.inputs.numbers import Number

ByGroup = Number | Mapping[Any, Number]


def of_group(values: Any, group: Any, name: str) -> Any:
    if not isinstance(values, Mapping):
        return values
    if group not in values:
        raise InputError(f"group {brief(group)} has no {name}; give one for each group")
    return values[group]


def are_apart(*settings: Any) -> bool:
    """Whether each group has a calibration or a target of its own."""
    return any(isinstance(setting, Mapping) for setting in settings)


def are_grouped(covered: Any, total: Any, *settings: Any) -> bool:
    if not are_apart(covered, total, *settings):
        return False
    both = isinstance(covered, Mapping) and isinstance(total, Mapping)
    if not both or not covered or set(covered) != set(total):
        raise InputError("covered and total must name the same groups, and at least one")
    return True
