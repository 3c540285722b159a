"""Columns of numbers as text that the checker reads as exactly those numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp import checker
from certcp.inputs.columns import widened
from certcp.inputs.numbers import Number, extended, to_text
from certcp.scores.columns import Listed, Scores
from certcp.scores.derived import Derived


def texts(numbers: NDArray[Any]) -> list[str]:
    """A float means its shortest decimal in its own precision, so that is its text."""
    numbers = widened(numbers)
    if numbers.dtype == float or numbers.dtype.kind in "iu":
        return list(map(repr, numbers.tolist()))
    return list(map(_text, numbers))


def score_texts(scores: Scores) -> list[str]:
    if not isinstance(scores, Listed):
        return texts(scores.keys)
    if not isinstance(scores, Derived):
        items = list(scores.items)
        is_ready = set(map(type, items)) == {str} and all(map(checker.SHORT.fullmatch, items))
        return items if is_ready else list(map(_text, items))
    values, which = scores.distinct(np.arange(len(scores)))
    spelt = list(map(to_text, values))
    return [spelt[place] for place in which.tolist()]


def _text(number: Number) -> str:
    if isinstance(number, str) and checker.SIGNED.fullmatch(number):
        return number
    return to_text(extended(number, "score"))
