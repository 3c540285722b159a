"""What the code under test accepts. Each field is a keyword in Python and a flag of the command."""

# ruff: noqa: RUF009

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Self

from certcp.errors import InputError, LimitError, brief
from certcp.inputs.columns import Column, is_column
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, count, nearest_float, rational

Reader = Callable[[Any, str], Any]


def option(default: Any, read: Reader, text: str) -> Any:
    """A field whose given value passes through ``read(value, name)``."""
    return field(default=default, metadata={"read": read, "help": text})


def flag(text: str) -> Any:
    return option(False, truth, text)


def several(read: Reader) -> Reader:
    """A reader for one value, a sequence, or text with commas."""

    def read_each(values: Any, name: str) -> tuple[Any, ...]:
        items = values.split(",") if isinstance(values, str) else values
        return tuple(read(item, name) for item in (items if is_column(items) else [items]))

    return read_each


def whole(least: int, most: int) -> Reader:
    return partial(count, least=least, most=most)


def real(value: Number, name: str) -> float:
    return nearest_float(rational(value, name))


def truth(value: object, name: str) -> bool:
    if (text := str(value).lower()) not in ("true", "false"):
        raise InputError(f"{name}={brief(value)} is a switch; pass True or False")
    return text == "true"


def _seconds(value: Number, name: str) -> float:
    if not 0 < real(value, name) <= 10**6:
        raise InputError(f"{name}={brief(value)} is out of range; pass seconds, from 0 to 10^6")
    return real(value, name)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of every check."""

    min_n: int = option(0, count, "Probe no fewer calibration scores than this.")
    max_n: int | None = option(None, count, "Probe up to this many calibration scores.")
    timeout: float = option(20.0, _seconds, "Seconds that one call may take.")

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        readers = {item.name: item.metadata["read"] for item in fields(cls)}
        for name in given.keys() - readers.keys():
            raise InputError(f"this check has no option {name}; it takes {', '.join(readers)}")
        return cls(**{k: readers[k](v, k) for k, v in given.items() if v is not None})

    def sizes(self, largest: int) -> range:
        """The sizes that may be probed, given where the check stops by default."""
        last = max(largest, 2 * self.min_n) if self.max_n is None else self.max_n
        return range(self.min_n, last + 1)


@dataclass(frozen=True, kw_only=True)
class DataOptions(Options):
    """For code that takes n numbers, and not just n."""

    def __post_init__(self) -> None:
        if max(self.min_n, self.max_n or 0) > 10**6:
            raise LimitError("probes are limited to 10^6 scores; lower min_n or max_n")


@dataclass(frozen=True, kw_only=True)
class LevelOptions(Options):
    """For code that takes a level. Bounds are on alpha, whichever way the code takes it."""

    confidence: bool = flag("The code takes 1 - alpha, such as 0.9, in place of alpha.")
    alphas: Column = option(None, several(level), "Probe only these alphas.")
    min_alpha: Number = option(None, level, "Probe no alpha below this.")
    max_alpha: Number = option(None, level, "Probe no alpha above this.")
    places: int = option(6, whole(1, 15), "Decimal places of the finest levels; 6 by default.")
