"""Scores as Python floats that compare exactly, for work that takes them one at a time.

Rounding keeps order, so floats that differ are in the order of the scores that they stand for.
A float64 score is its own key, and a narrower float has the float64 of the same decimal. Any other
score gets a `Tagged` key, which settles ties exactly.

Proof: float-keys.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.exact.derived import Derived
from certcp.exact.numbers import Extended, Number, extended, nearest_float
from certcp.exact.scores import Scores

_WHOLE = 2**53
_SURE_DIGITS = 15


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def compare(self: "Tagged", other: float) -> bool:
        left, right = float(self), float(other)
        if left != right or self is other:
            return holds(left, right)
        return holds(self.exact, meaning(other))

    return compare


class Standing(float):
    """A float that stands for a score of another type."""

    __slots__ = ("given",)
    given: Number


class Tagged(Standing):
    """The float nearest to a score, with the score's exact value."""

    __slots__ = ("exact",)
    exact: Extended
    __lt__, __le__, __eq__, __ne__, __ge__, __gt__ = map(
        _comparison, (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
    )
    __hash__ = float.__hash__


def key_of(score: Number, name: str = "score") -> float:
    if isinstance(score, float) and score == score:
        return float(score)
    if isinstance(score, int | np.integer) and -_WHOLE <= score <= _WHOLE:
        return float(score)
    if isinstance(score, np.float32 | np.float16) and score == score:
        return _widened(score)
    exact = extended(score, name)
    if isinstance(exact, float):
        return exact
    key = Tagged(nearest_float(exact))
    key.given, key.exact = score, exact
    return float(key) if isinstance(score, str) and _spells(score, float(key)) else key


def keys_of(scores: Scores) -> list[float]:
    keys: list[float] = scores.keys.tolist()
    if scores.items is None:
        if scores.keys.dtype == np.float64:
            return keys
        if scores.keys.dtype in (np.float32, np.float16):
            return list(map(_widened, scores.keys))
        return list(map(key_of, scores.keys if scores.keys.dtype.kind == "f" else keys))
    if isinstance(scores, Derived):
        return [key_of(scores.element(position)) for position in range(len(scores))]
    return [
        key if type(item) is str and _spells(item, key) else key_of(item)
        for key, item in zip(keys, scores.items, strict=True)
    ]


def given(key: float) -> Number:
    """The score that a key stands for."""
    return key.given if isinstance(key, Standing) else key


def meaning(key: float) -> Extended:
    return key.exact if type(key) is Tagged else extended(key, "score")


def given_array(keys: list[float]) -> NDArray[Any]:
    """The scores, in an array of a type that rounds none of them."""
    if set(map(type, keys)) <= {float}:
        return np.array(keys, np.float64)
    scores = list(map(given, keys))
    kind, *others = {type(x) for x in scores if type(x) is not float or math.isfinite(x)}
    return np.array(scores, kind if issubclass(kind, np.floating) and not others else object)


def ascending(scores: Scores) -> NDArray[np.intp]:
    """The positions of the scores, from the smallest score to the largest."""
    if scores.items is None:
        return np.argsort(scores.keys)
    return np.array(sorted(range(len(scores)), key=keys_of(scores).__getitem__), np.intp)


def _widened(score: Number) -> float:
    key = Standing(np.format_float_scientific(score))
    key.given = score
    return key


def _spells(text: str, key: float) -> bool:
    """Whether the text surely means what the float means. Fifteen digits survive rounding."""
    short = len(text) <= _SURE_DIGITS and "/" not in text and 1e-300 < abs(key) < 1e300
    return short or repr(key) == text
