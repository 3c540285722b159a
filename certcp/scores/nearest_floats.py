"""Scores as Python floats that compare exactly, for work that takes them one at a time.

Rounding keeps order, so floats that differ are in the order of the scores that they stand for.
A float64 score is its own key, and a narrower float has the float64 of the same decimal. Any other
score gets a `Tagged` key, which settles ties exactly.

Proof: float-keys.
"""

import math
import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.numbers import Extended, Number, extended, nearest_float, shortest

WHOLE = 2**53
"""Up to here, each integer has a float64 that means it."""
_SURE_DIGITS = 15
_INTEGER, _NARROW = (int, np.integer), (np.float32, np.float16)


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda key, other: _compare(holds, key, other)


def _compare(holds: Callable[[Any, Any], bool], key: "Tagged", other: float) -> bool:
    left, right = float(key), float(other)
    if left != right or key is other:
        return holds(left, right)
    return holds(key.exact, meaning(other))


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
    if isinstance(score, _INTEGER) and -WHOLE <= score <= WHOLE:
        return float(score)
    if isinstance(score, _NARROW) and score == score:
        widened = Standing(shortest(score))
        widened.given = score
        return widened
    exact = extended(score, name)
    if isinstance(exact, float):
        return exact
    key = Tagged(nearest_float(exact))
    key.given, key.exact = score, exact
    return float(key) if isinstance(score, str) and spells(score, float(key)) else key


def comparable(keys: list[float]) -> NDArray[Any]:
    """A NumPy array whose entries compare with one another as the keys do."""
    if Tagged not in set(map(type, keys)):
        return np.array(keys, np.float64)
    pairs = [(float(key), key) for key in keys]  # Only floats that tie call on a key's methods.
    order = sorted(range(len(keys)), key=pairs.__getitem__)
    ranks = np.zeros(len(keys), np.intp)
    ranks[order[1:]] = np.cumsum([pairs[i] != pairs[j] for i, j in pairwise(order)])
    return ranks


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


def spells(text: str, key: float) -> bool:
    """Whether the text surely means what the float means. Fifteen digits survive rounding."""
    short = len(text) <= _SURE_DIGITS and "/" not in text and 1e-300 < abs(key) < 1e300
    return short or shortest(key) == text
