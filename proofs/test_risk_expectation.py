"""The first candidate with (total + B) / (n + 1) <= alpha loses at most alpha on average.

Topic: Bounded losses.

Statement: Let each row's loss lie from 0 to B and never rise from one candidate to the next. Take
the first candidate whose n losses have (total + B) / (n + 1) <= alpha. If there is none, fall back
on a still more cautious rule whose loss is never above alpha, such as one that loses nothing. The
expected loss on a new row is at most alpha (Angelopoulos, Bates, Fisch, Lei and Schuster, 2022).
For losses of 0 or 1 this is the marginal rank.

Assumptions: The n + 1 rows are exchangeable.

Proof: Count the fallback as a last candidate. Let c be the first candidate whose n + 1 losses
average at most alpha, as the last one's do. It depends on the bag of rows alone, so the new row's
expected loss at c is at most alpha (bag-reduction). The new loss is at most B, so the candidate
that is taken has such an average too. It is c or a later one, and so loses no more than c on the
new row. With the loss "score > threshold", the test at rank k is n + 1 - k <= alpha (n + 1).

Checked: Every bag of up to 5 monotone rows of losses in {0, 1/2, 1} over two candidates, with alpha
on the breakpoints; the rank up to n = 12.
"""

from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

import certcp
from certcp import risk
from proofs.support.cases import levels

ROWS = [row[::-1] for row in combinations_with_replacement((0, 0.5, 1), 2)]


def expected_loss(bag, choose):
    rows = np.array(bag, float)
    chosen = [choose(np.delete(rows, new, axis=0)) for new in range(len(bag))]
    return Fraction(sum(bag[new][j] for new, j in enumerate(chosen) if j is not None)) / len(bag)


def test_the_expected_loss_on_every_bag():
    for size in range(2, 6):
        for bag in combinations_with_replacement(ROWS, size):
            for alpha in levels(size)[1 :: 1 + size // 4]:
                assert expected_loss(bag, lambda x: risk.control(x, alpha).index) <= alpha


def test_losses_of_0_or_1_give_the_marginal_rank():
    for n in range(1, 13):
        missed = np.arange(n)[:, None] > np.arange(n)
        for alpha in levels(n + 1):
            index = risk.control(missed, alpha).index
            assert (n if index is None else index) + 1 == certcp.rank(n, alpha)
