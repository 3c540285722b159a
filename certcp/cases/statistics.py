"""The few rough tests that the marks are made of."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certcp.inputs.columns import Positions, Reals

SURE, LIKELY = 4.75, 3.1
"""The normal deviates of one chance in a million, and of one in a thousand."""


class Likeness(NamedTuple):
    """A one-way analysis of variance."""

    correlation: float
    """Between two rows that share a value."""
    deviate: float
    """The F statistic as a standard normal deviate."""
    design_effect: float
    """By how much that correlation multiplies the variance of a mean."""


def ranks(values: NDArray[Any]) -> Reals:
    """Mid-ranks, scaled to lie between 0 and 1."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[codes] / len(values))


def likeness(values: Reals, codes: Positions) -> Likeness:
    sizes, n = np.bincount(codes), len(values)
    sums, sizes = np.bincount(codes, values - values.mean())[sizes > 0], sizes[sizes > 0]
    total, groups = n * float(values.var()), len(sizes)
    if not 1 < groups < n or not total > 0:
        return Likeness(0, 0, 1)
    between = float((sums**2 / sizes).sum())
    ratio = between / (groups - 1) / max((total - between) / (n - groups), 1e-12 * total / n)
    typical = float((sizes.astype(float) ** 2).sum()) / n
    correlation = (ratio - 1) / (ratio - 1 + (n - typical) / (groups - 1))
    deviate = deviate_of_ratio(ratio, groups - 1, n - groups)
    return Likeness(correlation, deviate, 1 + (typical - 1) * correlation)


def deviate_of_ratio(ratio: float, above: int, below: int) -> float:
    """Paulson's normal approximation to the law of F, with these degrees of freedom."""
    a, b, root = 2 / (9 * above), 2 / (9 * below), float(ratio ** (1 / 3))
    return ((1 - b) * root - (1 - a)) / math.sqrt(b * root**2 + a)


def surprise(count: float, size: float, rate: float) -> float:
    """-log of Chernoff's bound on the chance that a binomial count is so far from its mean."""
    seen = count / size
    terms = (seen, rate), (1 - seen, 1 - rate)
    return size * sum(x * math.log(x / max(chance, 1e-300)) for x, chance in terms if x > 0)


def share_above(values: Reals, others: Reals) -> float:
    """The chance that one of the values is above one of the others, with ties counting half."""
    ordered = np.sort(others)
    places = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return float(places.mean()) / (2 * len(others))


def rank_correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    x, y = (ranks(values) - 0.5 for values in (first, second))
    spread = math.sqrt(float(x @ x) * float(y @ y))
    return float(x @ y) / spread if spread else 0.0


def grid_step(values: Reals) -> float:
    """The last decimal place that these numbers use, or 0 if they have more than six."""
    finite = values[np.isfinite(values) & (np.abs(values) < 1e9)][:2000]
    for places in range(7):
        scaled = finite * 10.0**places
        if (np.abs(scaled - scaled.round()) <= 1e-9 + 2e-7 * np.minimum(np.abs(scaled), 1e3)).all():
            return 10.0**-places
    return 0.0
