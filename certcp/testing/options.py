"""What the code under test accepts. Each field is a keyword in Python and a flag of the command."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import partial
from typing import Any, Self

from certcp.errors import InputError, LimitError, brief
from certcp.inputs.columns import is_column
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, count, nearest_float, rational
from certcp.testing.draws import Draws

Reader = Callable[[Any, str], Any]

LARGE = (12_345, 66_001, 150_001)
"""Sizes past the usual caps and chunks, and past 16 bits."""
_DRAWN_SCORES = 50_000
_NARROWING = (
    *("min_n", "max_n", "alphas", "min_alpha", "max_alpha", "min_delta", "max_delta", "orders"),
    *("min_score", "max_score", "distinct", "presorted", "infinite", "loss_steps"),
)


def plain(value: Any) -> Any:
    """An option's value as one would pass it."""
    if isinstance(value, tuple):
        return list(map(plain, value))
    return float(value) if isinstance(value, Fraction) else value


def option(default: Any, read: Reader, text: str) -> Any:
    """A field whose given value passes through ``read(value, name)``."""
    return field(default=default, metadata={"read": read, "help": text})


def flag(text: str, default: bool = False) -> Any:
    return option(default, truth, text)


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

    min_n: int = option(0, count, "Pass no fewer calibration scores than this.")
    max_n: int | None = option(None, count, "Pass no more calibration scores than this.")
    timeout: float = option(20.0, _seconds, "Seconds that one call may take; 20 by default.")
    seed: int = option(0, whole(0, 2**32 - 1), "Another seed gives another search.")

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        readers = {item.name: item.metadata["read"] for item in fields(cls)}
        if unknown := sorted(given.keys() - readers.keys()):
            raise InputError(
                f"this check has no option {unknown[0]}; it takes {', '.join(readers)}"
            )
        return cls(**{k: readers[k](v, k) for k, v in given.items() if v is not None})

    def sizes(self, largest: int) -> range:
        """The sizes that may be probed, given where the check stops by default."""
        last = max(largest, 2 * self.min_n) if self.max_n is None else self.max_n
        return range(self.min_n, last + 1)

    def drawn_sizes(self, draws: Draws, count: int, largest: int) -> list[int]:
        """Sizes from 1 to about `largest`, most of them small."""
        low = max(self.min_n, 1)
        high = min(self.sizes(largest).stop - 1, max(largest, 2 * low))
        count = min(count, _DRAWN_SCORES // low + 1, 20 + 4 * (high - low)) if low <= high else 0
        return [draws.size(low, draws.size(low, high) if i % 2 else high) for i in range(count)]

    def large_sizes(self, *sizes: int) -> list[int]:
        return [n for n in sizes or LARGE if n in self.sizes(n)]

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {x.name: v for x in fields(self) if (v := getattr(self, x.name)) != x.default}

    def left_out(self) -> list[str]:
        limits = [f"{name}={plain(v)}" for name, v in self.given().items() if name in _NARROWING]
        return [f"what {', '.join(limits)} rules out"] if limits else []


@dataclass(frozen=True, kw_only=True)
class DataOptions(Options):
    """For code that takes n numbers, and not just n."""

    def __post_init__(self) -> None:
        if max(self.min_n, self.max_n or 0) > 10**6:
            raise LimitError("probes are limited to 10^6 scores; lower min_n or max_n")


@dataclass(frozen=True, kw_only=True)
class AlphaOptions(Options):
    """For code that takes alpha, or another rate of errors."""

    alphas: Any = option(None, several(level), "Ask only at these alphas, such as 0.1,0.05.")
    min_alpha: Any = option(None, level, "Ask at no alpha below this.")
    max_alpha: Any = option(None, level, "Ask at no alpha above this.")
    places = 6

    def left_out(self) -> list[str]:
        return [f"levels of more than {self.places} decimal places", *super().left_out()]


@dataclass(frozen=True, kw_only=True)
class LevelOptions(AlphaOptions):
    """For code that takes a level of coverage. Bounds are on alpha, whichever way it is taken."""

    confidence: bool = flag("The code takes 1 - alpha, such as 0.9, in place of alpha.")
    places: int = option(6, whole(1, 15), "Decimal places of the finest levels; 6 by default.")


@dataclass(frozen=True, kw_only=True)
class DeltaOptions(AlphaOptions):
    """For code that takes delta too."""

    min_delta: Fraction | None = option(None, level, "Ask at no delta below this.")
    max_delta: Fraction | None = option(None, level, "Ask at no delta above this.")

    def takes(self, delta: Fraction) -> bool:
        return 0 < delta < 1 and (self.min_delta or 0) <= delta <= (self.max_delta or 1)

    def drawn_delta(self, draws: Draws) -> Fraction | None:
        delta = draws.decimal(draws.whole(1, min(self.places, 6)))
        return delta if self.takes(delta) else None
