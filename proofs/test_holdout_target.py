"""A log that meets its target is rarely called short of it, by rows or by units.

Topic: Logs.

Statement: (a) If m cases are each covered with probability v or more, the count X has
P(F(X; m, v) <= s) <= s. (b) If the shares covered of m units have a mean of v or more, the
Hoeffding-Bentkus p-value of their sum at v is at most s with probability at most s. Exchanging
covers and misses tests "v or less", and the values of v that neither side rejects at s / 2 hold the
true mean with probability 1 - s. (c) Let v be a floor with P(Bin(n, v) >= k) <= s / 2. For a
threshold at rank k of n, the p-value of (b) at v is at most s / 2 with probability at most s.

Assumptions: Given the threshold, the cases in (a) and the units in (b) and (c) are independent. The
rows of a unit may depend on each other in any way. In (c) the calibration scores are i.i.d., and a
row drawn at random from a unit has their law.

Proof: (a) X is stochastically at least Bin(m, v), and F rises with x. (b) A share lies from 0 to 1,
so this is hoeffding-bentkus. (c) A unit's mean share is the threshold's coverage C. By pac-bound,
P(C < v) <= s / 2, and given any C >= v, (b) rejects with probability at most s / 2.

Checked: The exact chance of a rejection for rows, and for units whose rows are all covered or all
missed, where the test by rows fails; with a calibration too.
"""

from fractions import Fraction
from math import comb

import certcp

ALPHA, SIZE, UNITS = Fraction(1, 5), Fraction(1, 10), 30


def chance(rejects):
    masses = (comb(UNITS, x) * (1 - ALPHA) ** x * ALPHA ** (UNITS - x) for x in range(UNITS + 1))
    return sum(mass for x, mass in enumerate(masses) if rejects(x))


def holdout(covered, total, n=None):
    return certcp.audit_holdout(covered, total, n, alpha=ALPHA, significance=SIZE)


def by_unit(x, n=None):
    return holdout([50] * x + [0] * (UNITS - x), [50] * UNITS, n)


def test_rows():
    for finding in ("missed", "met"):
        assert 0 < chance(lambda x: holdout(x, UNITS).target == finding) <= SIZE


def test_units_whose_rows_move_together():
    assert 0 < chance(lambda x: not by_unit(x)) <= SIZE
    assert chance(lambda x: not holdout(50 * x, 50 * UNITS)) > 3 * SIZE
    assert chance(lambda x: not (ends := by_unit(x).interval)[0] <= 1 - ALPHA <= ends[1]) <= SIZE


def test_units_against_a_calibration():
    law = certcp.CoverageLaw(19, 16)
    rejected = [x for x in range(UNITS + 1) if not by_unit(x, 19).explained]
    assert 0 < sum(law.holdout_pmf(x, UNITS).exact() for x in rejected) <= SIZE
