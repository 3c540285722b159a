"""Columns of numbers as text that the checker reads as exactly those numbers."""

from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certcp import checker
from certcp.exact.rationals import Rationals
from certcp.inputs.columns import widened
from certcp.inputs.numbers import Number, extended, to_text
from certcp.scores.columns import Listed, Scores
from certcp.scores.derived import Derived

_UNROUNDED = Context(prec=MAX_PREC, Emin=-(10**6), Emax=10**6, capitals=0, clamp=0)
_BLOCK = 2**15
"""So many rows stay in the processor's cache, and one long number lengthens no others but them."""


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
    blocks = (scores.take(slice(x, x + _BLOCK)) for x in range(0, len(scores), _BLOCK))
    return list(chain.from_iterable(_exact_texts(block.rationals()) for block in blocks))


def _exact_texts(numbers: Rationals) -> list[str]:
    """Decimals if they share a denominator that allows it, and otherwise fractions."""
    if numbers.share_bottom and "/" not in (unit := to_text(Fraction(1, numbers.bottom))):
        products = map(_UNROUNDED.multiply, numbers.tops.tolist(), repeat(Decimal(unit)))
        return list(map(_UNROUNDED.to_sci_string, map(_UNROUNDED.normalize, products)))
    bottoms = np.full(len(numbers), numbers.bottom, object if numbers.share_bottom else None)
    common = np.gcd(numbers.tops, bottoms)
    pairs = zip((numbers.tops // common).tolist(), (bottoms // common).tolist(), strict=True)
    if common.dtype.hasobject:  # Decimal prints integers of any length.
        return [f"{Decimal(top)!s}/{Decimal(bottom)!s}" for top, bottom in pairs]
    return [f"{top}/{bottom}" for top, bottom in pairs]


def _text(number: Number) -> str:
    if isinstance(number, str) and checker.SIGNED.fullmatch(number):
        return number
    return to_text(extended(number, "score"))
