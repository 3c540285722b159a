"""With Holm's or Bonferroni's correction, all certified candidates keep the promise at once.

Topic: Bounded losses.

Statement: Give each of m candidates a p-value for "its risk exceeds alpha". With Bonferroni's or
Holm's correction at delta, or a fixed sequence, the chance that any such candidate is certified is
at most delta (Angelopoulos, Bates, Candes, Jordan and Lei, 2021). For precision, F(s; c, alpha) is
a p-value, where s of the c flagged rows are wrong; it is 1 if c = 0. A float64 threshold whose
p-value is at most delta / 2^64 is certified however it was picked.

Assumptions: The rows are i.i.d., and the candidates were fixed beforehand. A candidate has one
p-value at all of Holm's steps, so its bets are sized for delta / m throughout.

Proof: Given which rows are flagged, each is wrong independently with the chance one less the
precision, so risk-monotone applies for each c. Let b candidates be bad. Bonferroni errs only if one
has p <= delta / m. certcp takes Holm's steps in rounds: each certifies all that have
p <= delta / (the number left). Until a bad one is certified, at least b are left, so an error needs
a bad p <= delta / b, which has chance at most delta. A round takes the smallest p-values that are
left, each of which would pass at its own turn in sorted order, and the rounds stop only where that
order would, so the result is Holm's. The floats are a fixed grid of under 2^64 candidates.

Checked: Precision at two thresholds under a law of four points, up to n = 7, for each correction.
"""

from fractions import Fraction
from itertools import product

from certcp import risk
from proofs.support.risks import samples

LAW = {(1, 0): Fraction(3, 20), (1, 1): Fraction(5, 20), (2, 0): Fraction(5, 20)}
LAW[2, 1] = Fraction(7, 20)
"""Of a score and a label. The precision is 3/5 from the score 1 on, and 7/12 from 2 on."""


def test_the_chance_that_a_wrong_precision_is_certified():
    for correction, n in product(("holm", "bonferroni", "fixed_sequence"), (5, 7)):
        options = {"grid": [1, 2], "correction": correction}
        wrong = sum(
            mass
            for sample, mass in samples(LAW, n)
            if risk.threshold(*zip(*sample, strict=True), "precision", "0.601", "0.3", **options)
        )
        assert 0 < wrong <= Fraction(3, 10)
