"""One over the peak of a betting capital is a p-value, and floats enclose it.

Topic: Bounded losses.

Statement: Let losses x lie from 0 to 1, and let each stake v from 0 to 15/16 depend on earlier rows
alone. Let K(t) be the product of 1 + v (alpha - x) over the first t rows. If the mean loss is alpha
or more, P(some K(t) >= 1 / delta) <= delta (Waudby-Smith and Ramdas, 2024). The peak that certcp
works out in floats is within a relative 256 n U of the true one, for n < 2^40.

Assumptions: The rows are i.i.d. as they stand, so not sorted. They are taken in an order that
depends on n alone.

Proof: Each factor is positive and has a mean of at most 1 given the rows before, so K is a
supermartingale from 1, and Ville's inequality applies. The stakes are multiples of 1/1024 and so
exact; how they were rounded does not matter. In floats, x is off by at most 3.01 U and alpha by U,
their difference by U more, the product by U and the sum by 2 U. A factor is at least 1/16, so it is
off by a relative 130 U, and each product adds U. With one more product for each block, the error
is under (1 + 132 U)^n - 1 of the true value, which 256 n U of the computed one covers. A block of
240 factors lies from 2^-960 to 2^240, and its exponent is taken out exactly before the next. A
block whose peak has an exponent two below the largest cannot hold the true peak. Where the
enclosure does not decide, balls and then integers do (real-ladder).

No fixed order mends a sorted file: with 330 losses of 0 or 1, the ones first, a mean of 0.05 would
be certified at delta = 0.05 in over 3 of 4 samples. So losses that are sorted or bunched must pass
Hoeffding-Bentkus too, to which the order is nothing. That only withholds passes.

Checked: Every sequence of 7 losses in {0, 1} and of 4 in {0, 1/2, 1}; the enclosure against exact
products, also where the capital falls below every float and recovers; the sorted file.
"""

from fractions import Fraction
from itertools import accumulate
from operator import mul

import numpy as np

from certcp.exact.balls import ends
from certcp.risk.betting import betting_order, stakes
from certcp.risk.losses import as_losses
from certcp.risk.promises import BETTING, Promise
from proofs.support.risks import samples
from tests import oracles

THIRD = Fraction(1, 3)


def p_value(losses, alpha, delta=Fraction(1, 10)):
    """Of the bets alone."""
    return as_losses(losses, or_column=True).p_value(0, Promise(alpha, delta, BETTING))


def test_it_is_a_p_value():
    for law, n in (({0: 1 - THIRD, 1: THIRD}, 7), (dict.fromkeys((0, 0.5, 1), THIRD), 4)):
        mean = sum(Fraction(x) * mass for x, mass in law.items())
        found = [
            (p_value(sample, mean).exact(), mass) for sample, mass in samples(law, n, ordered=True)
        ]
        assert min(found)[0] < THIRD
        for level in {p for p, _ in found}:
            assert sum(mass for p, mass in found if p <= level) <= level


def test_bets_alone_fail_on_a_sorted_file():
    level = Fraction(1, 20)
    assert all(p_value(np.arange(330) < s, level, level) <= level for s in range(20))
    assert 1 - oracles.tail(330, 20, level) > Fraction(3, 4)


def test_the_floats_enclose_the_peak():
    rng, alpha, delta = np.random.default_rng(0), Fraction(3, 10), Fraction(1, 10**1000)
    for played in (rng.random(700).round(3) / 2, np.repeat([1.0, 0.0], [720, 3200])):
        losses = np.empty_like(played)
        losses[betting_order(len(played))] = played
        bets = zip(stakes(played, delta).tolist(), played.tolist(), strict=True)
        factors = (1 + Fraction(v) * (alpha - Fraction(str(x))) for v, x in bets)
        exact = 1 / max(accumulate(factors, mul, initial=1))
        p = p_value(losses, alpha, delta)
        assert exact < 1
        for bits in (48, 128):
            lower, upper = ends(p._ball(bits))
            assert lower <= exact <= upper < lower * (1 + Fraction(1, 10**9))
