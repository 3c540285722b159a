"""The continued fraction for a binomial tail, in floats, arrays or balls alike.

With F = P(Bin(n, p) <= j), q = 1 - p, the gap d = np - j > 0 and K = p (n - j) P(Bin(n, p) = j),

    K / F = d + a(1) / (b(1) + a(2) / (b(2) + ...)),
    a(m) = m q (j + 1 - m),   b(m) = d + m (1 + q).

It ends at m = j. Every term is positive, so consecutive convergents bracket the value and nothing
cancels. At z standard deviations from the mean, m terms give about 2 z sqrt(m) nats.

Proof: tail-fraction.
"""

from collections.abc import Iterator
from typing import Any

_STRIDE = (1.0, 2.0, 3.0, 4.0)


def brackets(j: Any, q: Any, gap: Any) -> Iterator[tuple[float, Any, Any]]:
    """Yield (m, lower, upper) for m = 4, 8, ...: convergents m and m - 1 of K / F."""
    slope = 1.0 + q
    top, earlier_top, bottom, earlier_bottom = gap, 1.0, 1.0, 0.0
    remaining = j
    m = 0.0
    while True:
        for _ in _STRIDE:
            m += 1.0
            a = m * q * remaining
            b = gap + m * slope
            top, earlier_top = b * top + a * earlier_top, top
            bottom, earlier_bottom = b * bottom + a * earlier_bottom, bottom
            remaining = remaining - (remaining > 0.0)
        top, earlier_top, earlier_bottom = (
            top / bottom,
            earlier_top / bottom,
            earlier_bottom / bottom,
        )
        bottom = 1.0
        yield m, top, earlier_top / earlier_bottom
