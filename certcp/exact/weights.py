"""Where a running sum of weights first reaches a share of their total.

Floats answer when their error bound decides it; integers settle the rest.

Proof: float-weights.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.exact.decimals import scaled_integers
from certcp.exact.float_arrays import Reals
from certcp.exact.floats import U
from certcp.exact.numbers import nearest_float
from certcp.exact.scores import Column, Scores, as_scores

TINY = 2.0**-1000
_HUGE = 2.0**1000


def sum_slack(size: int) -> float:
    """A relative margin that covers two float sums of this many weights, and a few products."""
    return 4 * (size + 4) * U


def float_reach(
    sums: Sequence[float], start: int, stop: int, goal: float, margin: float
) -> int | None:
    """How many of sums[start:stop] fall short of the goal; None if one is within the margin."""
    place = bisect_left(sums, goal - margin, start, stop)
    return place - start if place == stop or sums[place] > goal + margin else None


def binary_reach(weights: Reals, top: int, bottom: int) -> int:
    """How many running sums fall short of top / bottom of the total, in the floats' own bits."""
    if weights.min() == weights.max():
        return -(-top * len(weights) // bottom) - 1
    mantissas, exponents = np.frexp(weights)
    whole, shifts = np.ldexp(mantissas, 53).astype(np.int64), exponents - exponents.min()
    sums = list(accumulate(map(int.__lshift__, whole.tolist(), shifts.tolist())))
    return bisect_left(sums, -(-top * sums[-1] // bottom))


def as_weights(column: Column, name: str) -> Scores:
    """Check that a user's weights are finite and not negative."""
    weights = as_scores(column, name)
    for position in np.flatnonzero(np.signbit(weights.keys) | np.isinf(weights.keys)).tolist():
        if not 0 <= weights.exact(position) < math.inf:
            raise InputError(
                f"{name}[{position}]={brief(weights.element(position))} is no weight; "
                "pass a finite number that is 0 or more"
            )
    return weights


def rough_weights(weights: Scores) -> tuple[Reals, float, float]:
    """(floats, slack, floor): a sum of the floats is within slack * sum + floor of its meaning.

    Both have room to spare for a second such sum.
    """
    narrow = weights.keys.dtype.kind == "f" and weights.keys.dtype.itemsize < 8
    kind = np.finfo(weights.keys.dtype if narrow else np.float64)
    with np.errstate(over="ignore", under="ignore"):
        floats = weights.keys.astype(np.float64, copy=False)
    floor = 4 * (len(weights) + 1) * max(float(kind.smallest_subnormal), TINY)
    return floats, sum_slack(len(weights)) + 4 * float(kind.eps), floor


class RunningSums:
    """The running sums of checked weights, in the order given."""

    def __init__(self, weights: Scores) -> None:
        self._weights = weights
        floats, self._slack, self._floor = rough_weights(weights)
        with np.errstate(over="ignore"):
            self._sums: Any = np.cumsum(floats).data
        self._total = self._sums[-1] if len(floats) else 0.0

    @cached_property
    def _exact(self) -> tuple[list[int], int]:
        integers, scale = scaled_integers(self._weights, "weights")
        return list(accumulate(integers, initial=0)), scale

    @property
    def is_zero(self) -> bool:
        return not self._total and not self._exact[0][-1]

    def reach(self, share: Fraction, extra: Fraction = Fraction(0)) -> int:
        """How many sums fall short of share * (total + extra), for a share in (0, 1]."""
        whole, size = self._total + nearest_float(extra), len(self._weights)
        if whole < _HUGE and share > TINY:
            goal = float(share) * whole
            place = float_reach(self._sums, 0, size, goal, goal * self._slack + self._floor)
            if place is not None:
                return place
        sums, scale = self._exact
        return bisect_left(sums, math.ceil(share * (sums[-1] + extra * scale)), 1) - 1
