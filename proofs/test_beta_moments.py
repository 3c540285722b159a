"""The coverage has j-th moment prod (k + i) / (n + 1 + i).

Topic: I.i.d. scores.

Statement: The product runs over 0 <= i < j. So the mean is k / (n + 1), and the variance is
k (n + 1 - k) / ((n + 1)^2 (n + 2)).

Assumptions: The scores are i.i.d. from a continuous law.

Proof: v times the density for (n, k) is k / (n + 1) times the density for (n + 1, k + 1). Apply
this j times; the last density integrates to 1. The variance is E C^2 - (E C)^2.

Checked: For all n, k and j; the shipped moments up to n = 7 and j = 4.
"""

import sympy

import certcp
from proofs.support.cases import POINTS
from proofs.support.symbolic import j, k, mass, n, p, same


def density(n, k):
    return k * mass(k, n) / p


def moment(j):
    return sympy.gamma(k + j) * sympy.gamma(n + 1) / (sympy.gamma(k) * sympy.gamma(n + 1 + j))


def test_the_moments():
    assert same(p**j * density(n, k), moment(j) * density(n + j, k + j))
    assert same(moment(j + 1), moment(j) * (k + j) / (n + 1 + j))
    assert same(moment(1), k / (n + 1))
    assert same(moment(2) - moment(1) ** 2, k * (n + 1 - k) / ((n + 1) ** 2 * (n + 2)))


def test_the_shipped_moments():
    for size in range(POINTS + 1):
        for rank in range(1, size + 2):
            law = certcp.CoverageLaw(size, rank)
            moments = [moment(power).subs({n: size, k: rank}) for power in range(5)]
            assert [law.moment(power) for power in range(5)] == moments
            assert (law.mean, law.variance) == (moments[1], moments[2] - moments[1] ** 2)
