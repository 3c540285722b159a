"""Is the coverage seen in production consistent with a calibration?"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from certcp.errors import InputError, brief
from certcp.inputs.columns import Mask
from certcp.inputs.levels import level
from certcp.inputs.numbers import Number, count
from certcp.scores.columns import Scores
from certcp.scores.precision import with_precision
from certcp.split.audit.bounds import reaches
from certcp.split.audit.holdout_report import Holdout
from certcp.split.law import CoverageLaw
from certcp.verdicts import BORDERLINE, FAILS, HOLDS, Verdict

CONSISTENT, INCONSISTENT = Verdict("consistent", HOLDS), Verdict("inconsistent", FAILS)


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
        verdict=CONSISTENT if all(groups.values()) else INCONSISTENT,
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
    verdict = fewest.verdict if fewest.verdict == most.verdict else BORDERLINE
    return replace(fewest, verdict=verdict, groups=groups, most_covered=most.covered)


def inside(y: Scores, lower: Scores, upper: Scores) -> list[Mask]:
    """Which rows have lower <= y <= upper: exactly, and in the floats that held them."""
    y, lower, upper = map(with_precision, (y, lower, upper))
    return list(map(np.logical_and, reaches(y, lower, -1), reaches(y, upper, 1)))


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
        verdict=INCONSISTENT if p_value <= size else CONSISTENT,
        covered=hits,
        total=cases,
        significance=size,
        n=law.n,
        rank=law.k,
        p_value=p_value,
    )
