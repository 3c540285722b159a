"""Testing from the most cautious candidate keeps the risk within alpha with chance 1 - delta.

Topic: Bounded losses.

Statement: For losses of 0 or 1 with total s, F(s; n, alpha) is a p-value for "the risk is alpha or
more". Test candidates in a fixed order at delta, with any p-values, and stop at the first failure.
The chance that any candidate whose risk exceeds alpha passes is at most delta (Bates, Angelopoulos,
Lei, Malik and Jordan, 2021). For monotone losses of 0 or 1 this is the PAC rank, and then the
candidates may be all real thresholds: a threshold for recall or the false-positive rate needs no
grid, however it was picked.

Assumptions: The rows are i.i.d. The order, and the kind of p-value, were fixed beforehand.

Proof: The total is Bin(n, r) for a risk r, and F falls as r rises (tail-monotone), so for
r >= alpha the chance of F(S; n, alpha) <= delta is at most delta. No candidate whose risk exceeds
alpha passes unless the first such one does, and that one is fixed by the law. With monotone losses
the totals never rise with caution, and the binomial and Hoeffding-Bentkus p-values rise with the
total, so the candidates that pass alone are just those that the sequence reaches, and bisection
finds them. For recall, the positive rows are i.i.d. given their number. A threshold passes exactly
when it flags their score of the PAC rank, from the top. It then flags every larger score, so
pac-bound covers all of these at once. For the false-positive rate it must leave that of the
negative rows, from the bottom, unflagged. A binomial median is at most the mean rounded up (Kaas
and Buhrman, 1980), so a total of n alpha or more fails at any delta under 1/2.

Checked: Three laws of monotone rows up to n = 6, for all three p-values; the rank up to n = 12,
with delta on each tail.
"""

from fractions import Fraction
from itertools import product

import numpy as np

import certcp
from certcp import risk
from certcp.risk.corrections import MONOTONE, certify
from certcp.risk.losses import as_losses
from certcp.risk.promises import Promise
from proofs.support.cases import levels
from proofs.support.risks import failure
from tests import oracles

ROWS = (1, 1), (1, 0), (0, 0)


def test_the_chance_of_a_wrong_certificate():
    for weights, test in product([(1, 1, 1), (3, 1, 1), (1, 3, 1)], risk.promises.TESTS):
        law = {row: Fraction(x, sum(weights)) for row, x in zip(ROWS, weights, strict=True)}
        alpha, delta = sum(x * row[0] for row, x in law.items()) - Fraction(1, 1000), Fraction(1, 3)
        n = 4 if test == "betting" else 6

        def certified(rows):
            return certify(as_losses(rows), Promise(alpha, delta, test), MONOTONE)[0]

        assert 0 < failure(law, n, alpha, certified, ordered=test == "betting") <= delta


def test_losses_of_0_or_1_give_the_pac_rank():
    for n, alpha in product(range(1, 13), levels(3)):
        missed = np.arange(n)[:, None] > np.arange(n)
        for k in range(1, n + 1):
            tail = oracles.tail(n, k, 1 - alpha)
            for delta in (tail, tail - Fraction(1, 10**40)):
                index = risk.control(missed, alpha, delta).index
                assert (n if index is None else index) + 1 == certcp.rank(n, alpha, delta)
