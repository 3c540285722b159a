"""Certificates for single answers. A kind here has a function of the same name in the checker."""

from fractions import Fraction
from typing import TYPE_CHECKING

from certcp.certificates.documents import Certificate, issue
from certcp.inputs.levels import LEVEL_DIGITS, level, optional_level, probability
from certcp.inputs.numbers import Number, count
from certcp.split import law, ranks, sizes
from certcp.split.guarantees import assumption

if TYPE_CHECKING:
    from certcp.split.plans import SizePlan

_TINY = Fraction(1, 10**4000)


def rank(n: Number, alpha: Number, delta: Number | None = None) -> Certificate:
    """Certify that `certcp.rank` is sufficient and minimal, or that no finite rank exists."""
    size, levels = count(n, "n"), (level(alpha, "alpha"), optional_level(delta, "delta"))
    k = ranks.rank(size, *levels)
    return issue("rank", assumption(levels[1]), n=size, alpha=levels[0], delta=levels[1], rank=k)


def min_size(alpha: Number, delta: Number | None = None, *, order: Number = 1) -> Certificate:
    """Certify that `certcp.min_size` is sufficient and minimal."""
    depth, levels = (
        count(order, "order", 1),
        (level(alpha, "alpha"), optional_level(delta, "delta")),
    )
    n = sizes.min_size(*levels, order=depth)
    return issue(
        "min_size", assumption(levels[1]), alpha=levels[0], delta=levels[1], order=depth, n=n
    )


def plan_size(
    alpha: Number, delta: Number, *, below: Number, above: Number | None = None
) -> Certificate:
    """Certify both sizes of `certcp.plan_size`: each is sufficient and minimal."""
    from certcp.split import plans  # It loads NumPy.

    return plan(plans.plan_size(alpha, delta, below=below, above=above))


def plan(found: "SizePlan") -> Certificate:
    """Certify a plan that has been worked out already."""
    names = ("alpha", "delta", "below", "above", "first", "stable")
    return issue("plan_size", assumption(found.delta), **{x: getattr(found, x) for x in names})


def binomial_tail(n: Number, k: Number, p: Number, *, digits: Number = 12) -> Certificate:
    """Certify that P(Bin(n, p) >= k) lies between its two roundings to this many digits.

    A tail under 1e-4000 is certified to lie from 0 to 1e-4000.
    """
    size, least, chance = count(n, "n"), count(k, "k"), probability(p, "p")
    places, tail = count(digits, "digits", 1, LEVEL_DIGITS), law.binomial_tail(size, least, chance)
    lower, upper = (0, _TINY) if 0 < tail < _TINY else map(Fraction, tail.bounds(places))
    return issue(
        "binomial_tail", assumption(True), n=size, k=least, p=chance, lower=lower, upper=upper
    )
