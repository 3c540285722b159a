"""Is the coverage seen in production consistent with a calibration?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from certcp.audit.precision import as_held, with_precision
from certcp.audit.results import Result
from certcp.errors import InputError, brief
from certcp.exact.beta_quantile import beta_quantile
from certcp.exact.derived import residuals
from certcp.exact.levels import level
from certcp.exact.numbers import Number, count
from certcp.exact.real import Known, Real
from certcp.exact.scores import Mask, Scores
from certcp.split.law import CoverageLaw


@dataclass(frozen=True, kw_only=True)
class Holdout(Result):
    """A one-sided exact test: ties can only raise the count, so a high one is never an alarm."""

    verdict: Literal["consistent", "borderline", "inconsistent"]
    """The worst of the whole log's and the groups'."""
    covered: int
    total: int
    significance: Fraction
    n: int | None
    rank: int | None
    p_value: Real | None
    """The chance of so few covered; None where each group has its own calibration."""
    groups: Mapping[Any, "Holdout"] = field(default_factory=dict)
    most_covered: int | None = None
    """In the most favourable arithmetic, if rounding decides whether some cases are covered."""

    @property
    def share(self) -> Fraction:
        """The part of the significance that the groups leave for the whole log's test."""
        if len(self.groups) == 1:
            return self.significance
        return self.significance - sum(group.significance for group in self.groups.values())

    @property
    def interval(self) -> tuple[Real, Real]:
        """Clopper and Pearson's interval for the true coverage, at confidence 1 - significance.

        Assumes that the logged cases are i.i.d.

        Proof: clopper-pearson.
        """
        covered, total, tail = self.covered, self.total, self.significance / 2
        return (
            beta_quantile(total, covered, tail) if covered else Known(Fraction(0)),
            beta_quantile(total, covered + 1, 1 - tail) if covered < total else Known(Fraction(1)),
        )


def audit_holdout(
    covered: Number | Mapping[Any, Number],
    total: Number | Mapping[Any, Number],
    n: Number | Mapping[Any, Number],
    rank: Number | Mapping[Any, Number],
    *,
    significance: Number = "0.05",
) -> Holdout:
    """Test `covered` of `total` new cases against a calibration at this rank of n scores.

    The count follows the Beta-binomial law, which is wider than the binomial because the
    calibration set was random too. With mappings for the counts, each group is tested too, and the
    verdict is the worst one. The groups share the significance equally if they were calibrated
    apart, with mappings for n and rank. Otherwise the test of the whole log takes half of it.

    Proof: holdout-count.
    """
    size = level(significance, "significance")
    if not isinstance(covered, Mapping):
        return _test(covered, total, n, rank, size)
    if not isinstance(total, Mapping) or not covered or set(covered) != set(total):
        raise InputError("covered and total must name the same groups, and at least one")
    apart = isinstance(n, Mapping) or isinstance(rank, Mapping)
    for_groups = size if apart or len(total) == 1 else size / 2
    groups = {
        name: _test(
            covered[name],
            total[name],
            of_group(n, name, "n"),
            of_group(rank, name, "rank"),
            for_groups / len(total),
        )
        for name in covered
    }
    all_covered = sum(group.covered for group in groups.values())
    all_cases = sum(group.total for group in groups.values())
    if not apart:
        whole = _test(all_covered, all_cases, n, rank, for_groups)
        worst = next((test for test in groups.values() if not test), whole)
        return replace(whole, verdict=worst.verdict, significance=size, groups=groups)
    return Holdout(
        verdict="consistent" if all(groups.values()) else "inconsistent",
        covered=all_covered,
        total=all_cases,
        significance=size,
        n=None,
        rank=None,
        p_value=None,
        groups=groups,
    )


def under_rounding(fewest: Holdout, most: Holdout) -> Holdout:
    """The test in the worst arithmetic; borderline if it would pass in the best."""
    if fewest.covered == most.covered:
        return fewest
    groups = {name: under_rounding(test, most.groups[name]) for name, test in fewest.groups.items()}
    verdict = fewest.verdict if fewest.verdict == most.verdict else "borderline"
    return replace(fewest, verdict=verdict, groups=groups, most_covered=most.covered)


def inside(y: Scores, lower: Scores, upper: Scores) -> list[Mask]:
    """Which rows have lower <= y <= upper: exactly, and in the floats that held them."""
    exact = np.full(len(y), True)
    for end, sign in ((lower, -1), (upper, 1)):
        rows = np.flatnonzero(np.isfinite(end.keys))
        left, right = (y.take(rows), end.take(rows))[::sign]
        reached = sign * end.floats()[0] > 0
        reached[rows] = residuals(left, right, None, signed=True).at_most(0)
        exact &= reached
    middle, low, high = (as_held(with_precision(column)) for column in (y, lower, upper))
    return [exact, (low <= middle) & (middle <= high)]


def of_group(values: Any, group: Any, name: str) -> Number:
    if not isinstance(values, Mapping):
        return values
    if group not in values:
        raise InputError(f"group {brief(group)} has no {name}; give one for each group")
    return values[group]


def _test(covered: Number, total: Number, n: Number, rank: Number, size: Fraction) -> Holdout:
    cases = count(total, "total", 1)
    hits, trials = count(covered, "covered", 0, cases), count(n, "n")
    law = CoverageLaw(trials, count(rank, "rank", 1, trials + 1))
    p_value = law.holdout_cdf(hits, cases)
    return Holdout(
        verdict="inconsistent" if p_value <= size else "consistent",
        covered=hits,
        total=cases,
        significance=size,
        n=law.n,
        rank=law.k,
        p_value=p_value,
    )
