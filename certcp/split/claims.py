"""Certificates for single answers. Each kind has a function of its name in the checker."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from certcp.certificates.documents import Certificate, issue
from certcp.errors import InputError, brief
from certcp.inputs.levels import LEVEL_DIGITS, level, optional_level, probability
from certcp.inputs.numbers import Number, count
from certcp.split import joint, law, ranks, sizes
from certcp.split.guarantees import (
    ACCEPT_RULES,
    LOWER,
    TWO_SIDED,
    UPPER,
    as_limit,
    assumption,
    sides,
)

if TYPE_CHECKING:
    from certcp.split.acceptance import AcceptancePlan, HoldoutSize
    from certcp.split.budgets import ClassBudget
    from certcp.split.plans import SizePlan

_TINY = Fraction(1, 10**4000)


def rank(
    n: Number, alpha: Number, delta: Number | None = None, *, limit: str = UPPER
) -> Certificate:
    """Certify that `certcp.rank` is sufficient and minimal, or that no finite rank exists.

    With a `limit` of lower or two-sided, certify the ranks of those limits.
    """
    size, levels = count(n, "n"), (level(alpha, "alpha"), optional_level(delta, "delta"))
    k = ranks.rank(size, *levels)
    if as_limit(limit) != UPPER:
        return _limits(size, k, limit, alpha=levels[0], delta=levels[1])
    return issue("rank", assumption(levels[1]), n=size, alpha=levels[0], delta=levels[1], rank=k)


def min_size(
    alpha: Number, delta: Number | None = None, *, order: Number = 1, limit: str = UPPER
) -> Certificate:
    """Certify that `certcp.min_size` is sufficient and minimal.

    The `limit` may be lower or two-sided. Two limits each have that order.
    """
    depth, levels = (
        count(order, "order", 1),
        (level(alpha, "alpha"), optional_level(delta, "delta")),
    )
    n = sizes.min_size(*levels, order=depth * sides(as_limit(limit)))
    if limit != UPPER:
        return _limits_size(n, depth, limit, alpha=levels[0], delta=levels[1])
    return issue(
        "min_size", assumption(levels[1]), alpha=levels[0], delta=levels[1], order=depth, n=n
    )


def joint_rank(
    n: Number, alpha: Number, m: Number, *, at_least: Number | None = None, limit: str = UPPER
) -> Certificate:
    """Certify that `certcp.joint_rank` is sufficient and minimal, for this kind of limit."""
    x = joint.joint_rank(n, alpha, m, at_least=at_least)
    return _limits(x.n, x.rank, as_limit(limit), alpha=x.alpha, m=x.m, at_least=x.at_least)


def joint_size(
    alpha: Number,
    m: Number,
    *,
    at_least: Number | None = None,
    order: Number = 1,
    limit: str = UPPER,
) -> Certificate:
    """Certify that `certcp.joint_size` is sufficient and minimal. Each limit has the order."""
    depth, (needed, points) = count(order, "order", 1), joint.new_points(m, at_least)
    n = joint.joint_size(alpha, m, at_least=at_least, order=depth * sides(as_limit(limit)))
    return _limits_size(n, depth, limit, alpha=level(alpha, "alpha"), m=points, at_least=needed)


def quantile_ranks(n: Number, quantile: Number, delta: Number) -> Certificate:
    """Certify that each rank of `certcp.quantile_ranks` holds, and that none further in does."""
    levels = {"quantile": level(quantile, "quantile"), "delta": level(delta, "delta")}
    ends = ranks.quantile_ranks(n, quantile, delta)._asdict()
    return _between("quantile_ranks", n=count(n, "n"), **levels, **ends)


def _limits(n: int, width: int, limit: str, **levels: Any) -> Certificate:
    return _between("limits", n=n, **levels, **ranks.limit_ranks(n, width, limit)._asdict())


def _limits_size(n: int, order: int, limit: str, **levels: Any) -> Certificate:
    orders = {"lower_order": order * (limit != UPPER), "upper_order": order * (limit != LOWER)}
    return _between("limits_size", **levels, **orders, n=n)


def _between(kind: str, **fields: Any) -> Certificate:
    fields["accept_rule"] = ACCEPT_RULES[TWO_SIDED]
    return issue(kind, assumption(fields.get("delta")), **fields)


def plan_size(
    alpha: Number, delta: Number, *, below: Number, above: Number | None = None
) -> Certificate:
    """Certify both sizes of `certcp.plan_size`: each is sufficient and minimal."""
    from certcp.split import plans  # It loads NumPy.

    return plan(plans.plan_size(alpha, delta, below=below, above=above))


def plan(found: "SizePlan | AcceptancePlan | HoldoutSize | ClassBudget") -> Certificate:
    """Certify what `plan_size`, `acceptance_plan`, `holdout_size` or `class_budget` returned."""
    from certcp.split.acceptance import AcceptancePlan, HoldoutSize  # They load NumPy.
    from certcp.split.budgets import ClassBudget
    from certcp.split.plans import SizePlan

    match found:
        case SizePlan():
            kind, fields = "plan_size", vars(found)
        case AcceptancePlan():
            kind, fields = "acceptance_plan", vars(found)
        case ClassBudget():
            kind, fields = "class_budget", vars(found) | {"shares": list(found.shares)}
        case HoldoutSize(n=None):
            levels = found.alpha + found.drop, 1 - found.power, found.alpha, found.significance
            return plan(AcceptancePlan(*levels, found.total, found.failures))
        case HoldoutSize():
            names = ("n", "rank", "dropped_coverage", "significance", "power", "total", "failures")
            kind, fields = "holdout_size", {name: getattr(found, name) for name in names}
        case _:
            raise InputError(f"{brief(found)} is no plan; pass one such as plan_size returns")
    return issue(kind, assumption(True), **fields)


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
