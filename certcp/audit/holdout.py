"""Is the coverage seen in production consistent with a calibration?"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal

from certcp.audit.results import Result
from certcp.errors import InputError, brief
from certcp.exact.beta_quantile import beta_quantile
from certcp.exact.levels import level
from certcp.exact.numbers import Number, count
from certcp.exact.real import Known, Real
from certcp.split.law import CoverageLaw


@dataclass(frozen=True, kw_only=True)
class Holdout(Result):
    """A one-sided exact test: ties can only raise the count, so a high one is never an alarm."""

    verdict: Literal["consistent", "inconsistent"]
    covered: int
    total: int
    significance: Fraction
    n: int | None
    rank: int | None
    p_value: Real | None
    """The chance of so few covered; None where each group has its own calibration."""
    groups: Mapping[Any, "Holdout"] = field(default_factory=dict)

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
    calibration set was random too. With mappings for the counts, each group is tested at an equal
    share of the significance. Groups decide the verdict only if they were calibrated apart, with
    mappings for n and rank: one pooled calibration promises nothing within a group.

    Proof: holdout-count.
    """
    size = level(significance, "significance")
    if not isinstance(covered, Mapping):
        return _test(covered, total, n, rank, size)
    if not isinstance(total, Mapping) or not covered or set(covered) != set(total):
        raise InputError("covered and total must name the same groups, and at least one")
    apart = isinstance(n, Mapping) or isinstance(rank, Mapping)
    groups = {
        name: _test(
            covered[name],
            total[name],
            of_group(n, name, "n"),
            of_group(rank, name, "rank"),
            size / len(total),
        )
        for name in covered
    }
    all_covered = sum(group.covered for group in groups.values())
    all_cases = sum(group.total for group in groups.values())
    if not apart:
        return replace(_test(all_covered, all_cases, n, rank, size), groups=groups)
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
