"""Exact sums of series whose term ratios are rational, by binary splitting."""

from collections.abc import Callable

from flint import fmpq, fmpz

Ratio = Callable[[int], tuple[int, int]]
"""Maps i to the numerator and denominator of term i + 1 over term i."""

_LEAF = 16


def series_sum(ratio: Ratio, steps: int) -> fmpq:
    """The sum of terms 0 to `steps`, where term 0 is 1."""
    _, denominator, total = _split(ratio, 0, steps)
    return fmpq(denominator + total, denominator)


def _split(ratio: Ratio, start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
    """(P, Q, T): the ratios multiply to P/Q, and their partial products add up to T/Q."""
    if stop - start <= _LEAF:
        product, denominator, total = 1, 1, 0
        for top, bottom in map(ratio, range(start, stop)):
            product *= top
            denominator *= bottom
            total = total * bottom + product
        return fmpz(product), fmpz(denominator), fmpz(total)
    middle = (start + stop) // 2
    p1, q1, t1 = _split(ratio, start, middle)
    p2, q2, t2 = _split(ratio, middle, stop)
    return p1 * p2, q1 * q2, t1 * q2 + p1 * t2
