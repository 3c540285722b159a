"""No smaller rank covers 1 - alpha.

Topic: Exchangeable scores.

Statement: For each k < ceil((n + 1)(1 - alpha)) there is an exchangeable law, indeed any without
ties, under which S(k) covers less than 1 - alpha. The least alpha that rank k supports is
1 - k / (n + 1).

Assumptions: The rank is fixed before the scores are seen.

Proof: Without ties the coverage is k / (n + 1) (split-coverage). That rises with k, and is below
1 - alpha when k < (n + 1)(1 - alpha), as every whole number below the ceiling is.

Checked: The shipped formula for all n and alpha; coverage up to 7 points.
"""

from types import SimpleNamespace

import sympy

import certcp
from certcp.scores.columns import as_scores
from certcp.split.ranks import marginal_rank
from proofs.support.cases import POINTS, levels
from proofs.support.symbolic import a, b, n, nonnegative, same


def test_the_formula_is_the_least_rank_for_all_n():
    # Divide (n + 1) a by b: the quotient is w and the remainder r, with b = r + 1 + spare.
    w, r, spare = sympy.symbols("w r spare", nonnegative=True)
    k = marginal_rank(n, SimpleNamespace(numerator=a, denominator=b))
    (floor,) = k.atoms(sympy.floor)
    assert same(floor.args[0].subs(a, (b * w + r) / (n + 1)), w + r / b)
    surplus = (k.subs(floor, w) / (n + 1) - (1 - a / b)).subs(a, (b * w + r) / (n + 1))
    assert nonnegative(surplus)
    assert nonnegative((1 / (n + 1) - surplus - 1 / (b * (n + 1))).subs(b, r + 1 + spare))


def test_the_rank_is_the_least_that_survives_every_tie_pattern():
    for size in range(1, POINTS + 1):
        worst = {}
        for k in range(1, size + 1):

            def covers(calibration, test):
                return test <= as_scores(calibration).order_statistic(k)

            worst[k] = certcp.worst_ties(covers, size, symmetric=True).coverage
            assert certcp.supported_alpha(size - 1, k) == 1 - worst[k]
        for alpha in levels(size):
            least = min(k for k, coverage in worst.items() if coverage >= 1 - alpha)
            assert certcp.rank(size - 1, alpha) == least, (size, alpha)
