"""Sample quantiles that people use in place of the conformal rank. They only name a fault.

Each works on fractions, for an audit, and on floats, to imitate code for the test kit.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

Position = Callable[[int, Any], Any]
"""The rank at which a method puts the quantile at level q of n scores; it may be fractional."""


class Recipe(NamedTuple):
    kind: str
    level: Callable[[int, Any, Any], Any]
    """From n, the target 1 - alpha, and the right rank."""
    position: Position
    words: str = ""
    """Only a recipe that has some is common enough for an audit to suggest."""


def _linear(n: int, q: Any) -> Any:
    return (n - 1) * q + 1


def _higher(n: int, q: Any) -> Any:
    return math.ceil((n - 1) * q) + 1


def _inverted(n: int, q: Any) -> Any:
    return math.ceil(n * q)


_PLAIN = "no-correction", lambda n, target, k: target
_BY_RANK = "rank-to-level", lambda n, target, k: k / n
_INFLATED = "rank-to-level", lambda n, target, k: target * (1 + type(target)(1) / n)
_UNCORRECTED = "an uncorrected quantile"

RECIPES = [
    Recipe(
        *_PLAIN,
        _linear,
        "an interpolated quantile with no n + 1 correction, as np.quantile(s, 1 - alpha)",
    ),
    Recipe(*_PLAIN, _inverted, f"{_UNCORRECTED}: rank ceil(n (1 - alpha)), with n for n + 1"),
    Recipe(*_PLAIN, _higher, f'{_UNCORRECTED}, as np.quantile with method="higher"'),
    Recipe(
        *_PLAIN,
        lambda n, q: math.floor((n - 1) * q) + 1,
        f'{_UNCORRECTED}, as np.quantile with method="lower"',
    ),
    Recipe(*_PLAIN, lambda n, q: round((n - 1) * q) + 1),
    Recipe(*_PLAIN, lambda n, q: (math.floor((n - 1) * q) + math.ceil((n - 1) * q)) / 2 + 1),
    Recipe(*_PLAIN, lambda n, q: math.floor(n * q) + 1),
    Recipe(*_PLAIN, lambda n, q: math.floor(n * q)),
    Recipe(*_PLAIN, lambda n, q: n * q + 0.5),
    Recipe(*_BY_RANK, _linear, "the right rank k turned into the level k / n, then interpolated"),
    Recipe(*_BY_RANK, _higher, "the right rank turned into a level and back, or used as an index"),
    Recipe(*_BY_RANK, _inverted),
    Recipe(*_INFLATED, _linear, "a quantile interpolated at (1 + 1/n)(1 - alpha)"),
    Recipe(*_INFLATED, _higher),
]
