"""The chance that every class is filled rises with n, and is one coefficient of a short product.

Topic: I.i.d. scores.

Statement: Draw n rows from K classes with shares p_i, and let G(n) be the chance that each has m or
more. G never falls with n, so n is the least size as soon as n - 1 fails. For any L > 0 and
independent X_i ~ Poisson(L p_i),

    G(n) = P(every X_i >= m, and their sum is n) / P(Poisson(L) = n).

Cut each count, and each partial sum of counts, to a window that it leaves on either side with
chance at most e, and drop the condition on any X_i whose window lies from m up. That moves the
numerator by at most 4 K e. The least n lies between the least at which the rarest class is short
with chance at most beta, and the least at which it is with chance at most beta / K.

Assumptions: The rows are i.i.d. Given the counts, each class's scores are then i.i.d., so its own
guarantee holds.

Proof: One more row empties no class. Given their sum, independent Poisson counts are multinomial.
Each cut or dropped condition changes the event only where some count or sum, which is Poisson,
leaves its window; a binary tree over the classes has under 2 K of them. By Bernstein's inequality a
Poisson count with mean u lies under u - sqrt(2 t u), or over u + sqrt(2 t u) + 2 t / 3, with chance
at most exp(-t) each. The ends of the search are the rarest class's own failure, and a union bound.

The products are of integers, rounded down. A mass that is i steps from the largest lacks under i +
2 units, since the ratios on the way are at most 1. What two factors lack adds up in their product
(checker-masses), and rounding it takes a unit from each entry. With up to 2^10 classes, each with a
window under 2^20 long, that is under 2^52 units in all.

Checked: The windows, sampled against Arb; the shipped balls against exact sums, for 2 and 3
classes.
"""

from fractions import Fraction
from itertools import product

from flint import arb

from certcp.binomial.multinomial import Classes, window
from certcp.exact.balls import ends, precision, to_ball
from tests import plan_oracles


def test_the_windows():
    for mean, bits in product(
        [Fraction(1, 9), Fraction(15, 2), Fraction(300), Fraction(10**4)], (4, 60)
    ):
        kept = window(mean, bits)
        with precision(200):
            rate = to_ball(mean)
            inside = sum((j * rate.log() - rate - arb(j + 1).lgamma()).exp() for j in kept)
            assert 1 - inside < arb(2) ** -bits


def test_the_balls_hold_the_exact_chance():
    cases = [(2, 9, (1, 2, 3)), (5, 40, (1, 1, 1)), (3, 300, (1, 99)), (2, 400, (1, 1))]
    for (least, n, counts), bits in product(cases, (8, 48)):
        shares = [Fraction(x, sum(counts)) for x in counts]
        with precision(bits + 16):
            lower, upper = ends(Classes(least, shares).filled(n)._ball(bits))
        assert (
            lower
            <= plan_oracles.all_filled(least, n, shares)
            <= upper
            < lower + Fraction(8, 2**bits)
        )
