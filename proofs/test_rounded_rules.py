"""A rule in floats is an exact rule on other scores, and only a tie shows what rounding can cost.

Topic: Floating point.

Statement: (a) In each float arithmetic that an audit tries, a row that a threshold accepts is
accepted by every larger one. So the row has an implied score, the least threshold that accepts it,
and the rule is "implied score <= threshold" exactly. A threshold that accepts k of n calibration
rows there has the guarantees of rank k. (b) Let rounding move each score by at most e, and let the
threshold be the k-th smallest exact score. Coverage then falls by at most the chance that a new
score lies within e below the threshold or at it. Under a law with a density of at most d, that is
at most d e. (c) With an atom there is no such bound: the rule 1 - p <= 0.3 covers every case with
p = 0.7 in decimals, and none in float64.

Assumptions: Floats round to nearest, and scales are positive. (a) needs exchangeable rows, and (b)
i.i.d. ones.

Proof: (a) Each rule compares a number that does not depend on the threshold q with q, pred + q s,
pred - q s, q s or 1 - q. Each is monotone in q, and so is its rounding, in any precision. The
implied score is a fixed function of the row, so these scores are exchangeable, and split-coverage
and pac-bound apply to them. (b) A score that is at most the threshold less e is still accepted.
(c) In float64, 1 - 0.7 is 0.30000000000000004.

Checked: (a) Sampled, for every formula in float64 and float32, at each implied score and its
neighbours. (b) Exhaustive on a grid of 12 values. (c) Exact, against the shipped audit.
"""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from certcp import audit_threshold
from certcp.scores.arithmetic import float_arithmetics, implied_scores
from certcp.scores.columns import Scores
from certcp.scores.derived import derive
from certcp.scores.formulas import COMPLEMENT, OF_COLUMNS
from certcp.scores.precision import with_precision


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("strict", [False, True])
def test_each_rule_is_a_comparison_with_its_implied_scores(kind, strict):
    rng = np.random.default_rng(3)
    y, f, s = (Scores((rng.integers(1, 99, 12) / 100).astype(kind)) for _ in range(3))
    for formula in (*OF_COLUMNS, COMPLEMENT):
        scores = with_precision(derive(formula, *(y, f, s)[: len(formula.roles)]))
        for (arithmetic,) in float_arithmetics([scores], [0.5]):
            implied = implied_scores(arithmetic, strict)
            beside = [np.nextafter(implied, side) for side in (-np.inf, np.inf)]
            for q in np.concatenate([implied, *beside, rng.normal(size=5)]):
                plain = implied < q if strict else implied <= q
                assert (arithmetic.at_most(np.array([q]), strict) == plain).all(), arithmetic.name


def test_a_small_move_costs_no_more_than_the_mass_that_it_can_reach():
    values, n, k = range(12), 3, 3
    for e in (1, 2):
        bags = list(itertools.product(values, repeat=n))
        covered = sum(new + e <= sorted(bag)[k - 1] for bag in bags for new in values)
        coverage = Fraction(covered, len(bags) * len(values))
        assert Fraction(k, n + 1) - Fraction(e, len(values)) <= coverage < Fraction(k, n + 1)


def test_an_atom_is_lost_whole():
    p = np.full(19, 0.7)
    assert 1 - Fraction("0.7") <= Fraction("0.3")
    assert not (1 - p <= 0.3).any()
    audit = audit_threshold(derive(COMPLEMENT, Scores(p)), 0.3, 0.1)
    assert (audit.verdict, audit.accepted) == ("borderline", 0)
    assert (1 - p <= audit.safe_threshold).all()
